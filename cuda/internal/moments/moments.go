// Package moments computes local means and variances, and the thresholds that depend on them, on the GPU.
package moments

import (
	"embed"
	"math/bits"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/moments"
)

//go:embed *.cu
var files embed.FS

var sources = &launch.Sources{Files: files, Mirrors: map[string]launch.Mirrors{
	"moments.cu": {
		"INTERMEDIATE": outputIntermediate, "STATISTICS": outputStatistics, "COMPARISONS": outputComparisons,
		"THREADS": threadsPerBlock, "sizeof(Moment)": momentBytes,
	},
}}

// momentsKernel pools means and variances along one axis.
var momentsKernel = launch.NewKernel[momentsVariant, momentsArgs](sources, "moments")

const threadsPerBlock, momentBytes = 256, 16

// outputKind selects what a launch writes.
type outputKind int

const (
	outputIntermediate outputKind = iota
	outputStatistics
	outputComparisons
)

type momentsVariant struct {
	In, Out     array.DType // of the samples, and of the statistics
	IsFirstPass bool
	Output      outputKind
	Run         int // windows per thread: a power of two, and at most the window size
}

type momentsArgs struct {
	Src                                   unsafe.Pointer
	Dst                                   [2]unsafe.Pointer
	Compared                              unsafe.Pointer
	Length, Inner, Start, Count           int
	Cval, InverseSize                     float64
	Threshold                             moments.Threshold
	TieTolerance                          float64
	WindowSize, Mode, LaneBits, TileCount int32
}

// RunLocal runs o. Each launch pools along the first axis and makes it the last, so one launch per axis restores the
// axis order. A large array is processed in slabs, whose intermediate moments are no larger than a float64 copy of it.
func RunLocal(e launch.Executor, o *moments.LocalOp) error {
	const minSlabSamples = 1 << 20
	return e.Run(func(c *launch.Call) {
		src := c.EnsureDense(c.StageInput(o.Src))
		outputs := make([]array.View, len(o.Outputs))
		for i := range outputs {
			if outputs[i] = c.StageOutput(o.Outputs[i]); !outputs[i].IsDense() {
				dense, writeBack := c.RedirectOutput(outputs[i])
				defer writeBack()
				outputs[i] = dense
			}
		}
		windows := o.Simplify(&src)
		length, inner, bufferCount := src.Shape[0], src.Size()/src.Shape[0], min(len(windows)-1, 2)
		slabLength := min(length, max(length/max(2*bufferCount, 1), minSlabSamples/inner, 1))
		var intermediates [2]unsafe.Pointer
		for i := range bufferCount {
			intermediates[i] = c.AllocateScratch(slabLength * inner * momentBytes)
		}
		for start := 0; start < length; start += slabLength {
			count := min(slabLength, length-start)
			args := momentsArgs{Src: src.Data, Length: length, Inner: inner, Start: start, Count: count, Cval: o.Cval}
			for axis, w := range windows {
				v := momentsVariant{In: array.Float64, Out: array.Float64, IsFirstPass: axis == 0}
				if axis == 0 {
					v.In = src.DType
				} else {
					extent := src.Shape[axis]
					args.Src, args.Length, args.Inner = args.Dst[0], extent, count*inner/extent
					args.Start, args.Count = 0, extent
				}
				args.Dst[0] = intermediates[axis%2]
				if axis == len(windows)-1 {
					setOutputs(&v, &args, outputs, src, start*inner, o.Threshold)
				}
				launchMoments(c, v, args, w)
			}
		}
	})
}

// setOutputs makes a launch write the final outputs, starting at the row-major index offset. t is nil for statistics.
func setOutputs(
	v *momentsVariant, args *momentsArgs, outputs []array.View, src array.View, offset int, t *moments.Threshold,
) {
	for i, output := range outputs {
		args.Dst[i] = unsafe.Add(output.Data, offset*output.DType.Size())
	}
	if t == nil {
		v.Output, v.Out = outputStatistics, outputs[0].DType
		return
	}
	v.Output, v.In = outputComparisons, src.DType
	args.Compared = unsafe.Add(src.Data, offset*src.DType.Size())
	args.Threshold, args.TieTolerance = *t, moments.TieTolerance
}

func launchMoments(c *launch.Call, v momentsVariant, args momentsArgs, w moments.Window) {
	const maxRun, warpBits = 8, 5
	ceilLog2 := func(n int) int { return bits.Len(uint(n - 1)) }
	v.Run = min(maxRun, 1<<(bits.Len(uint(w.Size))-1), 1<<ceilLog2(args.Count))
	runCount := intmath.CeilDiv(args.Count, v.Run)
	laneBits := min(max(warpBits, ceilLog2(threadsPerBlock)-ceilLog2(runCount)), ceilLog2(args.Inner))
	tileCount := intmath.CeilDiv(args.Count, threadsPerBlock*v.Run>>laneBits)
	args.WindowSize, args.Mode, args.InverseSize = int32(w.Size), int32(w.Mode), 1/float64(w.Size)
	args.LaneBits, args.TileCount = int32(laneBits), int32(tileCount)
	grid := launch.Grid{
		Blocks: tileCount * intmath.CeilDiv(args.Inner, 1<<laneBits), Threads: threadsPerBlock,
		SharedBytes: (threadsPerBlock*v.Run + 1<<laneBits) * momentBytes,
	}
	c.Launch(momentsKernel, v, grid, &args)
}
