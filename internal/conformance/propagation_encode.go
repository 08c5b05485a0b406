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

func init() { suites["Encode"] = testEncode }

func testEncode(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(6, 3))
	for trial := range 88 {
		e := plan.Encoding{
			Method: plan.EncodingMethod(trial % 11), Sideband: plan.Sideband(rng.IntN(4)), Threshold: choose(rng, 0, 0.2),
			Carrier: choose(rng, plan.PerAxis[float64]{}, plan.Each(0.13, -0.31)), Peak: choose(rng, nil, nil, new(900.5)),
		}
		shape := append([]int{1 + rng.IntN(2)}, drawFieldShape(rng)...)
		shape = choose(rng, shape, shape, []int{1, 2, 1100})
		src := newTestArray(rng, choose(rng, array.Complex64, array.Complex128), shape)
		dtype := src.DType.Real()
		if e.Method == plan.EncodeErrorDiffusion { // rounding could flip a pixel, and all later ones
			shape = choose(rng, shape, []int{1, 1100, 9})
			src, dtype = newTestArray(rng, array.Complex128, shape), array.Float64
		}
		if rng.IntN(3) == 0 {
			e.Bits, dtype = new(7), choose(rng, array.Uint8, array.Uint16)
		}
		dst, fields := newTestArray(rng, dtype, shape), src.randomizeField(rng)
		operation, err := propagation.NewEncodeOp(e, dst.View, src.View)
		if err == nil {
			err = b.Run(operation)
		}
		if err != nil {
			t.Fatal(err)
		}
		expected := computeReferenceEncoding(operation.EncodePlan, fields, shape[1], shape[2])
		if operation.WrapLimit > 0 { // a phase may differ from the reference by a full turn
			for i, got := range dst.readValues() {
				expected[i] = got - math.Remainder(got-expected[i], operation.OutputScale)
				if got < 0 || got >= operation.WrapLimit {
					t.Fatalf("phase %d is %v", i, got)
				}
			}
		}
		tolerance := map[array.DType]float64{array.Float32: 1e-6, array.Float64: 1e-13}[operation.ComputeDType]
		if e.Method == plan.EncodeDoublePhase {
			tolerance = math.Sqrt(tolerance) / 10 // the slope of acos has no bound
		}
		dst.expectValues(t, expected, tolerance*operation.OutputScale)
	}
}

func computeReferenceEncoding(c *propagation.EncodePlan, fields []complex128, height, width int) []float64 {
	if c.BandFilter != nil {
		for field := range slices.Chunk(fields, height*width) {
			copy(field, computeReferencePropagation(field, c.BandFilter.Grid, c.BandFilter.Transfers[0][0]))
		}
	}
	peak := max(c.Peak, c.MinPeak())
	for _, z := range fields {
		if c.Peak == 0 {
			peak = max(peak, cmplx.Abs(z))
		}
	}
	codes := make([]float64, len(fields))
	for i, z := range fields {
		y, x := i/width%height, i%width
		w := complex(real(z)/peak, imag(z)/peak) * getPhasor(float64(y)*c.Carrier[0]+float64(x)*c.Carrier[1])
		codes[i] = evaluateEncoding(c, w, float64(1-2*((x+y)%2)))
	}
	if c.DiffusesError {
		for levels := range slices.Chunk(codes, height*width) {
			diffuseError(levels, width)
		}
	}
	for i := range codes {
		codes[i] *= c.OutputScale
	}
	return codes
}

func evaluateEncoding(c *propagation.EncodePlan, w complex128, sign float64) (level float64) {
	magnitude, phase := cmplx.Polar(w)
	switch c.Formula {
	case plan.EncodePhase:
		return phase / (2 * math.Pi)
	case plan.EncodeDoublePhase:
		return (phase + sign*math.Acos(min(magnitude, 1))) / (2 * math.Pi)
	case plan.EncodeAmplitude:
		level = magnitude
	case plan.EncodeReal:
		level = (1 + real(w)) / 2
	case plan.EncodeImaginary:
		level = (1 + imag(w)) / 2
	case plan.EncodeBurckhardt:
		level = magnitude * math.Sin(2*math.Pi/3-math.Abs(phase))
	case plan.EncodeInterference:
		level = math.Pow(cmplx.Abs(1+w)/2, 2)
	default:
		if real(w) > c.Threshold {
			level = 1
		}
	}
	return min(max(level, 0), 1)
}

func diffuseError(levels []float64, width int) {
	for i, level := range levels {
		if levels[i] = 0; level > 0.5 {
			levels[i] = 1
		}
		for _, neighbor := range [][3]int{{0, 1, 7}, {1, -1, 3}, {1, 0, 5}, {1, 1, 1}} {
			if j, x := i+neighbor[0]*width+neighbor[1], i%width+neighbor[1]; x >= 0 && x < width && j < len(levels) {
				levels[j] += (level - levels[i]) * float64(neighbor[2]) / 16
			}
		}
	}
}
