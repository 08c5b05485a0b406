package integral

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

// chunkLength is the number of totals that a worker processes at a time.
const chunkLength = 2048

// SumLines computes the prefix sums along lines. It splits long lines into segments, and recursively computes the
// prefix sums of the segment totals, which are the segments' carries.
func (w prefixSumBackend) SumLines(dst, src array.View, lines op.AxisLayout, accumulator array.DType) error {
	const minSegmentLength, taskSamples = 256, 1 << 17
	s := newPrefixSummer(dst, src, accumulator)
	if lines.Length == 1 && dst.Data == src.Data {
		return nil
	}
	if blockLength := lines.Length * lines.Inner; blockLength <= chunkLength {
		blocksPerTask := chunkLength / blockLength
		return w.ParallelFor(src.Size(), intmath.CeilDiv(lines.Outer, blocksPerTask), chunkLength*s.size,
			func(task int, totals *byte) {
				blockCount := min(blocksPerTask, lines.Outer-task*blocksPerTask)
				s.clear(totals, blockCount*blockLength)
				s.add(totals, locateSample(src, task*blocksPerTask*blockLength), blockCount*blockLength)
				s.scanIntoTable(task*blocksPerTask*blockLength, totals, totals, lines.Inner, blockLength, blockCount)
			})
	}
	width := min(lines.Inner, chunkLength)
	segmentLength := max(minSegmentLength, taskSamples/width)
	segmentCount := intmath.CeilDiv(lines.Length, segmentLength)
	forEachSegment := func(count int, visit func(origin, extent []int, totals, buffer *byte)) error {
		tasks := host.TileGrid{
			Shape:     []int{lines.Outer, min(count*segmentLength, lines.Length), lines.Inner},
			TileShape: []int{1, segmentLength, width},
		}
		return w.ParallelFor(src.Size(), tasks.Count(), 2*chunkLength*s.size, func(task int, totals *byte) {
			origin, extent := tasks.LocateTile(task)
			s.clear(totals, extent[2])
			visit(origin, extent, totals, host.At(totals, chunkLength*s.size))
		})
	}
	carries, err := w.AllocateTemporary(accumulator, []int{lines.Outer, segmentCount - 1, lines.Inner})
	if err != nil {
		return err
	}
	locateCarry := func(origin []int, segmentsBack int) *byte {
		return locateSample(carries, (origin[0]*(segmentCount-1)+origin[1]/segmentLength-segmentsBack)*lines.Inner+origin[2])
	}
	if segmentCount > 1 {
		err = forEachSegment(segmentCount-1, func(origin, extent []int, totals, _ *byte) {
			s.copy(locateCarry(origin, 0), s.sumSegment(totals, lines, origin, extent), extent[2])
		})
		if err == nil {
			err = w.SumLines(carries, carries, op.NewAxisLayout(carries.Shape, 1), accumulator)
		}
		if err != nil {
			return err
		}
	}
	return forEachSegment(segmentCount, func(origin, extent []int, totals, buffer *byte) {
		if origin[1] > 0 {
			s.copy(totals, locateCarry(origin, 1), extent[2])
		}
		s.scanSegment(totals, buffer, lines, origin, extent)
	})
}

// minVectorLineCount is the number of interleaved lines from which SIMD vectors run across the lines.
const minVectorLineCount = 16

// locateSegment returns the range of sample indices of the segment at origin, and the step between its chunks.
func locateSegment(lines op.AxisLayout, origin, extent []int) (first, stop, step int) {
	first, step = (origin[0]*lines.Length+origin[1])*lines.Inner+origin[2], lines.Inner
	if lines.Inner < minVectorLineCount {
		step *= chunkLength / lines.Inner
	}
	return first, first + extent[1]*lines.Inner, step
}

// sumSegment returns the total of each line of the segment at origin. The result is in buffer, which holds chunkLength
// totals.
func (s *prefixSummer) sumSegment(buffer *byte, lines op.AxisLayout, origin, extent []int) *byte {
	first, stop, step := locateSegment(lines, origin, extent)
	n := step / lines.Inner * extent[2]
	s.clear(buffer, n)
	for index := first; index < stop; index += step {
		s.add(buffer, locateSample(s.src, index), min(n, stop-index))
	}
	s.scan(buffer, buffer, extent[2], n, 1)
	return host.At(buffer, (n-extent[2])*s.size)
}

// scanSegment writes the prefix sums of the segment at origin, starting from the carries in totals.
func (s *prefixSummer) scanSegment(totals, buffer *byte, lines op.AxisLayout, origin, extent []int) {
	first, stop, step := locateSegment(lines, origin, extent)
	for index := first; index < stop; index += step {
		if lines.Inner >= minVectorLineCount {
			s.add(totals, locateSample(s.src, index), extent[2])
			s.store(index, totals, extent[2])
			continue
		}
		n := min(step, stop-index)
		s.clear(buffer, n)
		s.copy(buffer, totals, lines.Inner)
		s.add(buffer, locateSample(s.src, index), n)
		s.copy(totals, host.At(s.scanIntoTable(index, buffer, buffer, lines.Inner, n, 1), (n-lines.Inner)*s.size),
			lines.Inner)
	}
}
