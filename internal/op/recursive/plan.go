package recursive

import (
	"cmp"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/border"
	"gofilters/internal/op/separable"
)

// Pass applies a state-space filter to every line along one axis.
type Pass struct {
	*StateSpaceFilter
	Axis int
	Mode plan.Mode
}

// IIRPlan is a sequence of recursive filters, each along one axis.
type IIRPlan struct {
	Passes []Pass
	Cval   complex128
}

// newIIRPlan sorts passes by descending axis.
func newIIRPlan(passes []Pass, cval complex128) *IIRPlan {
	slices.SortFunc(passes, func(a, b Pass) int { return cmp.Compare(b.Axis, a.Axis) })
	return &IIRPlan{passes, cval}
}

// GetCval returns the constant outside the input of Passes[index]: Cval, filtered by the preceding passes.
func (r *IIRPlan) GetCval(index int) complex128 {
	gain := 1.0
	for _, p := range r.Passes[:index] {
		gain *= p.gain
	}
	return border.ScaleCval(r.Cval, gain)
}

// Check returns a fault.Type or fault.Value error if the filters cannot be applied from src to dst.
func (r *IIRPlan) Check(dst, src array.View) error {
	return cmp.Or(op.CheckCval(r.Cval, src.DType), op.CheckResult(dst, src.Shape, src.DType.IsComplex()))
}

// ComputeDType returns the dtype in which the filters are computed from src to dst.
func (r *IIRPlan) ComputeDType(dst, src array.DType) array.DType {
	if slices.ContainsFunc(r.Passes, Pass.needsFloat64) {
		return array.Float64
	}
	return op.SelectComputeDType(dst, src, r.Cval)
}

// GetRealViews returns dst and src as real arrays, and for each pass the constant for the even and the odd samples in
// memory.
func (r *IIRPlan) GetRealViews(dst, src array.View) (realDst, realSrc array.View, cvals [][2]float64) {
	cvals = make([][2]float64, len(r.Passes))
	for i := range cvals {
		cval := r.GetCval(i)
		if cvals[i] = [2]float64{real(cval), real(cval)}; src.DType.IsComplex() {
			cvals[i][1] = imag(cval)
		}
	}
	if src.DType.IsComplex() {
		dst, src = dst.Parts(), src.Parts()
	}
	return dst, src, cvals
}

// TruncateToFIR returns the equivalent FIR filter for an array of the given shape, if every impulse response falls
// below the rounding error of computeDType within ChunkLength samples. Otherwise it returns nil.
func (r *IIRPlan) TruncateToFIR(shape []int, computeDType array.DType) *separable.Filter {
	term := make([]separable.Pass, len(r.Passes))
	for i, p := range r.Passes {
		if p.EffectiveRadius(computeDType) > ChunkLength {
			return nil
		}
		taps := p.shortTaps[computeDType-array.Float32]
		axis := op.FilteredAxis{Index: p.Axis, Extent: shape[p.Axis], Mode: p.Mode}
		term[i] = separable.NewPass(axis, taps, len(taps)/2)
	}
	return &separable.Filter{Terms: [][]separable.Pass{term}, Cval: r.Cval}
}
