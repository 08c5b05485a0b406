package fft

import "gofilters/gofilters/cpu/internal/simd"

// maxDirectLength is the largest length at which directDFT is faster than bluestein.
const maxDirectLength = 127

// directDFT computes a DFT of odd length n from its definition. It pairs elements j and n-j: their sum is multiplied
// only by cosines and their difference only by sines, which takes two real matrices of half the size.
type directDFT struct {
	length         int
	height         int // of the matrices, rounded up to a multiple of 4
	cosines, sines *byte
	product        simd.RowProduct
	addAndSubtract func(iterationCount int, low, high simd.Operand)
	combineEvenOdd func(iterationCount int, low, high, even, odd simd.Operand)
}

func newDirectDFT(k planKey) *directDFT {
	n, half := k.length, k.length/2
	height := (half + 4) &^ 3
	cosines, sines := make([]float64, (half+1)*height), make([]float64, half*height)
	for frequency := range half + 1 {
		for j := range n {
			if z := rootOfUnity(j*frequency, n); j <= half {
				cosines[j*height+frequency] = real(z)
			} else {
				sines[(j-half-1)*height+frequency] = imag(z)
			}
		}
	}
	return &directDFT{
		n, height, simd.NewScalars(k.computeDType, cosines...), simd.NewScalars(k.computeDType, sines...),
		simd.MultiplyRows.Select(k.level, k.computeDType), simd.AddAndSubtract.Select(k.level, k.computeDType),
		simd.CombineEvenOdd.Select(k.level, k.computeDType),
	}
}

func (d *directDFT) scratchBytes() int { return 2 * d.height * ElementBytes }

func (d *directDFT) transform(block, scratch *byte, inverse bool) {
	half, even, odd := d.length/2, scratch, At(scratch, d.height)
	low, high := simd.ComplexOperand(At(block, 1)), simd.Operand{Data: At(block, d.length-1), Step: -ElementBytes}
	d.addAndSubtract(half, low, high)
	d.product(even, ElementBytes, d.cosines, d.height, d.height, half+1, block, ElementBytes, ElementBytes)
	d.product(odd, ElementBytes, d.sines, d.height, d.height, half, At(block, half+1), ElementBytes, ElementBytes)
	if inverse {
		low, high = high, low
	}
	viewElements(block, 1)[0] = viewElements(even, 1)[0]
	d.combineEvenOdd(half, low, high, simd.ComplexOperand(At(even, 1)), simd.ComplexOperand(At(odd, 1)))
}
