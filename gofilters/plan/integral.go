package plan

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/internal/axisindex"
)

// Integral describes a summed-area table: each entry is the sum of the samples whose indices do not exceed its own.
type Integral struct {
	Axes []int // nil for all; negative numbers count from the last
	Pad  bool  // prepend a zero to every line
}

// Shape returns the shape of the table of an array of the given shape, or a fault.Value error if t.Axes is invalid.
func (t Integral) Shape(shape []int) ([]int, error) {
	axes, err := axisindex.NormalizeAll(t.Axes, len(shape))
	shape = slices.Clone(shape)
	if t.Pad {
		for _, axis := range axes {
			shape[axis]++
		}
	}
	return shape, err
}

// Boxes is a list of rectangular regions of the image that a summed-area table was computed from.
type Boxes struct {
	Table       array.View
	Start, Stop array.View // integers, with a row for each box; Stop is excluded
	Padded      bool       // whether the table has leading zeros
}
