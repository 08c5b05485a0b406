package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["tile_transpose"] = func(s isa) {
		for _, p := range precisions {
			emitTileTranspose(s, p)
		}
	}
}

// emitTileTranspose emits simd.TransposeTiles. The loads position the 16-byte blocks, and shuffles transpose each
// block.
func emitTileTranspose(s isa, p precision) {
	s.beginRoutine("transposeTiles"+p.name,
		"func(dst *byte, dstPitch, dstStep int, src *byte, srcPitch, srcStep, tileCount int)")
	side, blocks := blockBytes/p.size, s.registerBytes/blockBytes
	dst, dstPitch, dstStep := loadArgument("dst"), loadArgument("dstPitch"), loadArgument("dstStep")
	src, srcPitch, srcStep := loadArgument("src"), loadArgument("srcPitch"), loadArgument("srcStep")
	emitCountedLoop(loadArgument("tileCount"), func() {
		from, to := GP64(), GP64()
		// AVX2 processes the tile in quadrants.
		for top := 0; top < vectorBytes; top += s.registerBytes {
			MOVQ(dst, to)
			for left := 0; left < vectorBytes; left += s.registerBytes {
				IMUL3Q(U8(top/p.size), srcPitch, from)
				ADDQ(src, from)
				var v [4][4]reg.VecVirtual // indexed by block column, then by row within a block
				for row := range blocks * side {
					if left == 0 {
						PREFETCHT0(Mem{Base: from, Index: srcStep, Scale: 2})
					}
					for column := range blocks {
						m, into := Mem{Base: from, Disp: left + column*blockBytes}, &v[column][row%side]
						switch {
						case row < side && s.isAVX512():
							*into = s.newVector()
							VBROADCASTF32X4(m, *into)
						case row < side:
							*into = s.newVector()
							VBROADCASTF128(m, *into)
						case s.isAVX512():
							VINSERTF32X4(U8(row/side), m, *into, *into)
						default:
							VINSERTF128(U8(1), m, *into, *into)
						}
					}
					ADDQ(srcPitch, from)
				}
				for column := range blocks {
					transposeBlocks(s.newVector, p.size, v[column][:side], func(row reg.VecVirtual) {
						VMOVUPS(row, Mem{Base: to, Disp: top})
						ADDQ(dstPitch, to)
					})
				}
			}
		}
		ADDQ(srcStep, src)
		ADDQ(dstStep, dst)
	})
	endRoutine()
}
