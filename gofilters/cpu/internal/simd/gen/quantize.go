package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["quantize"] = func(s isa) {
		for _, p := range precisions {
			for _, size := range []int{1, 2, 4} {
				emitQuantizer(s, p, size)
			}
		}
	}
}

const phasesPerIteration = 8

// emitQuantizer emits simd.QuantizePhases for indices of size bytes. Each stage depends on the previous one, so it
// processes several vectors together to hide the latency.
func emitQuantizer(s isa, p precision, size int) {
	const prefetchDistance = 2048
	s.beginRoutine(fmt.Sprintf("quantizeFloat%sToUint%d", p.name, 8*size),
		"func(dst, phases *byte, iterationCount int, stepCount float64)")
	dst, phases, iterationCount, stepCount := loadArgument("dst"), loadArgument("phases"), loadArgument("iterationCount"),
		s.newVector()
	double.broadcast(Load(Param("stepCount"), XMM()), stepCount)
	turnsPerRadian, half := s.splatConstant(double, 0.5/math.Pi), s.splatConstant(double, 0.5)
	laneCount, load := s.registerBytes/double.size, VMOVUPD
	if p.size == 4 {
		load = VCVTPS2PD
	}
	stages := []func(x Op){
		func(x Op) { VMULPD(turnsPerRadian, x, x) },
		func(x Op) {
			whole := s.newVector()
			s.round(double, roundDown, x, whole)
			VSUBPD(whole, x, x)
		},
		func(x Op) { VMULPD(stepCount, x, x) },
		func(x Op) { VADDPD(half, x, x) },
		func(x Op) { s.zeroUnless(double, lessThan, stepCount, x, x, x) },
	}
	for _, unrollCount := range []int{laneCount, 1} {
		emitStepLoop(iterationCount, unrollCount, func() {
			vectors := make([]reg.VecVirtual, unrollCount*phasesPerIteration/laneCount)
			for i := range vectors {
				vectors[i] = s.newVector()
				from := Mem{Base: phases, Disp: i * laneCount * p.size}
				if load(from, vectors[i]); from.Disp%vectorBytes == 0 {
					PREFETCHT0(from.Offset(prefetchDistance))
				}
			}
			for _, stage := range stages {
				for _, x := range vectors {
					stage(x)
				}
			}
			for chunk := range slices.Chunk(vectors, phasesPerIteration/laneCount) {
				storeIndices(chunk, size, Mem{Base: dst})
				ADDQ(U8(phasesPerIteration*size), dst)
			}
			ADDQ(U32(unrollCount*phasesPerIteration*p.size), phases)
		})
	}
	endRoutine()
}

// storeIndices truncates and stores the float64 values of one iteration, which fill one or two vectors.
func storeIndices(vectors []reg.VecVirtual, size int, dst Mem) {
	indices := YMM()
	if len(vectors) == 1 {
		VCVTTPD2DQ(vectors[0], indices)
	} else {
		lower, upper := YMM(), XMM()
		VCVTTPD2DQY(vectors[0], lower.AsX())
		VCVTTPD2DQY(vectors[1], upper)
		VINSERTI128(U8(1), upper, lower, indices)
	}
	if size == 4 {
		VMOVDQU(indices, dst)
	} else {
		packIntegers(narrowInteger{size: size}, indices, dst)
	}
}
