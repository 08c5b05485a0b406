package recursive

import (
	"math"
	"slices"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/axisindex"
)

// splineSections holds the inverse of each sampled B-spline. The sum z + 1/z of its poles and their reciprocals solves
// a linear or a quadratic equation.
var splineSections = [...][]plan.Section{
	2: {buildSplineSection(-6)},
	3: {buildSplineSection(-4)},
	4: {buildSplineSection(-38 + math.Sqrt(1216)), buildSplineSection(-38 - math.Sqrt(1216))},
	5: {buildSplineSection(-13 + math.Sqrt(105)), buildSplineSection(-13 - math.Sqrt(105))},
}

func buildSplineSection(poleSum float64) plan.Section {
	pole := 2 / (poleSum - math.Sqrt(poleSum*poleSum-4))
	return plan.Section{B: []float64{1 - pole}, A: []float64{1, -pole}}
}

// DesignSpline returns the plan of s for an array of the given shape, or a fault.Value error for an order, mode or axis
// out of range.
func DesignSpline(s plan.Spline, shape []int) (*IIRPlan, error) {
	switch {
	case s.Order < 0 || s.Order >= len(splineSections):
		return nil, fault.Value.Errorf("order must be from 0 to %d, got %d", len(splineSections)-1, s.Order)
	case s.Mode != plan.Reflect && s.Mode != plan.Mirror && s.Mode != plan.Wrap:
		return nil, fault.Value.Errorf("a spline's mode must be Reflect, Mirror or Wrap, got number %d", uint8(s.Mode))
	case s.Order < 2:
		_, err := axisindex.NormalizeAll(s.Axes, len(shape))
		return &IIRPlan{}, err
	}
	filter := plan.Recursive{Axes: s.Axes, Mode: plan.All(s.Mode), Sections: splineSections[s.Order]}
	r, err := DesignCascade(filter, shape)
	if err == nil { // a single sample is its own coefficient
		r.Passes = slices.DeleteFunc(r.Passes, func(p Pass) bool { return shape[p.Axis] == 1 })
	}
	return r, err
}
