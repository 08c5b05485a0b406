// Package separable designs the FIR filters that are sums of separable terms: Gaussians and their derivatives, means,
// differences and explicit 1-D kernels.
package separable

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/border"
)

// FilterOp applies a Filter to the non-empty array Src.
type FilterOp struct {
	op.Unary
	*Filter
}

// NewFilterOp returns the operation that applies f from src to dst, which f.Check must accept.
func NewFilterOp(dst, src array.View, f *Filter) *FilterOp {
	return &FilterOp{op.Unary{Dst: dst, Src: src}, f}
}

func (o *FilterOp) getIntermediateDType() array.DType {
	return op.GetIntermediateDType(o.ComputeDType(o.Dst.DType, o.Src.DType), o.Dst.DType)
}

// EstimateCost implements plan.Operation.
func (o *FilterOp) EstimateCost() plan.Cost {
	intermediate, memoryPassCount := o.getIntermediateDType(), 0
	for _, term := range o.Terms {
		memoryPassCount += (len(term) + 1) / 2 // back ends fuse two axes
	}
	sampleCount := op.CountFloat32Equivalents(o.Dst, intermediate.Real())
	cost := plan.Cost{
		SamplePasses: sampleCount * float64(max(memoryPassCount, 1)),
		MultiplyAdds: sampleCount * float64(o.MultiplyAddCount()),
		GPUScratch:   2 * intermediate.Size(),
	}
	if o.Src.FastestAxis() != o.Src.Rank()-1 { // the CPU fits its tiles to the limit, but copies a transposed array
		cost.CPUScratch = 2 * o.Src.DType.Size()
	}
	return cost
}

// Halo implements op.Blockwise.
func (o *FilterOp) Halo() op.Halo {
	halo := op.NewHalo(o.Src.Rank())
	for p := range o.iteratePasses {
		halo.AddWindow(p.Axis, max(p.Left, p.Width()-1-p.Left), p.Mode)
	}
	return halo
}

// WithArrays implements op.Blockwise.
func (o *FilterOp) WithArrays(outputs, inputs []array.View) op.Blockwise {
	return &FilterOp{op.NewUnary(outputs, inputs), o.Filter}
}

// Decompose implements op.Decomposable. Only a single linear term is a sequence of passes.
func (o *FilterOp) Decompose() (passes []op.Blockwise, intermediate array.DType) {
	if o.isSingleLinearTerm() {
		cval := o.Cval
		for _, p := range o.Terms[0] {
			passes = append(passes, &FilterOp{o.Unary, &Filter{Terms: [][]Pass{{p}}, Cval: cval}})
			cval = border.ScaleCval(cval, p.Gain())
		}
	}
	return passes, o.getIntermediateDType()
}
