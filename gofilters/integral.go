package gofilters

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/integral"
)

// IntegralImage writes the summed-area table t of src to dst, which has the shape t.Shape(src.Shape). Integer tables
// are exact, and it fails if one could overflow. Float tables are summed in float64.
func IntegralImage(b Backend, dst, src View, t plan.Integral) error {
	o, err := integral.NewTableOp(t, dst, src)
	if err != nil || dst.Size() == 0 {
		return err
	}
	return b.Run(o)
}

// BoxSum writes the sum over each of boxes to dst, which has the table's dtype and overlaps no other array. The table
// must be summed along all its axes. It fails for a box that is reversed or outside the image, and the contents of dst
// are then undefined.
func BoxSum(b Backend, dst View, boxes plan.Boxes) error {
	whole := integral.BoxSumOp{Dst: dst, Boxes: boxes}
	if err := whole.Check(); err != nil || dst.Size() == 0 {
		return err
	}
	if err := op.CheckDisjoint(dst, boxes.Table, boxes.Start, boxes.Stop); err != nil {
		return err
	}
	for part := range dst.DType.Size() / dst.DType.Real().Size() {
		o := whole
		o.Dst, o.Table = dst.Part(part), boxes.Table.Part(part)
		if err := b.Run(&o); err != nil {
			return err
		}
		if index := o.InvalidIndex; index >= 0 {
			return fault.Value.Errorf("box %d is reversed or outside the image: start[%[1]d] and stop[%[1]d] must satisfy "+
				"0 <= start <= stop <= %s, got %s and %s", index, array.FormatShape(o.ImageShape()),
				formatCorner(b, boxes.Start, index), formatCorner(b, boxes.Stop, index))
		}
	}
	return nil
}

// formatCorner formats the row of corners with the given index, which may be on a GPU.
func formatCorner(b Backend, corners View, index int) string {
	row := make([]int64, corners.Shape[1])
	err := IntegralImage(b, array.Of(row, 1, len(row)), corners.Slice(0, index, index+1), plan.Integral{Axes: []int{}})
	if err != nil {
		return "a corner beyond the range of int64"
	}
	corner := make([]int, len(row))
	for axis, x := range row {
		corner[axis] = int(x)
	}
	return array.FormatShape(corner)
}
