package separable

import (
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/separable"
)

// tileKernel filters along one or two axes with short kernels.
var tileKernel = launch.NewKernel[tileVariant, tileArgs](sources, "tile")

type tileVariant struct {
	passVariant
	WidthY, WidthX int // of the windows; 0 for an axis that is not filtered
	FormY, FormX   windowForm
	Channels       int
	Rows           int // per tile; a multiple of 8
	Run            int // the adjacent outputs that a thread computes along x: one or two 16-byte vectors of Compute
	Threads        int // the maximum per block
	MinBlocks      int // that must fit in a multiprocessor's registers
}

type tileArgs struct {
	Arrays                                       passArrays
	CvalX                                        float64
	SrcHeight, Height, Width                     int32
	LeftY, LeftX, ModeY, ModeX                   int32
	Span                                         int32
	BandWidth, TileCountY, BandCount, RunsPerRow launch.Divisor
	Padding, Aligned                             int32
	Weights                                      [1024]byte `cuda:"buffer"`
}

// tilePlan assigns one or two passes to the axes (batch, y, x, channel) of tileKernel.
type tilePlan struct {
	axes axisGrouping
	y, x *separable.Pass // nil for an axis that is not filtered
}

// planTile returns nil if tileKernel does not support the passes on an array of the given shape.
func planTile(passes []separable.Pass, shape []int, computeDType array.DType) *tilePlan {
	const maxChannels, minRows, minColumns, maxExtent = 4, 3, 8, 1 << 28
	first, last, rank := &passes[0], &passes[len(passes)-1], len(shape)
	t := &tilePlan{axisGrouping{0, 0, last.Axis, last.Axis + 1, rank}, nil, last}
	switch {
	case len(passes) == 2 && first.Axis+1 != last.Axis:
		return nil
	case len(passes) == 2:
		t.axes[1], t.y = first.Axis, first
	case t.axes.getExtent(shape, 3) > maxChannels:
		t.axes, t.y, t.x = axisGrouping{0, first.Axis, first.Axis + 1, rank, rank}, first, nil
	}
	height, width, channelCount := t.axes.getExtent(shape, 1), t.axes.getExtent(shape, 2), t.axes.getExtent(shape, 3)
	maxHalo := maxTileHalo * 4 / computeDType.Size()
	if channelCount > maxChannels || height < minRows || width*channelCount < minColumns ||
		max(height, width) > maxExtent ||
		getWidth(t.y) > maxHalo+1 || getWidth(t.x) > maxHalo+1 || (getWidth(t.x)-1)*channelCount > 2*maxHalo {
		return nil
	}
	return t
}

// getWidth returns the window width of p, or 0 if p is nil.
func getWidth(p *separable.Pass) int {
	if p == nil {
		return 0
	}
	return p.Width()
}

func launchTile(c *launch.Call, t *tilePlan, common passVariant, arrays passArrays, shape, srcShape []int) {
	sampleSize := common.Compute.Size()
	batchSize, height, width := t.axes.getExtent(shape, 0), t.axes.getExtent(shape, 1), t.axes.getExtent(shape, 2)
	v := tileVariant{
		passVariant: common, WidthY: getWidth(t.y), WidthX: getWidth(t.x), Channels: t.axes.getExtent(shape, 3),
	}
	args := tileArgs{
		Arrays: arrays, SrcHeight: int32(t.axes.getExtent(srcShape, 1)), Height: int32(height), Width: int32(width),
		ModeY: int32(plan.Nearest),
	}
	weights := args.Weights[:]
	if t.y != nil {
		v.FormY, args.LeftY, args.ModeY = getWindowForm(t.y), int32(t.y.Left), int32(t.y.Mode)
		weights = launch.PutFloats(weights, buildWeights(t.y), common.Compute)
	}
	if t.x != nil {
		v.FormX, args.LeftX, args.ModeX = getWindowForm(t.x), int32(t.x.Left), int32(t.x.Mode)
		args.CvalX = t.x.Cval
		launch.PutFloats(weights, buildWeights(t.x), common.Compute)
		if v.FormX == formMean && v.Channels > 1 {
			v.FormX = formTaps // interleaved windows share no samples
		}
	}

	columnCount, halo := width*v.Channels, max(v.WidthX-1, 0)*v.Channels
	tuneTile(&v, height, array.Product(shape))
	maxThreads := v.Threads
	for v.Rows*(maxThreads*sampleSize+16) > c.MaxSharedBytes-1024 {
		maxThreads -= launch.WarpSize
	}
	// All tiles have the same span of columns, and start on a memory sector boundary.
	const spanAlignment = 8
	tileCountX := intmath.CeilDiv(columnCount, (maxThreads-halo)/spanAlignment*spanAlignment)
	span := intmath.RoundUp(intmath.CeilDiv(columnCount, tileCountX), spanAlignment)
	tileCountY := intmath.CeilDiv(height, v.Rows)
	bandWidth := intmath.CeilDiv(tileCountX, intmath.CeilDiv(tileCountX, maxBandWidth))
	bandCount := intmath.CeilDiv(tileCountX, bandWidth)
	grid := launch.Grid{
		Blocks: batchSize * tileCountY * bandCount * bandWidth, Threads: intmath.RoundUp(span+halo, launch.WarpSize),
	}
	args.Span, args.RunsPerRow = int32(span), launch.NewDivisor(grid.Threads/v.Run)
	args.BandWidth, args.BandCount = launch.NewDivisor(bandWidth), launch.NewDivisor(bandCount)
	args.TileCountY = launch.NewDivisor(tileCountY)
	if hasAlignedRuns(arrays.Dst, v, batchSize) {
		args.Aligned = 1
	}
	if t.x != nil {
		grid.SharedBytes = v.Rows * (grid.Threads*sampleSize + 16)
	}
	c.Launch(tileKernel, v, grid, &args)
}

// hasAlignedRuns reports whether each run of v.Run outputs is contiguous in dst, and aligned for a vector store.
func hasAlignedRuns(dst stridedArray, v tileVariant, batchSize int) bool {
	sampleSize := v.Out.Size()
	offsetBits := int(uintptr(dst.Data)) | dst.Stride[1]
	if batchSize > 1 {
		offsetBits |= dst.Stride[0]
	}
	return offsetBits%min(v.Run*sampleSize, 16) == 0 &&
		dst.Stride[2] == v.Channels*sampleSize && dst.Stride[3] == sampleSize
}
