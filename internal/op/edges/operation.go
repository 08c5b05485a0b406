// Package edges designs Canny's edge detector and its stages, on batches of 2-D images.
package edges

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// PipelineOp is a sequence of stages over non-empty arrays. A back end makes the arrays accessible to its device, and
// calls RunStages with them.
type PipelineOp struct {
	Outputs, Inputs []array.View
	RunStages       func(s Stages, outputs, inputs []array.View)

	layout           frameLayout // of the first input
	multiplyAddCount int         // for each sample of the first input
	temporaryBytes   int         // for each sample of the first input
}

// Arrays implements plan.Operation.
func (o *PipelineOp) Arrays() (outputs, inputs []array.View) { return o.Outputs, o.Inputs }

// EstimateCost implements plan.Operation.
func (o *PipelineOp) EstimateCost() plan.Cost {
	const labelBytes = 4 // a GPU links edges with a union-find forest
	sampleCount, result := float64(o.Inputs[0].Size()), o.Outputs[0]
	return plan.Cost{
		SamplePasses: sampleCount,
		MultiplyAdds: sampleCount * float64(o.multiplyAddCount),
		RowCount:     array.Product(result.Shape[:result.Rank()-1]),
		CPUScratch:   o.temporaryBytes,
		GPUScratch:   o.temporaryBytes + labelBytes,
	}
}

// Halo implements op.Blockwise. Images are independent, but an edge can cross the whole of one.
func (o *PipelineOp) Halo() op.Halo {
	rank := o.Inputs[0].Rank()
	halo, order := op.NewHalo(rank), o.layout.order
	resultAxes := array.Axes(rank)
	if order != nil {
		channel := order[rank-3]
		halo.Radius[channel], resultAxes = op.Unbounded, slices.Delete(resultAxes, channel, channel+1)
	}
	for _, axis := range resultAxes[len(resultAxes)-2:] {
		halo.Radius[axis] = op.Unbounded
	}
	for _, v := range slices.Concat(o.Outputs, o.Inputs) {
		halo.ArrayAxes = append(halo.ArrayAxes, resultAxes[max(len(resultAxes)-v.Rank(), 0):]) // a mask may be 2-D
	}
	halo.ArrayAxes[len(o.Outputs)] = array.Axes(rank)
	return halo
}

// WithArrays implements op.Blockwise.
func (o *PipelineOp) WithArrays(outputs, inputs []array.View) op.Blockwise {
	block := *o
	block.Outputs, block.Inputs = outputs, inputs
	return &block
}

func countTrue(conditions ...bool) (count int) {
	for _, condition := range conditions {
		if condition {
			count++
		}
	}
	return count
}
