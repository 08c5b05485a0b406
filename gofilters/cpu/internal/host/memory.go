package host

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
)

// ChunkBytes is the approximate size of the chunks in which a line is processed, so that buffers stay in the L1
// cache.
const ChunkBytes = 4096

// At returns p + offset bytes.
func At(p *byte, offset int) *byte { return (*byte)(unsafe.Add(unsafe.Pointer(p), offset)) }

// SampleAt returns a pointer to the T at p + offset bytes.
func SampleAt[T any](p *byte, offset int) *T { return (*T)(unsafe.Pointer(At(p, offset))) }

// SliceAt returns the n values of type T at p.
func SliceAt[T any](p *byte, n int) []T { return unsafe.Slice((*T)(unsafe.Pointer(p)), n) }

// GetAddress returns the address of values[0].
func GetAddress(values []float64) *byte { return (*byte)(unsafe.Pointer(&values[0])) }

// DenseAt returns a row-major view of the host memory at data.
func DenseAt(data *byte, dtype array.DType, shape []int) array.View {
	return array.Dense(unsafe.Pointer(data), dtype, array.Host, shape...)
}

// AlignUp rounds byteCount up to whole cache lines.
func AlignUp(byteCount int) int { return intmath.RoundUp(byteCount, hostmem.Alignment) }

// PadPitch rounds byteCount up to whole cache lines, and adds a cache line if successive rows would map to the same
// cache sets.
func PadPitch(byteCount int) int {
	if byteCount = AlignUp(byteCount); byteCount%256 == 0 {
		return byteCount + hostmem.Alignment
	}
	return byteCount
}

// Fill sets every element of values to value.
func Fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

// FillConstant writes n copies of value to dst, as array.Float32 or array.Float64.
func FillConstant(dst *byte, value float64, computeDType array.DType, n int) {
	if computeDType == array.Float32 {
		Fill(SliceAt[float32](dst, n), float32(value))
	} else {
		Fill(SliceAt[float64](dst, n), value)
	}
}

// AllocateArray returns a row-major array that is valid until s is released, or the error of s.
func AllocateArray(s *hostmem.Scratch, dtype array.DType, shape []int) (array.View, error) {
	data, err := s.Get(array.Product(shape) * dtype.Size())
	return DenseAt(data, dtype, shape), err
}

// AllocateSlice returns n undefined values that are valid until s is released, or the error of s.
func AllocateSlice[T any](s *hostmem.Scratch, n int) ([]T, error) {
	data, err := s.Get(n * int(unsafe.Sizeof(*new(T))))
	if err != nil {
		return nil, err
	}
	return SliceAt[T](data, n), nil
}

// TryAllocateSlice is AllocateSlice for a sequence of allocations with one error check. It stores its error in
// *firstError, and returns nil without allocating if that is already set.
func TryAllocateSlice[T any](scratch *hostmem.Scratch, n int, firstError *error) []T {
	var values []T
	if *firstError == nil {
		values, *firstError = AllocateSlice[T](scratch, n)
	}
	return values
}

// TryAllocateBytes is TryAllocateSlice for n untyped bytes.
func TryAllocateBytes(scratch *hostmem.Scratch, n int, firstError *error) *byte {
	return unsafe.SliceData(TryAllocateSlice[byte](scratch, n, firstError))
}

// ConvertToScratch returns a copy of values in computeDType, allocated from scratch.
func ConvertToScratch(scratch *hostmem.Scratch, values []float64, computeDType array.DType) (*byte, error) {
	converted, err := scratch.Get(len(values) * computeDType.Size())
	if err == nil {
		Level.Conversion(array.Float64, computeDType).Load(converted, computeDType.Size(), GetAddress(values), 8, len(values))
	}
	return converted, err
}

// SelectByDType returns single if computeDType is array.Float32, and otherwise double.
func SelectByDType[F any](computeDType array.DType, single, double F) F {
	if computeDType == array.Float32 {
		return single
	}
	return double
}
