// Package axisindex validates axis arguments, in which a negative index counts from the last axis.
package axisindex

import (
	"slices"

	"gofilters/gofilters/fault"
	"gofilters/internal/intmath"
)

// Normalize returns axis as an index in [0, rank), or a fault.Value error if it is outside [-rank, rank).
func Normalize(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, fault.Value.Errorf("axis %d is out of range for an array of %d dimensions", axis, rank)
	}
	return intmath.Modulo(axis, rank), nil
}

// NormalizeAll applies Normalize to axes, where nil means all of them. It returns a fault.Value error if an axis is out
// of range or repeated.
func NormalizeAll(axes []int, rank int) ([]int, error) {
	return AppendNormalized(make([]int, 0, rank), axes, rank)
}

// AppendNormalized is NormalizeAll with the empty slice normalized as storage for the result.
func AppendNormalized(normalized, axes []int, rank int) ([]int, error) {
	if axes == nil {
		for axis := range rank {
			normalized = append(normalized, axis)
		}
	}
	for _, given := range axes {
		axis, err := Normalize(given, rank)
		if err != nil {
			return nil, err
		}
		if slices.Contains(normalized, axis) {
			return nil, fault.Value.Errorf("axes must not repeat, got %v", axes)
		}
		normalized = append(normalized, axis)
	}
	return normalized, nil
}
