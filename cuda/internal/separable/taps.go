package separable

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/internal/intmath"
	"gofilters/internal/op/separable"
)

// tapsKernel filters along one axis with a kernel of any length.
var tapsKernel = launch.NewKernel[tapsVariant, tapsArgs](sources, "taps")

const maxInlineWeightBytes = 3584

type tapsVariant struct {
	linesVariant
	Form          windowForm
	GlobalWeights bool // whether the weights are in global memory, because they exceed maxInlineWeightBytes
}

type tapsArgs struct {
	Layout        lineLayout
	GlobalWeights unsafe.Pointer
	SegmentLength int
	Weights       [maxInlineWeightBytes]byte `cuda:"buffer"`
}

func launchTaps(c *launch.Call, common passVariant, p *separable.Pass, layout lineLayout) {
	segmentCount := intmath.CeilDiv(layout.Width, maxSegmentLength)
	args := tapsArgs{
		Layout: layout, SegmentLength: intmath.RoundUp(intmath.CeilDiv(layout.Width, segmentCount), chunkLength),
	}
	v := tapsVariant{linesVariant: layout.chooseLanes(common, tapsLanes), Form: getWindowForm(p)}
	taps := buildWeights(p)
	if v.Form == formDifferences {
		taps = taps[1:]
	}
	if byteCount := intmath.RoundUp(len(taps), chunkLength) * common.Compute.Size(); byteCount <= len(args.Weights) {
		launch.PutFloats(args.Weights[:], taps, common.Compute)
	} else {
		weights := make([]byte, byteCount)
		launch.PutFloats(weights, taps, common.Compute)
		v.GlobalWeights, args.GlobalWeights = true, c.UploadTable(weights)
	}
	grid := args.Layout.partition(c.GPU, v.linesVariant, tapsThreads, math.MaxInt32, func(chunkCount int) int {
		return v.getStagedPitch(chunkCount, args.SegmentLength)
	})
	c.Launch(tapsKernel, v, grid, &args)
}
