package stream

import (
	"iter"
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

// blockPartition divides an array into blocks.
type blockPartition struct {
	shape, blockShape []int
	haloRadius        []int // read on either side of a block, along the axes that are split
	chunkShape        []int // blockShape is a multiple of it where possible
	readChunkLength   int   // a read along axis 0 may continue past a block's halo to a multiple of it
}

// getChunkShape returns the shape of the chunks in which v is read or written most efficiently.
func (b *Backend) getChunkShape(v array.View) []int {
	if IsStore(v) {
		return b.getStore(v).Chunks()
	}
	const contiguousBytes = 64 << 10 // enough for efficient disk reads
	chunkShape, sampleCount := make([]int, v.Rank()), contiguousBytes/v.DType.Size()
	for _, axis := range slices.Backward(v.MemoryOrder()) {
		chunkShape[axis] = max(min(v.Shape[axis], sampleCount), 1)
		sampleCount /= chunkShape[axis]
	}
	return chunkShape
}

// choosePartition returns a partition of src with a low redundancy factor, whose blocks have at most maxSamples samples
// including halo. It returns a fault.Memory error if there is none.
func (b *Backend) choosePartition(
	src array.View, outputs []array.View, halo op.Halo, maxSamples int,
) (blockPartition, error) {
	p := blockPartition{
		shape: src.Shape, blockShape: slices.Clone(src.Shape), haloRadius: halo.Radius,
		chunkShape: slices.Clone(b.getChunkShape(src)),
	}
	if IsStore(src) && len(p.chunkShape) > 0 {
		p.readChunkLength = p.chunkShape[0]
	}
	for i, dst := range outputs {
		for ownAxis, length := range b.getChunkShape(dst) {
			axis := halo.GetArrayAxes(i)[ownAxis]
			p.chunkShape[axis] = max(p.chunkShape[axis], length)
		}
	}
	for array.Product(p.getCapacity()) > maxSamples {
		bestAxis, minRedundancy := -1, math.Inf(1)
		for axis, length := range p.blockShape {
			previous := p.getPaddedLength(axis)
			p.blockShape[axis] = p.getHalvedLength(axis)
			if p.getPaddedLength(axis) < previous && p.redundancyFactor() < minRedundancy {
				bestAxis, minRedundancy = axis, p.redundancyFactor()
			}
			p.blockShape[axis] = length
		}
		if bestAxis < 0 {
			return p, fault.Memory.Errorf("the smallest block with its halo has shape %s, which needs more than "+
				"memory_limit=%d", array.FormatShape(p.getCapacity()), b.Limit)
		}
		p.blockShape[bestAxis] = p.getHalvedLength(bestAxis)
	}
	if len(p.blockShape) > 0 && p.isSplit(0) {
		p.growFirstAxis(maxSamples)
	}
	return p, nil
}

// growFirstAxis lengthens the blocks along axis 0, up to maxSamples samples.
func (p blockPartition) growFirstAxis(maxSamples int) {
	unit := min(p.chunkShape[0], p.blockShape[0])
	unused := min(maxSamples/array.Product(p.getCapacity()[1:]), p.shape[0]-1) - p.getPaddedLength(0)
	previous := p.blockShape[0]
	if p.blockShape[0] += max(unused, 0) / unit * unit; array.Product(p.getCapacity()) > maxSamples {
		p.blockShape[0] = previous // the longer block would enable read-ahead, which does not fit
	}
}

// getHalvedLength returns about half the block length along axis, or less if that and its halo would span the axis.
func (p blockPartition) getHalvedLength(axis int) int {
	length, padding := (p.blockShape[axis]+1)/2, 2*p.haloRadius[axis]
	for length > 1 && length+padding >= p.shape[axis] {
		length /= 2
	}
	if chunk := p.chunkShape[axis]; p.blockShape[axis] > chunk && chunk+padding < p.shape[axis] {
		return max(length/chunk, 1) * chunk
	}
	return length
}

func (p blockPartition) isSplit(axis int) bool { return p.blockShape[axis] < p.shape[axis] }

// getPaddedLength returns the maximum length of a block along axis, with its halo and read-ahead.
func (p blockPartition) getPaddedLength(axis int) int {
	if !p.isSplit(axis) {
		return p.shape[axis]
	}
	return p.blockShape[axis] + 2*p.haloRadius[axis] + p.getReadAhead(axis)
}

// getReadAhead returns the number of samples that may be read beyond a block's halo along axis.
func (p blockPartition) getReadAhead(axis int) int {
	if axis > 0 || p.haloRadius[0] == 0 || p.blockShape[0] < p.readChunkLength {
		return 0
	}
	return min(p.readChunkLength, max(p.shape[0]-p.blockShape[0]-2*p.haloRadius[0]-1, 0))
}

// getCapacity returns the shape of a buffer that holds any block.
func (p blockPartition) getCapacity() []int {
	shape := make([]int, len(p.shape))
	for axis := range shape {
		shape[axis] = p.getPaddedLength(axis)
	}
	return shape
}

// redundancyFactor estimates the number of times that each sample is read and processed.
func (p blockPartition) redundancyFactor() float64 {
	const innerAxisPenalty = 1.3 // slabs along axis 0 are contiguous, and retain their overlap in the buffer
	factor := 1.0
	for axis, length := range p.blockShape {
		if p.isSplit(axis) {
			factor *= float64(max(length+2*p.haloRadius[axis], min(p.chunkShape[axis], p.shape[axis]))) / float64(length)
			if axis > 0 {
				factor *= innerAxisPenalty
			}
		}
	}
	return factor
}

func (p blockPartition) countBlocks() int {
	count := 1
	for axis, extent := range p.shape {
		count *= intmath.CeilDiv(extent, p.blockShape[axis])
	}
	return count
}

// iterateBlocks yields every block with its index. The position along innermostAxis varies fastest.
func (p blockPartition) iterateBlocks(innermostAxis int) iter.Seq2[int, region] {
	order := append(slices.Delete(array.Axes(len(p.shape)), innermostAxis, innermostAxis+1), innermostAxis)
	return func(yield func(int, region) bool) {
		for index := range p.countBlocks() {
			block, quotient := region{make([]int, len(order)), make([]int, len(order))}, index
			for _, axis := range slices.Backward(order) {
				count := intmath.CeilDiv(p.shape[axis], p.blockShape[axis])
				block.start[axis] = quotient % count * p.blockShape[axis]
				block.stop[axis] = min(block.start[axis]+p.blockShape[axis], p.shape[axis])
				quotient /= count
			}
			if !yield(index, block) {
				return
			}
		}
	}
}

// addHalo returns the input region that block needs. It extends beyond the array only along a periodic axis.
func (p blockPartition) addHalo(block region, halo op.Halo) region {
	for axis, extent := range p.shape {
		start, stop := block.start[axis]-halo.Radius[axis], block.stop[axis]+halo.Radius[axis]
		if !p.isSplit(axis) || !halo.IsPeriodic[axis] {
			start, stop = max(start, 0), min(stop, extent)
		}
		block = block.withRange(axis, start, stop)
	}
	return block
}
