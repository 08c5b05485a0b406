package op

import (
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

// MaxTaps is the maximum length of a kernel or window.
const MaxTaps = 1<<22 + 1

// CheckOutput returns a fault.Value error unless dst has the given shape and no two of its samples share an address.
func CheckOutput(dst array.View, shape []int) error {
	if !slices.Equal(dst.Shape, shape) {
		return fault.Value.Errorf("output has shape %s, but the result has shape %s",
			array.FormatShape(dst.Shape), array.FormatShape(shape))
	}
	for axis, stride := range dst.Strides {
		if stride == 0 && shape[axis] > 1 && dst.Size() > 0 {
			return fault.Value.Errorf("output is broadcast along axis %d, so its samples share memory", axis)
		}
	}
	return nil
}

// CheckResult returns a fault.Type error unless dst is complex exactly if isComplex, and otherwise calls CheckOutput.
func CheckResult(dst array.View, shape []int, isComplex bool) error {
	switch {
	case isComplex && !dst.DType.IsComplex():
		return fault.Type.Errorf("output must be complex to hold a complex result, got %v", dst.DType)
	case !isComplex && dst.DType.IsComplex():
		return fault.Type.Errorf("output must be real for a real result, got %v", dst.DType)
	}
	return CheckOutput(dst, shape)
}

// CheckDisjoint returns a fault.Value error if dst overlaps one of others.
func CheckDisjoint(dst array.View, others ...array.View) error {
	if slices.ContainsFunc(others, dst.Overlaps) {
		return fault.Value.Errorf("output must not overlap another array of the call")
	}
	return nil
}

// CheckCval returns a fault.Value error if cval is complex but the input's dtype is not.
func CheckCval(cval complex128, dtype array.DType) error {
	if !dtype.IsComplex() && imag(cval) != 0 {
		return fault.Value.Errorf("cval must be real for %v input, got %v", dtype, cval)
	}
	return nil
}

// CheckNonNegative returns a fault.Value error unless the argument called name has a finite value >= 0.
func CheckNonNegative(name string, value float64) error {
	if !(value >= 0) || math.IsInf(value, 0) {
		return fault.Value.Errorf("%s must be finite and not negative, got %v", name, value)
	}
	return nil
}

// AreFinite reports whether values has no NaN and no Inf.
func AreFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v-v != 0 })
}

// ExceedsFloat32 reports whether x is finite, not zero, and outside the normal range of float32.
func ExceedsFloat32(x float64) bool {
	x = math.Abs(x)
	return x != 0 && x < 0x1p-126 || x > math.MaxFloat32 && x <= math.MaxFloat64
}

// SelectComputeDType returns Float64 if one of the dtypes dst and src, or the constant cval, needs it, and otherwise
// Float32.
func SelectComputeDType(dst, src array.DType, cval complex128) array.DType {
	if ExceedsFloat32(real(cval)) || ExceedsFloat32(imag(cval)) {
		return array.Float64
	}
	return max(dst.ComputeDType(), src.ComputeDType())
}

// GetOrDefault returns *optional, or fallback if optional is nil.
func GetOrDefault[T any](optional *T, fallback T) T {
	if optional == nil {
		return fallback
	}
	return *optional
}
