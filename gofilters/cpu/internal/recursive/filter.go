// Package recursive runs IIR filters on the CPU, in block state-space form.
package recursive

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/separable"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/memo"
	"gofilters/internal/op"
	"gofilters/internal/op/recursive"
)

const chunkLength = recursive.ChunkLength

// RunFilter runs o. Each axis is one pass over line batches, which hold one line in each SIMD lane.
//
// Lines that are long, or that are adjacent in memory, are split into segments. A first pass computes the summary of
// each segment, and reads only as many samples as the impulse response is long. The summaries determine the states that
// enter each segment.
//
// Unless the array is small, a filter with a short impulse response is faster as a FIR filter, which processes all axes
// at once.
func RunFilter(executor host.Executor, o *recursive.FilterOp) error {
	dst, src, r := o.Dst, o.Src, o.IIRPlan
	computeDType := r.ComputeDType(dst.DType, src.DType)
	const minSamplesForFIR = 1 << 14
	if src.Size() >= minSamplesForFIR {
		if f := r.TruncateToFIR(src.Shape, computeDType); f != nil {
			return separable.ApplyFilter(executor, dst, src, f)
		}
	}
	dst, src, cvals := r.GetRealViews(dst, src)
	return executor.WithWorkspace(func(w *host.Workspace) error {
		return op.PassSequence{
			PassCount: len(r.Passes), IntermediateDType: computeDType,
			RunPass: func(index int, dst, src array.View) error {
				return newAxisPass(dst, src, r.Passes[index], computeDType, cvals[index]).run(w)
			},
		}.Run(w, dst, src)
	}, dst, src)
}

// filterTables holds the matrices of a filter for one line length, in the compute dtype.
type filterTables struct {
	chunks, segments   stateChain
	output, outputLast rowMatrix // map a block to its chunk's outputs
	steady             rowMatrix
}

type tableKey struct {
	recursive.Pass
	length, segmentLength int
	computeDType          array.DType
}

var tableCache memo.Cache[tableKey, *filterTables]

func (k tableKey) buildTables() *filterTables {
	order, responseLength := k.Order, k.EffectiveRadius(k.computeDType)
	chunks := k.GetBlockTransition(k.length, chunkLength, k.Mode)
	segments := k.GetBlockTransition(k.length, k.segmentLength, k.Mode)
	getInputWeight := func(component, steps int) float64 {
		if steps < 0 {
			return 0
		}
		return k.InputResponse[steps][component]
	}
	newSummaryWeights := func(first int) bodyWeights {
		return func(component, row, _, _ int) float64 {
			if row != first+component {
				return 0
			}
			return 1
		}
	}
	newOutputMatrix := func(sampleCount int) rowMatrix {
		return newRowMatrix(k.computeDType, sampleCount, chunkLength+2*order, func(i, term int) float64 {
			switch {
			case term < order:
				return k.Forward * k.OutputResponse[i][term]
			case term < order+chunkLength:
				return k.ComputeTap(i - (term - order))
			default:
				return k.Backward * k.OutputResponse[sampleCount-1-i][term-order-chunkLength]
			}
		})
	}
	return &filterTables{
		chunks: newStateChain(chunks, k.computeDType, order, chunkLength, chunks.LastLength, responseLength/chunkLength,
			func(component, row, _, stop int) float64 { return getInputWeight(component, stop-1-row) },
			func(component, row, start, _ int) float64 { return getInputWeight(component, row-start) }),
		segments: newStateChain(segments, k.computeDType, order, 2*order, 0, intmath.CeilDiv(responseLength, k.segmentLength),
			newSummaryWeights(0), newSummaryWeights(order)),
		output: newOutputMatrix(chunkLength), outputLast: newOutputMatrix(chunks.LastLength),
		steady: newRowMatrix(k.computeDType, order, 1, func(i, _ int) float64 { return k.SteadyState[i] }),
	}
}

// axisPass filters a row-major array along one axis. A run is a contiguous range of the array that a batch transposes
// into lanes.
type axisPass struct {
	op.AxisLayout
	*filterTables
	dst, src     array.View
	computeDType array.DType
	load, store  simd.Convert
	product      simd.RowProduct
	transpose    simd.Transpose
	cval         [2]float64

	segmentLength               int
	maxColumnCount, maxRunCount int  // of a batch; a column is an inner index
	runsAreSegments             bool // whether the runs are segments of the same lines
	// A block for each segment and a column for each line, if there are several segments.
	carries chainRows
}

func newAxisPass(dst, src array.View, p recursive.Pass, computeDType array.DType, cval [2]float64) *axisPass {
	const minLaneCount, targetBatchBytes, maxUnsegmentedSamples, minBatchSamples = 16, 1 << 18, 4096, 1024
	s := &axisPass{
		AxisLayout: op.NewAxisLayout(src.Shape, p.Axis), dst: dst, src: src, computeDType: computeDType,
		load:  host.Level.Conversion(src.DType, computeDType).Load,
		store: host.Level.Conversion(dst.DType, computeDType).Store, cval: cval,
		product:   simd.MultiplyRows.Select(host.Level, computeDType),
		transpose: host.Level.CopyRoutines(computeDType.Size()).Transpose,
	}
	size := computeDType.Size()
	s.segmentLength = min(max(8*p.EffectiveRadius(computeDType), 256, 64*p.Order), 1024)
	if s.Length <= 2*s.segmentLength ||
		s.Inner < minLaneCount && s.Outer >= minLaneCount && s.Length*s.Inner <= maxUnsegmentedSamples {
		s.segmentLength = intmath.RoundUp(s.Length, chunkLength)
	}
	laneCount := min(max(targetBatchBytes/s.segmentLength/256*256, 128), 1024) / size
	s.maxColumnCount, s.maxRunCount = min(s.Inner, laneCount), 1
	if s.Inner < minLaneCount {
		s.runsAreSegments = s.Outer < minLaneCount && s.Length > 2*s.segmentLength
		laneCount = max(min(laneCount, 256/size), min(minBatchSamples/s.Length, 1024/size))
		s.maxRunCount = intmath.CeilDiv(laneCount, 8*s.Inner) * 8
	}
	key := tableKey{p, s.Length, s.segmentLength, computeDType}
	s.filterTables = tableCache.Get(key, key.buildTables)
	return s
}

func (s *axisPass) countBatches() int {
	if s.runsAreSegments {
		return s.Outer * (2 + intmath.CeilDiv(s.segments.BlockCount-2, s.maxRunCount))
	}
	return intmath.CeilDiv(s.Outer, s.maxRunCount) * s.segments.BlockCount * intmath.CeilDiv(s.Inner, s.maxColumnCount)
}

// locateBatch returns the location of the batch at index. If runsAreSegments, the first and the last segment each have
// their own batch.
func (s *axisPass) locateBatch(index int) batchLocation {
	segmentCount := s.segments.BlockCount
	if !s.runsAreSegments {
		innerBatchCount := intmath.CeilDiv(s.Inner, s.maxColumnCount)
		p := batchLocation{
			outer: index / innerBatchCount / segmentCount * s.maxRunCount, segment: index / innerBatchCount % segmentCount,
		}
		p.inner = index % innerBatchCount * s.maxColumnCount
		p.columnCount, p.runCount = min(s.maxColumnCount, s.Inner-p.inner), min(s.maxRunCount, s.Outer-p.outer)
		return p
	}
	batchesPerOuter := s.countBatches() / s.Outer
	p := batchLocation{outer: index / batchesPerOuter, columnCount: s.Inner, runCount: 1}
	if index %= batchesPerOuter; index == batchesPerOuter-1 {
		p.segment = segmentCount - 1
	} else if index > 0 {
		p.segment = 1 + (index-1)*s.maxRunCount
		p.runCount = min(s.maxRunCount, segmentCount-1-p.segment)
	}
	return p
}

func (s *axisPass) run(w *host.Workspace) error {
	forEachBatch := func(visit func(*lineBatch)) error {
		return w.ParallelFor(s.src.Size(), s.countBatches(), s.computeBatchBytes(), func(task int, buffer *byte) {
			p := s.newLineBatch(s.locateBatch(task), buffer)
			visit(&p)
		})
	}
	if s.segments.BlockCount == 1 {
		return forEachBatch((*lineBatch).filterWholeLines)
	}
	scratch := hostmem.Scratch{Budget: w.Scratch.Budget}
	defer scratch.Release()
	pitch := s.LineCount() * s.computeDType.Size()
	data, err := scratch.Get((s.segments.BlockCount*s.segments.blockRowCount() + 2*s.segments.order) * pitch)
	if err != nil {
		return err
	}
	s.carries = chainRows{&s.segments, s.product, data, pitch, pitch, s.segments.BlockCount, true, true}
	if err := forEachBatch((*lineBatch).summarizeSegment); err != nil {
		return err
	}
	if err := s.propagateCarries(w); err != nil {
		return err
	}
	return forEachBatch((*lineBatch).filterSegment)
}

// propagateCarries computes the states that enter each segment.
func (s *axisPass) propagateCarries(w *host.Workspace) error {
	const taskBytes = 1024
	carries := &s.carries
	return w.ParallelFor(s.LineCount()*carries.blockCount, intmath.CeilDiv(carries.rowBytes, taskBytes), 0,
		func(task int, _ *byte) {
			c := *carries
			c.data, c.rowBytes = host.At(c.data, task*taskBytes), min(taskBytes, c.rowBytes-task*taskBytes)
			summaries := c.forwardState(c.blockCount)
			c.summarize(summaries)
			c.setEntryStates(summaries)
			for block := range c.blockCount - 1 {
				c.stepForward(block)
				c.stepBackward(c.blockCount - 1 - block)
			}
		})
}
