package separable

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/border"
	"gofilters/internal/op/separable"
)

// crossKernel sums 3-tap filters along different axes.
var crossKernel = launch.NewKernel[crossVariant, crossArgs](sources, "cross_stencil")

const crossMaxRank, crossThreads, crossOutputsPerBlock = 6, 256, 1024

type crossVariant struct {
	In, Out, Compute array.DType
	Rank             int
	// Bit masks, with the innermost axis in bit 0, of the axes that have a filter, and of those in mode plan.Constant.
	FilteredAxes, ConstantAxes int
}

type crossAxis struct {
	Extent                launch.Divisor
	Stride, Before, After int32
	Taps                  [3 * 8]byte `cuda:"buffer"`
}

type crossArgs struct {
	Dst, Src unsafe.Pointer
	Cval     float64
	Size     int
	Axes     [crossMaxRank]crossAxis
}

// isCrossStencil reports whether crossKernel, whose offsets have 32 bits, supports j.
func isCrossStencil(j *separable.Job) bool {
	src, filteredAxes, addressSpan := j.Terms[0].Src, 0, 0
	for _, t := range j.Terms {
		if len(t.Passes) != 1 || len(t.Passes[0].Taps) != 3 || t.Passes[0].Left != 1 || t.Passes[0].SubtractsCentre ||
			t.Src.Data != src.Data || filteredAxes>>t.Passes[0].Axis&1 != 0 {
			return false
		}
		filteredAxes |= 1 << t.Passes[0].Axis
	}
	for axis, stride := range src.Strides {
		addressSpan += src.Shape[axis] * max(stride, -stride) / src.DType.Size()
	}
	return len(j.Terms) > 1 && j.Combiner == separable.CombineSum && src.Rank() <= crossMaxRank &&
		max(addressSpan, src.Size()) <= math.MaxInt32
}

func launchCrossStencil(c *launch.Call, j *separable.Job) {
	src := j.Terms[0].Src
	if launch.IsTransposed(src) {
		src = c.CloneDense(src)
	}
	lastAxis := src.Rank() - 1
	v := crossVariant{In: src.DType, Out: j.Dst.DType, Compute: j.ComputeDType, Rank: src.Rank()}
	args := crossArgs{Src: src.Data, Cval: j.Terms[0].Passes[0].Cval, Size: src.Size()}
	for axis, extent := range src.Shape {
		a := &args.Axes[lastAxis-axis]
		a.Extent, a.Stride = launch.NewDivisor(extent), int32(src.Strides[axis]/src.DType.Size())
	}
	for _, t := range j.Terms {
		p := &t.Passes[0]
		a, extent, axisBit := &args.Axes[lastAxis-p.Axis], src.Shape[p.Axis], 1<<(lastAxis-p.Axis)
		launch.PutFloats(a.Taps[:], p.Taps, j.ComputeDType)
		if v.FilteredAxes |= axisBit; p.Mode == plan.Constant {
			v.ConstantAxes |= axisBit
		} else {
			a.Before = int32(border.MapIndex(p.Mode, -1, extent)) * a.Stride
			a.After = int32(border.MapIndex(p.Mode, extent, extent)-(extent-1)) * a.Stride
		}
	}
	c.WithContiguousOutput(j.Dst, func(dst array.View) {
		args.Dst = dst.Data
		grid := launch.Grid{Blocks: intmath.CeilDiv(args.Size, crossOutputsPerBlock), Threads: crossThreads}
		c.Launch(crossKernel, v, grid, &args)
	})
}
