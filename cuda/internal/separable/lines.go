package separable

import (
	"math"
	"math/bits"

	"gofilters/cuda/internal/launch"
	"gofilters/internal/intmath"
	"gofilters/internal/op/separable"
)

// chunkLength is the number of consecutive outputs that a thread of lines.cuh computes.
const chunkLength = 16

// linesVariant holds the compile-time parameters of lines.cuh.
type linesVariant struct {
	passVariant
	Lanes  int  // inner indices per block
	Packed bool // whether consecutive positions are Lanes samples apart in all the arrays
}

type lineLayout struct {
	Arrays                                passArrays
	Outer, SrcLength, Length, Inner       int
	Left, Width                           int
	TileCount, LaneGroupCount, ChunkCount launch.Divisor
	LineCount, LinePitch, Mode            int32
}

// launchLines runs one pass that tileKernel does not support.
func launchLines(c *launch.Call, common passVariant, p *separable.Pass, layout lineLayout) {
	switch {
	case layout.Length < chunkLength && layout.Width <= shortAxisMaxTaps && p.MeanWidth == 0 &&
		layout.Outer*layout.SrcLength*layout.Inner <= math.MaxInt32/2:
		launchShortAxis(c, common, p, layout)
	case p.MeanWidth == 0:
		launchTaps(c, common, p, layout)
	case layout.Inner >= 8 && layout.Width <= maxStridedMeanWidth && layout.SrcLength < 1<<29:
		launchStridedMean(c, common, layout)
	default:
		launchMean(c, common, layout)
	}
}

// chooseLanes returns the variant with at most maxLanes, a power of two, inner indices per block.
func (l *lineLayout) chooseLanes(common passVariant, maxLanes int) linesVariant {
	if l.Inner > 4 {
		return linesVariant{passVariant: common, Lanes: min(1<<bits.Len(uint(l.Inner-1)), maxLanes)}
	}
	isPacked := l.Arrays.Src.Stride[1] == l.Inner*common.In.Size() && l.Arrays.Dst.Stride[1] == l.Inner*common.Out.Size()
	return linesVariant{passVariant: common, Lanes: l.Inner, Packed: isPacked}
}

// partition divides the array among blocks of about threadCount threads, with at most maxChunks along a line, and
// completes l. getPitch returns the samples of shared memory that a line of chunkCount chunks needs.
func (l *lineLayout) partition(
	g *launch.GPU, v linesVariant, threadCount, maxChunks int, getPitch func(chunkCount int) int,
) launch.Grid {
	// A kernel may use further shared memory for up to a sixteenth of the samples.
	capacity := min(g.MaxSharedBytes, maxLinesSharedBytes) / v.Compute.Size() * 16 / 17
	for ; ; threadCount /= 2 {
		tileCount := intmath.CeilDiv(l.Length, min(max(threadCount/v.Lanes, 1), maxChunks)*chunkLength)
		chunkCount := intmath.CeilDiv(intmath.CeilDiv(l.Length, tileCount), chunkLength)
		pitch := getPitch(chunkCount)
		if pitch > capacity && chunkCount > 1 {
			continue
		}
		lineCount := max(min(threadCount/(v.Lanes*chunkCount), capacity/pitch, l.Outer), 1)
		laneGroupCount := intmath.CeilDiv(l.Inner, v.Lanes)
		l.TileCount, l.ChunkCount = launch.NewDivisor(tileCount), launch.NewDivisor(chunkCount)
		l.LaneGroupCount, l.LineCount, l.LinePitch = launch.NewDivisor(laneGroupCount), int32(lineCount), int32(pitch)
		return launch.Grid{
			Blocks:      intmath.CeilDiv(l.Outer, lineCount) * tileCount * laneGroupCount,
			Threads:     lineCount * chunkCount * v.Lanes,
			SharedBytes: lineCount * pitch * v.Compute.Size(),
		}
	}
}

// getStagedPitch returns the samples of shared memory for chunkCount chunks of a line and halo further positions.
func (v linesVariant) getStagedPitch(chunkCount, halo int) int {
	return (chunkCount + intmath.CeilDiv(halo, chunkLength)) * (chunkLength + 1) * v.Lanes
}
