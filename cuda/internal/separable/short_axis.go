package separable

import (
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/separable"
)

// shortAxisKernel filters along an axis of fewer than chunkLength samples, in an array of fewer than 2^31 samples.
var shortAxisKernel = launch.NewKernel[shortAxisVariant, shortAxisArgs](sources, "short_axis")

const shortAxisMaxTaps, shortAxisThreads, shortAxisOutputsPerBlock = 32, 256, 1024

type shortAxisVariant struct {
	passVariant
	Form         windowForm
	ConstantMode bool
}

type shortAxisArgs struct {
	Arrays                                      passArrays
	Inner, Length                               launch.Divisor
	Size, SrcLength, Left, Width, Mode, Padding int32
	Weights                                     [8 * shortAxisMaxTaps]byte `cuda:"buffer"`
}

func launchShortAxis(c *launch.Call, common passVariant, p *separable.Pass, layout lineLayout) {
	size := layout.Outer * layout.Length * layout.Inner
	args := shortAxisArgs{
		Arrays: layout.Arrays, Inner: launch.NewDivisor(layout.Inner), Length: launch.NewDivisor(layout.Length),
		Size: int32(size), SrcLength: int32(layout.SrcLength),
		Left: int32(layout.Left), Width: int32(layout.Width), Mode: layout.Mode,
	}
	launch.PutFloats(args.Weights[:], buildWeights(p), common.Compute)
	v := shortAxisVariant{passVariant: common, Form: getWindowForm(p), ConstantMode: p.Mode == plan.Constant}
	grid := launch.Grid{Blocks: intmath.CeilDiv(size, shortAxisOutputsPerBlock), Threads: shortAxisThreads}
	c.Launch(shortAxisKernel, v, grid, &args)
}
