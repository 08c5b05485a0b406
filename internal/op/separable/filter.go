package separable

import (
	"cmp"
	"math/bits"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/internal/op"
)

// Filter is a sum of separable terms. A term has at most one pass for each axis, in any order.
type Filter struct {
	Terms [][]Pass
	// ImaginaryTerms holds further terms, whose sum is multiplied by i.
	ImaginaryTerms [][]Pass
	// IsNorm makes the result the Euclidean norm of the terms instead of their sum.
	IsNorm bool
	// OmitNaN makes the only term average over the finite samples of each window.
	OmitNaN bool
	// Cval is the constant outside the array along the axes whose mode is plan.Constant.
	Cval complex128
}

// Check returns a fault.Type or fault.Value error if the filter cannot be applied from src to dst.
func (f *Filter) Check(dst, src array.View) error {
	switch {
	case src.DType.IsComplex() && f.IsNorm:
		return fault.Type.Errorf("input must be real for a gradient magnitude, got %v", src.DType)
	case src.DType.IsComplex() && f.OmitNaN:
		return fault.Type.Errorf(`input must be real with nan_policy="omit", got %v`, src.DType)
	}
	isComplex := src.DType.IsComplex() || f.ImaginaryTerms != nil
	return cmp.Or(op.CheckCval(f.Cval, src.DType), op.CheckResult(dst, src.Shape, isComplex))
}

// IsIdentity reports whether the result equals the input.
func (f *Filter) IsIdentity() bool { return f.isSingleLinearTerm() && len(f.Terms[0]) == 0 }

func (f *Filter) isSingleLinearTerm() bool {
	return len(f.Terms) == 1 && f.ImaginaryTerms == nil && !f.IsNorm && !f.OmitNaN
}

// iteratePasses yields the passes of every term.
func (f *Filter) iteratePasses(yield func(*Pass) bool) {
	for _, terms := range [...][][]Pass{f.Terms, f.ImaginaryTerms} {
		for _, term := range terms {
			for i := range term {
				if !yield(&term[i]) {
					return
				}
			}
		}
	}
}

// MultiplyAddCount estimates the multiply-adds for one real sample.
func (f *Filter) MultiplyAddCount() int {
	count := 0
	for p := range f.iteratePasses {
		count += len(p.Taps)
		if p.MeanWidth > 0 {
			count += 4 * bits.Len(uint(p.MeanWidth))
		}
	}
	if f.OmitNaN {
		return 2 * count
	}
	return count
}

// ComputeDType returns the dtype in which the filter is computed from src to dst: Float32, unless one of those dtypes,
// Cval or the kernel needs Float64.
func (f *Filter) ComputeDType(dst, src array.DType) array.DType {
	for p := range f.iteratePasses {
		if needsFloat64(p) {
			return array.Float64
		}
	}
	return op.SelectComputeDType(dst, src, f.Cval)
}

// needsFloat64 reports whether the rounding error of p's float32 sum could approach 1e-5 of the result. Each addition
// has a relative error of up to 3e-8. With equal taps on constant data the errors accumulate; with unequal taps they
// mostly cancel.
func needsFloat64(p *Pass) bool {
	const maxEqualTaps, maxTaps, maxMeanWidth = 256, 4097, 1 << 16
	if len(p.Taps) > maxTaps || p.MeanWidth > maxMeanWidth {
		return true
	}
	equalCount := 0
	for k, tap := range p.Taps {
		if op.ExceedsFloat32(tap) {
			return true
		}
		if tap != 0 && k > 0 && tap == p.Taps[k-1] {
			equalCount++
		}
	}
	return equalCount > maxEqualTaps
}
