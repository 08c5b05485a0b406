package op

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

// CountFloat32Equivalents returns the number of float32 samples that have the size of v converted to computeDType.
func CountFloat32Equivalents(v array.View, computeDType array.DType) float64 {
	return float64(v.Bytes() / v.DType.Real().Size() * computeDType.Size() / 4)
}

// EstimateMemoryBoundCost returns the cost of an operation that takes as long as reading or writing each of views once.
func EstimateMemoryBoundCost(views ...array.View) plan.Cost {
	const bytesPerPass = 8 // a float32 load and store
	var cost plan.Cost
	for _, v := range views {
		cost.SamplePasses += float64(v.Bytes()) / bytesPerPass
	}
	return cost
}

// CountReorderPasses returns the plan.Cost.SamplePasses for converting field to the layout of the FFT, or back.
func CountReorderPasses(field array.View) float64 {
	return 2 * CountFloat32Equivalents(field, field.DType.Real())
}

// NewFFTCost returns the cost of count transforms of the given shape in the real computeDType.
func NewFFTCost(shape [2]int, count float64, computeDType array.DType) plan.FFTCost {
	return plan.FFTCost{Shape: shape, Count: count * float64(computeDType.Size()/4)}
}

// GetIntermediateDType returns the real computeDType, or its complex counterpart if the dtype result is complex.
func GetIntermediateDType(computeDType, result array.DType) array.DType {
	if result.IsComplex() {
		return computeDType.Complex()
	}
	return computeDType
}
