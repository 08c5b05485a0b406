// Package integral designs summed-area tables, and the lookup of box sums in them.
package integral

import (
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/axisindex"
	"gofilters/internal/op"
)

// TablePlan is the plan of a summed-area table whose arrays have been validated.
type TablePlan struct {
	Axes []int // in descending order
	Pad  bool
	// Accumulator is Float64, or the Uint32 or Uint64 in whose modular arithmetic integers of either sign are summed.
	Accumulator array.DType
	// NeedsValueCheck is true if overflow cannot be ruled out from the dtypes and the shape.
	NeedsValueCheck bool
}

// TableOp writes the summed-area table of Src to the non-empty array Dst. With padding, Src may be empty.
type TableOp struct {
	op.Unary
	*TablePlan
}

// EstimateCost implements plan.Operation.
func (o *TableOp) EstimateCost() plan.Cost { return op.EstimateMemoryBoundCost(o.Dst, o.Src) }

// NewTableOp returns the operation that writes the summed-area table t of src to dst. It returns a fault.Type or
// fault.Value error if dst has the wrong shape, or a dtype that could overflow.
func NewTableOp(t plan.Integral, dst, src array.View) (*TableOp, error) {
	shape, err := t.Shape(src.Shape)
	if err != nil {
		return nil, err
	}
	if err := op.CheckResult(dst, shape, src.DType.IsComplex()); err != nil {
		return nil, err
	}
	s := &TablePlan{Pad: t.Pad, Accumulator: GetAccumulatorDType(dst.DType)}
	s.Axes, _ = axisindex.NormalizeAll(t.Axes, src.Rank())
	slices.Sort(s.Axes)
	slices.Reverse(s.Axes)
	operation := &TableOp{op.Unary{Dst: dst, Src: src}, s}
	switch {
	case !dst.DType.IsExact():
		return operation, nil
	case !src.DType.IsExact() || dst.DType == array.Bool:
		return nil, fault.Type.Errorf("output cannot be %v for sums of %v", dst.DType, src.DType)
	}
	termCount := uint64(s.countTerms(src.Shape))
	below, above := getIntegerRange(src.DType)
	capacityBelow, capacityAbove := getIntegerRange(dst.DType)
	s.NeedsValueCheck = termCount > 0 && (below > capacityBelow/termCount || above > capacityAbove/termCount)
	if s.NeedsValueCheck && src.DType.Size() < 8 && dst.DType != array.Int64 {
		return nil, fault.Value.Errorf("output of %v could overflow: sums of %d samples of %v range from %.0f to %.0f",
			dst.DType, termCount, src.DType, 0-float64(below)*float64(termCount), float64(above)*float64(termCount))
	}
	return operation, nil
}

// GetAccumulatorDType returns the dtype in which the entries of a table of the given dtype are added and subtracted.
func GetAccumulatorDType(table array.DType) array.DType {
	switch {
	case !table.IsExact():
		return array.Float64
	case table.Size() == 8:
		return array.Uint64
	default:
		return array.Uint32
	}
}

// countTerms returns the number of samples in the largest sum, for an array of the given shape.
func (s *TablePlan) countTerms(shape []int) int {
	terms := 1
	for _, axis := range s.Axes {
		terms *= shape[axis]
	}
	return terms
}

// getIntegerRange returns the magnitudes of the minimum and the maximum of a bool or integer dtype.
func getIntegerRange(d array.DType) (below, above uint64) {
	above = math.MaxUint64 >> (64 - 8*d.Size())
	switch d {
	case array.Bool:
		return 0, 1
	case array.Int8, array.Int16, array.Int32, array.Int64:
		return above/2 + 1, above / 2
	}
	return 0, above
}

// PrefixSumBackend is the part of a summed-area table that a back end implements. Its arrays are real and row-major.
type PrefixSumBackend interface {
	op.Workspace
	// SumLines computes prefix sums along lines. dst is src, or does not overlap it.
	SumLines(dst, src array.View, lines op.AxisLayout, accumulator array.DType) error
	// SumPlanes computes prefix sums along the last two axes. dst is src, or does not overlap it; in that case it may
	// have an additional row and column, for the leading zeros.
	SumPlanes(dst, src array.View, accumulator array.DType) error
	// FillZeros fills dst, which may have any layout, with zeros.
	FillZeros(dst array.View) error
	// FindExtrema returns the minimum and maximum finite sample of src, which may have any layout.
	FindExtrema(src array.View) (low, high float64, err error)
}

// Run writes the table of src to dst. It returns a fault.Value error, before writing, if a sum would overflow.
func (s *TablePlan) Run(w PrefixSumBackend, dst, src array.View) error {
	if src.DType.IsComplex() {
		dst, src = dst.Parts(), src.Parts()
	}
	if src.Size() == 0 {
		return w.FillZeros(dst)
	}
	if s.NeedsValueCheck {
		if err := s.checkValues(w, dst.DType, src); err != nil {
			return err
		}
	}
	if !s.Pad {
		return s.buildSequence(w, src.Shape, dst.DType).Run(w, dst, src)
	}
	if len(s.Axes) == 2 && s.UsesPlanePass(src.Shape, 0) && dst.IsDense() && src.IsDense() && !dst.Overlaps(src) {
		return w.SumPlanes(dst, src, s.Accumulator)
	}
	interior := dst
	for _, axis := range s.Axes {
		interior = interior.Slice(axis, 1, dst.Shape[axis])
	}
	err := s.buildSequence(w, src.Shape, dst.DType).Run(w, interior, src)
	for _, axis := range s.Axes {
		if err == nil {
			err = w.FillZeros(dst.Slice(axis, 0, 1))
		}
	}
	return err
}

// UsesPlanePass reports whether the two axes before the last channelAxisCount axes of shape are the first to be summed,
// and have extents for which one fused pass is faster than two.
func (s *TablePlan) UsesPlanePass(shape []int, channelAxisCount int) bool {
	const minHeight, minWidth, maxWidth = 8, 24, 1 << 17
	xAxis := len(shape) - 1 - channelAxisCount
	if len(s.Axes) < 2 || s.Axes[0] != xAxis || s.Axes[1] != xAxis-1 {
		return false
	}
	width := array.Product(shape[xAxis:])
	return shape[xAxis-1] >= minHeight && width >= minWidth && width <= maxWidth
}

func (s *TablePlan) buildSequence(w PrefixSumBackend, shape []int, table array.DType) op.PassSequence {
	r, axes, usesPlanePass := op.PassSequence{IntermediateDType: table}, s.Axes, s.UsesPlanePass(shape, 0)
	if table == array.Float16 {
		r.IntermediateDType = array.Float32
	}
	if usesPlanePass {
		axes = axes[1:]
	}
	r.PassCount = max(len(axes), 1)
	r.RunPass = func(index int, dst, src array.View) error {
		switch {
		case len(axes) == 0:
			return w.SumLines(dst, src, op.AxisLayout{Outer: 1, Length: 1, Inner: src.Size()}, s.Accumulator)
		case usesPlanePass && index == 0:
			return w.SumPlanes(dst, src, s.Accumulator)
		default:
			return w.SumLines(dst, src, op.NewAxisLayout(shape, axes[index]), s.Accumulator)
		}
	}
	return r
}

// CanHoldAllSums reports whether the integer dtype table can represent the sums of any array of the given shape whose
// samples lie in [low, high].
func (s *TablePlan) CanHoldAllSums(table array.DType, shape []int, low, high float64) bool {
	termCount := float64(s.countTerms(shape))
	return canHoldRange(table, low*termCount, high*termCount)
}

// canHoldRange reports whether the integer dtype table can represent low and high, allowing for their rounding.
func canHoldRange(table array.DType, low, high float64) bool {
	const margin = 1 - 0x1p-36
	below, above := getIntegerRange(table)
	return low >= -math.Ceil(float64(below)*margin) && high <= math.Ceil(float64(above)*margin)
}

// checkValues returns a fault.Value error if the table of src overflows the dtype table. Usually the range of src rules
// that out. Otherwise it computes the table in float64, and allows for its rounding error.
func (s *TablePlan) checkValues(w PrefixSumBackend, table array.DType, src array.View) error {
	low, high, err := w.FindExtrema(src)
	if err != nil || s.CanHoldAllSums(table, src.Shape, low, high) {
		return err
	}
	sums, err := w.AllocateTemporary(array.Float64, src.Shape)
	if err != nil {
		return err
	}
	if err := (&TablePlan{Axes: s.Axes, Accumulator: array.Float64}).Run(w, sums, src); err != nil {
		return err
	}
	if low, high, err = w.FindExtrema(sums); err != nil || canHoldRange(table, low, high) {
		return err
	}
	return fault.Value.Errorf("output of %v would overflow: the sums of this input range from %g to %g; use float64",
		table, low, high)
}
