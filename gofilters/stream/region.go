package stream

import (
	"slices"
)

// region is the indices [start, stop) along each axis.
type region struct{ start, stop []int }

func (r region) shape() []int {
	shape := make([]int, len(r.start))
	for axis := range shape {
		shape[axis] = r.stop[axis] - r.start[axis]
	}
	return shape
}

// withRange returns r with the range [start, stop) along axis.
func (r region) withRange(axis, start, stop int) region {
	r = region{slices.Clone(r.start), slices.Clone(r.stop)}
	r.start[axis], r.stop[axis] = start, stop
	return r
}

// project returns r along the given axes only.
func (r region) project(axes []int) region {
	return region{selectAxes(r.start, axes), selectAxes(r.stop, axes)}
}

// selectAxes returns the entries of values at the indices axes.
func selectAxes(values, axes []int) []int {
	selected := make([]int, len(axes))
	for i, axis := range axes {
		selected[i] = values[axis]
	}
	return selected
}
