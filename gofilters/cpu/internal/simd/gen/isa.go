package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set. Its name is the suffix of its routines' names.
type isa struct {
	name          string
	registerBytes int
	newVector     func() reg.VecVirtual
}

var (
	avx2   = isa{"AVX2", 32, YMM}
	avx512 = isa{"AVX512", 64, ZMM}
)

func (s isa) isAVX512() bool { return s.registerBytes == 64 }

// precision holds the instructions for one floating-point type.
type precision struct {
	name                                          string
	size                                          int
	broadcast, fma, add, sub, mul, div, sqrt, cmp func(...Op)
}

var (
	single     = precision{"32", 4, VBROADCASTSS, VFMADD231PS, VADDPS, VSUBPS, VMULPS, VDIVPS, VSQRTPS, VCMPPS}
	double     = precision{"64", 8, VBROADCASTSD, VFMADD231PD, VADDPD, VSUBPD, VMULPD, VDIVPD, VSQRTPD, VCMPPD}
	precisions = []precision{single, double}
)

// Predicates of VCMPPS and VCMPPD.
const (
	equal    = U8(0)
	lessThan = U8(1)
	ordered  = U8(7)
)

// beginRoutine starts a function.
func (s isa) beginRoutine(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func endRoutine() {
	VZEROUPPER()
	RET()
}

// loadArgument loads an integer or pointer parameter into a new register.
func loadArgument(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

var labelCount int

func newLabel() LabelRef {
	labelCount++
	return LabelRef(fmt.Sprint("l", labelCount))
}

// emitCountedLoop emits a loop that runs body and decrements counter while counter > 0.
func emitCountedLoop(counter reg.Register, body func()) {
	top, end := newLabel(), newLabel()
	TESTQ(counter, counter)
	JLE(end)
	Label(string(top))
	body()
	DECQ(counter)
	JNZ(top)
	Label(string(end))
}

// emitStepLoop emits a loop that runs body and subtracts step from remaining while remaining >= step.
func emitStepLoop(remaining reg.Register, step int, body func()) {
	top, end := newLabel(), newLabel()
	Label(string(top))
	CMPQ(remaining, U32(step))
	JL(end)
	body()
	SUBQ(U32(step), remaining)
	JMP(top)
	Label(string(end))
}

func (s isa) newZeroVectors(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = s.newVector()
		VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

// splatBits returns a vector with bits in every lane.
func (s isa) splatBits(p precision, bits uint64) reg.VecVirtual {
	scalar, low, v := GP64(), XMM(), s.newVector()
	MOVQ(U64(bits), scalar)
	VMOVQ(scalar, low)
	p.broadcast(low, v)
	return v
}

// splatConstant returns a vector with value in every lane.
func (s isa) splatConstant(p precision, value float64) reg.VecVirtual {
	if p.size == 4 {
		return s.splatBits(p, uint64(math.Float32bits(float32(value))))
	}
	return s.splatBits(p, math.Float64bits(value))
}

// zeroUnless sets dst to value in the lanes where a and b satisfy predicate, and to zero elsewhere.
func (s isa) zeroUnless(p precision, predicate U8, a, b, value, dst Op) {
	if !s.isAVX512() {
		mask := s.newVector()
		p.cmp(predicate, a, b, mask)
		VANDPS(mask, value, dst)
		return
	}
	mask := K()
	p.cmp(predicate, a, b, mask)
	if p.size == 4 {
		VMOVAPS_Z(value, mask, dst)
	} else {
		VMOVAPD_Z(value, mask, dst)
	}
}

// The rounding modes of VROUND and VRNDSCALE.
const roundNearest, roundDown = U8(0), U8(1)

func (s isa) round(p precision, mode U8, x, result Op) {
	switch {
	case s.isAVX512() && p.size == 4:
		VRNDSCALEPS(mode, x, result)
	case s.isAVX512():
		VRNDSCALEPD(mode, x, result)
	case p.size == 4:
		VROUNDPS(mode, x, result)
	default:
		VROUNDPD(mode, x, result)
	}
}

// memoryAccess loads and stores whole vectors, or with a mask only the first bytes of one.
type memoryAccess struct {
	isa
	mask Op // nil for whole vectors
}

// makeOperand returns m itself for whole vectors, and otherwise a register with a masked load of m.
func (a memoryAccess) makeOperand(m Mem) Op {
	if a.mask == nil {
		return m
	}
	return a.load(m)
}

func (a memoryAccess) load(m Mem) reg.VecVirtual {
	v := a.newVector()
	a.loadInto(m, v)
	return v
}

func (a memoryAccess) loadInto(m Mem, v Op) {
	switch {
	case a.mask == nil:
		VMOVUPS(m, v)
	case a.isAVX512():
		VMOVUPS_Z(m, a.mask, v)
	default:
		VMASKMOVPS(m, a.mask, v)
	}
}

func (a memoryAccess) store(v Op, m Mem) {
	switch {
	case a.mask == nil:
		VMOVUPS(v, m)
	case a.isAVX512():
		VMOVUPS(v, a.mask, m)
	default:
		VMASKMOVPS(v, a.mask, m)
	}
}

// newPartialAccess returns a masked access to byteCount bytes, a multiple of 4 that is less than a vector.
func (s isa) newPartialAccess(byteCount reg.Register) memoryAccess {
	words, bits := GP64(), GP64()
	MOVQ(byteCount, words)
	MOVQ(I32(-1), bits)
	if s.isAVX512() {
		mask := K()
		SHRQ(U8(2), words)
		BZHIQ(words, bits, bits)
		KMOVW(bits.As32(), mask)
		return memoryAccess{s, mask}
	}
	// Set one byte to 0xFF for each 32-bit word, and sign-extend the bytes.
	low, mask := XMM(), YMM()
	SHLQ(U8(1), words)
	BZHIQ(words, bits, bits)
	VMOVQ(bits, low)
	VPMOVSXBD(low, mask)
	return memoryAccess{s, mask}
}

// emitBlockLoops covers remaining bytes with blocks of maxVectors vectors, then with blocks of successively halved
// width, and last with a masked vector. block must advance its own pointers.
func (s isa) emitBlockLoops(remaining reg.Register, maxVectors int, block func(a memoryAccess, vectors int)) {
	for vectors := maxVectors; vectors > 0; vectors /= 2 {
		emitStepLoop(remaining, vectors*s.registerBytes, func() { block(memoryAccess{isa: s}, vectors) })
	}
	end := newLabel()
	TESTQ(remaining, remaining)
	JZ(end)
	block(s.newPartialAccess(remaining), 1)
	Label(string(end))
}
