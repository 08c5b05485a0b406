package separable

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
)

var (
	// meanKernel computes means along one axis over a window of any width.
	meanKernel = launch.NewKernel[meanVariant, meanArgs](sources, "mean")
	// stridedMeanKernel is a faster meanKernel for at least 8 lanes and lines of fewer than 2^30 samples.
	stridedMeanKernel = launch.NewKernel[linesVariant, lineLayout](sources, "mean_strided")
)

type meanVariant struct {
	linesVariant
	WritesTileSums bool
}

type meanArgs struct {
	Layout                  lineLayout
	TileSums                unsafe.Pointer
	SummedTileCount         int
	SkippedTiles, SumsPitch int32
}

func launchStridedMean(c *launch.Call, common passVariant, layout lineLayout) {
	v := layout.chooseLanes(common, getStridedMeanLanes(layout.Width))
	grid := layout.partition(c.GPU, v, stridedMeanThreads, layout.Width/chunkLength, func(chunkCount int) int {
		return 2 * chunkCount * v.Lanes
	})
	c.Launch(stridedMeanKernel, v, grid, &layout)
}

func launchMean(c *launch.Call, common passVariant, layout lineLayout) {
	v := layout.chooseLanes(common, meanLanes)
	countSkippedTiles := func(chunkCount int) int { return max(layout.Width/(chunkCount*chunkLength)-1, 0) }
	grid := layout.partition(c.GPU, v, meanThreads, math.MaxInt32, func(chunkCount int) int {
		return v.getStagedPitch(chunkCount, layout.Width-countSkippedTiles(chunkCount)*chunkCount*chunkLength)
	})
	args := meanArgs{Layout: layout, SumsPitch: layout.LinePitch / (chunkLength + 1)}
	grid.SharedBytes += grid.SharedBytes / (chunkLength + 1)
	tileCount, chunkCount := int(layout.TileCount.Value), int(layout.ChunkCount.Value)
	if skippedTiles := countSkippedTiles(chunkCount); skippedTiles > 0 {
		args.SummedTileCount = tileCount + skippedTiles
		args.TileSums = c.AllocateScratch(layout.Outer * args.SummedTileCount * layout.Inner * common.Compute.Size())
		sumArgs, sumGrid := args, grid
		sumArgs.Layout.TileCount = launch.NewDivisor(args.SummedTileCount)
		sumArgs.Layout.Length = args.SummedTileCount * chunkCount * chunkLength
		sumGrid.Blocks = grid.Blocks / tileCount * args.SummedTileCount
		c.Launch(meanKernel, meanVariant{linesVariant: v, WritesTileSums: true}, sumGrid, &sumArgs)
		args.SkippedTiles = int32(skippedTiles)
	}
	c.Launch(meanKernel, meanVariant{linesVariant: v}, grid, &args)
}
