package recursive

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op/recursive"
)

// rowMatrix is a column-major matrix in the compute dtype, for simd.RowProduct.
type rowMatrix struct {
	data              *byte
	height, termCount int
}

func newRowMatrix(computeDType array.DType, height, termCount int, entry func(row, term int) float64) rowMatrix {
	values := make([]float64, height*termCount)
	for i := range values {
		values[i] = entry(i%height, i/height)
	}
	return rowMatrix{simd.NewScalars(computeDType, values...), height, termCount}
}

// stateChain propagates filter states along a sequence of blocks, for many lines at once. In memory, a block consists
// of the rows of its incoming forward state, the rows of its body, and the rows of its incoming backward state, so each
// step is one matrix times adjacent rows. A body is a chunk of samples, or the two summaries of a segment: the states
// that exit it when the incoming states are zero.
type stateChain struct {
	*recursive.BlockTransition
	order, bodyRowCount int
	memoryBlockCount    int // the length of the impulse response in blocks

	forward, backward, backwardLast rowMatrix
	exitFirst, exitLast             rowMatrix
	enterFirst, enterLast           rowMatrix // applied to the states that exit the last and the first block
}

// bodyWeights returns the weight of a body's row in one component of an exiting state that has consumed the rows in
// [start, stop).
type bodyWeights func(component, row, start, stop int) float64

func newStateChain(
	c *recursive.BlockTransition, computeDType array.DType, order, bodyRowCount, tail, memoryBlockCount int, forward,
	backward bodyWeights,
) stateChain {
	newForwardMatrix := func(power []float64, stop int) rowMatrix {
		return newRowMatrix(computeDType, order, order+bodyRowCount, func(i, k int) float64 {
			if k < order {
				return power[i*order+k]
			}
			return forward(i, k-order, 0, stop)
		})
	}
	newBackwardMatrix := func(power []float64, start int) rowMatrix {
		return newRowMatrix(computeDType, order, bodyRowCount+order, func(i, k int) float64 {
			if k >= bodyRowCount {
				return power[i*order+k-bodyRowCount]
			}
			return backward(i, k, start, bodyRowCount)
		})
	}
	concatenate := func(left, right []float64) rowMatrix {
		return newRowMatrix(computeDType, order, 2*order, func(i, k int) float64 {
			return [][]float64{left, right}[k/order][i*order+k%order]
		})
	}
	return stateChain{
		BlockTransition: c, order: order, bodyRowCount: bodyRowCount, memoryBlockCount: memoryBlockCount,
		forward: newForwardMatrix(c.AcrossBlock, bodyRowCount), backward: newBackwardMatrix(c.AcrossBlock, 0),
		backwardLast: newBackwardMatrix(c.AcrossLast, 0),
		exitFirst:    newBackwardMatrix(c.ExitFirst, c.TrimCount), exitLast: newForwardMatrix(c.ExitLast, tail-c.TrimCount),
		enterFirst: concatenate(c.OppositeEnd, c.SameEnd), enterLast: concatenate(c.SameEnd, c.OppositeEnd),
	}
}

// blockRowCount returns the number of rows in one block.
func (c *stateChain) blockRowCount() int { return c.bodyRowCount + 2*c.order }

// chainRows is the storage of consecutive blocks of a stateChain.
type chainRows struct {
	*stateChain
	product         simd.RowProduct
	data            *byte
	pitch, rowBytes int
	blockCount      int
	isFirst, isLast bool // whether the first block starts the lines, and whether the last block ends them
}

func (c *chainRows) forwardState(block int) *byte {
	return host.At(c.data, block*c.blockRowCount()*c.pitch)
}
func (c *chainRows) body(block int) *byte { return host.At(c.forwardState(block), c.order*c.pitch) }
func (c *chainRows) backwardState(block int) *byte {
	return host.At(c.forwardState(block), (c.order+c.bodyRowCount)*c.pitch)
}

func (c *chainRows) multiply(dst *byte, m rowMatrix, src *byte) {
	c.product(dst, c.pitch, m.data, m.height, m.height, m.termCount, src, c.pitch, c.rowBytes)
}

func (c *chainRows) clearRows(first *byte, rowCount int) {
	for row := range rowCount {
		clear(host.SliceAt[byte](host.At(first, row*c.pitch), c.rowBytes))
	}
}

// stepForward computes the forward state of block+1.
func (c *chainRows) stepForward(block int) {
	c.multiply(c.forwardState(block+1), c.forward, c.forwardState(block))
}

// stepBackward computes the backward state of block-1.
func (c *chainRows) stepBackward(block int) {
	m := c.backward
	if c.isLast && block == c.blockCount-1 {
		m = c.backwardLast
	}
	c.multiply(c.backwardState(block-1), m, c.body(block))
}

// countEndBlocks returns the number of blocks at each end that affect the state exiting there.
func (c *chainRows) countEndBlocks() int { return min(c.memoryBlockCount+1, c.blockCount) }

// summarize writes to dst the states that exit the last block and then the first block, for zero incoming states.
func (c *chainRows) summarize(dst *byte) {
	forward, backward, endBlockCount := c.forward, c.backward, c.countEndBlocks()
	c.clearRows(c.forwardState(c.blockCount-endBlockCount), c.order)
	c.clearRows(c.backwardState(endBlockCount-1), c.order)
	for i := 1; i < endBlockCount; i++ {
		c.stepForward(c.blockCount - 1 - endBlockCount + i)
		c.stepBackward(endBlockCount - i)
	}
	if c.isLast {
		forward = c.exitLast
	}
	if c.isFirst {
		backward = c.exitFirst
	}
	c.multiply(dst, forward, c.forwardState(c.blockCount-1))
	c.multiply(host.At(dst, c.order*c.pitch), backward, c.body(0))
}

// setEntryStates applies the border mode: it computes the states that enter whole lines from their summaries.
func (c *chainRows) setEntryStates(summaries *byte) {
	c.multiply(c.forwardState(0), c.enterFirst, summaries)
	c.multiply(c.backwardState(c.blockCount-1), c.enterLast, summaries)
}
