package gofilters

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/separable"
)

// GaussianFilter smooths src with the sampled Gaussian g, which sums to 1, or computes its derivatives. A derivative of
// order n is exact for polynomials of degree n.
func GaussianFilter(b Backend, dst, src View, g plan.Gaussian) error {
	return runSeparable(b, dst, src, separable.DesignGaussian, g)
}

// GaussianLaplace sums the Gaussian second derivatives of src along the axes of g. It fails if g.Order or g.OmitNaN is
// set, or g.Sigma is 0 along all axes.
func GaussianLaplace(b Backend, dst, src View, g plan.Gaussian) error {
	return runSeparable(b, dst, src, separable.DesignGaussianLaplace, g)
}

// GaussianGradientMagnitude computes the Euclidean norm of the Gaussian gradient of the real array src along the axes
// of g. It fails as GaussianLaplace does.
func GaussianGradientMagnitude(b Backend, dst, src View, g plan.Gaussian) error {
	return runSeparable(b, dst, src, separable.DesignGradientMagnitude, g)
}

// DiscreteGaussian smooths src with ITK's Bessel kernel g, normalised to sum to 1, or with its central differences.
func DiscreteGaussian(b Backend, dst, src View, g plan.DiscreteGaussian) error {
	return runSeparable(b, dst, src, separable.DesignDiscreteGaussian, g)
}

// UniformFilter computes the mean of src over the rectangular window u.
func UniformFilter(b Backend, dst, src View, u plan.Uniform) error {
	return runSeparable(b, dst, src, separable.DesignUniform, u)
}

// Correlate1D correlates src with k along k.Axis. Complex weights are conjugated, and need a complex dst. It fails if
// the weights are empty or not finite.
func Correlate1D(b Backend, dst, src View, k plan.Kernel) error {
	return runSeparable(b, dst, src, separable.DesignCorrelation, k)
}

// Convolve1D convolves src with k along k.Axis. It fails as Correlate1D does.
func Convolve1D(b Backend, dst, src View, k plan.Kernel) error {
	return runSeparable(b, dst, src, separable.DesignConvolution, k)
}

// Sobel applies the difference -1 0 1 along axis, and the unnormalised kernel 1 2 1 along the other axes of d. It fails
// if axis is not among the axes of d.
func Sobel(b Backend, dst, src View, axis int, d plan.Domain) error {
	return runSeparable(b, dst, src, separable.DesignSmoothedDifference,
		separable.SmoothedDifference{Domain: d, Axis: axis, Smoothing: []float64{1, 2, 1}})
}

// Prewitt is Sobel with the smoothing kernel 1 1 1.
func Prewitt(b Backend, dst, src View, axis int, d plan.Domain) error {
	return runSeparable(b, dst, src, separable.DesignSmoothedDifference,
		separable.SmoothedDifference{Domain: d, Axis: axis, Smoothing: []float64{1, 1, 1}})
}

// Laplace sums the second differences 1 -2 1 of src along the axes of d. It fails if d has no axis.
func Laplace(b Backend, dst, src View, d plan.Domain) error {
	return LaplaceWithSpacing(b, dst, src, plan.Laplacian{Domain: d})
}

// LaplaceWithSpacing is Laplace with each second difference divided by the square of its axis's l.Spacing.
func LaplaceWithSpacing(b Backend, dst, src View, l plan.Laplacian) error {
	return runSeparable(b, dst, src, separable.DesignLaplacian, l)
}

// runSeparable applies the filter that design returns for options and the shape of src.
func runSeparable[Options any](
	b Backend, dst, src View, design func(Options, []int) (*separable.Filter, error), options Options,
) error {
	f, err := design(options, src.Shape)
	if err != nil {
		return err
	}
	if err := f.Check(dst, src); err != nil || src.Size() == 0 {
		return err
	}
	if f.IsIdentity() && dst.DType == src.DType {
		return b.Run(op.NewCopy(dst, src)) // a round trip through float64 would round large integers
	}
	return b.Run(separable.NewFilterOp(dst, src, f))
}
