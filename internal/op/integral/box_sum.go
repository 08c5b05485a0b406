package integral

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// BoxSumOp writes the sum over each box to Dst, which overlaps no other array. The table is real, and may be empty. The
// corners may be on the host for any back end.
type BoxSumOp struct {
	Dst array.View
	plan.Boxes
	// InvalidIndex is a result: the index of the first box that is reversed or outside the image, or -1.
	InvalidIndex int
}

// Arrays implements plan.Operation.
func (o *BoxSumOp) Arrays() (outputs, inputs []array.View) {
	return []array.View{o.Dst}, []array.View{o.Table, o.Start, o.Stop}
}

// EstimateCost implements plan.Operation.
func (o *BoxSumOp) EstimateCost() plan.Cost {
	return op.EstimateMemoryBoundCost(o.Dst, o.Start, o.Stop)
}

// CornerOffset returns the offset from the coordinate of a corner to the index of the entry that sums all samples
// before it.
func (o *BoxSumOp) CornerOffset() int {
	if o.Padded {
		return 0
	}
	return -1
}

// ImageShape returns the shape of the image that the table was computed from.
func (o *BoxSumOp) ImageShape() []int {
	shape := slices.Clone(o.Table.Shape)
	for axis := range shape {
		shape[axis] -= o.CornerOffset() + 1
	}
	return shape
}

// MaxBoxRank is the maximum rank of a table for a BoxSumOp. A box has 2^rank corners.
const MaxBoxRank = 12

// Check returns a fault.Type or fault.Value error if an array has the wrong dtype or shape.
func (o *BoxSumOp) Check() error {
	dst, rank := o.Dst, o.Table.Rank()
	switch {
	case rank < 1 || rank > MaxBoxRank:
		return fault.Value.Errorf("table must have from 1 to %d dimensions, got %d", MaxBoxRank, rank)
	case o.Table.DType == array.Bool:
		return fault.Type.Errorf("table must hold sums from integral_image, got bool")
	case o.Padded && o.Table.Size() == 0:
		return fault.Value.Errorf("table cannot be padded, since it has shape %s", array.FormatShape(o.Table.Shape))
	case dst.DType != o.Table.DType:
		return fault.Type.Errorf("output must be %v like the table, got %v", o.Table.DType, dst.DType)
	}
	for i, corners := range []array.View{o.Start, o.Stop} {
		name := [...]string{"start", "stop"}[i]
		switch {
		case corners.Rank() != 2 || corners.Shape[1] != rank:
			return fault.Value.Errorf("%s must have shape (n, %d), got %s", name, rank, array.FormatShape(corners.Shape))
		case !corners.DType.IsExact() || corners.DType == array.Bool:
			return fault.Type.Errorf("%s must hold integers, got %v", name, corners.DType)
		case corners.Shape[0] != o.Start.Shape[0]:
			return fault.Value.Errorf("start has %d boxes, but stop has %d", o.Start.Shape[0], corners.Shape[0])
		}
	}
	return op.CheckOutput(dst, o.Start.Shape[:1])
}
