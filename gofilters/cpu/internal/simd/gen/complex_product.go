package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() {
	families["complex_product"] = func(s isa) {
		for _, p := range precisions {
			emitComplexProduct(s, p)
		}
	}
}

// emitComplexProduct emits simd.MultiplyComplexMatrix. Its 12 sums, one complex vector and one scalar fit in the 16
// registers of AVX2.
func emitComplexProduct(s isa, p precision) {
	const outputCount = 6
	s.beginRoutine("multiplyComplexMatrix"+p.name, "func(dst, vectors, scalars *byte, termCount int)")
	subtract := VFNMADD231PS
	if p.size == 8 {
		subtract = VFNMADD231PD
	}
	for half := 0; half < vectorBytes; half += s.registerBytes {
		vectors, scalars, sums := loadArgument("vectors"), loadArgument("scalars"), s.newZeroVectors(2*outputCount)
		emitCountedLoop(loadArgument("termCount"), func() {
			re, im := s.newVector(), s.newVector()
			VMOVUPS(Mem{Base: vectors, Disp: half}, re)
			VMOVUPS(Mem{Base: vectors, Disp: half + vectorBytes}, im)
			for part := range 2 {
				for j := range outputCount {
					x := s.newVector()
					p.broadcast(Mem{Base: scalars, Disp: (2*j + part) * p.size}, x)
					p.fma(x, re, sums[2*j+part])
					[]func(...Op){p.fma, subtract}[part](x, im, sums[2*j+1-part])
				}
			}
			ADDQ(U32(2*vectorBytes), vectors)
			ADDQ(U32(2*outputCount*p.size), scalars)
		})
		dst := loadArgument("dst")
		for i, sum := range sums {
			VMOVUPS(sum, Mem{Base: dst, Disp: half + i*vectorBytes})
		}
	}
	endRoutine()
}
