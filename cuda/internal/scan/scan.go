// Package scan maps the lines of an array to GPU threads, for kernels that carry a state along each line: recursive
// filters and prefix sums.
package scan

import (
	"embed"
	"math"
	"math/bits"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

//go:embed *.cuh
var files embed.FS

// Sources holds the headers of this package, for launch.Sources.Imports.
var Sources = &launch.Sources{Files: files, Mirrors: map[string]launch.Mirrors{
	"chunk.cuh": {
		"CHUNK": ChunkLength,
		"get_padded_index<float>(32 * CHUNK) * sizeof(float)":   32 * GetPaddedChunkBytes(array.Float32),
		"get_padded_index<double>(32 * CHUNK) * sizeof(double)": 32 * GetPaddedChunkBytes(array.Float64),
	},
}}

const (
	// ChunkLength is the number of adjacent samples that one thread processes.
	ChunkLength = 16
	// MinLanes is the number of adjacent float32 lines that fill a 32-byte memory sector.
	MinLanes = 8
)

// Variant holds the compile-time parameters of thread_mapping.cuh.
type Variant struct {
	In, Out    array.DType
	Group      int  // the threads that load adjacent chunks together, or 1 if adjacent threads have different lines
	Contiguous bool // whether the samples of a line are adjacent in memory
}

// ChunkLayout mirrors the struct in thread_mapping.cuh.
type ChunkLayout struct {
	Src, Dst                                  unsafe.Pointer
	LineCount, Length, Inner                  int
	TileCount, LaneCount, ChunkCount          int32
	Halo, Reversed                            int32
	BlockDivisor, ThreadDivisor, InnerDivisor launch.Divisor
}

// ThreadMapping assigns the chunks of an array's lines to blocks and threads.
type ThreadMapping struct {
	Variant
	Layout            ChunkLayout // complete after Partition
	ChunksPerLine     int
	MaxChunksPerBlock int // of one line

	maxThreads int
}

// NewThreadMapping maps the lines of the row-major arrays dst and src to blocks of at most maxThreads threads, which
// must be a power of two and at least 32.
func NewThreadMapping(dst, src array.View, lines op.AxisLayout, maxThreads int) ThreadMapping {
	const maxInterleavedLines, maxChunksPerBlock, warpSize = 4, 256, launch.WarpSize
	lineCount, chunkCount := lines.LineCount(), intmath.CeilDiv(lines.Length, ChunkLength)
	m := ThreadMapping{
		In: src.DType, Out: dst.DType, Group: 1, Contiguous: lines.Inner == 1,
		Layout: ChunkLayout{
			Src: src.Data, Dst: dst.Data, LineCount: lineCount, Length: lines.Length, Inner: lines.Inner,
		},
		ChunksPerLine: chunkCount, maxThreads: maxThreads,
	}
	if lines.Inner > maxInterleavedLines || chunkCount == 1 {
		m.MaxChunksPerBlock = min(maxThreads/min(MinLanes, lineCount, maxThreads/8), maxChunksPerBlock)
		return m
	}
	m.Group, m.MaxChunksPerBlock = warpSize, min(maxThreads, maxChunksPerBlock)
	idleThreads := intmath.RoundUp(chunkCount, warpSize) - chunkCount
	if chunkCount < warpSize-3 || chunkCount < 4*warpSize && idleThreads > chunkCount/4 {
		m.Group = min(8, 1<<bits.Len(uint(chunkCount-1)))
	}
	return m
}

// Partition gives each block at most maxChunks chunks of each of its lines, including halo chunks at each end. It
// completes m.Layout, and returns the grid without its shared memory.
func (m *ThreadMapping) Partition(maxChunks, halo int) launch.Grid {
	const preferredThreads = 256
	layout := &m.Layout
	tileCount := intmath.CeilDiv(m.ChunksPerLine, maxChunks-2*halo)
	chunkCount := intmath.RoundUp(intmath.CeilDiv(m.ChunksPerLine, tileCount)+2*halo, m.Group)
	laneCount := max(min(preferredThreads, m.maxThreads)/chunkCount, 1)
	if m.Group == 1 {
		laneCount = min(intmath.RoundUp(laneCount, MinLanes), m.maxThreads/chunkCount)
	}
	laneCount = min(laneCount, layout.LineCount, m.maxThreads/2) // two threads may scan each line
	tileCount = intmath.CeilDiv(m.ChunksPerLine, chunkCount-2*halo)
	lineGroupCount := intmath.CeilDiv(layout.LineCount, laneCount)
	layout.TileCount, layout.LaneCount, layout.ChunkCount = int32(tileCount), int32(laneCount), int32(chunkCount)
	layout.Halo = int32(halo)
	layout.BlockDivisor, layout.ThreadDivisor = launch.NewDivisor(lineGroupCount), launch.NewDivisor(laneCount)
	if m.Group > 1 {
		layout.BlockDivisor, layout.ThreadDivisor = launch.NewDivisor(tileCount), launch.NewDivisor(chunkCount)
	}
	if layout.LineCount <= math.MaxInt32 {
		layout.InnerDivisor = launch.NewDivisor(layout.Inner)
	}
	return launch.Grid{Blocks: tileCount * lineGroupCount, Threads: intmath.RoundUp(laneCount*chunkCount, launch.WarpSize)}
}

// GetStagingBytes returns the shared memory that each thread needs to load and store samples of the given dtype.
func (m *ThreadMapping) GetStagingBytes(dtype array.DType) int {
	if m.Group == 1 {
		return 0
	}
	return GetPaddedChunkBytes(dtype)
}

// GetPaddedChunkBytes returns the shared memory for one chunk of the given dtype, including its padding (chunk.cuh).
func GetPaddedChunkBytes(dtype array.DType) int { return ChunkLength * dtype.Size() * 9 / 8 }
