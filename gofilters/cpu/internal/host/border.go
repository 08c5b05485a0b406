package host

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/border"
)

// GetSourceRange returns the index range of an axis of n samples that supplies count positions of the extended axis,
// from start on. In mode Wrap the range may extend beyond [0, n).
func GetSourceRange(mode plan.Mode, start, count, n int) (first, length int) {
	switch {
	case count >= n:
		return 0, n
	case mode == plan.Wrap:
		return start, count
	default:
		return min(max(start, 0), n-count), count // this includes the reflected positions
	}
}

// CopyWrapped fills dst from the periodic extension of src, starting at origin. The axes before axis must already be
// sliced to dst's shape.
func CopyWrapped(dst, src array.View, origin []int, axis int) {
	if axis == src.Rank() {
		CopyTile(dst, src)
		return
	}
	for offset := 0; offset < dst.Shape[axis]; {
		run := border.FindRun(plan.Wrap, origin[axis]+offset, origin[axis]+dst.Shape[axis], src.Shape[axis])
		CopyWrapped(dst.Slice(axis, offset, offset+run.Count), src.Slice(axis, run.Index, run.Index+run.Count), origin,
			axis+1)
		offset += run.Count
	}
}
