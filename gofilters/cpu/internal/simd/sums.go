package simd

import (
	"unsafe"

	"gofilters/gofilters/array"
)

// ContiguousRoutine is a routine over n contiguous samples.
type ContiguousRoutine func(dst, src *byte, n int)

// SumRoutines holds the routines for one accumulator type: array.Uint32, array.Uint64 or array.Float64.
type SumRoutines struct {
	// Add, indexed by the dtype of src, adds src to dst. Integers wrap around.
	Add [array.Complex64]ContiguousRoutine
	// PrefixSum sets dst to the inclusive prefix sum of src, which may alias dst.
	PrefixSum ContiguousRoutine
	// InterleavedPrefixSum is PrefixSum for each of blockCount consecutive blocks of n samples, in which lineCount
	// lines are interleaved.
	InterleavedPrefixSum func(dst, src *byte, lineCount, n, blockCount int)
}

// sumRoutines is indexed by level, then by accumulator type.
var sumRoutines = func() (all [AVX512 + 1]map[array.DType]*SumRoutines) {
	for level := range all {
		all[level] = map[array.DType]*SumRoutines{
			array.Uint32: newPortableSumRoutines[uint32](), array.Uint64: newPortableSumRoutines[uint64](),
			array.Float64: newPortableSumRoutines[float64](),
		}
	}
	return all
}()

// SumRoutines returns the routines for an accumulator type.
func (l Level) SumRoutines(accumulator array.DType) *SumRoutines { return sumRoutines[l][accumulator] }

type accumulatorType interface{ uint32 | uint64 | float64 }

func newPortableSumRoutines[T accumulatorType]() *SumRoutines {
	return &SumRoutines{
		Add: [...]ContiguousRoutine{
			array.Bool: addBools[T], array.Float16: addFloat16s[T],
			array.Int8: addSamples[T, int8], array.Int16: addSamples[T, int16],
			array.Int32: addSamples[T, int32], array.Int64: addSamples[T, int64],
			array.Uint8: addSamples[T, uint8], array.Uint16: addSamples[T, uint16],
			array.Uint32: addSamples[T, uint32], array.Uint64: addSamples[T, uint64],
			array.Float32: addSamples[T, float32], array.Float64: addSamples[T, float64],
		},
		PrefixSum: func(dst, src *byte, n int) {
			out, sum := viewSamples[T](dst, n), T(0)
			for i, x := range viewSamples[T](src, n) {
				sum += x
				out[i] = sum
			}
		},
		InterleavedPrefixSum: interleavedPrefixSum[T],
	}
}

// interleavedPrefixSum processes two lines at a time, so that their additions overlap in the pipeline. If lineCount is
// odd, the last line is paired with itself.
func interleavedPrefixSum[T accumulatorType](dst, src *byte, lineCount, n, blockCount int) {
	size := int(unsafe.Sizeof(T(0)))
	lineCount, n = lineCount*size, n*size
	for block := 0; block < blockCount*n; block += n {
		for line := 0; line < lineCount; line += 2 * size {
			var first, second T
			for i, next := block+line, min(size, lineCount-line-size); i < block+n; i += lineCount {
				first, second = first+*sample[T](src, i), second+*sample[T](src, i+next)
				*sample[T](dst, i), *sample[T](dst, i+next) = first, second
			}
		}
	}
}

func viewSamples[T any](p *byte, n int) []T { return unsafe.Slice(sample[T](p, 0), n) }

func addSamples[T accumulatorType, From integer | Float](dst, src *byte, n int) {
	out := viewSamples[T](dst, n)
	for i, x := range viewSamples[From](src, n) {
		out[i] += T(x)
	}
}

func addBools[T accumulatorType](dst, src *byte, n int) {
	out := viewSamples[T](dst, n)
	for i, x := range viewSamples[uint8](src, n) {
		out[i] += T((int(x) + 255) >> 8)
	}
}

func addFloat16s[T accumulatorType](dst, src *byte, n int) {
	out := viewSamples[T](dst, n)
	for i, x := range viewSamples[array.Half](src, n) {
		out[i] += T(x.Float32())
	}
}
