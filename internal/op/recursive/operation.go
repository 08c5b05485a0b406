// Package recursive designs IIR filters, whose cost does not depend on the length of their impulse response: cascades
// of sections, B-spline prefilters and recursive Gaussians.
package recursive

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// FilterOp applies an IIRPlan, which has at least one pass, to the non-empty array Src.
type FilterOp struct {
	op.Unary
	*IIRPlan
}

func (o *FilterOp) getIntermediateDType() array.DType {
	return op.GetIntermediateDType(o.ComputeDType(o.Dst.DType, o.Src.DType), o.Dst.DType)
}

// EstimateCost implements plan.Operation.
func (o *FilterOp) EstimateCost() plan.Cost {
	intermediate := o.getIntermediateDType()
	sampleCount := op.CountFloat32Equivalents(o.Dst, intermediate.Real())
	cost := plan.Cost{CPUScratch: 3 * intermediate.Size(), GPUScratch: 3 * intermediate.Size()}
	for _, p := range o.Passes {
		cost.SamplePasses += sampleCount
		cost.MultiplyAdds += sampleCount * float64(ChunkLength+4*p.Order)
	}
	return cost
}

// Halo implements op.Blockwise. The impulse response of a stable filter decays, so a halo of its effective radius makes
// a block exact to rounding.
func (o *FilterOp) Halo() op.Halo {
	halo, computeDType := op.NewHalo(o.Src.Rank()), o.ComputeDType(o.Dst.DType, o.Src.DType)
	for _, p := range o.Passes {
		halo.AddWindow(p.Axis, p.EffectiveRadius(computeDType), p.Mode)
	}
	return halo
}

// WithArrays implements op.Blockwise.
func (o *FilterOp) WithArrays(outputs, inputs []array.View) op.Blockwise {
	return &FilterOp{op.NewUnary(outputs, inputs), o.IIRPlan}
}

// Decompose implements op.Decomposable.
func (o *FilterOp) Decompose() (passes []op.Blockwise, intermediate array.DType) {
	for i := range o.Passes {
		passes = append(passes, &FilterOp{o.Unary, &IIRPlan{o.Passes[i : i+1], o.GetCval(i)}})
	}
	return passes, o.getIntermediateDType()
}
