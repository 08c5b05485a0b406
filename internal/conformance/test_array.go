package conformance

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
)

const sentinel = 0xA5

// testArray is an array in a random layout, within memory that is filled with sentinels.
type testArray struct {
	array.View
	memory []byte
}

// newTestArray returns an array that is dense half of the time, and otherwise permuted, reversed, strided or padded.
func newTestArray(rng *rand.Rand, dtype array.DType, shape []int) testArray {
	order, dense := rng.Perm(len(shape)), rng.IntN(2) == 0
	keepOrder := dense || rng.IntN(2) == 0
	strides := make([]int, len(shape))
	step, first := dtype.Size(), (8+rng.IntN(8))*dtype.Size()
	margin := first
	for i := len(shape) - 1; i >= 0; i-- {
		axis := order[i]
		if keepOrder {
			axis = i
		}
		if !dense {
			step += rng.IntN(2) * dtype.Size()
		}
		strides[axis] = step
		if !dense && rng.IntN(3) == 0 {
			strides[axis], first = -step, first+step*(shape[axis]-1)
		}
		step *= shape[axis]
	}
	memory := make([]byte, step+2*margin)
	for i := range memory {
		memory[i] = sentinel
	}
	view := array.View{Data: unsafe.Pointer(&memory[first]), DType: dtype, Shape: shape, Strides: strides}
	return testArray{view, memory}
}

// visitSamples visits the samples in row-major order.
func (s testArray) visitSamples(visit func(i int, p unsafe.Pointer)) {
	for i := range s.Size() {
		offset := 0
		for axis, rest := s.Rank()-1, i; axis >= 0; axis-- {
			offset += rest % s.Shape[axis] * s.Strides[axis]
			rest /= s.Shape[axis]
		}
		visit(i, unsafe.Add(s.Data, offset))
	}
}

// readValues returns the samples of a real array in row-major order.
func (s testArray) readValues() []float64 {
	values := make([]float64, s.Size())
	s.visitSamples(func(i int, p unsafe.Pointer) { values[i] = codecs[s.DType].get(p) })
	return values
}

// randomize fills a real array with noise that its dtype can represent, and returns the values.
func (s testArray) randomize(rng *rand.Rand) []float64 {
	c := codecs[s.DType]
	low, high := max(c.low, -1000), min(c.high, 1000)
	s.visitSamples(func(_ int, p unsafe.Pointer) {
		x := low + rng.Float64()*(high-low)
		if s.DType.IsExact() {
			x = math.Round(x)
		}
		c.set(p, x)
	})
	return s.readValues()
}

// sentinelsUnchanged reports whether all the memory between and around the samples still holds sentinels. It erases the
// samples.
func (s testArray) sentinelsUnchanged() bool {
	s.visitSamples(func(_ int, p unsafe.Pointer) {
		for i := range s.DType.Size() {
			*(*byte)(unsafe.Add(p, i)) = sentinel
		}
	})
	for _, b := range s.memory {
		if b != sentinel {
			return false
		}
	}
	return true
}

// codec reads and writes one real sample type.
type codec struct {
	low, high float64
	get       func(unsafe.Pointer) float64
	set       func(unsafe.Pointer, float64)
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

func newCodec[T number](low, high float64) codec {
	return codec{
		low, high,
		func(p unsafe.Pointer) float64 { return float64(*(*T)(p)) },
		func(p unsafe.Pointer, x float64) { *(*T)(p) = T(x) },
	}
}

var codecs = [...]codec{
	array.Bool:   newCodec[uint8](0, 1),
	array.Int8:   newCodec[int8](math.MinInt8, math.MaxInt8),
	array.Uint8:  newCodec[uint8](0, math.MaxUint8),
	array.Int16:  newCodec[int16](math.MinInt16, math.MaxInt16),
	array.Uint16: newCodec[uint16](0, math.MaxUint16),
	array.Int32:  newCodec[int32](math.MinInt32, math.MaxInt32),
	array.Uint32: newCodec[uint32](0, math.MaxUint32),
	array.Int64:  newCodec[int64](math.MinInt64, math.MaxInt64),
	array.Uint64: newCodec[uint64](0, math.MaxUint64),
	array.Float16: {
		math.Inf(-1), math.Inf(1),
		func(p unsafe.Pointer) float64 { return float64((*array.Half)(p).Float32()) },
		func(p unsafe.Pointer, x float64) { *(*array.Half)(p) = array.ToHalf(x) },
	},
	array.Float32: newCodec[float32](math.Inf(-1), math.Inf(1)),
	array.Float64: newCodec[float64](math.Inf(-1), math.Inf(1)),
}

// expectValues compares the array with expected, allowing tolerance and one rounding to its dtype.
func (s testArray) expectValues(t *testing.T, expected []float64, tolerance float64) {
	t.Helper()
	c := codecs[s.DType]
	for i, got := range s.readValues() {
		w, allowed := min(max(expected[i], c.low), c.high), tolerance
		switch {
		case s.DType.IsExact() && math.IsNaN(w):
			w = 0
		case s.DType.IsExact():
			allowed += 0.5
		case s.DType == array.Float16 && math.Abs(w) > 65000:
			continue
		case s.DType == array.Float16:
			allowed += math.Abs(w)*0x1p-11 + 0x1p-25
		case s.DType == array.Float32:
			allowed += math.Abs(w) * 0x1p-24
		}
		if math.IsNaN(got) != math.IsNaN(w) || math.Abs(got-w) > allowed {
			t.Fatalf("sample %d is %v, expected %v within %g", i, got, w, allowed)
		}
	}
	if !s.sentinelsUnchanged() {
		t.Fatal("memory outside the output was written")
	}
}
