package fft

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/intmath"
)

// ElementAt returns the real and the imaginary vector of the element of batch at index i.
func ElementAt(batch *byte, i int) *[2][simd.VectorBytes]byte {
	return host.SampleAt[[2][simd.VectorBytes]byte](batch, i*ElementBytes)
}

// CopyElements copies n elements, which are srcStep bytes apart in src and dstStep bytes apart in dst.
func CopyElements(dst *byte, dstStep int, src *byte, srcStep, n int) {
	for i := range n {
		*ElementAt(host.At(dst, i*dstStep), 0) = *ElementAt(host.At(src, i*srcStep), 0)
	}
}

// LoadComplexVectors converts n contiguous samples of dtype to complex vectors, and pads the last vector with zeros.
// buffer must be as large as dst.
func LoadComplexVectors(dst, buffer *byte, computeDType array.DType, src *byte, dtype array.DType, n int) {
	size, storedSize := computeDType.Size(), dtype.Real().Size()
	vectorCount := intmath.CeilDiv(n*size, simd.VectorBytes)
	if dtype.Real() != computeDType || !dtype.IsComplex() || vectorCount*simd.VectorBytes != n*size {
		load := host.Level.Conversion(dtype.Real(), computeDType).Load
		if dtype.IsComplex() {
			Clear(buffer, vectorCount-1, vectorCount)
			load(buffer, size, src, storedSize, 2*n)
		} else {
			Clear(buffer, 0, vectorCount)
			load(buffer, 2*size, src, storedSize, n)
		}
		src = buffer
	}
	simd.DeinterleaveComplex.Select(host.Level, computeDType)(dst, src, vectorCount)
}
