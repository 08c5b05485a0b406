package conformance

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/retrieval"
)

func init() {
	suites["PhaseHologram"] = testPhaseHologram
	suites["SpotHologram"] = testSpotHologram
	suites["QuantizePhase"] = testQuantizePhase
}

// drawIntensityImage returns an array in a random layout, with a fraction of about density of its samples in [1, 100]
// and the rest 0, and its values.
func drawIntensityImage(rng *rand.Rand, shape []int, density float64) (testArray, []float64) {
	s := newTestArray(rng, choose(rng, array.Uint8, array.Int32, array.Float16, array.Float64), shape)
	values := make([]float64, s.Size())
	for i := range values {
		if i == 0 || rng.Float64() < density {
			values[i] = float64(1 + rng.IntN(100))
		}
	}
	s.visitSamples(func(i int, p unsafe.Pointer) { codecs[s.DType].set(p, values[i]) })
	return s, values
}

// computeNormalizedAmplitudes returns the square roots of intensities, after scaling those to sum to 1.
func computeNormalizedAmplitudes(intensities []float64) []float64 {
	roots, sum := make([]float64, len(intensities)), 0.0
	for _, x := range intensities {
		sum += x
	}
	for i, x := range intensities {
		roots[i] = math.Sqrt(x / sum)
	}
	return roots
}

func replaceAmplitude(z complex128, amplitude float64) complex128 {
	return cmplx.Rect(amplitude, cmplx.Phase(z))
}

// referenceHologram is a modulator in the corner of a grid.
type referenceHologram struct {
	shape, grid     []int
	beam, amplitude []float64 // amplitude is centred
	phase           []float64
}

// getShiftedIndex returns the index of sample i of the spectrum after fftshift.
func (h *referenceHologram) getShiftedIndex(i int) int {
	height, width := h.grid[0], h.grid[1]
	return (i/width+height/2)%height*width + (i%width+width/2)%width
}

func (h *referenceHologram) computeFarField() []complex128 {
	near := make([]complex128, len(h.amplitude))
	for i, phase := range h.phase {
		near[i/h.shape[1]*h.grid[1]+i%h.shape[1]] = cmplx.Rect(h.beam[i]/math.Sqrt(float64(len(near))), phase)
	}
	return computeDFT2(near, h.grid[0], h.grid[1], false)
}

// iterate runs GS, or RAAR with the operation's schedule.
func (h *referenceHologram) iterate(j *retrieval.PhaseOp) {
	z := h.computeFarField()
	for iteration := range j.Iterations {
		beta := complex(j.ComputeBeta(iteration), 0)
		for i, u := range h.computeFarField() {
			if a := h.amplitude[h.getShiftedIndex(i)]; j.Method == plan.GS {
				z[i] = replaceAmplitude(u, a)
			} else {
				z[i] = beta*replaceAmplitude(2*u-z[i], a) + (1-2*beta)*u + beta*z[i]
			}
		}
		near := computeDFT2(z, h.grid[0], h.grid[1], true)
		for i := range h.phase {
			h.phase[i] = cmplx.Phase(near[i/h.shape[1]*h.grid[1]+i%h.shape[1]])
		}
	}
}

func testPhaseHologram(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(5, 2))
	for i, grid := range [][]int{
		{64, 64}, {90, 120}, {37, 53}, {1, 45}, {45, 212}, {68, 67},
		{64, 64}, {90, 120}, {37, 53}, {64, 64}, {76, 35},
	} {
		dtype, tolerance := array.Float32, 2e-4
		if i >= 6 {
			dtype, tolerance = array.Float64, 1e-10
		}
		h := referenceHologram{shape: []int{grid[0] - i%2*(grid[0]/3), grid[1] - i%2*5}, grid: grid}
		target, targetValues := drawIntensityImage(rng, grid, 0.4)
		source, beam := drawIntensityImage(rng, h.shape, 1)
		h.amplitude, h.beam = computeNormalizedAmplitudes(targetValues), computeNormalizedAmplitudes(beam)
		for pixel := range beam {
			h.phase = append(h.phase, 2*math.Pi*float64(optics.NewRandomPhase(uint64(i), 0).GetTurns(pixel)))
		}
		phase, intensity := newTestArray(rng, dtype, h.shape), newTestArray(rng, dtype, grid)
		o := plan.DefaultPhaseSearch()
		o.Method, o.Iterations, o.Seed, o.Source = choose(rng, plan.GS, plan.RAAR), 3, uint64(i), &source.View
		j, err := retrieval.NewPhaseOp(o, plan.Hologram{Phase: phase.View, Intensity: intensity.View}, &target.View)
		if err != nil {
			t.Fatal(err)
		}
		if err := b.Run(j); err != nil {
			t.Fatal(err)
		}
		h.iterate(j)
		expected, efficiency := make([]float64, len(targetValues)), 0.0
		for k, u := range h.computeFarField() {
			if expected[h.getShiftedIndex(k)] = real(u * cmplx.Conj(u)); targetValues[h.getShiftedIndex(k)] > 0 {
				efficiency += expected[h.getShiftedIndex(k)]
			}
		}
		intensity.expectValues(t, expected, 10*tolerance/float64(len(expected)))
		expectPhase(t, phase, h.phase, tolerance)
		if got := j.Outcome.History[3].Efficiency; !(math.Abs(got-efficiency) <= tolerance) {
			t.Errorf("the efficiency on %v is %v, expected %v", grid, got, efficiency)
		}
	}
}

// expectPhase allows a mean error, since the phase of a pixel of nearly zero amplitude is ill-conditioned.
func expectPhase(t *testing.T, phase testArray, expected []float64, tolerance float64) {
	t.Helper()
	mean := 0.0
	for i, got := range phase.readValues() {
		if !(got >= 0 && got < 2*math.Pi) {
			t.Fatalf("phase %d is %v", i, got)
		}
		mean += math.Abs(math.Remainder(got-expected[i], 2*math.Pi)) / float64(len(expected))
	}
	if !(mean <= tolerance) || !phase.sentinelsUnchanged() {
		t.Fatalf("the phase of shape %v differs by %v, or memory outside it was written", phase.Shape, mean)
	}
}

func testSpotHologram(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(5, 3))
	const wavelength, focalLength, pitch = 1e-6, 0.1, 1e-5
	for _, dtype := range []array.DType{array.Float32, array.Float64, array.Float32, array.Float64} {
		shape, spots := []int{20 + rng.IntN(60), 20 + rng.IntN(60)}, make([]plan.Spot, 3+rng.IntN(20))
		for n := range spots {
			drawOffset := func(maxOffset float64) float64 { return maxOffset * (2*rng.Float64() - 1) }
			spots[n] = plan.Spot{Z: drawOffset(0.01), Y: drawOffset(0.005), X: drawOffset(0.005)}
		}
		phase, intensity := newTestArray(rng, dtype, shape), newTestArray(rng, dtype, []int{len(spots)})
		o := plan.SpotSearch{
			Search: plan.DefaultSearch(), Wavelength: wavelength, FocalLength: focalLength, Pitch: plan.All(pitch),
		}
		j, err := retrieval.NewSpotOp(o, plan.Hologram{Phase: phase.View, Intensity: intensity.View}, spots)
		if err != nil {
			t.Fatal(err)
		}
		if err := b.Run(j); err != nil {
			t.Fatal(err)
		}
		expected, phases := make([]float64, len(spots)), phase.readValues()
		for n, spot := range spots {
			var field complex128
			for i, p := range phases {
				y, x := pitch*(float64(i/shape[1])-float64(shape[0]-1)/2), pitch*(float64(i%shape[1])-float64(shape[1]-1)/2)
				path := spot.Y*y + spot.X*x + spot.Z*(x*x+y*y)/(2*focalLength)
				field += cmplx.Rect(1/float64(len(phases)), p-2*math.Pi*path/(wavelength*focalLength))
			}
			expected[n] = real(field * cmplx.Conj(field))
		}
		intensity.expectValues(t, expected, map[array.DType]float64{array.Float32: 2e-6, array.Float64: 1e-13}[dtype])
		if q := j.Outcome.History[30]; !(q.Uniformity >= 0.99 && q.Efficiency >= 0.75) || !phase.sentinelsUnchanged() {
			t.Errorf("%d spots on %v have the quality %+v, or memory outside the phase was written", len(spots), shape, q)
		}
	}
}

func testQuantizePhase(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(5, 4))
	for range 20 {
		frame, bits := []int{1 + rng.IntN(20), 1 + rng.IntN(1500)}, choose(rng, 8, 12)
		shape := []int{1 + rng.IntN(3), frame[0], frame[1]}
		phase := newTestArray(rng, choose(rng, array.Float32, array.Float64, array.Int16), shape)
		correction := newTestArray(rng, array.Float32, frame)
		dst := newTestArray(rng, map[int]array.DType{8: array.Uint8, 12: array.Uint16}[bits], shape)
		expected, offsets := phase.randomize(rng), correction.randomize(rng)
		for i := range expected {
			step := int(math.Round((expected[i] + offsets[i%len(offsets)]) / (2 * math.Pi) * float64(int(1)<<bits)))
			expected[i] = float64(step & (1<<bits - 1))
		}
		levels := retrieval.PhaseQuantizer{LevelCount: 1 << bits, Correction: &correction.View}
		if err := b.Run(&retrieval.QuantizeOp{Dst: dst.View, Src: phase.View, PhaseQuantizer: &levels}); err != nil {
			t.Fatal(err)
		}
		dst.expectValues(t, expected, 0)
	}
}
