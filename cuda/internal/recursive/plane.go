package recursive

import (
	"slices"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/scan"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
	"gofilters/internal/op/recursive"
)

// planeKernel applies filters with a short impulse response along the last two axes.
var planeKernel = launch.NewKernel[planeVariant, planeArgs](sources, "recursive_plane")

// planeColumns is the width of a strip, including its halo.
const planeColumns = scan.ChunkLength * scan.ChunkLength

type planeVariant struct {
	In, Out array.DType
	stateSpaceVariant
	Halo      int // the length of the impulse response, in chunks
	MinBlocks int // that must fit in a multiprocessor's registers
}

type planeArgs struct {
	Src, Dst                        unsafe.Pointer
	Height, Width, SrcPitch         int32
	StripCount, BandCount, BandRows int32
	ModeY, ModeX                    int32
	Tables                          tableArgs
}

func getPlaneSharedBytes(computeDType array.DType) int {
	return 2 * planeColumns * scan.GetPaddedChunkBytes(computeDType)
}

// getPlaneHalo returns the halo, in chunks, with which planeKernel can run the first two passes of p on an array of the
// given shape, or 0 if it cannot.
func getPlaneHalo(g *launch.GPU, p *recursive.IIRPlan, shape []int, computeDType array.DType) int {
	const maxStateBytes, maxHalo, minHeight, minWidth, maxExtent = 24, 2, 48, 128, 1 << 26
	lastAxis := len(shape) - 1
	if len(p.Passes) < 2 || getPlaneSharedBytes(computeDType) > g.MaxSharedBytes {
		return 0
	}
	alongX, alongY := p.Passes[0], p.Passes[1]
	halo := max(alongX.EffectiveRadius(computeDType), alongY.EffectiveRadius(computeDType)) / scan.ChunkLength
	if alongX.Axis != lastAxis || alongY.Axis != lastAxis-1 || alongX.Order != alongY.Order ||
		alongX.Order*computeDType.Size() > maxStateBytes || halo > maxHalo ||
		p.Cval != 0 && (alongX.Mode == plan.Constant || alongY.Mode == plan.Constant) ||
		shape[lastAxis-1] < minHeight || shape[lastAxis] < minWidth || slices.Max(shape[lastAxis-1:]) > maxExtent {
		return 0
	}
	return halo
}

func filterPlanes(
	c *launch.Call, dst, src array.View, alongY, alongX recursive.Pass, computeDType array.DType, halo int,
) {
	const maxBandRows = 512
	lines := op.NewAxisLayout(src.Shape, alongY.Axis)
	v := planeVariant{In: src.DType, Out: dst.DType, Halo: halo, MinBlocks: 2}
	if computeDType == array.Float32 && halo+alongY.Order <= 3 {
		v.MinBlocks = 3
	}
	// The bands are as tall as possible while they fill the GPU once, so that few rows are read twice.
	stripCount := intmath.CeilDiv(lines.Inner, planeColumns-2*halo*scan.ChunkLength)
	bandCount := max(v.MinBlocks*c.MultiprocessorCount/(stripCount*lines.Outer), 1)
	bandRows := min(intmath.RoundUp(intmath.CeilDiv(lines.Length, bandCount), scan.ChunkLength), maxBandRows)
	bandCount = intmath.CeilDiv(lines.Length, bandRows)
	args := planeArgs{
		Src: src.Data, Dst: dst.Data, Height: int32(lines.Length), Width: int32(lines.Inner),
		SrcPitch:   int32(lines.Inner * src.DType.Size()),
		StripCount: int32(stripCount), BandCount: int32(bandCount), BandRows: int32(bandRows),
		ModeY: int32(alongY.Mode), ModeX: int32(alongX.Mode),
	}
	key := tableKey{first: alongY.StateSpaceFilter, second: alongX.StateSpaceFilter, computeDType: computeDType}
	v.stateSpaceVariant = args.Tables.setValues(c, key, func() []float64 {
		return listPlaneTables(alongY.StateSpaceFilter, alongX.StateSpaceFilter)
	})
	grid := launch.Grid{
		Blocks: lines.Outer * bandCount * stripCount, Threads: planeColumns, SharedBytes: getPlaneSharedBytes(computeDType),
	}
	c.Launch(planeKernel, v, grid, &args)
}
