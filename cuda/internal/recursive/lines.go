package recursive

import (
	"math/bits"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/scan"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
	"gofilters/internal/op/recursive"
)

var (
	// linesKernel applies a filter along one axis.
	linesKernel = launch.NewKernel[linesVariant, linesArgs](sources, "recursive_lines")
	// carryKernel propagates states from tile to tile.
	carryKernel = launch.NewKernel[stateSpaceVariant, carryArgs](sources, "recursive_carry")
)

const carryThreads = 64

// entryStateSource selects the states that enter a block. recursive_lines.cu describes the values.
type entryStateSource int

const (
	sourceWholeLines entryStateSource = iota
	sourceHalo
	sourceZeroState
	sourceCarried
)

type linesVariant struct {
	scan.Variant
	stateSpaceVariant
	EntryStateSource entryStateSource
	Threads          int // the maximum per block
	MinBlocks        int // that must fit in a multiprocessor's registers
}

type linesArgs struct {
	Layout                                     scan.ChunkLayout
	States                                     unsafe.Pointer
	Cval                                       [2]float64
	Mode, TrimCount, HaloBlocks, ChunksPerScan int32
	ScanCount                                  launch.Divisor
	Tables                                     tableArgs
}

type carryArgs struct {
	ExitStates, EntryStates unsafe.Pointer
	LineCount               int
	TileCount, HaloBlocks   int32
	Transition              tableArgs
}

// tuneLines returns a variant with the block size and the register budget for states of stateBytes bytes.
func tuneLines(g *launch.GPU, stateBytes int, computeDType array.DType) linesVariant {
	const stateBytesPerBlock = 8192 // for one state per thread
	const maxSharedStatesPerThread = 7
	size := max(stateBytes, 4*computeDType.Size())
	v := linesVariant{Threads: 1 << (bits.Len(uint(stateBytesPerBlock/size)) - 1), MinBlocks: 2}
	if size == 32 && computeDType == array.Float32 {
		v.MinBlocks = 3
	}
	sharedBytesPerThread := maxSharedStatesPerThread*stateBytes + scan.GetPaddedChunkBytes(computeDType)
	for v.Threads*sharedBytesPerThread > g.MaxSharedBytes && v.Threads > launch.WarpSize {
		v.Threads /= 2
	}
	return v
}

// chooseEntryStateSource returns the cheapest source for an impulse response of haloChunks chunks, and partitions m.
func chooseEntryStateSource(m *scan.ThreadMapping, haloChunks int, isInPlace bool) (entryStateSource, launch.Grid) {
	const maxScanLength, minChunksPerHaloChunk, maxStridedTileChunks, maxContiguousTileChunks = 32, 5, 16, 32
	switch maxChunks := m.MaxChunksPerBlock; {
	case m.ChunksPerLine <= maxChunks && min(m.ChunksPerLine, haloChunks) <= maxScanLength:
		return sourceWholeLines, m.Partition(maxChunks, 0)
	case haloChunks*minChunksPerHaloChunk <= maxChunks && m.ChunksPerLine > max(haloChunks, m.Group)+1 && !isInPlace:
		return sourceHalo, m.Partition(maxChunks, haloChunks)
	case m.Group == 1:
		return sourceCarried, m.Partition(min(maxChunks, maxStridedTileChunks), 0)
	default:
		return sourceCarried, m.Partition(min(maxChunks, maxContiguousTileChunks), 0)
	}
}

func filterLines(c *launch.Call, dst, src array.View, p recursive.Pass, computeDType array.DType, cval [2]float64) {
	lines, haloChunks := op.NewAxisLayout(src.Shape, p.Axis), p.EffectiveRadius(computeDType)/scan.ChunkLength
	stateBytes := intmath.RoundUp(p.Order*computeDType.Size(), min(p.Order*computeDType.Size(), 16))
	v := tuneLines(c.GPU, stateBytes, computeDType)
	mapping := scan.NewThreadMapping(dst, src, lines, v.Threads)
	source, grid := chooseEntryStateSource(&mapping, haloChunks, dst.Data == src.Data)

	// Each line has a forward and a backward scan, whose segments are divided among up to a quarter of the block's
	// threads. An odd number of chunks per segment avoids bank conflicts.
	scanCount, chunkCount := 2*int(mapping.Layout.LaneCount), int(mapping.Layout.ChunkCount)
	grid.Threads = max(grid.Threads, intmath.RoundUp(scanCount, launch.WarpSize))
	grid.SharedBytes = grid.Threads*mapping.GetStagingBytes(computeDType) + scanCount*(2*(chunkCount|1)+1)*stateBytes
	transition := p.GetBlockTransition(lines.Length, scan.ChunkLength, p.Mode)
	args := linesArgs{
		Layout: mapping.Layout, Cval: cval, Mode: int32(transition.Mode), TrimCount: int32(transition.TrimCount),
		HaloBlocks: int32(min(haloChunks, chunkCount)), ScanCount: launch.NewDivisor(scanCount),
		ChunksPerScan: int32(intmath.CeilDiv(chunkCount, max(grid.Threads/4/scanCount, 1)) | 1),
	}
	v.Variant, v.EntryStateSource = mapping.Variant, source
	key := tableKey{first: p.StateSpaceFilter, chunkTransition: transition, computeDType: computeDType}
	v.stateSpaceVariant = args.Tables.setValues(c, key, func() []float64 {
		return listLineTables(p.StateSpaceFilter, transition)
	})
	if source == sourceCarried {
		byteCount := 2 * int(mapping.Layout.TileCount) * lines.LineCount() * stateBytes
		args.States = c.AllocateScratch(2 * byteCount)
		zeroStateVariant, entryStates := v, unsafe.Add(args.States, byteCount)
		zeroStateVariant.EntryStateSource, zeroStateVariant.Out = sourceZeroState, computeDType
		c.Launch(linesKernel, zeroStateVariant, grid, &args)
		carryStates(c, entryStates, args.States, lines, chunkCount*scan.ChunkLength, p, computeDType)
		args.States, args.Layout.Reversed = entryStates, 1
	}
	c.Launch(linesKernel, v, grid, &args)
}

// carryStates computes the entryStates of tiles of tileLength samples from their exitStates.
func carryStates(
	c *launch.Call, entryStates, exitStates unsafe.Pointer, lines op.AxisLayout, tileLength int, p recursive.Pass,
	computeDType array.DType,
) {
	transition := p.GetBlockTransition(lines.Length, tileLength, p.Mode)
	haloTiles := min(intmath.CeilDiv(p.EffectiveRadius(computeDType), tileLength), transition.BlockCount)
	args := carryArgs{
		ExitStates: exitStates, EntryStates: entryStates, LineCount: lines.LineCount(),
		TileCount: int32(transition.BlockCount), HaloBlocks: int32(haloTiles),
	}
	key := tableKey{first: p.StateSpaceFilter, tileTransition: transition, computeDType: computeDType}
	v := args.Transition.setValues(c, key, func() []float64 { return listTransition(transition) })
	segmentCount := 2 * lines.LineCount() * intmath.CeilDiv(transition.BlockCount, haloTiles)
	c.Launch(carryKernel, v, launch.NewLinearGrid(segmentCount, carryThreads), &args)
}
