package separable

import (
	"cmp"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/separable"
)

// A mean filter is computed from the means of blocks of 4, 16, 64... samples, each the mean of four blocks of the tier
// below. A window consists of O(1) blocks of each tier, so the cost is logarithmic in its size. There is no
// subtraction, and the rounding error is that of pairwise summation.
const (
	radix     = 4
	radixBits = 2 // log2(radix)
)

var quarterWeights = []float64{0.25, 0.25, 0.25, 0.25}

// countTiers returns the number of tiers that reduce the cost of a window of size samples.
func countTiers(size int) int {
	n := 0
	for ; size >= 2*radix; size /= radix {
		n++
	}
	return n
}

// expandMeansToTaps converts narrow mean filters on short axes to FIR filters, because there the overhead of blocks
// exceeds their gain.
func expandMeansToTaps(job *separable.Job) {
	const maxAxisLength, maxMeanWidth = 64, 128
	for _, term := range job.Terms {
		for i, p := range term.Passes {
			if p.MeanWidth > 0 && p.MeanWidth <= maxMeanWidth && job.Dst.Shape[p.Axis] <= maxAxisLength {
				term.Passes[i].MeanWidth, term.Passes[i].Taps = 0, slices.Repeat([]float64{1 / float64(p.MeanWidth)}, p.MeanWidth)
			}
		}
	}
}

// planMean builds the sums of a mean filter along a row. In a deinterleaved row, four adjacent windows share all but
// three samples at each end. Most of the shared part consists of aligned blocks, whose means form a line of a quarter
// the length.
func (r *rowStage) planMean(scratch *hostmem.Scratch) (err error) {
	size := r.pass.MeanWidth
	b := rowMeanPlanner{rowStage: r, scratch: scratch}
	b.quarterWeights, b.err = host.ConvertToScratch(scratch, quarterWeights, r.ComputeDType)
	if r.components == nil {
		b.addEntries(r.line, size, 1)
	} else {
		b.addComponents(0, radix)
		blockCount := size/radix - 1
		means := b.addTier(slices.Clone(r.finalSum.rows), blockCount*r.pixelBytes) // the first block is not in every window
		b.addEntries(host.At(means, r.pixelBytes), blockCount, radix)
		b.addComponents(size&^(radix-1), size+groupSize-1)
		r.fir4 = r.WindowSum4
	}
	r.finalSum.weights, err = host.ConvertToScratch(scratch, b.weights, r.ComputeDType)
	return cmp.Or(b.err, err)
}

// rowMeanPlanner collects the terms of a row's final sum.
type rowMeanPlanner struct {
	*rowStage
	scratch        *hostmem.Scratch
	quarterWeights *byte
	weights        []float64
	err            error
}

// addTerms appends rows, each of which holds means of sampleCount samples.
func (b *rowMeanPlanner) addTerms(sampleCount int, rows ...*byte) {
	b.finalSum.rows = append(b.finalSum.rows, rows...)
	for range rows {
		b.weights = append(b.weights, float64(sampleCount)/float64(b.pass.MeanWidth))
	}
}

func (b *rowMeanPlanner) addComponents(start, stop int) {
	for position := start; position < stop; position++ {
		b.addTerms(1, b.locateComponent(position))
	}
}

// addTier appends a sum that averages the four lines in parts, for extraBytes beyond the chunk, and returns its result
// line.
func (b *rowMeanPlanner) addTier(parts []*byte, extraBytes int) *byte {
	means, err := b.scratch.Get(b.chunkLength*b.pixelBytes + extraBytes)
	b.tiers, b.err = append(b.tiers, rowSum{means, parts, b.quarterWeights, extraBytes}), cmp.Or(b.err, err)
	return means
}

// addEntries appends n adjacent entries of line, each the mean of sampleCount samples. A block may start at any entry,
// so the entries are split by the base-4 digits of n, largest blocks first.
func (b *rowMeanPlanner) addEntries(line *byte, n, sampleCount int) {
	extraBytes := (n - 1) * b.pixelBytes
	for width, maxWidth := 1, 1<<(radixBits*countTiers(n)); b.err == nil; width *= radix {
		blockCount, step := n/width, width*b.pixelBytes
		if width == maxWidth {
			b.addTerms(sampleCount*width, appendStrided(nil, line, step, blockCount)...)
			return
		}
		for block := blockCount / radix * radix; block < blockCount; block++ {
			b.addTerms(sampleCount*width, host.At(line, block*step))
		}
		extraBytes -= (radix - 1) * step
		line = b.addTier(appendStrided(nil, line, step, radix), extraBytes)
	}
}

// blockRing caches one tier of block means of slices.
type blockRing struct {
	ringBuffer
	parts [radix]*byte // of the block being computed
}

// countMaxBlocks returns an upper bound on the slices and blocks in a group of windows of size samples.
func countMaxBlocks(size int) int { return 2*(radix-1)*countTiers(size) + 2*radix + 2*groupSize }

// allocateMean prepares a mean filter across slices. Its blocks are aligned to their size, so that each is computed
// once. s.weights holds quarterWeights, followed by capacity for the weights of one group of windows.
func (s *stage) allocateMean(scratch *hostmem.Scratch, computeDType array.DType) (err error) {
	size := s.pass.MeanWidth
	s.blocks = make([]blockRing, countTiers(size))
	for i := range s.blocks {
		if s.blocks[i].ringBuffer, err = newRingBuffer(scratch, size>>(radixBits*(i+1)), s.sliceBytes); err != nil {
			return err
		}
	}
	if s.partialGroup, err = scratch.Get(groupSize * s.sliceBytes); err != nil {
		return err
	}
	s.window = make([]*byte, 0, countMaxBlocks(size))
	s.weights, err = host.ConvertToScratch(scratch, slices.Concat(quarterWeights, make([]float64, countMaxBlocks(size))),
		computeDType)
	return err
}

// writeMeanSlices writes the means of the windows that start at position of the extended line, up to the next multiple
// of groupSize, and returns their count. The windows of a group share all but three slices at each end.
func (p *pipeline) writeMeanSlices(axis int, src *byte, position, requestedCount int, dst *byte, pitch int) int {
	s := &p.stages[axis]
	first, size, weights := position&^(groupSize-1), p.ComputeDType.Size(), host.At(s.weights, radix*p.ComputeDType.Size())
	s.window = s.window[:0]
	for next, stop := first, first+s.pass.MeanWidth; next < stop+groupSize-1; {
		tier, width := 0, 1
		for next > first && tier < len(s.blocks) && next&(radix*width-1) == 0 && next+radix*width <= stop {
			tier, width = tier+1, radix*width
		}
		host.FillConstant(host.At(weights, len(s.window)*size), float64(width)/float64(s.pass.MeanWidth), p.ComputeDType, 1)
		s.window = append(s.window, p.getBlock(axis, src, tier, next))
		next += width
	}
	tapCount, n := len(s.window)-(groupSize-1), min(requestedCount, first+groupSize-position)
	if n == groupSize {
		s.sumGroup(p.WindowSum4, weights, tapCount, src, first+s.pass.MeanWidth+groupSize-1, dst, pitch)
		return n
	}
	p.WindowSum4(s.partialGroup, s.sliceBytes, 0, &s.window[0], weights, tapCount, 0, s.sliceBytes, dst, 0)
	for i := range n {
		copy(host.SliceAt[byte](host.At(dst, i*pitch), s.sliceBytes),
			host.SliceAt[byte](host.At(s.partialGroup, (position-first+i)*s.sliceBytes), s.sliceBytes))
	}
	return n
}

// getBlock returns the mean of the radix^tier slices that start at position.
func (p *pipeline) getBlock(axis int, src *byte, tier, position int) *byte {
	if tier == 0 {
		return p.getInputSlice(axis, src, position)
	}
	s := &p.stages[axis]
	mean, isCached := s.blocks[tier-1].claimSlot(position >> (radixBits * tier))
	if !isCached {
		parts := &s.blocks[tier-1].parts
		for i := range parts {
			parts[i] = p.getBlock(axis, src, tier-1, position+i<<(radixBits*(tier-1)))
		}
		p.FIR(mean, &parts[0], s.weights, radix, 0, s.sliceBytes, mean, 0)
	}
	return mean
}
