package array

import (
	"cmp"
	"slices"
)

// Flatten returns the extent and stride of the axes [start, stop) viewed as one axis. ok is false if their samples are
// not evenly spaced.
func (v View) Flatten(start, stop int) (extent, stride int, ok bool) {
	extent, stride = 1, v.DType.Size()
	for axis := stop - 1; axis >= start; axis-- {
		switch {
		case v.Shape[axis] == 1:
		case extent == 1:
			stride = v.Strides[axis]
		case v.Strides[axis] != extent*stride:
			return 0, 0, false
		}
		extent *= v.Shape[axis]
	}
	return extent, stride, true
}

// IsDense reports whether the array is contiguous and row-major.
func (v View) IsDense() bool {
	_, stride, ok := v.Flatten(0, v.Rank())
	return ok && stride == v.DType.Size()
}

// Axes returns the axis indices 0 to rank-1.
func Axes(rank int) []int {
	axes := make([]int, rank)
	for axis := range axes {
		axes[axis] = axis
	}
	return axes
}

// MemoryOrder returns the axes by descending absolute stride.
func (v View) MemoryOrder() []int {
	order := Axes(v.Rank())
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(abs(v.Strides[b]), abs(v.Strides[a])) })
	return order
}

// FastestAxis returns the axis along which distinct samples are closest in memory, or -1 if there is only one sample.
func (v View) FastestAxis() int {
	fastest := -1
	for axis, stride := range v.Strides {
		if v.Shape[axis] > 1 && stride != 0 && (fastest < 0 || abs(stride) <= abs(v.Strides[fastest])) {
			fastest = axis
		}
	}
	return fastest
}

// Compact returns a contiguous layout of v's shape with the same memory order as v. Its Data is nil.
func (v View) Compact() View {
	strides := make([]int, v.Rank())
	step := v.DType.Size()
	for _, axis := range slices.Backward(v.MemoryOrder()) {
		strides[axis] = step
		step *= v.Shape[axis]
	}
	v.Data, v.Strides = nil, strides
	return v
}

// Simplify lowers the rank of views of one shape, in place: it drops axes of extent 1 and merges adjacent axes that are
// evenly spaced in every view. Axes marked in keep, which may be nil, are not changed. At least one axis remains. It
// returns the new index of each kept axis.
func Simplify(keep []bool, views ...*View) []int {
	oldShape := views[0].Shape
	isKept := func(axis int) bool { return keep != nil && keep[axis] }
	if isSimple(isKept, views) {
		return Axes(len(oldShape))
	}
	newIndices := make([]int, len(oldShape))
	shape := make([]int, 0, len(oldShape))
	last := make([]int, 0, len(oldShape)) // the innermost old axis of each new one
	for axis, n := range oldShape {
		if n == 1 && !isKept(axis) {
			continue
		}
		previous := len(shape) - 1
		if previous >= 0 && !isKept(axis) && !isKept(last[previous]) && areEvenlySpaced(views, last[previous], axis) {
			shape[previous], last[previous] = shape[previous]*n, axis
			continue
		}
		newIndices[axis] = len(shape)
		shape, last = append(shape, n), append(last, axis)
	}
	if len(shape) == 0 {
		shape = append(shape, 1)
	}
	for _, v := range views {
		strides := make([]int, len(shape))
		strides[0] = v.DType.Size()
		for i, axis := range last {
			strides[i] = v.Strides[axis]
		}
		v.Shape, v.Strides = shape, strides
	}
	return newIndices
}

func isSimple(isKept func(axis int) bool, views []*View) bool {
	for axis, n := range views[0].Shape {
		if !isKept(axis) && (n == 1 || axis > 0 && !isKept(axis-1) && areEvenlySpaced(views, axis-1, axis)) {
			return false
		}
	}
	return views[0].Rank() > 0
}

func areEvenlySpaced(views []*View, outer, inner int) bool {
	for _, v := range views {
		if v.Strides[outer] != v.Shape[inner]*v.Strides[inner] {
			return false
		}
	}
	return true
}

func abs(n int) int { return max(n, -n) }
