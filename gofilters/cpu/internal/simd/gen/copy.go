package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blockBytes is the size of the 128-bit blocks within which shuffle and unpack instructions operate.
const blockBytes = 16

func init() {
	families["copy"] = func(s isa) {
		if s.isAVX512() { // the loads already position the blocks, so wider vectors gain nothing
			return
		}
		emitShuffle(s)
		for size := 1; size < blockBytes; size *= 2 {
			emitStripTranspose(s, size, blockBytes)
			emitStripTranspose(s, size, 2*blockBytes)
		}
	}
}

// emitShuffle emits the routine that applies a simd.shuffle.
func emitShuffle(s isa) {
	s.beginRoutine("shuffle", "func(dst *byte, dstStep int, src *byte, srcStep, inputStride int, "+
		"masks *[16]byte, inputCount, iterationCount int)")
	dst, dstStep, src, srcStep := loadArgument("dst"), loadArgument("dstStep"), loadArgument("src"),
		loadArgument("srcStep")
	inputStride, iterationCount, tripleStep := loadArgument("inputStride"), loadArgument("iterationCount"), GP64()
	LEAQ(Mem{Base: srcStep, Index: srcStep, Scale: 2}, tripleStep)
	for _, unrollCount := range []int{4, 1} {
		emitStepLoop(iterationCount, unrollCount, func() {
			results, masks, from := make([]reg.VecVirtual, unrollCount), loadArgument("masks"), GP64()
			for i := range results {
				results[i] = XMM()
				VPXOR(results[i], results[i], results[i])
			}
			MOVQ(src, from)
			emitCountedLoop(loadArgument("inputCount"), func() {
				mask, base := XMM(), Mem{Base: from}
				VMOVDQU(Mem{Base: masks}, mask)
				for i, m := range []Mem{base, base.Idx(srcStep, 1), base.Idx(srcStep, 2), base.Idx(tripleStep, 1)}[:unrollCount] {
					shuffled := XMM()
					VMOVDQU(m, shuffled)
					VPSHUFB(mask, shuffled, shuffled)
					VPOR(shuffled, results[i], results[i])
				}
				ADDQ(U8(blockBytes), masks)
				ADDQ(inputStride, from)
			})
			for _, result := range results {
				VMOVDQU(result, Mem{Base: dst})
				ADDQ(dstStep, dst)
			}
			LEAQ(Mem{Base: src, Index: srcStep, Scale: uint8(unrollCount)}, src)
		})
	}
	endRoutine()
}

// unpackInstructions maps a sample size to the instructions that interleave the lower and the upper halves of two
// blocks.
var unpackInstructions = map[int][2]func(...Op){
	1: {VPUNPCKLBW, VPUNPCKHBW}, 2: {VPUNPCKLWD, VPUNPCKHWD}, 4: {VPUNPCKLDQ, VPUNPCKHDQ}, 8: {VPUNPCKLQDQ, VPUNPCKHQDQ},
}

// transposeBlocks transposes the square matrix of size-byte samples in each block of rows, and calls emit with each
// column in order.
func transposeBlocks(
	newVector func() reg.VecVirtual, size int, rows []reg.VecVirtual, emit func(column reg.VecVirtual),
) {
	if size == blockBytes {
		emit(rows[0])
		return
	}
	var halves [2][]reg.VecVirtual
	for i := 0; i < len(rows); i += 2 {
		for half, interleave := range unpackInstructions[size] {
			halves[half] = append(halves[half], newVector())
			interleave(rows[i+1], rows[i], halves[half][i/2])
		}
	}
	for _, half := range halves {
		transposeBlocks(newVector, 2*size, half, emit)
	}
}

// emitStripTranspose emits the transposition of a strip of stripBytes/size rows, one block of columns at a time.
func emitStripTranspose(s isa, size, stripBytes int) {
	s.beginRoutine(fmt.Sprintf("transpose%dBy%d", 8*size, stripBytes/size),
		"func(dst *byte, dstPitch int, src *byte, srcPitch, blockCount int)")
	dst, dstPitch, src, srcPitch := loadArgument("dst"), loadArgument("dstPitch"), loadArgument("src"),
		loadArgument("srcPitch")
	side, lowerHalfOffset, newVector := blockBytes/size, GP64(), XMM
	if stripBytes > blockBytes {
		newVector = YMM
		IMUL3Q(U8(side), srcPitch, lowerHalfOffset)
	}
	// loadRows returns the rows or, if interleave is not nil, its result for each pair of rows.
	loadRows := func(interleave func(...Op)) (rows []reg.VecVirtual) {
		from := GP64()
		MOVQ(src, from)
		for r := range side {
			v := newVector()
			if stripBytes > blockBytes {
				VBROADCASTI128(Mem{Base: from}, v)
				VINSERTI128(U8(1), Mem{Base: from, Index: lowerHalfOffset, Scale: 1}, v, v)
			} else {
				VMOVDQU(Mem{Base: from}, v)
			}
			ADDQ(srcPitch, from)
			if interleave != nil && r%2 == 1 {
				interleave(v, rows[r/2], rows[r/2])
			} else {
				rows = append(rows, v)
			}
		}
		return rows
	}
	store := func(column reg.VecVirtual) {
		VMOVDQU(column, Mem{Base: dst})
		ADDQ(dstPitch, dst)
	}
	emitCountedLoop(loadArgument("blockCount"), func() {
		if size > 1 {
			transposeBlocks(newVector, size, loadRows(nil), store)
		} else { // 16 rows would leave no free register
			for _, interleave := range unpackInstructions[1] {
				transposeBlocks(newVector, 2, loadRows(interleave), store)
			}
		}
		ADDQ(U8(blockBytes), src)
	})
	endRoutine()
}
