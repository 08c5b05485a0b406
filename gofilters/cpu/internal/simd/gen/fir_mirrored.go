package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mirroredFilter is a FIR filter with symmetric or antisymmetric taps. It runs from the centre outward, and combines
// each pair of mirrored samples before the multiplication.
type mirroredFilter struct {
	name    string
	combine func(...Op) // operands: sample below the centre, sample above it, result
	// usesDifferences replaces each sample by the first difference between it and its neighbour toward the centre.
	usesDifferences bool
}

// startSums returns the centre tap's contribution to each output, given the outputs' centre samples.
func (f mirroredFilter) startSums(b firBlock, centreIndex reg.Register, centres ...firVectors) (sums []firVectors) {
	w := b.loadWeight(centreIndex, 0)
	for _, centre := range centres {
		sums = append(sums, b.newVectors())
		for i, sum := range sums[len(sums)-1] {
			if f.usesDifferences {
				VXORPS(w, w, sum)
			} else {
				b.p.mul(w, centre[i], sum)
			}
		}
	}
	return sums
}

func (f mirroredFilter) emitOneOutput(b firBlock) firVectors {
	low, high := b.loadCentreIndex(), b.loadCentreIndex()
	sums := f.startSums(b, low, b.loadRow(low, 0))[0]
	emitCountedLoop(low, func() {
		INCQ(high)
		w, below, above := b.loadWeight(high, 0), b.locateRow(low, -1), b.locateRow(high, 0)
		var innerBelow, innerAbove []Mem
		if f.usesDifferences {
			innerBelow, innerAbove = b.locateRow(low, 0), b.locateRow(high, -1)
		}
		for i, sum := range sums {
			pair := b.load(above[i])
			if f.usesDifferences {
				difference := b.load(innerBelow[i])
				b.p.sub(b.makeOperand(below[i]), difference, difference)
				b.p.sub(b.makeOperand(innerAbove[i]), pair, pair)
				f.combine(difference, pair, pair)
			} else {
				f.combine(b.makeOperand(below[i]), pair, pair)
			}
			b.p.fma(pair, w, sum)
		}
	})
	return sums
}

// emitFourOutputs slides two windows of four rows outward from the centre, each in a ring buffer of registers. The loop
// is unrolled by the length of the ring buffer.
func (f mirroredFilter) emitFourOutputs(b firBlock) []firVectors {
	low, high := b.loadCentreIndex(), b.loadCentreIndex()
	var centres, below, above [outputRowCount]firVectors
	for r := range outputRowCount {
		centres[r], below[r], above[r] = b.newVectors(), b.newVectors(), b.newVectors()
		b.loadIndexed(centres[r], low, r)
	}
	sums := f.startSums(b, low, centres[:]...)
	// The first step replaces the last row of below and the first row of above.
	for r := range outputRowCount - 1 {
		if f.usesDifferences {
			b.subtractRows(below[r], centres[r+1], centres[r])
			copyVectors(above[r+1], below[r])
		} else {
			below[r] = centres[r]
			copyVectors(above[r+1], centres[r+1])
		}
	}
	top, end := newLabel(), newLabel()
	Label(string(top))
	for step := 1; step <= outputRowCount; step++ {
		INCQ(high)
		f.slideWindow(b, below[outputRowCount-step], centres[0], low, -1)
		f.slideWindow(b, above[step-1], centres[outputRowCount-1], high, outputRowCount-1)
		w := b.loadWeight(high, 0)
		for r := range outputRowCount {
			for i, sum := range sums[r] {
				pair := b.newVector()
				f.combine(below[(r-step+outputRowCount)%outputRowCount][i], above[(r+step)%outputRowCount][i], pair)
				b.p.fma(pair, w, sum)
			}
		}
		DECQ(low)
		JZ(end)
	}
	JMP(top)
	Label(string(end))
	return sums
}

// slideWindow loads rows[k + offset] into dst, which belongs to the window below the centre if offset < 0. With
// usesDifferences it stores the difference from previous, the row of the preceding step, and updates previous.
func (f mirroredFilter) slideWindow(b firBlock, dst, previous firVectors, k reg.Register, offset int) {
	if !f.usesDifferences {
		b.loadIndexed(dst, k, offset)
		return
	}
	current := b.newVectors()
	b.loadIndexed(current, k, offset)
	switch {
	case b.mask != nil: // the mask occupies the register that would hold previous
		b.loadIndexed(dst, k, max(offset-1, 0))
		previous = dst
	default:
		defer copyVectors(previous, current)
	}
	if offset < 0 {
		b.subtractRows(dst, previous, current)
	} else {
		b.subtractRows(dst, current, previous)
	}
}

// loadIndexed loads rows[k + offset] into dst. Using rowOffset as an index register saves an addition in a loop that is
// bound by instruction decoding.
func (b firBlock) loadIndexed(dst firVectors, k reg.Register, offset int) {
	base := GP64()
	MOVQ(Mem{Base: b.rows, Index: k, Scale: 8, Disp: 8 * offset}, base)
	for i, v := range dst {
		b.loadInto(Mem{Base: base, Index: b.rowOffset, Scale: 1, Disp: i * b.registerBytes}, v)
	}
}

func (b firBlock) newVectors() (vectors firVectors) {
	for range b.width {
		vectors = append(vectors, b.newVector())
	}
	return vectors
}

func (b firBlock) subtractRows(dst, minuend, subtrahend firVectors) {
	for i := range dst {
		b.p.sub(subtrahend[i], minuend[i], dst[i])
	}
}

func copyVectors(dst, src firVectors) {
	for i := range dst {
		VMOVAPS(src[i], dst[i])
	}
}
