package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["interleave"] = func(s isa) {
		for _, p := range precisions {
			emitDeinterleave(s, p, "deinterleave", false)
			emitDeinterleave(s, p, "deinterleaveAndHalve", true)
			emitInterleave(s, p)
		}
	}
}

// vectorQuad is four consecutive vectors of a line, or one vector of each of its four polyphase components.
type vectorQuad = [4]reg.VecVirtual

// preparePairPermutation returns an AVX-512 permutation of two vectors: sample i of the concatenated results is sample
// source(i) of the concatenated operands.
func preparePairPermutation(
	p precision, source func(i, laneCount int) int,
) func(a, b reg.VecVirtual) (_, _ reg.VecVirtual) {
	words := p.size / 4
	table := GLOBL(fmt.Sprint("indices", newLabel()), RODATA|NOPTR)
	for word := range 32 {
		DATA(4*word, U32(source(word/words, 16/words)*words+word%words))
	}
	low, high := ZMM(), ZMM()
	VMOVUPS(table, low)
	VMOVUPS(table.Offset(64), high)
	return func(a, b reg.VecVirtual) (reg.VecVirtual, reg.VecVirtual) {
		first := ZMM()
		VMOVAPS(a, first)
		VPERMT2PS(b, low, first)
		VPERMT2PS(b, high, a)
		return first, a
	}
}

// exchangeBlocks returns the lower 128-bit blocks of two AVX2 vectors, and their upper blocks. It is its own inverse.
func exchangeBlocks(a, b reg.VecVirtual) (lower, upper reg.VecVirtual) {
	lower, upper = YMM(), YMM()
	VPERM2F128(U8(0x20), b, a, lower)
	VPERM2F128(U8(0x31), b, a, upper)
	return lower, upper
}

// transposeQuad deinterleaves, or if interleaves is set interleaves, four AVX2 vectors within each 128-bit block.
func transposeQuad(p precision, v vectorQuad, interleaves bool) (transposed vectorQuad) {
	side := blockBytes / p.size
	squares := len(v) / side
	for square := range squares {
		from, to := func(i int) int { return i*squares + square }, func(i int) int { return square*side + i }
		if interleaves {
			from, to = to, from
		}
		rows, done := make([]reg.VecVirtual, side), 0
		for i := range rows {
			rows[i] = v[from(i)]
		}
		transposeBlocks(YMM, p.size, rows, func(column reg.VecVirtual) { transposed[to(done)], done = column, done+1 })
	}
	return transposed
}

// prepareDeinterleave returns the shuffles that split a line into its polyphase components.
func prepareDeinterleave(s isa, p precision) func(vectorQuad) vectorQuad {
	if !s.isAVX512() {
		return func(v vectorQuad) (blocks vectorQuad) {
			blocks[0], blocks[1] = exchangeBlocks(v[0], v[2])
			blocks[2], blocks[3] = exchangeBlocks(v[1], v[3])
			return transposeQuad(p, blocks, false)
		}
	}
	evenAndOdd := preparePairPermutation(p, func(i, laneCount int) int { return i%laneCount*2 + i/laneCount })
	return func(v vectorQuad) (components vectorQuad) {
		evenLow, oddLow := evenAndOdd(v[0], v[1])
		evenHigh, oddHigh := evenAndOdd(v[2], v[3])
		components[0], components[2] = evenAndOdd(evenLow, evenHigh)
		components[1], components[3] = evenAndOdd(oddLow, oddHigh)
		return components
	}
}

// prepareInterleave returns the inverse of the shuffles of prepareDeinterleave.
func prepareInterleave(s isa, p precision) func(vectorQuad) vectorQuad {
	if !s.isAVX512() {
		return func(components vectorQuad) (v vectorQuad) {
			blocks := transposeQuad(p, components, true)
			v[0], v[2] = exchangeBlocks(blocks[0], blocks[1])
			v[1], v[3] = exchangeBlocks(blocks[2], blocks[3])
			return v
		}
	}
	alternate := preparePairPermutation(p, func(i, laneCount int) int { return i%2*laneCount + i/2 })
	return func(components vectorQuad) (v vectorQuad) {
		evenLow, evenHigh := alternate(components[0], components[2])
		oddLow, oddHigh := alternate(components[1], components[3])
		v[0], v[1] = alternate(evenLow, oddLow)
		v[2], v[3] = alternate(evenHigh, oddHigh)
		return v
	}
}

// emitQuadLoop emits a loop that calls body with the addresses of four vectors of the line, and of one vector of each
// component.
func emitQuadLoop(s isa, body func(line, components [4]Mem)) {
	line, components, pitch, remaining := loadArgument("line"), loadArgument("components"), loadArgument("pitch"),
		loadArgument("byteCount")
	tripleStep := GP64()
	LEAQ(Mem{Base: pitch, Index: pitch, Scale: 2}, tripleStep)
	emitStepLoop(remaining, 4*s.registerBytes, func() {
		at := Mem{Base: line}
		body([4]Mem{at, at.Offset(s.registerBytes), at.Offset(2 * s.registerBytes), at.Offset(3 * s.registerBytes)}, [4]Mem{
			{Base: components}, {Base: components, Index: pitch, Scale: 1},
			{Base: components, Index: pitch, Scale: 2}, {Base: components, Index: tripleStep, Scale: 1},
		})
		ADDQ(U32(4*s.registerBytes), line)
		ADDQ(U32(s.registerBytes), components)
	})
	endRoutine()
}

func shuffleQuad(to, from [4]Mem, load func(Mem) reg.VecVirtual, shuffle func(vectorQuad) vectorQuad) {
	for i, v := range shuffle(vectorQuad{load(from[0]), load(from[1]), load(from[2]), load(from[3])}) {
		VMOVUPS(v, to[i])
	}
}

const interleaveSignature = "func(line, components *byte, pitch, byteCount int)"

func emitDeinterleave(s isa, p precision, name string, halve bool) {
	s.beginRoutine(name+p.name, interleaveSignature)
	load, deinterleave := memoryAccess{isa: s}.load, prepareDeinterleave(s, p)
	if halve {
		half := s.splatConstant(p, 0.5)
		load = func(m Mem) reg.VecVirtual {
			v := s.newVector()
			p.mul(m, half, v)
			return v
		}
	}
	emitQuadLoop(s, func(line, components [4]Mem) { shuffleQuad(components, line, load, deinterleave) })
}

func emitInterleave(s isa, p precision) {
	s.beginRoutine("interleave"+p.name, interleaveSignature)
	interleave := prepareInterleave(s, p)
	emitQuadLoop(s, func(line, components [4]Mem) { shuffleQuad(line, components, memoryAccess{isa: s}.load, interleave) })
}
