package op

import (
	"math"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/axisindex"
)

// CheckLength returns a fault.Value error if the parameter p, called name, is a list whose length is not axisCount.
func CheckLength[T any](p plan.PerAxis[T], name string, axisCount int) error {
	if p.IsList() && len(p.Values()) != axisCount {
		return fault.Value.Errorf("%s must be one value, or %d (one for each filtered axis), got %d: %v",
			name, axisCount, len(p.Values()), p)
	}
	return nil
}

// ExpandPerAxis returns axisCount values of the parameter p, which are fallback if p is not set. It fails as
// CheckLength does.
func ExpandPerAxis[T any](p plan.PerAxis[T], name string, axisCount int, fallback T) ([]T, error) {
	if err := CheckLength(p, name, axisCount); err != nil {
		return nil, err
	}
	values := make([]T, axisCount)
	for i := range values {
		values[i] = p.At(i, fallback)
	}
	return values, nil
}

// FilteredAxis is one axis of an array along which a filter runs.
type FilteredAxis struct {
	Index, Extent int
	Mode          plan.Mode
}

// ResolveDomain returns the axes that d selects from an array of the given shape, with the mode defaultMode if d sets
// none. It returns a fault.Value error for an invalid axis or mode.
func ResolveDomain(d plan.Domain, shape []int, defaultMode plan.Mode) ([]FilteredAxis, error) {
	indices, err := axisindex.AppendNormalized(make([]int, 0, 8), d.Axes, len(shape)) // on the stack
	if err != nil {
		return nil, err
	}
	if err := CheckLength(d.Mode, "mode", len(indices)); err != nil {
		return nil, err
	}
	axes := make([]FilteredAxis, len(indices))
	for i, index := range indices {
		axes[i] = FilteredAxis{index, shape[index], d.Mode.At(i, defaultMode)}
		if err := axes[i].Mode.Check(); err != nil {
			return nil, err
		}
	}
	return axes, nil
}

// ResolveSpacing returns the sample spacing of each of axes. A list with rank entries is in array order, whichever axes
// are filtered. It returns a fault.Value error for a list of a wrong length, or a spacing that is not finite and
// positive.
func ResolveSpacing(spacing plan.PerAxis[float64], axes []FilteredAxis, rank int) ([]float64, error) {
	if spacing.IsList() && len(spacing.Values()) == rank {
		selected := make([]float64, len(axes))
		for i, axis := range axes {
			selected[i] = spacing.Values()[axis.Index]
		}
		spacing = plan.Each(selected...)
	}
	values, err := ExpandPerAxis(spacing, "spacing", len(axes), 1)
	if err != nil {
		return nil, err
	}
	for _, h := range values {
		if !(h > 0) || math.IsInf(h, 0) {
			return nil, fault.Value.Errorf("spacing must be finite and positive, got %v", h)
		}
	}
	return values, nil
}
