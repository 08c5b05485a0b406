package separable

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/border"
	"gofilters/internal/op/separable"
)

// groupSize is the number of slices that a stage computes at once: the outputs of a simd.FIR4.
const groupSize = 4

// pipeline computes one term on one tile.
//
// The innermost stage reads a row of the source and filters along it. Each outer axis has a stage that keeps a ring
// buffer of slices from the next inner stage (rows, then planes, and so on), and filters across them.
type pipeline struct {
	*filterJob
	origin *byte // the source at index 0 of the filtered axes
	stages []stage
	row    rowStage
	batch  *rowBatch // if not nil, it supplies the filtered rows
}

// axisRange is the range of one axis that a tile covers.
type axisRange struct {
	pass         *separable.Pass // nil if the term does not filter along the axis
	start, count int
	extent       int // of the source
	stride       int
	fir          simd.FIR
	fir4         simd.FIR4 // may be nil
	firWeights   []float64
}

// stage filters across slices.
type stage struct {
	axisRange
	sliceBytes    int
	left          int  // the distance from an output's position to the index of the first slice in its window
	readsSource   bool // whether inputs are read in place, because few taps do not amortise an aligned copy
	offset        int  // the byte offset of such an input within the source's slice
	weights       *byte
	isNonTemporal bool // whether stores bypass the cache, which avoids reading the destination
	inputs        ringBuffer
	constantSlice *byte       // the slice outside the array in mode Constant
	window        []*byte     // the slices under the kernel
	blocks        []blockRing // for a mean filter: the means of 4, 16, 64... slices
	stencil       simd.FIR4   // if not nil, it also filters along the rows, and the inputs are extended rows
	partialGroup  *byte       // for a mean filter: a group of slices of which only a part is requested
}

func (p *pipeline) init(
	j *filterJob, term *separable.Term, src *tileSource, scratch *hostmem.Scratch, start, extent []int,
) (err error) {
	p.filterJob, p.origin, p.stages = j, (*byte)(src.Data), make([]stage, j.rowAxis)
	newAxisRange := func(axis int) axisRange {
		s := axisRange{pass: findPass(term, axis), start: start[axis], count: extent[axis]}
		s.extent, s.stride = src.Shape[axis], src.Strides[axis]
		if src.origin != nil {
			s.start -= src.origin[axis]
		}
		if s.pass != nil {
			s.fir, s.fir4, s.firWeights = j.selectRoutines(s.pass)
		}
		return s
	}
	p.row.init(j, term, src.View, newAxisRange(j.rowAxis))
	stencil := j.selectStencil(term)
	// isDirect is true while the source holds the slices in a stage's input layout, offset bytes after the slice's
	// start.
	isDirect, offset := p.row.pass == nil && p.row.isReadIdentity(), p.row.start*p.row.stride
	for axis := j.rowAxis - 1; axis >= 0; axis-- {
		s := &p.stages[axis]
		s.axisRange, s.sliceBytes = newAxisRange(axis), array.Product(extent[axis+1:])*j.ComputeDType.Size()
		if s.pass == nil {
			isDirect, offset = isDirect && s.stride == s.sliceBytes, offset+s.start*s.stride
			continue
		}
		// Positions refer to the whole array, so that the blocks of a mean filter do not depend on the tile.
		s.left, s.start = s.pass.Left+start[axis]-s.start, start[axis]
		s.readsSource, s.offset, isDirect = isDirect && len(s.pass.Taps) < minSymmetricTaps, offset, false
		inputBytes := s.sliceBytes
		if axis == j.rowAxis-1 && stencil != nil {
			s.stencil, inputBytes = stencil, s.sliceBytes+(stencilTapCount-1)*p.row.pixelBytes
		}
		if err := s.allocate(scratch, j.ComputeDType, inputBytes); err != nil {
			return err
		}
	}
	switch {
	case stencil != nil:
		err = p.stages[j.rowAxis-1].allocateStencil(&p.row, scratch)
	case j.usesRowBatch(p.row.pass, extent):
		p.batch, err = newRowBatch(&p.row, &p.stages[j.rowAxis-1], scratch)
	case p.row.pass != nil:
		err = p.row.allocate(src.View, scratch)
	}
	return err
}

func findPass(term *separable.Term, axis int) *separable.Pass {
	for i := range term.Passes {
		if term.Passes[i].Axis == axis {
			return &term.Passes[i]
		}
	}
	return nil
}

func (s *stage) allocate(scratch *hostmem.Scratch, computeDType array.DType, inputBytes int) (err error) {
	if !s.readsSource {
		if s.inputs, err = newRingBuffer(scratch, countRingSlots(s.pass, s.extent), inputBytes); err != nil {
			return err
		}
	}
	if s.pass.Mode == plan.Constant {
		if s.constantSlice, err = scratch.Get(inputBytes); err != nil {
			return err
		}
		host.FillConstant(s.constantSlice, s.pass.Cval, computeDType, inputBytes/computeDType.Size())
	}
	if s.pass.MeanWidth > 0 {
		return s.allocateMean(scratch, computeDType)
	}
	s.window = make([]*byte, 0, len(s.pass.Taps)+groupSize-1)
	s.weights, err = host.ConvertToScratch(scratch, s.firWeights, computeDType)
	return err
}

// countRingSlots returns the number of input slices that a stage buffers.
func countRingSlots(pass *separable.Pass, extent int) int {
	return min(pass.Width()+groupSize-1, extent)
}

// writeSlices writes n slices of the tile along axis from index first on, or its only row if axis is -1. Successive
// calls must have increasing indices.
func (p *pipeline) writeSlices(axis, first, n int, dst *byte, pitch int) {
	if axis < 0 {
		p.row.filterRow(p.origin, dst)
		return
	}
	if first == 0 {
		p.stages[axis].reset()
	}
	p.computeSlices(axis, p.origin, first, n, dst, pitch)
}

// computeInputSlice writes the inner stages' slice at index along axis to contiguous memory. src is the source at index
// 0.
func (p *pipeline) computeInputSlice(axis int, src *byte, index int, dst *byte) {
	switch slice := host.At(src, index*p.stages[axis].stride); {
	case axis+1 < p.rowAxis:
		s := &p.stages[axis+1]
		s.reset()
		p.computeSlices(axis+1, slice, 0, s.count, dst, s.sliceBytes)
	case p.stages[axis].stencil != nil:
		p.row.readExtendedRow(slice, dst)
	case p.batch != nil:
		p.batch.writeRow(src, index, dst)
	default:
		p.row.filterRow(slice, dst)
	}
}

// reset discards the slices of the previous line.
func (s *stage) reset() {
	s.window = s.window[:0]
	s.inputs.clear()
	for i := range s.blocks {
		s.blocks[i].clear()
	}
}

// computeSlices writes n slices of the tile along axis, pitch bytes apart. Calls between resets must have increasing
// indices.
func (p *pipeline) computeSlices(axis int, src *byte, first, n int, dst *byte, pitch int) {
	s := &p.stages[axis]
	for i := 0; i < n; {
		position, out := s.start+first+i, host.At(dst, i*pitch)
		switch {
		case s.pass == nil:
			p.computeInputSlice(axis, src, position, out)
			i++
		case s.stencil != nil:
			i += p.writeStencilSlices(axis, src, position, n-i, out, pitch)
		case s.pass.MeanWidth > 0:
			i += p.writeMeanSlices(axis, src, position, n-i, out, pitch)
		default:
			i += p.writeFIRSlices(axis, src, position, n-i, out, pitch)
		}
	}
}

// writeFIRSlices writes groupSize slices or one slice, and returns the count.
func (p *pipeline) writeFIRSlices(axis int, src *byte, position, requestedCount int, dst *byte, pitch int) int {
	s := &p.stages[axis]
	tapCount, n := len(s.pass.Taps), 1
	if requestedCount >= groupSize && s.fir4 != nil {
		n = groupSize
	}
	for len(s.window) < tapCount+n-1 {
		s.window = append(s.window, p.getInputSlice(axis, src, position+len(s.window)))
	}
	if n < groupSize {
		s.fir(dst, &s.window[0], s.weights, tapCount, 0, s.sliceBytes, dst, 0)
	} else {
		s.sumGroup(s.fir4, s.weights, tapCount, src, position+len(s.window), dst, pitch)
	}
	s.window = s.window[:copy(s.window, s.window[n:])]
	return n
}

// sumGroup computes groupSize slices from the window. It prefetches the destination of the next group or, with
// non-temporal stores, the source from nextPosition on.
func (s *stage) sumGroup(
	sum simd.FIR4, weights *byte, tapCount int, src *byte, nextPosition int, dst *byte, pitch int,
) {
	if s.isNonTemporal {
		sum(dst, pitch, 1, &s.window[0], weights, tapCount, 0, s.sliceBytes, src, (nextPosition-s.left)*s.stride)
	} else {
		sum(dst, pitch, 0, &s.window[0], weights, tapCount, 0, s.sliceBytes, dst, pitch*groupSize)
	}
}

// getInputSlice returns the inner stage's slice at position of the extended line, where 0 is the first position that
// any output reads. The slice stays valid while the requested positions are within the ring buffer's length of it.
func (p *pipeline) getInputSlice(axis int, src *byte, position int) *byte {
	s := &p.stages[axis]
	index := border.MapIndex(s.pass.Mode, position-s.left, s.extent)
	if index == border.Outside {
		return s.constantSlice
	}
	if s.readsSource {
		return host.At(src, index*s.stride+s.offset)
	}
	// A reflected slice shares the slot of its original. Only mode Wrap makes the index discontinuous within a window.
	key := index
	if s.pass.Mode == plan.Wrap && len(s.inputs.keys) < s.extent {
		key = position
	}
	slice, isCached := s.inputs.claimSlot(key)
	if !isCached {
		p.computeInputSlice(axis, src, index, slice)
	}
	return slice
}
