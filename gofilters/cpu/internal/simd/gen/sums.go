package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// accumulator is a type in which sums are computed.
type accumulator struct {
	name string
	precision
	addInstruction func(...Op)
}

var (
	uint32Accumulator  = accumulator{"Uint32", single, VPADDD}
	uint64Accumulator  = accumulator{"Uint64", double, VPADDQ}
	float64Accumulator = accumulator{"Float64", double, VADDPD}
)

func init() {
	families["sums"] = func(s isa) {
		emitAccumulate(s, "Uint8", 1, VPMOVZXBD, uint32Accumulator)
		emitAccumulate(s, "Uint8", 1, VPMOVZXBQ, uint64Accumulator)
		emitAccumulate(s, "Bool", 1, VPMOVZXBQ, uint64Accumulator)
		emitAccumulate(s, "Int8", 1, VPMOVSXBQ, uint64Accumulator)
		emitAccumulate(s, "Int32", 4, VPMOVSXDQ, uint64Accumulator)
		emitAccumulate(s, "Uint32", 4, VPMOVZXDQ, uint64Accumulator)
		emitAccumulate(s, "Uint16", 2, VPMOVZXWQ, uint64Accumulator)
		emitAccumulate(s, "Int16", 2, VPMOVSXWQ, uint64Accumulator)
		emitAccumulate(s, "Uint64", 8, VMOVUPS, uint64Accumulator)
		emitAccumulate(s, "Float32", 4, VCVTPS2PD, float64Accumulator)
		emitAccumulate(s, "Float64", 8, VMOVUPS, float64Accumulator)
		for _, a := range []accumulator{uint32Accumulator, uint64Accumulator, float64Accumulator} {
			emitPrefixSum(s, a)
		}
	}
}

// emitAccumulate emits dst += src for whole vectors of dst.
func emitAccumulate(s isa, name string, size int, widen func(...Op), a accumulator) {
	emitConversion(s, "add"+name+"To"+a.name, s.registerBytes, s.registerBytes/a.size*size, func() func(dst, src Mem) {
		if name == "Bool" {
			widen = newBoolWidener(s, a.precision, widen)
		}
		return func(dst, src Mem) {
			v := s.newVector()
			widen(src, v)
			a.addInstruction(dst, v, v)
			VMOVUPS(v, dst)
		}
	})
}

// emitPrefixSum emits the prefix sum of whole vectors. Only one addition in each iteration depends on the previous
// iteration.
func emitPrefixSum(s isa, a accumulator) {
	s.beginRoutine("prefixSum"+a.name, "func(dst, src *byte, vectorCount int)")
	dst, src := loadArgument("dst"), loadArgument("src")
	zero, carry, last := s.newZeroVectors(1)[0], s.newZeroVectors(1)[0], s.splatBits(double, ^uint64(0))
	emitCountedLoop(loadArgument("vectorCount"), func() {
		v, shifted := memoryAccess{isa: s}.load(Mem{Base: src}), s.newVector()
		for bytes := a.size; bytes < s.registerBytes; bytes *= 2 {
			switch {
			case s.isAVX512():
				VALIGND(U8(16-bytes/4), zero, v, shifted)
			case bytes < 16:
				VPSLLDQ(U8(bytes), v, shifted)
			default: // broadcast the last sum of the lower half to the upper half
				VPSHUFD(map[int]U8{4: 0xFF, 8: 0xEE}[a.size], v, shifted)
				VPERM2I128(U8(0x08), shifted, shifted, shifted)
			}
			a.addInstruction(shifted, v, v)
		}
		switch {
		case a.size == 4:
			VPERMD(v, last, shifted)
		case s.isAVX512():
			VPERMQ(v, last, shifted)
		default:
			VPERMQ(U8(0xFF), v, shifted)
		}
		a.addInstruction(carry, v, v)
		a.addInstruction(shifted, carry, carry)
		VMOVUPS(v, Mem{Base: dst})
		ADDQ(U8(s.registerBytes), dst)
		ADDQ(U8(s.registerBytes), src)
	})
	endRoutine()
}
