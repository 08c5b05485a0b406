package simd

import "gofilters/gofilters/array"

//go:generate go run -C gen . -family sums -pkg simd -out ../sums_gen_amd64.s -stubs ../sums_gen_amd64.go

func init() {
	for _, c := range []struct {
		storedDType, accumulator array.DType
		vectors                  [2]vectorConvert
	}{
		{array.Uint8, array.Uint32, [2]vectorConvert{addUint8ToUint32AVX2, addUint8ToUint32AVX512}},
		{array.Uint8, array.Uint64, [2]vectorConvert{addUint8ToUint64AVX2, addUint8ToUint64AVX512}},
		{array.Bool, array.Uint64, [2]vectorConvert{addBoolToUint64AVX2, addBoolToUint64AVX512}},
		{array.Int8, array.Uint64, [2]vectorConvert{addInt8ToUint64AVX2, addInt8ToUint64AVX512}},
		{array.Int32, array.Uint64, [2]vectorConvert{addInt32ToUint64AVX2, addInt32ToUint64AVX512}},
		{array.Uint32, array.Uint64, [2]vectorConvert{addUint32ToUint64AVX2, addUint32ToUint64AVX512}},
		{array.Uint16, array.Uint64, [2]vectorConvert{addUint16ToUint64AVX2, addUint16ToUint64AVX512}},
		{array.Int16, array.Uint64, [2]vectorConvert{addInt16ToUint64AVX2, addInt16ToUint64AVX512}},
		{array.Int64, array.Uint64, [2]vectorConvert{addUint64ToUint64AVX2, addUint64ToUint64AVX512}},
		{array.Uint64, array.Uint64, [2]vectorConvert{addUint64ToUint64AVX2, addUint64ToUint64AVX512}},
		{array.Float32, array.Float64, [2]vectorConvert{addFloat32ToFloat64AVX2, addFloat32ToFloat64AVX512}},
		{array.Float64, array.Float64, [2]vectorConvert{addFloat64ToFloat64AVX2, addFloat64ToFloat64AVX512}},
	} {
		for i, vector := range c.vectors {
			add := &sumRoutines[AVX2+Level(i)][c.accumulator].Add[c.storedDType]
			fallback, size, storedSize := *add, c.accumulator.Size(), c.storedDType.Size()
			laneCount := 32 << i / size
			*add = func(dst, src *byte, n int) {
				vector(dst, src, n/laneCount)
				if vectorizedCount := n &^ (laneCount - 1); vectorizedCount < n {
					fallback(sample[byte](dst, vectorizedCount*size), sample[byte](src, vectorizedCount*storedSize), n-vectorizedCount)
				}
			}
		}
	}
	registerPrefixSum[uint32](prefixSumUint32AVX2, prefixSumUint32AVX512)
	registerPrefixSum[uint64](prefixSumUint64AVX2, prefixSumUint64AVX512)
	registerPrefixSum[float64](prefixSumFloat64AVX2, prefixSumFloat64AVX512)
}

func registerPrefixSum[T accumulatorType](vectors ...vectorConvert) {
	dtype := array.TypeOf[T]()
	for i, vector := range vectors {
		laneCount := 32 << i / dtype.Size()
		sumRoutines[AVX2+Level(i)][dtype].PrefixSum = func(dst, src *byte, n int) {
			vector(dst, src, n/laneCount)
			out, in, vectorizedCount, sum := viewSamples[T](dst, n), viewSamples[T](src, n), n&^(laneCount-1), T(0)
			if vectorizedCount > 0 {
				sum = out[vectorizedCount-1]
			}
			for k := vectorizedCount; k < n; k++ {
				sum += in[k]
				out[k] = sum
			}
		}
	}
}
