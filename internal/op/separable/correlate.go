package separable

import (
	"slices"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// DesignCorrelation returns the correlation with k, whose complex weights are conjugated, for an array of the given
// shape. It returns a fault.Value error for weights that are empty or not finite, or an axis or origin out of range.
func DesignCorrelation(k plan.Kernel, shape []int) (*Filter, error) {
	return designWeights(k, shape, false)
}

// DesignConvolution returns the convolution with k, and fails as DesignCorrelation does.
func DesignConvolution(k plan.Kernel, shape []int) (*Filter, error) {
	return designWeights(k, shape, true)
}

func designWeights(k plan.Kernel, shape []int, isConvolution bool) (*Filter, error) {
	axes, err := op.ResolveDomain(plan.Domain{Axes: []int{k.Axis}, Mode: plan.All(k.Mode)}, shape, plan.Reflect)
	n := len(k.Weights)
	switch {
	case err != nil:
		return nil, err
	case n == 0 || n > op.MaxTaps:
		return nil, fault.Value.Errorf("weights must have a length from 1 to the limit of %d, got %d", op.MaxTaps, n)
	case k.Imaginary != nil && len(k.Imaginary) != n:
		return nil, fault.Value.Errorf("weights have %d real parts but %d imaginary ones", n, len(k.Imaginary))
	case !op.AreFinite(k.Weights) || !op.AreFinite(k.Imaginary):
		return nil, fault.Value.Errorf("weights must be finite, got a NaN or an Inf")
	}
	left, err := countLeftTaps(n, k.Origin)
	if err != nil {
		return nil, err
	}
	re, im := slices.Clone(k.Weights), slices.Clone(k.Imaginary)
	if isConvolution {
		slices.Reverse(re)
		slices.Reverse(im)
		left = n - 1 - left
	} else {
		scaleInPlace(im, -1)
	}
	f := &Filter{Terms: [][]Pass{{NewPass(axes[0], re, left)}}, Cval: k.Cval}
	if im != nil {
		f.ImaginaryTerms = [][]Pass{{NewPass(axes[0], im, left)}}
	}
	return f, nil
}
