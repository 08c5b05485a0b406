package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["complex_layout"] = func(s isa) {
		for _, p := range precisions {
			emitDeinterleaveComplex(s, p)
			emitInterleaveComplex(s, p)
		}
	}
}

// emitDeinterleaveComplex emits simd.DeinterleaveComplex. One register holds the even 16-byte blocks and another the
// odd ones, so that no shuffle crosses a block.
func emitDeinterleaveComplex(s isa, p precision) {
	s.beginRoutine("deinterleaveComplex"+p.name, "func(dst, src *byte, vectorCount int)")
	const prefetchDistance = 8192 // far enough to cover the caller's next chunk
	dst, src := loadArgument("dst"), loadArgument("src")
	loadAlternateBlocks := func(first int) reg.VecVirtual {
		v := s.newVector()
		VMOVUPS(Mem{Base: src, Disp: first}, v.AsX())
		for i := 1; i < s.registerBytes/blockBytes; i++ {
			if m := (Mem{Base: src, Disp: first + 2*i*blockBytes}); s.isAVX512() {
				VINSERTF32X4(U8(i), m, v, v)
			} else {
				VINSERTF128(U8(i), m, v, v)
			}
		}
		return v
	}
	emitCountedLoop(loadArgument("vectorCount"), func() {
		PREFETCHT1(Mem{Base: src, Disp: prefetchDistance})
		PREFETCHT1(Mem{Base: src, Disp: prefetchDistance + vectorBytes})
		for half := 0; half < vectorBytes; half += s.registerBytes {
			even, odd, re := loadAlternateBlocks(2*half), loadAlternateBlocks(2*half+blockBytes), s.newVector()
			if p.size == 4 {
				VSHUFPS(U8(0b10_00_10_00), odd, even, re)
				VSHUFPS(U8(0b11_01_11_01), odd, even, even)
			} else {
				VUNPCKLPD(odd, even, re)
				VUNPCKHPD(odd, even, even)
			}
			VMOVUPS(re, Mem{Base: dst, Disp: half})
			VMOVUPS(even, Mem{Base: dst, Disp: vectorBytes + half})
		}
		ADDQ(U32(2*vectorBytes), src)
		ADDQ(U32(2*vectorBytes), dst)
	})
	endRoutine()
}

// emitInterleaveComplex emits simd.InterleaveComplex.
func emitInterleaveComplex(s isa, p precision) {
	s.beginRoutine("interleaveComplex"+p.name, "func(dst, src *byte, vectorCount int)")
	dst, src := loadArgument("dst"), loadArgument("src")
	unpack := []func(...Op){VUNPCKLPS, VUNPCKHPS}
	if p.size == 8 {
		unpack = []func(...Op){VUNPCKLPD, VUNPCKHPD}
	}
	emitCountedLoop(loadArgument("vectorCount"), func() {
		for half := 0; half < vectorBytes; half += s.registerBytes {
			re, interleaved := s.newVector(), []reg.VecVirtual{s.newVector(), s.newVector()}
			VMOVUPS(Mem{Base: src, Disp: half}, re)
			for i, v := range interleaved {
				unpack[i](Mem{Base: src, Disp: vectorBytes + half}, re, v)
			}
			for i := range 2 * s.registerBytes / blockBytes {
				if m := (Mem{Base: dst, Disp: 2*half + i*blockBytes}); s.isAVX512() {
					VEXTRACTF32X4(U8(i/2), interleaved[i%2], m)
				} else {
					VEXTRACTF128(U8(i/2), interleaved[i%2], m)
				}
			}
		}
		ADDQ(U32(2*vectorBytes), src)
		ADDQ(U32(2*vectorBytes), dst)
	})
	endRoutine()
}
