package fft

import (
	"math/cmplx"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
)

// bluestein is Bluestein's algorithm, which computes a DFT of any length as a convolution of a fast length.
type bluestein struct {
	length                int
	paddedPlan            *Plan
	chirp, kernelSpectrum simd.Operand
	modulate, demodulate  func(iterationCount int, dst, src, factors simd.Operand)
}

// findFastLength returns the smallest length >= minLength whose largest radix is 8.
func findFastLength(minLength int) int {
	for ; ; minLength++ {
		if radices, largePrimeCofactor := factorize(minLength); largePrimeCofactor == 1 && radices[0] == 8 {
			// The radices above 8 are slower.
			return minLength
		}
	}
}

func newBluestein(k planKey) *bluestein {
	n, paddedLength := k.length, findFastLength(2*k.length-1)
	chirp, kernel := make([]complex128, n), make([]complex128, paddedLength)
	for j := range n {
		chirp[j] = rootOfUnity(j*j%(2*n), 2*n)
		kernel[j] = cmplx.Conj(chirp[j]) / complex(float64(paddedLength), 0)
		kernel[(paddedLength-j)%paddedLength] = kernel[j]
	}
	transformSingleLine(kernel, k.level)
	return &bluestein{
		n, newPlan(planKey{paddedLength, k.computeDType, k.level}), newScalarTable(chirp, k.computeDType),
		newScalarTable(kernel, k.computeDType),
		simd.MultiplyByScalars.Select(k.level, k.computeDType),
		simd.MultiplyByConjugateScalars.Select(k.level, k.computeDType),
	}
}

// transformSingleLine is Forward for one line in double precision.
func transformSingleLine(line []complex128, level simd.Level) {
	const laneCount = simd.VectorBytes / 8
	batch := make([][2][laneCount]float64, len(line))
	for i, z := range line {
		batch[i][0][0], batch[i][1][0] = real(z), imag(z)
	}
	newPlan(planKey{len(line), array.Float64, level}).Forward((*byte)(unsafe.Pointer(&batch[0])), nil)
	for i := range line {
		line[i] = complex(batch[i][0][0], batch[i][1][0])
	}
}

func (c *bluestein) scratchBytes() int { return c.paddedPlan.Length * ElementBytes }

func (c *bluestein) transform(block, scratch *byte, inverse bool) {
	multiply := c.modulate
	if inverse {
		multiply = c.demodulate // the kernel is even, so its conjugate has the conjugate spectrum
	}
	unpadded, padded := simd.ComplexOperand(block), simd.ComplexOperand(scratch)
	multiply(c.length, padded, unpadded, c.chirp)
	Clear(scratch, c.length, c.paddedPlan.Length)
	c.paddedPlan.Forward(scratch, nil)
	multiply(c.paddedPlan.Length, padded, padded, c.kernelSpectrum)
	c.paddedPlan.Inverse(scratch, nil)
	multiply(c.length, unpadded, padded, c.chirp)
}
