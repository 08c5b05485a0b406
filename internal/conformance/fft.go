package conformance

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

func init() { suites["FFT"] = testFFT }

func testFFT(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(5, 1))
	shapes := [][]int{{1, 1}, {1, 45}, {343, 17}, {120, 64}}
	if _, onGPU := b.(interface{ Wait() error }); !onGPU { // cuFFT is slow to plan, and is not under test
		shapes = append(shapes, []int{1080, 3}, []int{2, 1024}, []int{5, 1009}, []int{121, 250})
		for n := 1; n <= 40; n++ {
			shapes = append(shapes, []int{n, 1 + rng.IntN(40)}, []int{1 + rng.IntN(5), 40 + n})
		}
	}
	for _, shape := range shapes {
		dtype, inverse := choose(rng, array.Complex64, array.Complex128), rng.IntN(2) == 0
		src, dst := newTestArray(rng, dtype, shape), newTestArray(rng, dtype, shape)
		parts := testArray{src.Parts(), src.memory}.randomize(rng)
		field := make([]complex128, src.Size())
		for i := range field {
			field[i] = complex(parts[2*i], parts[2*i+1])
		}
		if err := b.Run(&op.FFT{Dst: dst.View, Src: src.View, IsInverse: inverse}); err != nil {
			t.Fatal(err)
		}
		for i, z := range computeDFT2(field, shape[0], shape[1], inverse) {
			parts[2*i], parts[2*i+1] = real(z), imag(z)
		}
		tolerance := map[array.DType]float64{array.Complex64: 2e-6, array.Complex128: 2e-14}[dtype]
		testArray{dst.Parts(), dst.memory}.expectValues(t, parts, tolerance*1000*math.Sqrt(float64(len(field))))
	}
}

// computeDFT2 returns the 2-D transform of a row-major array by its definition, without normalising.
func computeDFT2(field []complex128, height, width int, inverse bool) []complex128 {
	return computeTransposedDFT(computeTransposedDFT(field, height, width, inverse), width, height, inverse)
}

// computeTransposedDFT transforms each row, and returns the spectra as columns.
func computeTransposedDFT(field []complex128, rowCount, n int, inverse bool) []complex128 {
	roots, result := make([]complex128, n), make([]complex128, len(field))
	for k := range roots {
		if roots[k] = cmplx.Rect(1, 2*math.Pi*float64(k)/float64(n)); !inverse {
			roots[k] = cmplx.Conj(roots[k])
		}
	}
	for row := range rowCount {
		for k := range n {
			for j, z := range field[row*n : (row+1)*n] {
				result[k*rowCount+row] += z * roots[j*k%n]
			}
		}
	}
	return result
}
