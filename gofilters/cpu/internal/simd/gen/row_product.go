package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["row_product"] = func(s isa) {
		for _, p := range precisions {
			emitRowProduct(s, p)
		}
	}
}

// emitRowProduct emits a simd.RowProduct, which computes four rows of the result at a time.
func emitRowProduct(s isa, p precision) {
	s.beginRoutine("rowProduct"+p.name,
		"func(dst *byte, dstPitch int, matrix *byte, height, rowCount, termCount int, "+
			"src *byte, srcPitch, byteCount int)")
	dst, src, remaining := loadArgument("dst"), loadArgument("src"), loadArgument("byteCount")
	columnPitch, srcPitch := loadArgument("height"), loadArgument("srcPitch")
	IMUL3Q(U32(p.size), columnPitch, columnPitch)
	s.emitBlockLoops(remaining, s.registerBytes/16, func(a memoryAccess, vectors int) {
		remainingRows, matrix, out := loadArgument("rowCount"), loadArgument("matrix"), GP64()
		MOVQ(dst, out)
		for _, rowCount := range []int{4, 1} {
			emitStepLoop(remainingRows, rowCount, func() {
				sums, column, row := s.newZeroVectors(rowCount*vectors), GP64(), GP64()
				MOVQ(matrix, column)
				MOVQ(src, row)
				emitCountedLoop(loadArgument("termCount"), func() {
					x := make([]reg.VecVirtual, vectors)
					for i := range x {
						x[i] = a.load(Mem{Base: row, Disp: i * s.registerBytes})
					}
					for r := range rowCount {
						weight := s.newVector()
						p.broadcast(Mem{Base: column, Disp: r * p.size}, weight)
						for i := range x {
							p.fma(x[i], weight, sums[r*vectors+i])
						}
					}
					ADDQ(columnPitch, column)
					ADDQ(srcPitch, row)
				})
				dstPitch := loadArgument("dstPitch")
				for r := range rowCount {
					for i := range vectors {
						a.store(sums[r*vectors+i], Mem{Base: out, Disp: i * s.registerBytes})
					}
					ADDQ(dstPitch, out)
				}
				ADDQ(U32(rowCount*p.size), matrix)
			})
		}
		ADDQ(U32(vectors*s.registerBytes), dst)
		ADDQ(U32(vectors*s.registerBytes), src)
	})
	endRoutine()
}
