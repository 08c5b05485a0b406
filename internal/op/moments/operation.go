// Package moments designs local means and variances, and the thresholds that are computed from them.
package moments

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// LocalOp writes the mean and the variance of each window of the non-empty array Src to two outputs, or, if the Plan
// has a Threshold, the result of each comparison to one. No output overlaps another array.
type LocalOp struct {
	Outputs []array.View
	Src     array.View
	*Plan
}

// Arrays implements plan.Operation.
func (o *LocalOp) Arrays() (outputs, inputs []array.View) { return o.Outputs, []array.View{o.Src} }

// EstimateCost implements plan.Operation.
func (o *LocalOp) EstimateCost() plan.Cost {
	const passesPerAxis = 6.7     // measured, relative to a copy of float32
	const momentBytes = 2 * 2 * 8 // two arrays of a float64 mean and variance
	scratch := momentBytes + o.Src.DType.Size()
	return plan.Cost{
		SamplePasses: float64(o.Src.Size()*o.Src.Rank()) * passesPerAxis, CPUScratch: scratch, GPUScratch: scratch,
	}
}

// Halo implements op.Blockwise.
func (o *LocalOp) Halo() op.Halo {
	halo := op.NewHalo(o.Src.Rank())
	for axis, w := range o.Windows {
		if w.Size > 1 {
			halo.AddWindow(axis, w.Size/2, w.Mode)
		}
	}
	return halo
}

// WithArrays implements op.Blockwise.
func (o *LocalOp) WithArrays(outputs, inputs []array.View) op.Blockwise {
	return &LocalOp{outputs, inputs[0], o.Plan}
}
