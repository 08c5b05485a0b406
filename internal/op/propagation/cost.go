// Package propagation designs free-space propagation by the angular-spectrum method, depth holograms, and the encoding
// of fields for displays. Fields lie along the last two axes of their arrays, and the dtype of a complex destination
// sets the precision.
package propagation

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/optics"
)

// EstimateCost implements plan.Operation.
func (o *PropagateOp) EstimateCost() plan.Cost {
	transformCount := float64(optics.CountFields(o.Src) + optics.CountFields(o.Dst))
	return plan.Cost{
		SamplePasses: 2 * op.CountReorderPasses(o.Dst),
		FFT:          op.NewFFTCost(o.Grid.Size, transformCount, o.Dst.DType.Real()),
	}
}

// Arrays implements plan.Operation.
func (o *DepthOp) Arrays() (outputs, inputs []array.View) {
	return []array.View{o.Dst}, []array.View{o.Image, o.Depth}
}

// EstimateCost implements plan.Operation.
func (o *DepthOp) EstimateCost() plan.Cost {
	layerCount := min(o.layerCount, o.Depth.Size())
	if o.Only != nil {
		layerCount = len(o.Only)
	}
	transformCount := float64(optics.CountFields(o.Dst) * (layerCount + 1))
	return plan.Cost{
		SamplePasses: 6 * op.CountReorderPasses(o.Dst),
		FFT:          op.NewFFTCost(o.Grid.Size, transformCount, o.Dst.DType.Real()),
	}
}

// EstimateCost implements plan.Operation.
func (o *EncodeOp) EstimateCost() plan.Cost {
	const passesPerSample = 3 // of float32, that take as long as encoding a complex64 sample
	cost := plan.Cost{SamplePasses: float64(o.Src.Size()*o.ComputeDType.Size()/4) * passesPerSample}
	if o.BandFilter != nil {
		cost.FFT = op.NewFFTCost(o.BandFilter.Grid.Size, 2*float64(optics.CountFields(o.Src)), o.ComputeDType)
	}
	return cost
}
