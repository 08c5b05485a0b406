package op

import (
	"gofilters/gofilters/array"
)

// Workspace is the scratch allocation and copying that a back end provides to shared code, during one call.
type Workspace interface {
	// AllocateTemporary returns a row-major array with undefined contents, or a fault.Memory error.
	AllocateTemporary(dtype array.DType, shape []int) (array.View, error)
	// CopyDisjoint copies src to dst, which has its shape and dtype and does not overlap it.
	CopyDisjoint(dst, src array.View) error
}

// AxisLayout views a row-major array as lines along one axis: it has the shape (Outer, Length, Inner).
type AxisLayout struct{ Outer, Length, Inner int }

// NewAxisLayout returns the layout of the lines along axis in an array of the given shape.
func NewAxisLayout(shape []int, axis int) AxisLayout {
	return AxisLayout{array.Product(shape[:axis]), shape[axis], array.Product(shape[axis+1:])}
}

// LineCount returns the number of lines.
func (l AxisLayout) LineCount() int { return l.Outer * l.Inner }

// PassSequence is a sequence of passes that each need row-major arrays of one shape.
type PassSequence struct {
	PassCount         int
	IntermediateDType array.DType // the dtype of the array between two passes
	// IsOutOfPlace makes the first pass, and as many others as one temporary allows, work out of place.
	IsOutOfPlace bool
	// RunPass runs the pass with the given index. dst is src, or does not overlap it.
	RunPass func(index int, dst, src array.View) error
}

// Run runs the passes from src to dst, which may have any layout and may overlap. If they overlap, only the last pass
// writes to dst, so that after a failure each sample has its old or its final value.
func (s PassSequence) Run(w Workspace, dst, src array.View) (err error) {
	last := dst
	if !dst.IsDense() {
		if last, err = w.AllocateTemporary(dst.DType, dst.Shape); err != nil {
			return err
		}
	}
	temporary, holdsIntermediates := last, last.DType == s.IntermediateDType && !last.Overlaps(src)
	if s.PassCount > 1 && (s.IsOutOfPlace || !holdsIntermediates) {
		if temporary, err = w.AllocateTemporary(s.IntermediateDType, dst.Shape); err != nil {
			return err
		}
	}
	target := func(index int) array.View {
		if remaining := s.PassCount - 1 - index; remaining == 0 || remaining%2 == 0 && holdsIntermediates {
			return last
		}
		return temporary
	}
	if src, err = s.stageInput(w, src, target(0), target(min(1, s.PassCount-1))); err != nil {
		return err
	}
	for index := range s.PassCount {
		if err := s.RunPass(index, target(index), src); err != nil {
			return err
		}
		src = target(index)
	}
	if last.Data == dst.Data {
		return nil
	}
	return w.CopyDisjoint(dst, last)
}

// stageInput returns src as an array that the first pass can read. A copy is stored in first or second, the targets of
// the first two passes, if possible.
func (s PassSequence) stageInput(w Workspace, src, first, second array.View) (array.View, error) {
	inPlace := !s.IsOutOfPlace && src.Data == first.Data && src.DType == first.DType
	if src.IsDense() && (inPlace || !src.Overlaps(first)) {
		return src, nil
	}
	for _, buffer := range []array.View{first, second} {
		if buffer.DType == src.DType && !buffer.Overlaps(src) && (!s.IsOutOfPlace || buffer.Data != first.Data) {
			return buffer, w.CopyDisjoint(buffer, src)
		}
	}
	return Clone(w, src)
}

// Clone returns a row-major copy of src in a temporary of w, or the error of w.
func Clone(w Workspace, src array.View) (array.View, error) {
	dst, err := w.AllocateTemporary(src.DType, src.Shape)
	if err != nil {
		return dst, err
	}
	return dst, w.CopyDisjoint(dst, src)
}
