// Package optics holds what the holography families share: lengths, batches of fields and random phases.
package optics

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

// CountFields returns the number of 2-D arrays along the last two axes of v.
func CountFields(v array.View) int { return array.Product(v.Shape[:v.Rank()-2]) }

// GetField returns the 2-D array along the last two axes of v that has the given row-major index.
func GetField(v array.View, index int) array.View {
	leadingRank := v.Rank() - 2
	start := make([]int, leadingRank)
	for axis := leadingRank - 1; axis >= 0; axis-- {
		start[axis], index = index%v.Shape[axis], index/v.Shape[axis]
	}
	v = v.Region(start, v.Shape[leadingRank:])
	v.Strides = v.Strides[leadingRank:]
	return v
}

// CheckLength returns a fault.Value error unless the argument called name has a length in (0, maxLength] metres.
func CheckLength(name string, length, maxLength float64) error {
	if !(length > 0 && length <= maxLength) {
		return fault.Value.Errorf("%s is in metres, and must be above 0 and at most %v, got %v", name, maxLength, length)
	}
	return nil
}
