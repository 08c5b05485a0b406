package separable

import (
	"slices"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/axisindex"
	"gofilters/internal/op"
)

// SmoothedDifference describes the difference -1 0 1 along Axis, with the three taps Smoothing along the domain's other
// axes.
type SmoothedDifference struct {
	plan.Domain
	Axis      int
	Smoothing []float64
}

// DesignSmoothedDifference returns the filter for d on an array of the given shape. It returns a fault.Value error if
// the domain is invalid or does not contain d.Axis.
func DesignSmoothedDifference(d SmoothedDifference, shape []int) (*Filter, error) {
	axes, err := op.ResolveDomain(d.Domain, shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	differenceAxis, err := axisindex.Normalize(d.Axis, len(shape))
	if err != nil {
		return nil, err
	}
	position := slices.IndexFunc(axes, func(axis op.FilteredAxis) bool { return axis.Index == differenceAxis })
	if position < 0 {
		return nil, fault.Value.Errorf("axis %d must be among the axes %v", differenceAxis, d.Axes)
	}
	term := append(make([]Pass, 0, len(axes)), NewPass(axes[position], []float64{-1, 0, 1}, 1))
	for _, axis := range slices.Delete(axes, position, position+1) {
		term = append(term, NewPass(axis, d.Smoothing, 1))
	}
	return &Filter{Terms: [][]Pass{term}, Cval: d.Cval}, nil
}

// DesignLaplacian returns the filter for p on an array of the given shape. It returns a fault.Value error if p has no
// axis or an option out of range.
func DesignLaplacian(laplacian plan.Laplacian, shape []int) (*Filter, error) {
	axes, err := op.ResolveDomain(laplacian.Domain, shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	if len(axes) == 0 {
		return nil, fault.Value.Errorf("a Laplacian needs at least one axis, got none")
	}
	spacings, err := op.ResolveSpacing(laplacian.Spacing, axes, len(shape))
	if err != nil {
		return nil, err
	}
	terms := make([][]Pass, len(axes))
	for i, axis := range axes {
		taps := scaleInPlace([]float64{1, -2, 1}, 1/(spacings[i]*spacings[i]))
		if !op.AreFinite(taps) {
			return nil, fault.Value.Errorf("the second difference overflows at spacing %v", spacings[i])
		}
		terms[i] = []Pass{NewPass(axis, taps, 1)}
	}
	return &Filter{Terms: terms, Cval: laplacian.Cval}, nil
}
