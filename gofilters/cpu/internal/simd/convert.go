package simd

import (
	"math"
	"unsafe"

	"gofilters/gofilters/array"
)

// Convert converts n samples, which are srcStep bytes apart in src and dstStep bytes apart in dst.
type Convert func(dst *byte, dstStep int, src *byte, srcStep, n int)

// Conversion converts a real storage type to a floating-point compute type (Load) and back (Store).
type Conversion struct {
	Load Convert
	// Store rounds to nearest, ties to even. Integers saturate, and NaN becomes 0.
	Store Convert
}

// conversions is indexed by level, then by precision, then by sample type.
var conversions = func() (all [AVX512 + 1][2][array.Complex64]Conversion) {
	for level := range all {
		all[level] = [2][array.Complex64]Conversion{newPortableConversions[float32](), newPortableConversions[float64]()}
	}
	return all
}()

// Conversion returns the routines between the real type storedType and computeType, which must be array.Float32 or
// array.Float64.
func (l Level) Conversion(storedDType, computeDType array.DType) Conversion {
	if storedDType == computeDType {
		copySamples := l.CopyRoutines(storedDType.Size()).Copy
		return Conversion{copySamples, copySamples}
	}
	return conversions[l][computeDType-array.Float32][storedDType]
}

func newPortableConversions[F Float]() [array.Complex64]Conversion {
	return [...]Conversion{
		array.Bool:    {loadBool[F], newIntegerStore[uint8, F](0, 1)},
		array.Int8:    {cast[F, int8], newIntegerStore[int8, F](math.MinInt8, math.MaxInt8)},
		array.Uint8:   {cast[F, uint8], newIntegerStore[uint8, F](0, math.MaxUint8)},
		array.Int16:   {cast[F, int16], newIntegerStore[int16, F](math.MinInt16, math.MaxInt16)},
		array.Uint16:  {cast[F, uint16], newIntegerStore[uint16, F](0, math.MaxUint16)},
		array.Int32:   {cast[F, int32], newIntegerStore[int32, F](math.MinInt32, math.MaxInt32)},
		array.Uint32:  {cast[F, uint32], newIntegerStore[uint32, F](0, math.MaxUint32)},
		array.Int64:   {cast[F, int64], newIntegerStore[int64, F](math.MinInt64, math.MaxInt64)},
		array.Uint64:  {cast[F, uint64], newIntegerStore[uint64, F](0, math.MaxUint64)},
		array.Float16: {loadHalf[F], storeHalf[F]},
		array.Float32: {cast[F, float32], cast[float32, F]},
		array.Float64: {cast[F, float64], cast[float64, F]},
	}
}

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func sample[T any](p *byte, offset int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), offset)) }

func cast[To Float, From integer | Float](dst *byte, dstStep int, src *byte, srcStep, n int) {
	for i := range n {
		*sample[To](dst, i*dstStep) = To(*sample[From](src, i*srcStep))
	}
}

// loadBool converts any nonzero byte to 1, as NumPy does.
func loadBool[F Float](dst *byte, dstStep int, src *byte, srcStep, n int) {
	for i := range n {
		*sample[F](dst, i*dstStep) = F((int(*sample[uint8](src, i*srcStep)) + 255) >> 8)
	}
}

func loadHalf[F Float](dst *byte, dstStep int, src *byte, srcStep, n int) {
	for i := range n {
		*sample[F](dst, i*dstStep) = F(sample[array.Half](src, i*srcStep).Float32())
	}
}

func storeHalf[F Float](dst *byte, dstStep int, src *byte, srcStep, n int) {
	for i := range n {
		*sample[array.Half](dst, i*dstStep) = array.ToHalf(float64(*sample[F](src, i*srcStep)))
	}
}

func newIntegerStore[T integer, F Float](low, high T) Convert {
	return func(dst *byte, dstStep int, src *byte, srcStep, n int) {
		// The loop is a separate function because the compiler inlines nothing into a generic closure.
		roundAndStore[T, F](dst, dstStep, src, srcStep, n, low, high)
	}
}

func roundAndStore[T integer, F Float](dst *byte, dstStep int, src *byte, srcStep, n int, low, high T) {
	// Adding this to x with |x| < 2^51 leaves x, rounded to an integer, in the low mantissa bits.
	const roundingBias = 0x1.8p52
	lowerBound, upperBound := max(float64(low), -0x1p51), min(float64(high), 0x1p51-1)
	for i := range n {
		x := float64(*sample[F](src, i*srcStep))
		if x >= lowerBound && x <= upperBound {
			*sample[T](dst, i*dstStep) = T(math.Float64bits(x+roundingBias) - math.Float64bits(roundingBias))
		} else {
			*sample[T](dst, i*dstStep) = saturate(x, low, high)
		}
	}
}

func saturate[T integer](x float64, low, high T) T {
	switch {
	case x >= float64(high):
		return high
	case x >= float64(low):
		return T(math.RoundToEven(x))
	case x < float64(low):
		return low
	default:
		return 0
	}
}
