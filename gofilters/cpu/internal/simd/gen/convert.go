package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// narrowInteger is an integer type whose values are all exact in float32.
type narrowInteger struct {
	name      string
	size      int
	low, high float64
	widen     func(...Op)
}

var narrowIntegers = []narrowInteger{
	{"Int8", 1, math.MinInt8, math.MaxInt8, VPMOVSXBD},
	{"Uint8", 1, 0, math.MaxUint8, VPMOVZXBD},
	{"Int16", 2, math.MinInt16, math.MaxInt16, VPMOVSXWD},
	{"Uint16", 2, 0, math.MaxUint16, VPMOVZXWD},
}

func init() {
	families["convert"] = func(s isa) {
		laneCount := s.registerBytes / 4
		for _, t := range narrowIntegers {
			emitConversion(s, "load"+t.name, laneCount*4, laneCount*t.size, func() func(dst, src Mem) {
				return prepareNarrowLoad(s, t)
			})
			emitConversion(s, "store"+t.name, laneCount*t.size, laneCount*4, func() func(dst, src Mem) {
				return prepareNarrowStore(s, t)
			})
		}
		emitConversion(s, "loadBool", s.registerBytes, laneCount, func() func(dst, src Mem) {
			return prepareNarrowLoad(s, narrowInteger{widen: newBoolWidener(s, single, VPMOVZXBD)})
		})
		emitConversion(s, "loadHalf", s.registerBytes, s.registerBytes/2, convertWithInstruction(s.newVector, VCVTPH2PS))
		emitConversion(s, "storeHalf", s.registerBytes/2, s.registerBytes, func() func(dst, src Mem) {
			return func(dst, src Mem) { VCVTPS2PH(U8(0), memoryAccess{isa: s}.load(src), dst) } // mode 0 rounds to nearest
		})
		emitConversion(s, "loadFloat32", s.registerBytes, s.registerBytes/2, convertWithInstruction(s.newVector, VCVTPS2PD))
		emitConversion(s, "loadInt32", s.registerBytes, s.registerBytes/2, convertWithInstruction(s.newVector, VCVTDQ2PD))
		half, toSingle, toInt32 := XMM, VCVTPD2PSY, VCVTPD2DQY
		if s.isAVX512() {
			half, toSingle, toInt32 = YMM, VCVTPD2PS, VCVTPD2DQ
		}
		emitConversion(s, "storeFloat32", s.registerBytes/2, s.registerBytes, convertWithInstruction(half, toSingle))
		emitConversion(s, "storeInt32", s.registerBytes/2, s.registerBytes, func() func(dst, src Mem) {
			load := prepareClampedLoad(s, double, math.MinInt32, math.MaxInt32)
			return func(dst, src Mem) {
				v := half()
				toInt32(load(src), v)
				VMOVUPS(v, dst)
			}
		})
		if s.isAVX512() {
			emitWideConversionsAVX512(s)
		} else {
			emitWideConversionsAVX2(s)
		}
	}
}

// emitConversion emits a routine that loops over whole vectors, advancing dst by dstStep bytes and src by srcStep.
// prepare emits the code before the loop, and returns the emitter of the loop body.
func emitConversion(s isa, name string, dstStep, srcStep int, prepare func() func(dst, src Mem)) {
	s.beginRoutine(name, "func(dst, src *byte, vectorCount int)")
	dst, src, vectors := loadArgument("dst"), loadArgument("src"), loadArgument("vectorCount")
	body := prepare()
	emitCountedLoop(vectors, func() {
		body(Mem{Base: dst}, Mem{Base: src})
		ADDQ(U8(dstStep), dst)
		ADDQ(U8(srcStep), src)
	})
	endRoutine()
}

// convertWithInstruction returns the prepare function of a conversion that is one memory-to-register instruction.
func convertWithInstruction(register func() reg.VecVirtual, instruction func(...Op)) func() func(dst, src Mem) {
	return func() func(dst, src Mem) {
		return func(dst, src Mem) {
			v := register()
			instruction(src, v)
			VMOVUPS(v, dst)
		}
	}
}

// newBoolWidener wraps the instruction widen so that any nonzero byte becomes 1, as in NumPy.
func newBoolWidener(s isa, p precision, widen func(...Op)) func(...Op) {
	one := s.splatBits(p, 1)
	return func(operands ...Op) {
		widen(operands...)
		VPMINUD(one, operands[1], operands[1])
	}
}

func prepareNarrowLoad(s isa, t narrowInteger) func(dst, src Mem) {
	return func(dst, src Mem) {
		v := s.newVector()
		t.widen(src, v)
		VCVTDQ2PS(v, v)
		VMOVUPS(v, dst)
	}
}

// prepareClampedLoad returns the emitter of a load that clamps to [low, high] and replaces NaN by 0.
func prepareClampedLoad(s isa, p precision, low, high float64) func(src Mem) reg.VecVirtual {
	lowerBound, upperBound := s.splatConstant(p, low), s.splatConstant(p, high)
	maximum, minimum := VMAXPS, VMINPS
	if p.size == 8 {
		maximum, minimum = VMAXPD, VMINPD
	}
	return func(src Mem) reg.VecVirtual {
		v := memoryAccess{isa: s}.load(src)
		if low != 0 { // otherwise VMAX, which returns its second operand for a NaN, already gives 0
			s.zeroUnless(p, ordered, v, v, v, v)
		}
		maximum(lowerBound, v, v)
		minimum(upperBound, v, v)
		return v
	}
}

func prepareNarrowStore(s isa, t narrowInteger) func(dst, src Mem) {
	load := prepareClampedLoad(s, single, t.low, t.high)
	return func(dst, src Mem) {
		v := load(src)
		VCVTPS2DQ(v, v)
		switch {
		case !s.isAVX512():
			packIntegers(t, v, dst)
		case t.size == 1:
			VPMOVDB(v, dst)
		default:
			VPMOVDW(v, dst)
		}
	}
}

// packIntegers emits AVX2 code that narrows the eight 32-bit integers in v to type t. They must be in t's range.
func packIntegers(t narrowInteger, v reg.VecVirtual, dst Mem) {
	toWords, toBytes := VPACKUSDW, VPACKUSWB
	if t.low < 0 {
		toWords, toBytes = VPACKSSDW, VPACKSSWB
	}
	x := XMM()
	VEXTRACTI128(U8(1), v, x)
	toWords(x, v.AsX(), x)
	if t.size == 2 {
		VMOVDQU(x, dst)
		return
	}
	toBytes(x, x, x)
	VMOVQ(x, dst)
}
