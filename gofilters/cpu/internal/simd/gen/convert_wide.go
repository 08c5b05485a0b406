package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitWideConversionsAVX512 emits the uint32, int64 and uint64 conversions, for which only AVX-512 has instructions.
func emitWideConversionsAVX512(s isa) {
	emitConversion(s, "loadUint32", s.registerBytes, s.registerBytes/2, convertWithInstruction(ZMM, VCVTUDQ2PD))
	emitConversion(s, "loadInt64", s.registerBytes, s.registerBytes, convertWithInstruction(ZMM, VCVTQQ2PD))
	emitConversion(s, "loadUint64", s.registerBytes, s.registerBytes, convertWithInstruction(ZMM, VCVTUQQ2PD))
	// The unsigned conversion instructions saturate at the type's maximum.
	for _, t := range []struct {
		name        string
		size        int
		register    func() reg.VecVirtual
		instruction func(...Op)
	}{{"Uint32", 4, YMM, VCVTPD2UDQ}, {"Uint64", 8, ZMM, VCVTPD2UQQ}} {
		emitConversion(s, "store"+t.name, s.registerBytes/8*t.size, s.registerBytes, func() func(dst, src Mem) {
			load := prepareClampedLoad(s, double, 0, math.MaxFloat64)
			return func(dst, src Mem) {
				v := t.register()
				t.instruction(load(src), v)
				VMOVUPS(v, dst)
			}
		})
	}
	emitConversion(s, "storeInt64", s.registerBytes, s.registerBytes, func() func(dst, src Mem) {
		const greaterOrEqual = U8(13)
		load := prepareClampedLoad(s, double, math.MinInt64, math.MaxFloat64)
		overflowLimit, maxInt64 := s.splatConstant(double, 1<<63), s.splatBits(double, math.MaxInt64)
		return func(dst, src Mem) {
			v, tooLarge := load(src), K()
			VCMPPD(greaterOrEqual, overflowLimit, v, tooLarge)
			VCVTPD2QQ(v, v)
			VMOVAPD(maxInt64, tooLarge, v)
			VMOVUPS(v, dst)
		}
	})
}

// Magic numbers: the low 32 mantissa bits have a unit of 1 in lowWordBias, and of 2^32 in highWordBias.
const lowWordBias, highWordBias = 0x1p52, 0x1p84

// highWordMask makes VPBLENDD take the upper half of each 64-bit lane from its first vector operand.
const highWordMask = U8(0b10101010)

// emitWideConversionsAVX2 emits the conversions of emitWideConversionsAVX512 for AVX2. Each 32-bit word of an integer
// is converted through the low mantissa bits of a float64.
func emitWideConversionsAVX2(s isa) {
	emitConversion(s, "loadUint32", s.registerBytes, s.registerBytes/2, func() func(dst, src Mem) {
		lowBias := s.splatConstant(double, lowWordBias)
		return func(dst, src Mem) {
			v := s.newVector()
			VPMOVZXDQ(src, v)
			VPOR(lowBias, v, v)
			VSUBPD(lowBias, v, v)
			VMOVUPS(v, dst)
		}
	})
	emitConversion(s, "storeUint32", s.registerBytes/2, s.registerBytes, func() func(dst, src Mem) {
		load, lowBias := prepareClampedLoad(s, double, 0, math.MaxUint32), s.splatConstant(double, lowWordBias)
		return func(dst, src Mem) {
			v, highWords := load(src), XMM()
			VADDPD(lowBias, v, v)
			VEXTRACTF128(U8(1), v, highWords)
			VSHUFPS(U8(0b10_00_10_00), highWords, v.AsX(), highWords)
			VMOVUPS(highWords, dst)
		}
	})
	for _, t := range []struct {
		name    string
		typeMin float64
	}{{"Int64", math.MinInt64}, {"Uint64", 0}} {
		emitConversion(s, "load"+t.name, s.registerBytes, s.registerBytes, func() func(dst, src Mem) {
			return prepareWideLoad(s, t.typeMin)
		})
		emitConversion(s, "store"+t.name, s.registerBytes, s.registerBytes, func() func(dst, src Mem) {
			return prepareWideStore(s, t.typeMin)
		})
	}
}

// prepareWideLoad converts 64-bit integers with a single rounding, in the last addition. typeMin is the minimum of the
// integer type.
func prepareWideLoad(s isa, typeMin float64) func(dst, src Mem) {
	lowBias, highBias := s.splatConstant(double, lowWordBias), s.splatConstant(double, highWordBias-typeMin)
	totalBias := s.splatConstant(double, highWordBias-typeMin+lowWordBias)
	return func(dst, src Mem) {
		low, high := memoryAccess{isa: s}.load(src), s.newVector()
		VPSRLQ(U8(32), low, high)
		VPXOR(highBias, high, high) // also flips the sign bit of a signed type
		VSUBPD(totalBias, high, high)
		VPBLENDD(highWordMask, lowBias, low, low)
		VADDPD(high, low, low)
		VMOVUPS(low, dst)
	}
}

func prepareWideStore(s isa, typeMin float64) func(dst, src Mem) {
	limit := typeMin + 0x1p64
	maxFloat := math.Nextafter(limit, 0)
	load, maxFloats := prepareClampedLoad(s, double, typeMin, maxFloat), s.splatConstant(double, maxFloat)
	remainder := s.splatBits(double, uint64(limit-maxFloat)-1) // from maxFloat to the type's maximum
	wordScale, inverseWordScale := s.splatConstant(double, 0x1p32), s.splatConstant(double, 0x1p-32)
	signedBias := s.splatConstant(double, 1.5*lowWordBias)
	return func(dst, src Mem) {
		low, high, excess := load(src), s.newVector(), s.newVector()
		s.zeroUnless(double, lessThan, src, maxFloats, remainder, excess)
		s.round(double, roundNearest, low, low)
		VMULPD(inverseWordScale, low, high)
		s.round(double, roundDown, high, high)
		VFNMADD231PD(wordScale, high, low)
		VADDPD(signedBias, low, low)
		VADDPD(signedBias, high, high)
		VPSLLQ(U8(32), high, high)
		VPBLENDD(highWordMask, high, low, low)
		VPOR(excess, low, low)
		VMOVUPS(low, dst)
	}
}
