package separable

import (
	"slices"

	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/separable"
)

// stencilTapCount is the width of the passes that are fused into a stencil. They have so little arithmetic that storing
// the filtered rows costs more than filtering rows repeatedly.
const stencilTapCount = 3

// selectStencil returns the routine that fuses the two innermost passes of term, or nil. Its result is bitwise
// identical to that of separate passes.
func (j *filterJob) selectStencil(term *separable.Term) simd.FIR4 {
	if j.isCross {
		return j.CrossStencil4
	}
	// The constant row is defined after the horizontal pass, so that pass must leave it unchanged.
	vertical := findPass(term, j.rowAxis-1)
	if j.fitsStencil(vertical, findPass(term, j.rowAxis)) && (vertical.Mode != plan.Constant || vertical.Cval == 0) {
		return j.SeparableStencil4
	}
	return nil
}

func (j *filterJob) fitsStencil(vertical, horizontal *separable.Pass) bool {
	const minRowCount, minRowBytes = 2 * groupSize, 2048 // smaller arrays gain nothing
	isThreeTap := func(p *separable.Pass) bool {
		return p != nil && len(p.Taps) == stencilTapCount && p.Left == 1 && !p.SubtractsCentre
	}
	return isThreeTap(vertical) && isThreeTap(horizontal) && j.Dst.Shape[vertical.Axis] >= minRowCount &&
		j.Dst.Shape[horizontal.Axis]*j.channelCount*j.ComputeDType.Size() >= minRowBytes
}

// mergeCrossTerms replaces the sum of a vertical pass and a horizontal pass by one term, if they fit a stencil.
func (j *filterJob) mergeCrossTerms() {
	if len(j.Terms) != 2 || j.Combiner != separable.CombineSum {
		return
	}
	merged, other := j.Terms[0], j.Terms[1]
	hasSameInput := merged.Src.Data == other.Src.Data && slices.Equal(merged.Src.Shape, other.Src.Shape) &&
		merged.LoadTransform == other.LoadTransform
	if len(merged.Passes) != 1 || len(other.Passes) != 1 || !hasSameInput {
		return
	}
	merged.Passes = slices.Concat(merged.Passes, other.Passes)
	if j.isCross = j.fitsStencil(findPass(&merged, j.rowAxis-1), findPass(&merged, j.rowAxis)); j.isCross {
		j.Terms = []separable.Term{merged}
	}
}

// allocateStencil prepares a stage whose inputs are unfiltered extended rows.
func (s *stage) allocateStencil(r *rowStage, scratch *hostmem.Scratch) (err error) {
	if r.count == r.extent && r.pass.Mode != plan.Constant {
		r.planBorders()
	}
	s.weights, err = host.ConvertToScratch(scratch, slices.Concat(s.pass.Taps, r.pass.Taps), r.ComputeDType)
	return err
}

// readExtendedRow writes the tile's part of a row, with its halo, to dst. src is the row's sample 0.
func (r *rowStage) readExtendedRow(src, dst *byte) {
	if r.line = dst; r.borders != nil {
		r.readWholeRow(src)
	} else {
		r.readRange(src, r.start-r.pass.Left, r.count+stencilTapCount-1)
	}
}

// writeStencilSlices writes groupSize rows or one row, and returns the count.
func (p *pipeline) writeStencilSlices(axis int, src *byte, position, requestedCount int, dst *byte, pitch int) int {
	s, n := &p.stages[axis], groupSize
	if requestedCount < groupSize {
		n, pitch = 1, 0 // the last of the four outputs overwrites the others
	}
	for len(s.window) < stencilTapCount+n-1 {
		s.window = append(s.window, p.getInputSlice(axis, src, position+len(s.window)))
	}
	var rows [stencilTapCount + groupSize - 1]*byte
	for k := range rows {
		rows[k] = s.window[max(k-(groupSize-n), 0)]
	}
	nonTemporal, prefetchOffset := 0, (position+len(s.window)-s.left)*s.stride+p.row.start*p.row.stride
	if s.isNonTemporal {
		nonTemporal = 1
	}
	s.stencil(dst, pitch, nonTemporal, &rows[0], s.weights, p.row.pixelBytes, 0, s.sliceBytes, src, prefetchOffset)
	s.window = s.window[:copy(s.window, s.window[n:])]
	return n
}
