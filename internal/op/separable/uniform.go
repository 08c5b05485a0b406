package separable

import (
	"cmp"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// DesignUniform returns the filter for u on an array of the given shape, or a fault.Value error for an option out of
// range.
func DesignUniform(u plan.Uniform, shape []int) (*Filter, error) {
	axes, err := op.ResolveDomain(u.Domain, shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(op.CheckLength(u.Size, "size", len(axes)), op.CheckLength(u.Origin, "origin", len(axes)))
	if err != nil {
		return nil, err
	}
	term := make([]Pass, 0, len(axes))
	for i, axis := range axes {
		size := u.Size.At(i, 3)
		if size < 0 || size > op.MaxTaps {
			return nil, fault.Value.Errorf("size must be from 0 to the limit of %d, got %d", op.MaxTaps, size)
		}
		if size <= 1 {
			continue
		}
		left, err := countLeftTaps(size, u.Origin.At(i, 0))
		if err != nil {
			return nil, err
		}
		term = append(term, newMeanPass(axis, size, left))
	}
	return &Filter{Terms: [][]Pass{term}, OmitNaN: u.OmitNaN, Cval: u.Cval}, nil
}

// countLeftTaps returns the number of samples that precede the output sample in a window of the given width, or a
// fault.Value error if origin is outside the window.
func countLeftTaps(width, origin int) (int, error) {
	if origin < -(width/2) || origin > (width-1)/2 {
		return 0, fault.Value.Errorf("origin must be from %d to %d for a window of %d, got %d",
			-(width / 2), (width-1)/2, width, origin)
	}
	return width/2 + origin, nil
}
