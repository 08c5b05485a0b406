package simd

import "unsafe"

// Transpose writes the transpose of src, which has rowCount rows and columnCount columns, to dst.
type Transpose func(dst *byte, dstPitch int, src *byte, srcPitch, rowCount, columnCount int)

// CopyRoutines holds the routines that copy samples of one size. They may read, but never write, the padding between
// samples.
type CopyRoutines struct {
	Copy      Convert
	Transpose Transpose
}

// copyRoutines is indexed by level, then by sample size.
var copyRoutines = func() (all [AVX512 + 1][17]CopyRoutines) {
	for level := range all {
		for size, copySamples := range map[int]Convert{
			1: copyStrided[uint8], 2: copyStrided[uint16], 4: copyStrided[uint32], 8: copyStrided[uint64],
			16: copyStrided[[2]uint64],
			3:  copyStrided[[3]uint8], 6: copyStrided[[3]uint16], 12: copyStrided[[3]uint32],
		} {
			all[level][size] = CopyRoutines{copySamples, newLineTranspose(copySamples, size)}
		}
	}
	return all
}()

// HasCopyRoutines reports whether there are CopyRoutines for size bytes: the size of any dtype, or of three channels of
// 1, 2 or 4 bytes.
func HasCopyRoutines(size int) bool {
	return size < len(copyRoutines[Portable]) && copyRoutines[Portable][size].Copy != nil
}

// CopyRoutines returns the routines for samples of size bytes.
func (l Level) CopyRoutines(size int) *CopyRoutines { return &copyRoutines[l][size] }

func copyStrided[T any](dst *byte, dstStep int, src *byte, srcStep, n int) {
	const maxInlineCount = 4
	if size := int(unsafe.Sizeof(*new(T))); dstStep == size && srcStep == size && n > maxInlineCount {
		copy(unsafe.Slice(dst, n*size), unsafe.Slice(src, n*size))
		return
	}
	dstOffset, srcOffset := 0, 0
	for ; n >= 2; n -= 2 {
		*sample[T](dst, dstOffset), *sample[T](dst, dstOffset+dstStep) = *sample[T](src, srcOffset),
			*sample[T](src, srcOffset+srcStep)
		dstOffset, srcOffset = dstOffset+2*dstStep, srcOffset+2*srcStep
	}
	if n > 0 {
		*sample[T](dst, dstOffset) = *sample[T](src, srcOffset)
	}
}

func newLineTranspose(copySamples Convert, size int) Transpose {
	return func(dst *byte, dstPitch int, src *byte, srcPitch, rowCount, columnCount int) {
		if rowCount > columnCount {
			for c := range columnCount {
				copySamples(sample[byte](dst, c*dstPitch), size, sample[byte](src, c*size), srcPitch, rowCount)
			}
			return
		}
		for r := range rowCount {
			copySamples(sample[byte](dst, r*size), dstPitch, sample[byte](src, r*srcPitch), size, columnCount)
		}
	}
}
