package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["pointwise"] = func(s isa) {
		for _, p := range precisions {
			emitPointwise(s, p, "add", 1, func(x, y, _ Op) { p.add(y, x, x) })
			emitPointwise(s, p, "divide", 1, func(x, y, _ Op) { p.div(y, x, x) })
			emitPointwise(s, p, "absolute", math.Copysign(0, -1), func(x, _, signBit Op) { VANDNPS(x, signBit, x) })
			emitPointwise(s, p, "hypot", 1, func(x, y, _ Op) {
				l := vectorEmitter{s, p}
				VMOVAPS(l.hypot(x, y, l.add(l.abs(x), l.abs(y))), x)
			})
			emitPointwise(s, p, "halve", 0.5, func(x, _, half Op) { p.mul(half, x, x) })
			// x - x is NaN unless x is finite.
			emitPointwise(s, p, "zeroNonFinite", 1, func(x, y, _ Op) {
				p.sub(x, x, y)
				s.zeroUnless(p, equal, y, y, x, x)
			})
			emitPointwise(s, p, "indicateFinite", 1, func(x, y, one Op) {
				p.sub(x, x, y)
				s.zeroUnless(p, equal, y, y, one, x)
			})
		}
	}
}

// emitPointwise emits a simd.Pointwise. op must leave its result in x, and may overwrite y.
func emitPointwise(s isa, p precision, name string, constant float64, op func(x, y, constant Op)) {
	s.beginRoutine(name+p.name, "func(dst, a, b *byte, byteCount int)")
	dst, first, second, remaining := loadArgument("dst"), loadArgument("a"), loadArgument("b"), loadArgument("byteCount")
	splat := s.splatConstant(p, constant)
	s.emitBlockLoops(remaining, 2, func(a memoryAccess, vectors int) {
		for i := range vectors {
			x := a.load(Mem{Base: first, Disp: i * s.registerBytes})
			op(x, a.load(Mem{Base: second, Disp: i * s.registerBytes}), splat)
			a.store(x, Mem{Base: dst, Disp: i * s.registerBytes})
		}
		for _, pointer := range []reg.Register{dst, first, second} {
			ADDQ(U32(vectors*s.registerBytes), pointer)
		}
	})
	endRoutine()
}
