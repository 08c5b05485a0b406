// Package retrieval designs the iterative phase retrieval of far-field holograms, and the quantisation of phases.
package retrieval

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// getArrays returns the hologram, and those of Source and further inputs that are not nil.
func (p *Problem) getArrays(further ...*array.View) (outputs, inputs []array.View) {
	for _, v := range append(further, p.Source) {
		if v != nil {
			inputs = append(inputs, *v)
		}
	}
	return []array.View{p.Phase, p.Intensity}, inputs
}

// estimateOverhead returns the cost of the work before and after the iterations, and the number of iterations in all
// restarts.
func (p *Problem) estimateOverhead() (cost plan.Cost, iterationCount float64) {
	const reorderCount = 8
	restartCount := float64(p.Realisations)
	cost.SamplePasses = restartCount * reorderCount * op.CountReorderPasses(p.Phase)
	return cost, restartCount * float64(p.Iterations+1)
}

// Arrays implements plan.Operation.
func (o *PhaseOp) Arrays() (outputs, inputs []array.View) { return o.getArrays(o.Target, o.Start) }

// EstimateCost implements plan.Operation.
func (o *PhaseOp) EstimateCost() plan.Cost {
	const transformsPerIteration = 2.5 // the projections cost half a transform
	cost, iterationCount := o.estimateOverhead()
	cost.FFT = op.NewFFTCost([2]int(o.Intensity.Shape), transformsPerIteration*iterationCount, o.ComputeDType())
	return cost
}

// Arrays implements plan.Operation.
func (o *SpotOp) Arrays() (outputs, inputs []array.View) { return o.getArrays() }

// EstimateCost implements plan.Operation.
func (o *SpotOp) EstimateCost() plan.Cost {
	const multiplyAddCount = 8 // for each pixel, spot and iteration
	cost, iterationCount := o.estimateOverhead()
	pixelCount := op.CountFloat32Equivalents(o.Phase, o.ComputeDType())
	cost.MultiplyAdds = iterationCount * pixelCount * float64(len(o.Ramps)) * multiplyAddCount
	return cost
}

// Arrays implements plan.Operation.
func (o *QuantizeOp) Arrays() (outputs, inputs []array.View) {
	if outputs, inputs = o.Unary.Arrays(); o.Correction != nil {
		inputs = append(inputs, *o.Correction)
	}
	return outputs, inputs
}

// EstimateCost implements plan.Operation.
func (o *QuantizeOp) EstimateCost() plan.Cost { return op.EstimateMemoryBoundCost(o.Dst, o.Src) }
