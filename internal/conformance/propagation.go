package conformance

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/propagation"
)

func init() { suites["Propagate"] = testPropagate }

const greenWavelength = 532e-9

// drawFreeSpace returns a medium, and a distance at which the transfer function changes form.
func drawFreeSpace(rng *rand.Rand) (f plan.FreeSpace, critical float64) {
	pitch := choose(rng, 8e-6, 8e-6, 1e-6, 0.3e-6)
	f = plan.FreeSpace{
		Wavelength: plan.All(greenWavelength), Periodic: rng.IntN(3) == 0,
		Pitch: choose(rng, plan.Each(pitch, 2*pitch), plan.Each(2*pitch, pitch)),
	}
	return f, 128 * pitch * pitch / greenWavelength
}

// drawFieldShape returns one of a few shapes, since a GPU may compile kernels for each.
func drawFieldShape(rng *rand.Rand) []int {
	return choose(rng, []int{35, 45}, []int{35, 45}, []int{37, 68}, []int{1, 1}, []int{17, 3}, []int{2, 19})
}

func testPropagate(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(6, 1))
	for range 40 {
		space, critical := drawFreeSpace(rng)
		channels, distances := 1+rng.IntN(2), make([]float64, choose(rng, 1, 1, 3, 10))
		shape := slices.Concat([]int{channels, choose(rng, 1, 2)}, drawFieldShape(rng))
		space.Wavelength = plan.Each([]float64{greenWavelength, 450e-9}[:channels]...)
		scale := choose(rng, 0.3, 4) * critical
		for i := range distances {
			distances[i] = scale * (2*rng.Float64() - 1)
		}
		src := newTestArray(rng, choose(rng, array.Complex64, array.Complex128, array.Int16, array.Float32), shape)
		dst := newTestArray(rng, choose(rng, array.Complex64, array.Complex128), append([]int{len(distances)}, shape...))
		fields := src.randomizeField(rng)
		options := plan.Propagation{FreeSpace: space, Distance: plan.Each(distances...)}
		w, err := propagation.NewPropagateOp(options, dst.View, src.View)
		if err == nil {
			err = b.Run(w)
		}
		if err != nil {
			t.Fatal(err)
		}
		var expected []complex128
		for plane := range distances {
			for i, field := range slices.Collect(slices.Chunk(fields, shape[2]*shape[3])) {
				expected = append(expected, computeReferencePropagation(field, w.Grid, w.Transfers[i/shape[1]][plane])...)
			}
		}
		dst.expectField(t, expected, 1000)
	}
}

// randomizeField fills a real or complex array with noise.
func (s testArray) randomizeField(rng *rand.Rand) []complex128 {
	field := make([]complex128, s.Size())
	for i, re := range (testArray{s.Part(0), s.memory}).randomize(rng) {
		field[i] = complex(re, 0)
	}
	if s.DType.IsComplex() {
		for i, im := range (testArray{s.Part(1), s.memory}).randomize(rng) {
			field[i] += complex(0, im)
		}
	}
	return field
}

// expectField compares a complex array with expected, whose samples have about the given magnitude.
func (s testArray) expectField(t *testing.T, expected []complex128, magnitude float64) {
	t.Helper()
	var parts []float64
	for _, z := range expected {
		parts = append(parts, real(z), imag(z))
	}
	tolerance := map[array.DType]float64{array.Complex64: 1e-5, array.Complex128: 1e-7}[s.DType]
	testArray{s.Parts(), s.memory}.expectValues(t, parts, tolerance*magnitude)
}

func computeReferencePropagation(field []complex128, g propagation.Grid, t propagation.TransferFunction) []complex128 {
	height, width := g.Size[0], g.Size[1]
	grid, cropped := make([]complex128, g.SampleCount()), make([]complex128, len(field))
	for y := range g.Field[0] {
		copy(grid[y*width:], field[y*g.Field[1]:][:g.Field[1]])
	}
	grid = computeDFT2(grid, height, width, false)
	for i, h := range computeReferenceTransfer(g, t) {
		grid[i] *= h / complex(float64(len(grid)), 0)
	}
	grid = computeDFT2(grid, height, width, true)
	for y := range g.Field[0] {
		copy(cropped[y*g.Field[1]:], grid[y*width:][:g.Field[1]])
	}
	return cropped
}

func computeReferenceTransfer(g propagation.Grid, t propagation.TransferFunction) []complex128 {
	table := make([]complex128, g.SampleCount())
	for i := range table {
		index := [2]int{i / g.Size[1], i % g.Size[1]}
		if t.Form == propagation.Passband {
			if t.Band.Contains(index[t.Band.Axis], g.Size[t.Band.Axis]) {
				table[i] = 1
			}
			continue
		}
		var coordinates [2]float64
		for axis, n := range g.Size {
			coordinates[axis] = float64(min(index[axis], n-index[axis])) * t.Step[axis]
		}
		if table[i] = evaluateTransfer(t, coordinates); t.Distance < 0 {
			table[i] = cmplx.Conj(table[i])
		}
		table[i] *= getPhasor(t.Carrier)
	}
	for _, axis := range []int{1, 0} {
		length, lineCount := g.Size[axis], g.Size[1-axis]
		if t.IsSpatial[axis] {
			table = computeTransposedDFT(table, lineCount, length, false)
			continue
		}
		for i, z := range slices.Clone(table) {
			table[i%length*lineCount+i/length] = z
		}
	}
	return table
}

// evaluateHankel is exact where its series has converged.
func evaluateHankel(x float64) complex128 {
	if x > 20 {
		return complex(math.J1(x), math.Y1(x))
	}
	u := min(1/x, 0.5)
	series := complex(1+15.0/128*u*u-4725.0/32768*u*u*u*u, 3.0/8*u-105.0/1024*u*u*u)
	return cmplx.Rect(math.Sqrt(2/(math.Pi*x)), x-3*math.Pi/4) * series
}

func getPhasor(turns float64) complex128 { return cmplx.Rect(1, 2*math.Pi*math.Remainder(turns, 1)) }

func evaluateTransfer(t propagation.TransferFunction, coordinates [2]float64) complex128 {
	var sines, positions float64
	for axis, x := range coordinates {
		if t.IsSpatial[axis] {
			positions += x * x
		} else {
			sines += x * x
		}
	}
	z, cosine := math.Abs(t.Distance), math.Sqrt(math.Abs(1-sines))
	r := math.Sqrt(z*z + positions)
	switch {
	case t.Form == propagation.PointImpulse:
		return complex(t.Area*z/(r*r), 0) * complex(1/(2*math.Pi*r), -1) * getPhasor(r-z)
	case t.Form == propagation.LineImpulse:
		spectral := slices.Index(t.IsSpatial[:], false)
		if sines >= 1 || z*coordinates[spectral] > t.MaxOffset[spectral]*cosine {
			return 0
		}
		return complex(0, t.Area*math.Pi*cosine*z/r) * evaluateHankel(2*math.Pi*cosine*r) * getPhasor(-z)
	case sines >= 1:
		return complex(math.Exp(-2*math.Pi*z*cosine), 0) * getPhasor(-z)
	case z*coordinates[0] > t.MaxOffset[0]*cosine || z*coordinates[1] > t.MaxOffset[1]*cosine:
		return 0
	}
	return getPhasor(z * (cosine - 1))
}
