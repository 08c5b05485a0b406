package recursive

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
)

// batchLocation holds the first line and segment of a batch, and its size. Column c of run h is in lane c*runCount + h.
type batchLocation struct{ outer, segment, inner, columnCount, runCount int }

// lineBatch holds lines, or one segment of each, in the cache. Each row has one sample of every line.
type lineBatch struct {
	chainRows
	batchLocation
	pass    *axisPass
	length  int   // the number of samples in each line
	buffer  *byte // rows for a chunk of outputs, or for two summaries and a constant
	staging *byte // part of each run, before or after transposition
}

// stagedSamples is the approximate number of samples of a run that are staged at a time.
const stagedSamples = 512

func (s *axisPass) countBufferRows() int { return max(chunkLength, 2*s.chunks.order+1) }

func (s *axisPass) countStagedChunks() int {
	return min(intmath.CeilDiv(stagedSamples, chunkLength*s.Inner), s.segmentLength/chunkLength)
}

// isStagedContiguously reports whether the runs are short enough to be converted in a single call.
func (s *axisPass) isStagedContiguously() bool { return s.Length*s.Inner < 128 }

func (s *axisPass) computeStagingPitch() int {
	if s.isStagedContiguously() {
		return s.Length * s.Inner * s.computeDType.Size()
	}
	return host.PadPitch(s.countStagedChunks() * chunkLength * s.maxColumnCount * s.computeDType.Size())
}

func (s *axisPass) computeBatchBytes() int {
	runCount := s.maxRunCount
	if !s.runsAreSegments {
		runCount = min(runCount, s.Outer)
	}
	rowCount := s.segmentLength/chunkLength*s.chunks.blockRowCount() + s.countBufferRows()
	byteCount := rowCount * (host.AlignUp(s.maxColumnCount*runCount*s.computeDType.Size()) + hostmem.Alignment)
	if runCount > 1 {
		byteCount += runCount * s.computeStagingPitch()
	}
	return byteCount
}

func (s *axisPass) newLineBatch(location batchLocation, buffer *byte) lineBatch {
	p := lineBatch{
		batchLocation: location, pass: s, length: min(s.segmentLength, s.Length-location.segment*s.segmentLength),
	}
	byteCount := location.columnCount * location.runCount * s.computeDType.Size()
	p.chainRows = chainRows{
		&s.chunks, s.product, buffer, host.PadPitch(byteCount), byteCount, intmath.CeilDiv(p.length, chunkLength),
		location.segment == 0, location.segment == s.segments.BlockCount-1,
	}
	if location.runCount > 1 && s.Inner > 1 {
		p.pitch = byteCount // see transposeChunk
	}
	p.buffer = p.forwardState(p.blockCount)
	if location.runCount > 1 {
		p.staging = host.At(p.buffer, s.countBufferRows()*p.pitch)
	}
	return p
}

func (p *lineBatch) filterWholeLines() {
	p.loadChunks(0, p.blockCount)
	p.summarizeSamples()
	p.setEntryStates(p.buffer)
	p.filter(p.blockCount)
}

func (p *lineBatch) summarizeSegment() {
	endBlockCount := p.countEndBlocks()
	p.loadChunks(0, endBlockCount)
	p.loadChunks(max(endBlockCount, p.blockCount-endBlockCount), p.blockCount)
	p.summarizeSamples()
	p.copyCarries(p.buffer, p.pass.carries.body(p.segment), 2*p.order, true)
}

func (p *lineBatch) filterSegment() {
	carries := &p.pass.carries
	p.copyCarries(p.forwardState(0), carries.forwardState(p.segment), p.order, false)
	p.copyCarries(p.backwardState(p.blockCount-1), carries.backwardState(p.segment), p.order, false)
	p.filter(0)
}

// summarizeSamples writes the two summaries to p.buffer.
func (p *lineBatch) summarizeSamples() {
	if !p.HasConstantBorder() || !p.isFirst || !p.isLast {
		p.summarize(p.buffer)
	}
	if !p.HasConstantBorder() {
		return
	}
	before, after := p.body(0), host.At(p.body(p.blockCount-1), (p.LastLength-1)*p.pitch)
	if s := p.pass; p.Mode == plan.Constant {
		before = host.At(p.buffer, 2*p.order*p.pitch)
		after = before
		load, size := host.Level.Conversion(array.Float64, s.computeDType).Load, s.computeDType.Size()
		for column := range p.columnCount {
			cval := (*byte)(unsafe.Pointer(&s.cval[(p.inner+column)%2]))
			load(host.At(before, column*p.runCount*size), size, cval, 0, p.runCount)
		}
	}
	if p.isLast {
		p.multiply(p.buffer, p.pass.steady, after)
	}
	if p.isFirst {
		p.multiply(host.At(p.buffer, p.order*p.pitch), p.pass.steady, before)
	}
}

// copyCarries copies rowCount rows from the batch's columns of carryRows to batchRows, or the reverse if isStore is
// set.
func (p *lineBatch) copyCarries(batchRows, carryRows *byte, rowCount int, isStore bool) {
	s := p.pass
	copySamples, size := host.Level.CopyRoutines(s.computeDType.Size()).Copy, s.computeDType.Size()
	copyCount, count, step := p.columnCount, p.runCount, s.Inner*size
	if p.runCount == 1 {
		copyCount, count, step = 1, p.columnCount, size
	} else if s.runsAreSegments {
		step = s.carries.blockRowCount() * s.carries.pitch
	}
	for row := range rowCount {
		for run := range copyCount {
			batchAddress := host.At(batchRows, row*p.pitch+run*count*size)
			carryAddress := host.At(carryRows, row*s.carries.pitch+(p.outer*s.Inner+p.inner+run)*size)
			if isStore {
				copySamples(carryAddress, step, batchAddress, size, count)
			} else {
				copySamples(batchAddress, size, carryAddress, step, count)
			}
		}
	}
}

// filter writes the outputs. The incoming states must be set, and the first loadedCount chunks loaded.
func (p *lineBatch) filter(loadedCount int) {
	stagedCount := p.pass.countStagedChunks()
	for block := range p.blockCount {
		if block == loadedCount {
			loadedCount = min(block+stagedCount, p.blockCount)
			p.loadChunks(block, loadedCount)
		}
		if block+1 < p.blockCount {
			p.stepForward(block)
		}
	}
	for block := p.blockCount - 1; block > 0; block-- {
		p.stepBackward(block)
	}
	for block := 0; block < p.blockCount; block += stagedCount {
		p.writeChunks(block, min(block+stagedCount, p.blockCount))
	}
}

// locateSample returns the address in v of the first column of run, at position within the batch.
func (p *lineBatch) locateSample(v array.View, run, position int) *byte {
	s := p.pass
	outer, segment := p.outer+run, p.segment
	if s.runsAreSegments {
		outer, segment = p.outer, segment+run
	}
	return host.At((*byte)(v.Data), ((outer*s.Length+segment*s.segmentLength+position)*s.Inner+p.inner)*v.DType.Size())
}

func (p *lineBatch) countSamples(start, stop int) int {
	return min(stop*chunkLength, p.length) - start*chunkLength
}

// countStagedRuns returns the number and the length of the contiguous ranges that hold the chunks in [start, stop).
func (p *lineBatch) countStagedRuns(start, stop int) (copyCount, sampleCount int) {
	if sampleCount = p.countSamples(start, stop) * p.pass.Inner; p.pass.isStagedContiguously() {
		return 1, sampleCount * p.runCount
	}
	return p.runCount, sampleCount
}

// loadChunks loads the chunks in [start, stop), and pads the last chunk of the batch with zeros.
func (p *lineBatch) loadChunks(start, stop int) {
	s := p.pass
	size, srcSize, stagedCount := s.computeDType.Size(), s.src.DType.Size(), s.countStagedChunks()
	if tail := p.countSamples(p.blockCount-1, p.blockCount); stop == p.blockCount {
		p.clearRows(host.At(p.body(stop-1), tail*p.pitch), chunkLength-tail)
	}
	if p.runCount == 1 {
		for block := start; block < stop; block++ {
			from := p.locateSample(s.src, 0, block*chunkLength)
			for row := range p.countSamples(block, block+1) {
				s.load(host.At(p.body(block), row*p.pitch), size, host.At(from, row*s.Inner*srcSize), srcSize, p.columnCount)
			}
		}
		return
	}
	for pitch := s.computeStagingPitch(); start < stop; start += stagedCount {
		end := min(start+stagedCount, stop)
		copyCount, n := p.countStagedRuns(start, end)
		for h := range copyCount {
			s.load(host.At(p.staging, h*pitch), size, p.locateSample(s.src, h, start*chunkLength), srcSize, n)
		}
		for block := start; block < end; block++ {
			p.transposeChunk(p.body(block), block-start, p.countSamples(block, block+1), pitch, false)
		}
	}
}

// transposeChunk transposes chunk from the staging buffer to rows, or the reverse if isStore is set.
func (p *lineBatch) transposeChunk(rows *byte, chunk, sampleCount, stagingPitch int, isStore bool) {
	s := p.pass
	size := s.computeDType.Size()
	staged := host.At(p.staging, chunk*chunkLength*s.Inner*size)
	// Each sample of a run becomes a short row. The short rows of one position are contiguous, and form a row of the
	// batch.
	pitch := p.pitch / s.Inner
	if isStore {
		s.transpose(staged, stagingPitch, rows, pitch, sampleCount*s.Inner, p.runCount)
	} else {
		s.transpose(rows, pitch, staged, stagingPitch, p.runCount, sampleCount*s.Inner)
	}
}

// writeChunks computes and stores the outputs of the chunks in [start, stop).
func (p *lineBatch) writeChunks(start, stop int) {
	s := p.pass
	size, dstSize, pitch := s.computeDType.Size(), s.dst.DType.Size(), s.computeStagingPitch()
	for block := start; block < stop; block++ {
		m, to := s.output, p.locateSample(s.dst, 0, block*chunkLength)
		if p.isLast && block == p.blockCount-1 {
			m = s.outputLast
		}
		if p.runCount == 1 && s.dst.DType == s.computeDType {
			p.product(to, s.Inner*size, m.data, m.height, m.height, m.termCount, p.forwardState(block), p.pitch, p.rowBytes)
			continue
		}
		p.multiply(p.buffer, m, p.forwardState(block))
		if p.runCount > 1 {
			p.transposeChunk(p.buffer, block-start, m.height, pitch, true)
			continue
		}
		for row := range m.height {
			s.store(host.At(to, row*s.Inner*dstSize), dstSize, host.At(p.buffer, row*p.pitch), size, p.columnCount)
		}
	}
	if p.runCount > 1 {
		copyCount, n := p.countStagedRuns(start, stop)
		for h := range copyCount {
			s.store(p.locateSample(s.dst, h, start*chunkLength), dstSize, host.At(p.staging, h*pitch), size, n)
		}
	}
}
