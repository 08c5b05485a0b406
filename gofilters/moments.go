package gofilters

import (
	"cmp"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/moments"
)

// LocalStats computes the mean and the variance of the window l around each sample of the real array src. The variance
// is never negative, and an offset does not reduce its accuracy. It fails unless mean and variance are both float32 or
// both float64, and no two arrays overlap.
func LocalStats(b Backend, mean, variance, src View, l plan.Local) error {
	m, err := moments.DesignStatistics(l, src)
	if err != nil {
		return err
	}
	if mean.DType != variance.DType || mean.DType != array.Float32 && mean.DType != array.Float64 {
		return fault.Type.Errorf("mean and variance must both be float32 or float64, got %v and %v",
			mean.DType, variance.DType)
	}
	err = cmp.Or(op.CheckOutput(mean, src.Shape), op.CheckOutput(variance, src.Shape),
		op.CheckDisjoint(mean, variance, src), op.CheckDisjoint(variance, src))
	if err != nil || src.Size() == 0 {
		return err
	}
	return b.Run(&moments.LocalOp{Outputs: []View{mean, variance}, Src: src, Plan: m})
}

// LocalThreshold marks the samples of the real array src that exceed the threshold t of their window. It fails unless
// dst is bool and does not overlap src, or if t.R is nil and its default does not suit src.
func LocalThreshold(b Backend, dst, src View, t plan.LocalThreshold) error {
	if dst.DType != array.Bool {
		return fault.Type.Errorf("output must be bool, got %v", dst.DType)
	}
	m, err := moments.DesignThreshold(t, src, func() (low, high float64, err error) { return op.FindExtrema(b, src) })
	if err := cmp.Or(err, op.CheckOutput(dst, src.Shape), op.CheckDisjoint(dst, src)); err != nil || src.Size() == 0 {
		return err
	}
	return b.Run(&moments.LocalOp{Outputs: []View{dst}, Src: src, Plan: m})
}
