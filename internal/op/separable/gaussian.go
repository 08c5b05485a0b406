package separable

import (
	"cmp"
	"math"
	"slices"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// MaxDerivativeOrder is the maximum order of a Gaussian's derivative.
const MaxDerivativeOrder = 64

// gaussianAxis is a Gaussian kernel along one axis.
type gaussianAxis struct {
	op.FilteredAxis
	gaussianKernel
}

// DesignGaussian returns the filter for g, or its derivative, on an array of the given shape. It returns a fault.Value
// error for an option out of range, or the error of g.Poll.
func DesignGaussian(g plan.Gaussian, shape []int) (*Filter, error) {
	axes, err := resolveGaussian(g, shape)
	if err != nil {
		return nil, err
	}
	if g.OmitNaN && slices.ContainsFunc(axes, isDerivative) {
		return nil, fault.Value.Errorf(`nan_policy="omit" averages, so order must be 0, got %v`, g.Order)
	}
	term, err := buildGaussianTerm(g, axes)
	return &Filter{Terms: [][]Pass{term}, OmitNaN: g.OmitNaN, Cval: g.Cval}, err
}

// DesignGaussianLaplace is DesignGaussian for the sum of the second derivatives. g.Order and g.OmitNaN must be unset.
func DesignGaussianLaplace(g plan.Gaussian, shape []int) (*Filter, error) {
	terms, err := buildDerivativeTerms(g, shape, 2)
	return &Filter{Terms: terms, Cval: g.Cval}, err
}

// DesignGradientMagnitude is DesignGaussian for the Euclidean norm of the first derivatives. g.Order and g.OmitNaN must
// be unset.
func DesignGradientMagnitude(g plan.Gaussian, shape []int) (*Filter, error) {
	terms, err := buildDerivativeTerms(g, shape, 1)
	return &Filter{Terms: terms, IsNorm: true, Cval: g.Cval}, err
}

// buildDerivativeTerms returns, for each filtered axis, the derivative of the given order along it. As in SciPy, a term
// uses its own axis's mode along all axes.
func buildDerivativeTerms(g plan.Gaussian, shape []int, order int) ([][]Pass, error) {
	axes, err := resolveGaussian(g, shape)
	switch {
	case err != nil:
		return nil, err
	case g.OmitNaN || slices.ContainsFunc(axes, isDerivative):
		return nil, fault.Value.Errorf("Order and OmitNaN do not apply to a Laplacian or a gradient magnitude")
	case len(axes) == 0:
		return nil, fault.Value.Errorf("sigma must be positive along at least one axis, got %v", g.Sigma)
	}
	terms := make([][]Pass, len(axes))
	for i := range axes {
		factors := slices.Clone(axes)
		factors[i].order = order
		for k := range factors {
			factors[k].Mode = axes[i].Mode
		}
		if terms[i], err = buildGaussianTerm(g, factors); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func isDerivative(axis gaussianAxis) bool { return axis.order > 0 }

// resolveGaussian validates g, and returns the axes whose sigma or order is not zero.
func resolveGaussian(g plan.Gaussian, shape []int) ([]gaussianAxis, error) {
	axes, err := op.ResolveDomain(g.Domain, shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	sigmaErr, radiusErr := op.CheckLength(g.Sigma, "sigma", len(axes)), op.CheckLength(g.Radius, "radius", len(axes))
	orders, orderErr := resolveOrders(g.Order, len(axes))
	spacings, spacingErr := op.ResolveSpacing(g.Spacing, axes, len(shape))
	truncate := op.GetOrDefault(g.Truncate, 4)
	if err := cmp.Or(sigmaErr, orderErr, radiusErr, spacingErr, op.CheckNonNegative("truncate", truncate)); err != nil {
		return nil, err
	}
	resolved := make([]gaussianAxis, 0, len(axes))
	for i, axis := range axes {
		physicalSigma, fixedRadius := g.Sigma.At(i, 0), g.Radius.At(i, nil)
		if err := op.CheckNonNegative("sigma", physicalSigma); err != nil {
			return nil, err
		}
		sigma := physicalSigma / spacings[i]
		radius := math.Floor(truncate*sigma + 0.5)
		switch {
		case fixedRadius != nil && (*fixedRadius < 0 || *fixedRadius > op.MaxTaps/2):
			return nil, fault.Value.Errorf("radius must be from 0 to the limit of %d, got %d", op.MaxTaps/2, *fixedRadius)
		case fixedRadius != nil:
			radius = float64(*fixedRadius)
		case !(radius <= op.MaxTaps/2):
			return nil, fault.Value.Errorf("sigma %v needs a kernel of %g taps, beyond the limit of %d",
				physicalSigma, 2*radius+1, op.MaxTaps)
		}
		if sigma > 1e-15 || orders[i] > 0 {
			resolved = append(resolved, gaussianAxis{axis, gaussianKernel{sigma, spacings[i], orders[i], int(radius)}})
		}
	}
	return resolved, nil
}

func resolveOrders(order plan.PerAxis[int], axisCount int) ([]int, error) {
	orders, err := op.ExpandPerAxis(order, "order", axisCount, 0)
	for _, o := range orders {
		if o < 0 || o > MaxDerivativeOrder {
			return nil, fault.Value.Errorf("order must be from 0 to %d, got %d", MaxDerivativeOrder, o)
		}
	}
	return orders, err
}

func buildGaussianTerm(g plan.Gaussian, axes []gaussianAxis) ([]Pass, error) {
	term := make([]Pass, len(axes))
	for i, axis := range axes {
		taps, err := axis.buildTaps(g.Poll)
		if err != nil {
			return nil, err
		}
		if !op.AreFinite(taps) {
			return nil, fault.Value.Errorf("the kernel of order %d overflows at sigma %v and spacing %v",
				axis.order, axis.sigma*axis.spacing, axis.spacing)
		}
		term[i] = NewPass(axis.FilteredAxis, taps, len(taps)/2)
		term[i].SubtractsCentre = axis.order > 0
	}
	return term, nil
}
