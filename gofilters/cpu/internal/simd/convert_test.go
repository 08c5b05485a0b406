package simd

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
)

func TestWideIntegerConversionsMatchPortableNearPowersOfTwo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	integers, doubles := []uint64{0}, []float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 1e300, -1e300}
	for exponent := range 66 {
		power := math.Ldexp(1, exponent)
		for _, x := range []float64{
			power, power - 0.5, power + 0.5, power - 1.5, math.Nextafter(power, 0), power * rng.Float64(),
		} {
			doubles = append(doubles, x, -x)
		}
		bit := uint64(1) << exponent
		for _, x := range []uint64{bit, bit - 1, bit + bit>>53, bit + bit>>53 + 1, rng.Uint64() >> exponent} {
			integers = append(integers, x, -x)
		}
	}
	for _, storedDType := range []array.DType{array.Int32, array.Uint32, array.Int64, array.Uint64} {
		size := storedDType.Size()
		if !matchesPortable(t, viewBytes(integers), size*len(integers), 8*len(integers), func(l Level, dst, src *byte) {
			l.Conversion(storedDType, array.Float64).Load(dst, 8, src, size, len(integers))
		}) {
			t.Fatalf("loading %v", storedDType)
		}
		if !matchesPortable(t, viewBytes(doubles), 8*len(doubles), size*len(doubles), func(l Level, dst, src *byte) {
			l.Conversion(storedDType, array.Float64).Store(dst, size, src, 8, len(doubles))
		}) {
			t.Fatalf("storing %v", storedDType)
		}
	}
}

func viewBytes[T uint64 | float64](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 8*len(values))
}
