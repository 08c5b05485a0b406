package simd

import (
	"math/bits"

	"gofilters/gofilters/array"
)

//go:generate go run -C gen . -family convert -pkg simd -out ../convert_gen_amd64.s -stubs ../convert_gen_amd64.go

// vectorConvert converts vectorCount whole vectors of the compute type between contiguous arrays.
type vectorConvert func(dst, src *byte, vectorCount int)

func init() {
	for _, c := range []struct {
		storedDType, computeDType                    array.DType
		loadAVX2, storeAVX2, loadAVX512, storeAVX512 vectorConvert
	}{
		{array.Bool, array.Float32, loadBoolAVX2, nil, loadBoolAVX512, nil},
		{array.Int8, array.Float32, loadInt8AVX2, storeInt8AVX2, loadInt8AVX512, storeInt8AVX512},
		{array.Uint8, array.Float32, loadUint8AVX2, storeUint8AVX2, loadUint8AVX512, storeUint8AVX512},
		{array.Int16, array.Float32, loadInt16AVX2, storeInt16AVX2, loadInt16AVX512, storeInt16AVX512},
		{array.Uint16, array.Float32, loadUint16AVX2, storeUint16AVX2, loadUint16AVX512, storeUint16AVX512},
		{array.Float16, array.Float32, loadHalfAVX2, storeHalfAVX2, loadHalfAVX512, storeHalfAVX512},
		{array.Float32, array.Float64, loadFloat32AVX2, storeFloat32AVX2, loadFloat32AVX512, storeFloat32AVX512},
		{array.Int32, array.Float64, loadInt32AVX2, storeInt32AVX2, loadInt32AVX512, storeInt32AVX512},
		{array.Uint32, array.Float64, loadUint32AVX2, storeUint32AVX2, loadUint32AVX512, storeUint32AVX512},
		{array.Int64, array.Float64, loadInt64AVX2, storeInt64AVX2, loadInt64AVX512, storeInt64AVX512},
		{array.Uint64, array.Float64, loadUint64AVX2, storeUint64AVX2, loadUint64AVX512, storeUint64AVX512},
	} {
		registerConversion(AVX2, c.storedDType, c.computeDType, c.loadAVX2, c.storeAVX2)
		registerConversion(AVX512, c.storedDType, c.computeDType, c.loadAVX512, c.storeAVX512)
	}
	for level, widen := range map[Level]vectorConvert{AVX2: loadFloat32AVX2, AVX512: loadFloat32AVX512} {
		float32Conversions, float64Conversions := &conversions[level][0], &conversions[level][1]
		float32Conversions[array.Float64] = Conversion{
			float64Conversions[array.Float32].Store, float64Conversions[array.Float32].Load,
		}
		for storedDType := range array.Complex64 {
			if storedDType.Size() <= 2 { // two vector conversions are faster than one scalar conversion
				float64Conversions[storedDType].Load = newTwoStepConvert(float64Conversions[storedDType].Load,
					float32Conversions[storedDType].Load, widen, 8, 4, level.registerBytes()/8)
			}
		}
	}
}

func (l Level) registerBytes() int { return 16 << l }

func registerConversion(level Level, storedDType, computeDType array.DType, load, store vectorConvert) {
	c, laneCount := &conversions[level][computeDType-array.Float32][storedDType], level.registerBytes()/computeDType.Size()
	gather := func(dst *byte, dstStep int, src *byte, srcStep, n int) {
		level.CopyRoutines(storedDType.Size()).Copy(dst, dstStep, src, srcStep, n)
	}
	strided := newTwoStepConvert(c.Load, gather, load, computeDType.Size(), storedDType.Size(), laneCount)
	c.Load = newVectorizedConvert(strided, load, computeDType.Size(), storedDType.Size(), laneCount)
	if store != nil {
		c.Store = newVectorizedConvert(c.Store, store, storedDType.Size(), computeDType.Size(), laneCount)
	}
}

// newVectorizedConvert returns a Convert that uses vector for at least laneCount contiguous samples, and otherwise
// fallback.
func newVectorizedConvert(fallback Convert, vector vectorConvert, dstSize, srcSize, laneCount int) Convert {
	return func(dst *byte, dstStep int, src *byte, srcStep, n int) {
		if dstStep != dstSize || srcStep != srcSize || n < laneCount {
			fallback(dst, dstStep, src, srcStep, n)
			return
		}
		vectorizedCount := n &^ (laneCount - 1)
		vector(dst, src, vectorizedCount>>bits.TrailingZeros(uint(laneCount)))
		if last := n - laneCount; vectorizedCount < n { // the last vector overlaps the previous one
			vector(sample[byte](dst, last*dstSize), sample[byte](src, last*srcSize), 1)
		}
	}
}

// newTwoStepConvert returns a Convert for a contiguous dst. It uses pack to write samples of packedSize bytes to the
// end of dst, and then widens them in place. fallback converts the remainder.
func newTwoStepConvert(fallback, pack Convert, widen vectorConvert, dstSize, packedSize, laneCount int) Convert {
	const minCount = 32
	return func(dst *byte, dstStep int, src *byte, srcStep, n int) {
		if dstStep == dstSize && n >= minCount {
			vectorizedCount := n &^ (laneCount - 1)
			packed := sample[byte](dst, vectorizedCount*(dstSize-packedSize))
			pack(packed, packedSize, src, srcStep, vectorizedCount)
			widen(dst, packed, vectorizedCount>>bits.TrailingZeros(uint(laneCount)))
			if n -= vectorizedCount; n == 0 {
				return
			}
			dst, src = sample[byte](dst, vectorizedCount*dstStep), sample[byte](src, vectorizedCount*srcStep)
		}
		fallback(dst, dstStep, src, srcStep, n)
	}
}
