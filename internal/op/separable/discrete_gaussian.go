package separable

import (
	"cmp"
	"math"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// DesignDiscreteGaussian returns the filter for g on an array of the given shape. It returns a fault.Value error for an
// option out of range, or the error of g.Poll.
func DesignDiscreteGaussian(g plan.DiscreteGaussian, shape []int) (*Filter, error) {
	axes, err := op.ResolveDomain(g.Domain, shape, plan.Nearest)
	if err != nil {
		return nil, err
	}
	variances, varianceErr := op.ExpandPerAxis(g.Variance, "variance", len(axes), 0)
	orders, orderErr := resolveOrders(g.Order, len(axes))
	spacings, spacingErr := op.ResolveSpacing(g.Spacing, axes, len(shape))
	maxErrors, maxErrorErr := op.ExpandPerAxis(g.MaxError, "max_error", len(axes), 0.01)
	if err := cmp.Or(varianceErr, orderErr, spacingErr, maxErrorErr); err != nil {
		return nil, err
	}
	maxRadius := op.GetOrDefault(g.MaxRadius, math.MaxInt)
	if maxRadius < 1 {
		return nil, fault.Value.Errorf("max_radius must be at least 1, got %d", maxRadius)
	}
	var term []Pass
	for i, axis := range axes {
		if err := op.CheckNonNegative("variance", variances[i]); err != nil {
			return nil, err
		}
		if !(maxErrors[i] > 0 && maxErrors[i] < 1) {
			return nil, fault.Value.Errorf("max_error must lie between 0 and 1, got %v", maxErrors[i])
		}
		t := variances[i] / spacings[i] / spacings[i]
		if t == 0 && orders[i] == 0 {
			continue
		}
		if estimateBesselRadius(t) > op.MaxTaps/2-MaxDerivativeOrder {
			return nil, fault.Value.Errorf("variance %v needs a kernel beyond the limit of %d taps", variances[i], op.MaxTaps)
		}
		taps := buildBesselTaps(t, maxErrors[i], max(maxRadius, 2))
		taps, err = differentiateKernel(taps, orders[i], spacings[i], g.Poll)
		if err != nil {
			return nil, err
		}
		if !op.AreFinite(taps) {
			return nil, fault.Value.Errorf("the kernel of order %d overflows at spacing %v", orders[i], spacings[i])
		}
		pass := NewPass(axis, taps, len(taps)/2)
		pass.SubtractsCentre = orders[i] > 0
		term = append(term, pass)
	}
	return &Filter{Terms: [][]Pass{term}, Cval: g.Cval}, nil
}

// estimateBesselRadius returns an n beyond which exp(-t) I_n(t) is below the rounding error.
func estimateBesselRadius(t float64) float64 { return 10*math.Sqrt(t) + 30 }

// buildBesselTaps returns the shortest kernel of variance t, with a radius from 1 to maxRadius, that omits at most
// maxError of the weight. It is normalised to sum to 1.
func buildBesselTaps(t, maxError float64, maxRadius int) []float64 {
	if t == 0 {
		return []float64{1}
	}
	// The backward recurrence for the ratios I_n/I_(n-1) is stable, and cannot overflow as exp(t) does.
	half := make([]float64, int(estimateBesselRadius(t))+1)
	ratio := 0.0
	for n := len(half) - 1; n > 0; n-- {
		ratio = 1 / (2*float64(n)/t + ratio)
		half[n] = ratio
	}
	half[0] = 1
	for n := 1; n < len(half); n++ {
		half[n] *= half[n-1]
	}
	errorBudget := maxError * (2*sumPairwise(half) - 1)
	radius := len(half) - 1
	for ; radius > 1 && 2*half[radius] <= errorBudget; radius-- {
		errorBudget -= 2 * half[radius]
	}
	radius = min(radius, maxRadius)
	taps := make([]float64, 2*radius+1)
	for n, c := range half[:radius+1] {
		taps[radius-n], taps[radius+n] = c, c
	}
	return scaleInPlace(taps, 1/sumPairwise(taps))
}

// differentiateKernel convolves taps with order/2 second differences, and with one central first difference for an odd
// order. It fails only if poll fails.
func differentiateKernel(taps []float64, order int, spacing float64, poll plan.Poll) ([]float64, error) {
	for ; ; order -= 2 {
		if err := pollIfLong(poll, len(taps)/2); err != nil || order <= 0 {
			return taps, err
		}
		stencil := scaleInPlace([]float64{1, -2, 1}, 1/(spacing*spacing))
		if order == 1 {
			stencil = scaleInPlace([]float64{-1, 0, 1}, 0.5/spacing)
		}
		wider := make([]float64, len(taps)+2)
		for k, tap := range taps {
			for j, weight := range stencil {
				wider[k+j] += tap * weight
			}
		}
		taps = wider
	}
}
