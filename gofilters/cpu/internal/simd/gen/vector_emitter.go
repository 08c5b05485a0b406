package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectorEmitter emits expressions over vectors of int16, float32 or float64. Each method returns a new register. A mask
// is a mask register with AVX-512; with AVX2 it is a vector whose sign bits are significant.
type vectorEmitter struct {
	isa
	p precision
}

var int16Lanes = precision{name: "16", size: 2, add: VPADDW, sub: VPSUBW, mul: VPMULLW}

func (l vectorEmitter) isInteger() bool { return l.p.size == 2 }

// selectBySize returns the instruction for the lane type, given those for int16, float32 and float64.
func (l vectorEmitter) selectBySize(instructions ...func(...Op)) func(...Op) {
	return instructions[l.p.size/4]
}

func (l vectorEmitter) apply(instruction func(...Op), a, b Op) Op {
	v := l.newVector()
	instruction(b, a, v)
	return v
}

func (l vectorEmitter) add(a, b Op) Op { return l.apply(l.p.add, a, b) }
func (l vectorEmitter) sub(a, b Op) Op { return l.apply(l.p.sub, a, b) }
func (l vectorEmitter) mul(a, b Op) Op { return l.apply(l.p.mul, a, b) }

func (l vectorEmitter) load(m Mem) Op { return memoryAccess{isa: l.isa}.load(m) }

var splatConstants = map[uint64]Mem{}

// splatBytes repeats the eight bytes of bits across a vector.
func (l vectorEmitter) splatBytes(bits uint64) Op {
	if _, ok := splatConstants[bits]; !ok {
		splatConstants[bits] = ConstData(fmt.Sprintf("bits%016x", bits), U64(bits))
	}
	v := l.newVector()
	VBROADCASTSD(splatConstants[bits], v)
	return v
}

func (l vectorEmitter) constant(x float64) Op {
	switch l.p.size {
	case 2:
		return l.splatBytes(uint64(x) * 0x0001_0001_0001_0001)
	case 4:
		return l.splatBytes(uint64(math.Float32bits(float32(x))) * 0x0000_0001_0000_0001)
	default:
		return l.splatBytes(math.Float64bits(x))
	}
}

func (l vectorEmitter) broadcast(m Mem) Op {
	v := l.newVector()
	l.selectBySize(VPBROADCASTW, VBROADCASTSS, VBROADCASTSD)(m, v)
	return v
}

func (l vectorEmitter) scale(weight float64, x Op) Op {
	switch weight {
	case 1:
		return x
	case 2:
		return l.add(x, x)
	default:
		return l.mul(x, l.constant(weight))
	}
}

func (l vectorEmitter) signBit() Op { return l.constant(math.Copysign(0, -1)) }

func (l vectorEmitter) abs(x Op) Op {
	if !l.isInteger() {
		return l.apply(VANDNPS, l.signBit(), x)
	}
	v := l.newVector()
	VPABSW(x, v)
	return v
}

func (l vectorEmitter) newMask() Op {
	if l.isAVX512() {
		return K()
	}
	return l.newVector()
}

// greater and greaterOrEqual are false for NaN.
func (l vectorEmitter) greater(a, b Op) Op {
	const greaterOrdered = U8(0x1e)
	m := l.newMask()
	if l.isInteger() {
		VPCMPGTW(b, a, m)
	} else {
		l.p.cmp(greaterOrdered, b, a, m)
	}
	return m
}

func (l vectorEmitter) greaterOrEqual(a, b Op) Op {
	const greaterOrEqualOrdered = U8(0x1d)
	if l.isInteger() {
		return l.greater(l.add(a, l.constant(1)), b)
	}
	m := l.newMask()
	l.p.cmp(greaterOrEqualOrdered, b, a, m)
	return m
}

// extractSignMask returns the mask of the sign bits of x.
func (l vectorEmitter) extractSignMask(x Op) Op {
	m := l.newMask()
	switch {
	case l.isAVX512():
		[]func(x, k Op){VPMOVW2M, VPMOVD2M, VPMOVQ2M}[l.p.size/4](x, m)
	case l.isInteger():
		VPSRAW(U8(15), x, m) // VPBLENDVB tests the sign of both bytes
	default:
		return x
	}
	return m
}

func (l vectorEmitter) combineMasks(masks func(a, b, k Op), vectors func(...Op), a, b Op) Op {
	if !l.isAVX512() {
		return l.apply(vectors, a, b)
	}
	m := K()
	masks(b, a, m)
	return m
}

func (l vectorEmitter) and(a, b Op) Op { return l.combineMasks(KANDD, VANDPS, a, b) }
func (l vectorEmitter) or(a, b Op) Op  { return l.combineMasks(KORD, VORPS, a, b) }

func (l vectorEmitter) blend(mask, ifSet, ifClear Op) Op {
	v := l.newVector()
	if l.isAVX512() {
		VXORPS(v, v, v) // avo treats the result of a masked instruction as an input
		l.selectBySize(VPBLENDMW, VBLENDMPS, VBLENDMPD)(ifSet, ifClear, mask, v)
	} else {
		[]func(mask, ifSet, ifClear, v Op){VPBLENDVB, VBLENDVPS, VBLENDVPD}[l.p.size/4](mask, ifSet, ifClear, v)
	}
	return v
}

// appendBits writes the bits of mask to the low bits of word, which must be zero, and rotates them to the top.
func (l vectorEmitter) appendBits(word reg.GPVirtual, mask Op) {
	bits := GP64()
	switch {
	case l.isAVX512():
		KMOVD(mask, bits.As32())
	case l.isInteger():
		packed := XMM()
		VEXTRACTI128(U8(1), mask, packed)
		VPACKSSWB(packed, mask.(reg.VecVirtual).AsX(), packed)
		VPMOVMSKB(packed, bits.As32())
	default:
		[]func(mask, bits Op){nil, VMOVMSKPS, VMOVMSKPD}[l.p.size/4](mask, bits.As32())
	}
	ORQ(bits, word)
	RORQ(U8(uint8(l.registerBytes/l.p.size)), word)
}

// lineCursor holds the line pointers of a simd.LineRoutine and the current byte offset along them.
type lineCursor struct {
	vectorEmitter
	pointers    []reg.GPVirtual
	offset, end reg.GPVirtual
}

// addressOf returns the vector of line that begins dx samples from the current offset.
func (s lineCursor) addressOf(line, dx int) Mem {
	return Mem{Base: s.pointers[line], Index: s.offset, Scale: 1, Disp: dx * s.p.size}
}

func (s lineCursor) read(line, dx int) Op { return s.load(s.addressOf(line, dx)) }
func (s lineCursor) write(line int, v Op) { VMOVUPS(v, s.addressOf(line, 0)) }

// emitLineLoop emits a loop that advances the offset by step bytes until the end. body runs at least once.
func (s lineCursor) emitLineLoop(step int, body func()) {
	top := newLabel()
	Label(string(top))
	body()
	ADDQ(U32(uint32(step)), s.offset)
	CMPQ(s.offset, s.end)
	JL(top)
}

// emitLineRoutine emits a simd.LineRoutine that reads the first pointerCount lines and branches on its variant.
func (l vectorEmitter) emitLineRoutine(
	name string, pointerCount, variantCount int, emit func(s lineCursor, variant int),
) {
	l.beginRoutine(name, "func(lines *[9]*byte, byteCount, variant int)")
	table, requestedVariant := loadArgument("lines"), loadArgument("variant")
	for variant := range variantCount {
		next := newLabel()
		if variant < variantCount-1 {
			CMPQ(requestedVariant, U8(uint8(variant)))
			JNE(next)
		}
		s := lineCursor{l, make([]reg.GPVirtual, pointerCount), GP64(), loadArgument("byteCount")}
		for i := range s.pointers {
			s.pointers[i] = GP64()
			MOVQ(Mem{Base: table, Disp: 8 * i}, s.pointers[i])
		}
		XORQ(s.offset, s.offset)
		emit(s, variant)
		endRoutine()
		if variant < variantCount-1 {
			Label(string(next))
		}
	}
}
