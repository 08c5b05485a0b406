package array

import "unsafe"

// CopyRange copies the samples with row-major indices in [start, stop) from src to dst. The two host arrays have one
// shape and dtype and at least one axis, and do not overlap. It is fastest on views that Simplify has returned.
func CopyRange(dst, src View, start, stop int) {
	last := src.Rank() - 1
	width, size := src.Shape[last], src.DType.Size()
	dstStride, srcStride := dst.Strides[last], src.Strides[last]
	for start < stop {
		dstData, srcData := dst.getAddress(start), src.getAddress(start)
		n := min(stop-start, width-start%width)
		// Whole rows of one plane are copied in one loop, which saves the index arithmetic for short rows.
		rowCount, dstPitch, srcPitch := 1, 0, 0
		if n == width && last > 0 {
			height := src.Shape[last-1]
			rowCount = min((stop-start)/width, height-start/width%height)
			dstPitch, srcPitch = dst.Strides[last-1], src.Strides[last-1]
		}
		for row := range rowCount {
			copyRun(unsafe.Add(dstData, row*dstPitch), unsafe.Add(srcData, row*srcPitch), dstStride, srcStride, size, n)
		}
		start += rowCount * n
	}
}

// getAddress returns the address of the sample at a row-major index.
func (v View) getAddress(index int) unsafe.Pointer {
	offset := 0
	for axis := v.Rank() - 1; axis >= 0; axis-- {
		offset += index % v.Shape[axis] * v.Strides[axis]
		index /= v.Shape[axis]
	}
	return unsafe.Add(v.Data, offset)
}

func copyRun(dstData, srcData unsafe.Pointer, dstStride, srcStride, size, n int) {
	if dstStride == size && srcStride == size {
		copy(unsafe.Slice((*byte)(dstData), n*size), unsafe.Slice((*byte)(srcData), n*size))
		return
	}
	switch size {
	case 1:
		copyStrided[uint8](dstData, srcData, dstStride, srcStride, n)
	case 2:
		copyStrided[uint16](dstData, srcData, dstStride, srcStride, n)
	case 4:
		copyStrided[uint32](dstData, srcData, dstStride, srcStride, n)
	case 8:
		copyStrided[uint64](dstData, srcData, dstStride, srcStride, n)
	default:
		copyStrided[[2]uint64](dstData, srcData, dstStride, srcStride, n)
	}
}

func copyStrided[T any](dstData, srcData unsafe.Pointer, dstStride, srcStride, n int) {
	for i := range n {
		*(*T)(unsafe.Add(dstData, i*dstStride)) = *(*T)(unsafe.Add(srcData, i*srcStride))
	}
}
