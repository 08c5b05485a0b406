package integral

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/scan"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
	"gofilters/internal/op/integral"
)

var (
	// linesKernel computes prefix sums along one axis.
	linesKernel = launch.NewKernel[linesVariant, linesArgs](sources, "integral_lines")
	// planeKernel computes prefix sums along the last two axes.
	planeKernel = launch.NewKernel[planeVariant, planeArgs](sources, "integral_plane")
)

type linesVariant struct {
	scan.Variant
	Accumulator array.DType
	IsReduction bool
}

type linesArgs struct {
	Layout   scan.ChunkLayout
	TileSums unsafe.Pointer
}

// The tile of planeKernel, the columns of one lane, and the rows that are in shared memory at a time.
const tileRows, tileColumns, laneColumns, stagedRows = 32, 128, 4, 4

type planeVariant struct {
	In, Out, Accumulator array.DType
	Aligned              bool // whether laneColumns samples can be read with one load
	IsReduction          bool
}

type planeArgs struct {
	Src, Dst, ColumnSums, RowSums          unsafe.Pointer
	Height                                 int
	Width, Pad                             int32
	TileCountY, TileCountX, RowSumsScanned int32
}

// RunTable runs o as a reduce-then-scan: it sums each tile, scans those sums, and then scans each tile. No block waits
// for another, so the order of floating-point additions is deterministic.
func RunTable(e launch.Executor, o *integral.TableOp) error {
	return e.Run(func(c *launch.Call) {
		if dst, src := c.StageOutput(o.Dst), stageUnlessEmpty(c, o.Src); c.Err == nil {
			c.RecordError(o.Run(prefixSumBackend{Call: c}, dst, src))
		}
	})
}

func stageUnlessEmpty(c *launch.Call, v array.View) array.View {
	if v.Size() == 0 {
		return v
	}
	return c.StageInput(v)
}

// prefixSumBackend implements integral.PrefixSumBackend.
type prefixSumBackend struct{ launch.Workspace }

func (b prefixSumBackend) FillZeros(dst array.View) error {
	zeros := dst
	zeros.Data, zeros.Strides = b.AllocateZeroed(dst.DType.Size()), make([]int, dst.Rank())
	return b.CopyDisjoint(dst, zeros)
}

func (b prefixSumBackend) SumLines(dst, src array.View, lines op.AxisLayout, accumulator array.DType) error {
	const maxThreads, stridedTileChunks = 512, 16
	mapping := scan.NewThreadMapping(dst, src, lines, maxThreads)
	maxChunks := mapping.MaxChunksPerBlock
	if mapping.Group == 1 && mapping.ChunksPerLine > maxChunks && lines.LineCount() >= scan.MinLanes {
		maxChunks = stridedTileChunks
	}
	grid := mapping.Partition(maxChunks, 0)
	grid.SharedBytes = grid.Threads * (mapping.GetStagingBytes(accumulator) + 2*accumulator.Size())
	v, args := linesVariant{Variant: mapping.Variant, Accumulator: accumulator}, linesArgs{Layout: mapping.Layout}
	b.WithScope(func() {
		if args.Layout.TileCount > 1 {
			tileSums := b.AllocateArray(accumulator, []int{int(args.Layout.TileCount), lines.LineCount()})
			reduction := v
			reduction.IsReduction, reduction.Out, args.TileSums = true, accumulator, tileSums.Data
			b.Launch(linesKernel, reduction, grid, &args)
			b.scanInPlace(tileSums, 0)
			args.Layout.Reversed = 1
		}
		b.Launch(linesKernel, v, grid, &args)
	})
	return b.Err
}

func (b prefixSumBackend) scanInPlace(sums array.View, axis int) {
	if sums.Shape[axis] > 1 {
		b.RecordError(b.SumLines(sums, sums, op.NewAxisLayout(sums.Shape, axis), sums.DType))
	}
}

func (b prefixSumBackend) SumPlanes(dst, src array.View, accumulator array.DType) error {
	const maxUnscannedTiles = 64
	lines := op.NewAxisLayout(src.Shape, src.Rank()-2)
	tileCountY, tileCountX := intmath.CeilDiv(lines.Length, tileRows), intmath.CeilDiv(lines.Inner, tileColumns)
	v := planeVariant{
		In: src.DType, Out: dst.DType, Accumulator: accumulator,
		Aligned: lines.Inner%laneColumns == 0 && uintptr(src.Data)%uintptr(laneColumns*src.DType.Size()) == 0,
	}
	args := planeArgs{
		Src: src.Data, Dst: dst.Data, Height: lines.Length, Width: int32(lines.Inner),
		Pad: int32(dst.Shape[dst.Rank()-1] - lines.Inner), TileCountY: int32(tileCountY), TileCountX: int32(tileCountX),
	}
	grid := launch.Grid{Blocks: lines.Outer * tileCountY * tileCountX, Threads: launch.WarpSize}
	b.WithScope(func() {
		if tileCountY*tileCountX > 1 {
			columnSums := array.Dense(nil, accumulator, b.Device, lines.Outer, tileCountY, tileCountX*(tileColumns+1))
			rowSums := array.Dense(nil, accumulator, b.Device, lines.Outer, tileCountX, tileCountY*tileRows)
			args.ColumnSums = b.AllocateScratch(columnSums.Bytes() + rowSums.Bytes())
			args.RowSums = unsafe.Add(args.ColumnSums, columnSums.Bytes())
			columnSums.Data, rowSums.Data = args.ColumnSums, args.RowSums
			reduction := v
			reduction.IsReduction, reduction.Out = true, accumulator
			b.Launch(planeKernel, reduction, grid, &args)
			b.scanInPlace(columnSums, 1)
			if tileCountX > maxUnscannedTiles {
				b.scanInPlace(rowSums, 1)
				args.RowSumsScanned = 1
			}
		}
		grid.SharedBytes = stagedRows * tileColumns * dst.DType.Size()
		b.Launch(planeKernel, v, grid, &args)
	})
	return b.Err
}
