package gofilters

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/op/recursive"
)

// RecursiveFilter applies the sections of r to the infinite extension of each line of src, and crops the result. It
// fails if a section is unstable, or the total order is above 32.
func RecursiveFilter(b Backend, dst, src View, r plan.Recursive) error {
	return runRecursive(b, dst, src, recursive.DesignCascade, r)
}

// SplineFilter computes the coefficients of the B-spline of order s.Order that interpolates src.
func SplineFilter(b Backend, dst, src View, s plan.Spline) error {
	return runRecursive(b, dst, src, recursive.DesignSpline, s)
}

// RecursiveGaussian smooths src with the Gaussian g, or computes its first or second derivative, at a cost that does
// not depend on g.Sigma. It fails for a sigma above 1e9 samples.
func RecursiveGaussian(b Backend, dst, src View, g plan.RecursiveGaussian) error {
	return runRecursive(b, dst, src, recursive.DesignGaussian, g)
}

// runRecursive applies the filters that design returns for options and the shape of src.
func runRecursive[Options any](
	b Backend, dst, src View, design func(Options, []int) (*recursive.IIRPlan, error), options Options,
) error {
	r, err := design(options, src.Shape)
	if err != nil {
		return err
	}
	if err := r.Check(dst, src); err != nil || src.Size() == 0 {
		return err
	}
	if len(r.Passes) == 0 {
		return UniformFilter(b, dst, src, plan.Uniform{Size: plan.All(1)})
	}
	return b.Run(&recursive.FilterOp{Dst: dst, Src: src, IIRPlan: r})
}
