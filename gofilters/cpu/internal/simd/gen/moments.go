package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["moments"] = func(s isa) {
		emitWindowMoments(s)
		emitThreshold(s)
	}
}

// emitWindowMoments emits simd.WindowMoments. It stores the suffix sums of the first window in the destination, and
// then adds the prefix sums of the following rows.
func emitWindowMoments(s isa) {
	s.beginRoutine("windowMoments", "func(dstMeans, dstVariances *byte, pitch int, means, variances *byte, "+
		"varianceMask int, offsets *int, size, windowCount, byteCount int, reciprocal float64)")
	dstMeans, dstVariances, pitch := loadArgument("dstMeans"), loadArgument("dstVariances"), loadArgument("pitch")
	means, variances, remaining := loadArgument("means"), loadArgument("variances"), loadArgument("byteCount")
	reciprocal, zero := s.newVector(), s.newZeroVectors(1)[0]
	VBROADCASTSD(Load(Param("reciprocal"), XMM()), reciprocal)
	s.emitBlockLoops(remaining, 2, func(a memoryAccess, vectors int) {
		offsets, position, out := loadArgument("offsets"), loadArgument("size"), GP64()
		addressOf := func(base, offset reg.Register, i int) Mem {
			return Mem{Base: base, Index: offset, Scale: 1, Disp: i * s.registerBytes}
		}
		loadOffset := func(displacement int) reg.Register {
			offset := GP64()
			MOVQ(Mem{Base: offsets, Index: position, Scale: 8, Disp: displacement}, offset)
			return offset
		}
		pivots, pivot := make([]reg.VecVirtual, vectors), loadOffset(-8)
		for i := range pivots {
			pivots[i] = a.load(addressOf(means, pivot, i))
		}
		sums, squares := s.newZeroVectors(vectors), s.newZeroVectors(vectors)
		add := func(displacement int) {
			offset, masked := loadOffset(displacement), loadArgument("varianceMask")
			ANDQ(offset, masked)
			for i := range vectors {
				deviation, square := a.load(addressOf(means, offset, i)), a.load(addressOf(variances, masked, i))
				VSUBPD(pivots[i], deviation, deviation)
				VFMADD231PD(deviation, deviation, square)
				VADDPD(deviation, sums[i], sums[i])
				VADDPD(square, squares[i], squares[i])
			}
		}
		MOVQ(position, out)
		IMULQ(pitch, out)
		emitCountedLoop(position, func() {
			add(-8)
			SUBQ(pitch, out)
			skipStore := newLabel()
			CMPQ(position, loadArgument("windowCount"))
			JG(skipStore)
			for i := range vectors {
				a.store(sums[i], addressOf(dstMeans, out, i))
				a.store(squares[i], addressOf(dstVariances, out, i))
			}
			Label(string(skipStore))
		})
		sums, squares = s.newZeroVectors(vectors), s.newZeroVectors(vectors)
		Load(Param("size"), position)
		windowCount, top, first := loadArgument("windowCount"), newLabel(), newLabel()
		JMP(first)
		Label(string(top))
		add(0)
		INCQ(position)
		Label(string(first))
		for i := range vectors {
			mean, variance := a.load(addressOf(dstMeans, out, i)), a.load(addressOf(dstVariances, out, i))
			VADDPD(sums[i], mean, mean)
			VADDPD(squares[i], variance, variance)
			VMULPD(reciprocal, mean, mean)
			VMULPD(reciprocal, variance, variance)
			VFNMADD231PD(mean, mean, variance)
			VMAXPD(variance, zero, variance) // this operand order propagates NaN
			VADDPD(pivots[i], mean, mean)
			a.store(mean, addressOf(dstMeans, out, i))
			a.store(variance, addressOf(dstVariances, out, i))
		}
		ADDQ(pitch, out)
		DECQ(windowCount)
		JNZ(top)
		for _, pointer := range []reg.Register{dstMeans, dstVariances, means, variances} {
			ADDQ(U32(vectors*s.registerBytes), pointer)
		}
	})
	endRoutine()
}

// emitThreshold emits simd.MomentRoutines.ApplyThreshold.
func emitThreshold(s isa) {
	s.beginRoutine("applyThreshold", "func(dst, values, means, variances *byte, coefficients *[5]float64, n int)")
	dst, values, means, variances := loadArgument("dst"), loadArgument("values"), loadArgument("means"),
		loadArgument("variances")
	laneCount, remaining, lowBits, offset := s.registerBytes/8, loadArgument("n"), GP64(), GP64()
	coefficients, table := s.newZeroVectors(5), loadArgument("coefficients")
	for i, coefficient := range coefficients {
		VBROADCASTSD(Mem{Base: table, Disp: 8 * i}, coefficient)
	}
	absMask := s.splatBits(double, 1<<63-1)
	MOVQ(U64(0x0101010101010101), lowBits)
	XORQ(offset, offset)
	ADDQ(U8(laneCount-1), remaining)
	emitStepLoop(remaining, laneCount, func() {
		load := func(base reg.Register) reg.VecVirtual {
			return memoryAccess{isa: s}.load(Mem{Base: base, Index: offset, Scale: 8})
		}
		excess, mean, deviation, factor, resultBits := load(values), load(means), load(variances), s.newVector(), GP64()
		VSQRTPD(deviation, deviation)
		VMOVAPD(coefficients[0], factor)
		VFMADD231PD(coefficients[1], deviation, factor)
		VFNMADD231PD(mean, factor, excess)
		VFNMADD231PD(coefficients[2], deviation, excess)
		VSUBPD(coefficients[3], excess, excess)
		VANDPD(absMask, mean, mean)
		VADDPD(deviation, mean, mean)
		VMULPD(coefficients[4], mean, mean)
		const less = U8(1)
		if s.isAVX512() {
			mask := K()
			VCMPPD(less, excess, mean, mask)
			KMOVQ(mask, resultBits)
			PDEPQ(lowBits, resultBits, resultBits)
			MOVQ(resultBits, Mem{Base: dst, Index: offset, Scale: 1})
		} else {
			VCMPPD(less, excess, mean, mean)
			VMOVMSKPD(mean, resultBits.As32())
			IMUL3L(U32(0x00204081), resultBits.As32(), resultBits.As32()) // copies bit k to bit 8k
			ANDL(lowBits.As32(), resultBits.As32())
			MOVL(resultBits.As32(), Mem{Base: dst, Index: offset, Scale: 1})
		}
		ADDQ(U8(laneCount), offset)
	})
	endRoutine()
}
