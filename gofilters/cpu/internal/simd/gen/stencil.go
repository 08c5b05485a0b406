package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

const stencilTapCount = 3

// stencil is a column block of a 3 x 3 filter. Its tapCount register holds the byte step along a row.
type stencil struct {
	firBlock
	vertical, horizontal firVectors // the weights
}

func newStencil(b firBlock) stencil {
	weights := make(firVectors, 2*stencilTapCount)
	for k := range weights {
		weights[k] = b.newVector()
		b.p.broadcast(Mem{Base: b.weights, Disp: k * b.p.size}, weights[k])
	}
	return stencil{b, weights[:stencilTapCount], weights[stencilTapCount:]}
}

// locateTaps returns the addresses of the block's vectors at the three horizontal taps of row.
func (s stencil) locateTaps(row int) (samples [stencilTapCount][]Mem) {
	first := s.locateRow(newTapIndex(row), 0)
	samples[0] = first
	for k := 1; k < stencilTapCount; k++ {
		for _, m := range first {
			samples[k] = append(samples[k], m.Idx(s.tapCount, uint8(k)))
		}
	}
	return samples
}

func (s stencil) filterHorizontally(samples [stencilTapCount][]Mem) firVectors {
	sums := s.newZeroVectors(s.width)
	for k, w := range s.horizontal {
		for i, m := range samples[k] {
			s.p.fma(s.makeOperand(m), w, sums[i])
		}
	}
	return sums
}

// filterVertically returns the four output rows, given the function that yields each input row.
func (s stencil) filterVertically(getRow func(row int) firVectors) (sums []firVectors) {
	for row := range stencilTapCount + outputRowCount - 1 {
		values := getRow(row)
		if row < outputRowCount {
			sums = append(sums, s.newZeroVectors(s.width))
		}
		for r := max(row-stencilTapCount+1, 0); r < len(sums); r++ {
			for i, value := range values {
				s.p.fma(value, s.vertical[row-r], sums[r][i])
			}
		}
	}
	return sums
}

func sumSeparableStencil4(b firBlock) []firVectors {
	s := newStencil(b)
	return s.filterVertically(func(row int) firVectors { return s.filterHorizontally(s.locateTaps(row)) })
}

func sumCrossStencil4(b firBlock) []firVectors {
	s := newStencil(b)
	sums := s.filterVertically(func(row int) (centres firVectors) {
		for _, m := range s.locateTaps(row)[1] {
			centres = append(centres, s.load(m))
		}
		return centres
	})
	for r, sum := range sums {
		for i, horizontal := range s.filterHorizontally(s.locateTaps(r + 1)) {
			s.p.add(horizontal, sum[i], sum[i])
		}
	}
	return sums
}
