package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["fir"] = func(s isa) {
		for _, p := range precisions {
			emitFIR(s, p, "fir", 8, sumTaps)
			emitFIR(s, p, "centredFIR", s.registerBytes/8, sumCentredTaps) // the centre samples also need registers
			emitFIR4(s, p, "fir4x", s.registerBytes/16, sumTaps4)
			for _, f := range []mirroredFilter{{"symmetric", p.add, false}, {"antisymmetric", p.sub, false},
				{"difference", p.sub, true}} {
				emitFIR(s, p, f.name+"FIR", 8, f.emitOneOutput)
				emitFIR4(s, p, f.name+"FIR4x", s.registerBytes/32, f.emitFourOutputs)
			}
			emitFIR4(s, p, "windowSum4x", s.registerBytes/16, sumWindow4)
			emitFIR4(s, p, "separableStencil4x", s.registerBytes/32, sumSeparableStencil4)
			emitFIR4(s, p, "crossStencil4x", s.registerBytes/32, sumCrossStencil4)
		}
	}
}

const (
	cacheLineBytes = 64
	outputRowCount = 4 // of a simd.FIR4
)

type firVectors = []reg.VecVirtual

// firBlock holds the registers with which a filter computes one block of columns.
type firBlock struct {
	memoryAccess
	p                                  precision
	width                              int // in vectors
	rows, weights, tapCount, rowOffset reg.Register
}

// emitFIRRoutine emits the loop over column blocks of up to maxVectors vectors. sum returns one block of each output
// row.
func emitFIRRoutine(s isa, p precision, name, outputArguments string, maxVectors int, sum func(firBlock) []firVectors) {
	s.beginRoutine(name+p.name,
		"func("+outputArguments+", rows **byte, weights *byte, tapCount, offset, byteCount int, "+
			"prefetch *byte, prefetchOffset int)")
	b := firBlock{p: p, rows: loadArgument("rows"), weights: loadArgument("weights"), tapCount: loadArgument("tapCount")}
	b.rowOffset = loadArgument("offset")
	dst, remaining, prefetchAddress := loadArgument("dst"), loadArgument("byteCount"), loadArgument("prefetch")
	ADDQ(loadArgument("prefetchOffset"), prefetchAddress)
	needsFence := false
	s.emitBlockLoops(remaining, maxVectors, func(a memoryAccess, width int) {
		b.memoryAccess, b.width = a, width
		sums := sum(b)
		write := func(store func(Op, Mem)) {
			out := GP64()
			MOVQ(dst, out)
			for r, row := range sums {
				if r > 0 {
					ADDQ(loadArgument("pitch"), out)
				}
				for i, v := range row {
					store(v, Mem{Base: out, Disp: i * s.registerBytes})
				}
			}
		}
		cached, written := newLabel(), newLabel()
		if len(sums) > 1 && a.mask == nil && width*s.registerBytes >= cacheLineBytes {
			// A non-temporal store of part of a cache line is slow.
			CMPQ(loadArgument("nonTemporal"), U8(0))
			JE(cached)
			write(func(v Op, m Mem) { VMOVNTPS(v, m) })
			JMP(written)
			needsFence = true
		}
		Label(string(cached))
		write(a.store)
		Label(string(written))
		for offset := 0; offset < len(sums)*width*s.registerBytes; offset += cacheLineBytes {
			PREFETCHT1(Mem{Base: prefetchAddress, Disp: offset})
		}
		ADDQ(U32(len(sums)*width*s.registerBytes), prefetchAddress)
		ADDQ(U32(width*s.registerBytes), dst)
		ADDQ(U32(width*s.registerBytes), b.rowOffset)
	})
	if needsFence {
		end := newLabel()
		CMPQ(loadArgument("nonTemporal"), U8(0))
		JE(end)
		SFENCE()
		Label(string(end))
	}
	endRoutine()
}

// emitFIR emits a simd.FIR. Eight accumulators hide the latency of two FMA units.
func emitFIR(s isa, p precision, name string, maxVectors int, sum func(firBlock) firVectors) {
	emitFIRRoutine(s, p, name, "dst *byte", maxVectors, func(b firBlock) []firVectors { return []firVectors{sum(b)} })
}

// emitFIR4 emits a simd.FIR4, in which one load feeds four multiply-adds.
func emitFIR4(s isa, p precision, name string, maxVectors int, sum func(firBlock) []firVectors) {
	emitFIRRoutine(s, p, name, "dst *byte, pitch, nonTemporal int", maxVectors, sum)
}

// locateRow returns the addresses of the block's vectors in rows[k + offset].
func (b firBlock) locateRow(k reg.Register, offset int) []Mem {
	base := GP64()
	MOVQ(Mem{Base: b.rows, Index: k, Scale: 8, Disp: 8 * offset}, base)
	ADDQ(b.rowOffset, base)
	samples := make([]Mem, b.width)
	for i := range samples {
		samples[i] = Mem{Base: base, Disp: i * b.registerBytes}
	}
	return samples
}

func (b firBlock) loadRow(k reg.Register, offset int) (loaded firVectors) {
	for _, m := range b.locateRow(k, offset) {
		loaded = append(loaded, b.load(m))
	}
	return loaded
}

// loadWeight returns weights[k + offset] in every lane.
func (b firBlock) loadWeight(k reg.Register, offset int) reg.VecVirtual {
	w := b.newVector()
	b.p.broadcast(Mem{Base: b.weights, Index: k, Scale: uint8(b.p.size), Disp: offset * b.p.size}, w)
	return w
}

// loadCentreIndex returns a register that holds tapCount/2.
func (b firBlock) loadCentreIndex() reg.Register {
	k := GP64()
	MOVQ(b.tapCount, k)
	SHRQ(U8(1), k)
	return k
}

// emitTapLoop emits a loop that runs body and increments k while k < tapCount.
func (b firBlock) emitTapLoop(k reg.Register, body func()) {
	top, end := newLabel(), newLabel()
	CMPQ(k, b.tapCount)
	JGE(end)
	Label(string(top))
	body()
	INCQ(k)
	CMPQ(k, b.tapCount)
	JL(top)
	Label(string(end))
}

func newTapIndex(first int) reg.Register {
	k := GP64()
	MOVQ(U32(first), k)
	return k
}

func sumTaps(b firBlock) firVectors {
	sums, k := b.newZeroVectors(b.width), newTapIndex(0)
	b.emitTapLoop(k, func() {
		w := b.loadWeight(k, 0)
		for i, m := range b.locateRow(k, 0) {
			b.p.fma(b.makeOperand(m), w, sums[i])
		}
	})
	return sums
}

func sumCentredTaps(b firBlock) firVectors {
	sums, centres, k := b.newZeroVectors(b.width), b.loadRow(b.loadCentreIndex(), 0), newTapIndex(0)
	b.emitTapLoop(k, func() {
		w := b.loadWeight(k, 0)
		for i, m := range b.locateRow(k, 0) {
			difference := b.load(m)
			b.p.sub(centres[i], difference, difference)
			b.p.fma(difference, w, sums[i])
		}
	})
	return sums
}

func sumTaps4(b firBlock) []firVectors {
	sums := make([]firVectors, outputRowCount)
	for r := range sums {
		sums[r] = b.newZeroVectors(b.width)
	}
	// accumulateRow adds row k + offset to outputs first to last. The row is outside the other outputs' windows, and a
	// zero weight would propagate NaN to them.
	k := newTapIndex(outputRowCount - 1)
	accumulateRow := func(offset, first, last int) {
		samples := b.loadRow(k, offset)
		for r := first; r <= last; r++ {
			w := b.loadWeight(k, offset-r)
			for i, sample := range samples {
				b.p.fma(sample, w, sums[r][i])
			}
		}
	}
	for last := range outputRowCount - 1 {
		accumulateRow(last-(outputRowCount-1), 0, last)
	}
	b.emitTapLoop(k, func() { accumulateRow(0, 0, outputRowCount-1) })
	for first := 1; first < outputRowCount; first++ {
		accumulateRow(first-1, first, outputRowCount-1)
	}
	return sums
}

// sumWindow4 sums the rows that all four outputs share, and then adds the three rows before and the three after.
func sumWindow4(b firBlock) []firVectors {
	add := func(k reg.Register, offset int, outputs ...firVectors) {
		w := b.loadWeight(k, offset)
		for i, sample := range b.loadRow(k, offset) {
			for _, sums := range outputs {
				b.p.fma(sample, w, sums[i])
			}
		}
	}
	sums, k := []firVectors{b.newZeroVectors(b.width)}, newTapIndex(outputRowCount-1)
	b.emitTapLoop(k, func() { add(k, 0, sums[0]) })
	for r := outputRowCount - 2; r >= 0; r-- {
		longer := b.newZeroVectors(b.width)
		for i, sum := range sums[0] {
			VMOVAPS(sum, longer[i])
		}
		add(newTapIndex(r), 0, longer)
		sums = append([]firVectors{longer}, sums...)
	}
	for first := 1; first < outputRowCount; first++ {
		add(k, first-1, sums[first:]...)
	}
	return sums
}
