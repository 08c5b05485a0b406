package separable

import "gofilters/internal/intmath"

// The block dimensions in this file were the fastest in a parameter search on an H200, at 4096 x 4096.

const (
	// maxTileHalo is the maximum halo of tileKernel, in float32 samples. With more, a column does not fit in registers.
	maxTileHalo = 64
	// maxBandWidth is the maximum number of tiles across a band.
	maxBandWidth = 256

	// maxLinesSharedBytes bounds the shared memory of a block of lines.cuh, so that two fit on a multiprocessor.
	maxLinesSharedBytes = 110 << 10

	tapsLanes, tapsThreads = 16, 128
	maxSegmentLength       = 320 // taps that are staged at a time

	meanLanes, meanThreads = 8, 128
	stridedMeanThreads     = 512
	// maxStridedMeanWidth bounds the window of stridedMeanKernel, whose blocks each read the middle of a window again.
	maxStridedMeanWidth = 4096
)

// tuneTile sets the block dimensions of v, for an array of sampleCount samples whose planes have the given height.
func tuneTile(v *tileVariant, height, sampleCount int) {
	registersPerSample, width := v.Compute.Size()/4, max(v.WidthY, v.WidthX)
	v.Rows, v.Run, v.Threads, v.MinBlocks = 32, 8/registersPerSample, 256, 2
	switch {
	case width <= 9:
		v.Rows, v.Run = 16, 4/registersPerSample
	case registersPerSample > 1:
	case width <= 17:
		v.Rows = 40
	case width < 50 || v.FormY == formMean:
		v.Rows = 48
	}
	const minSaturatingSamples = 1 << 20
	if sampleCount < minSaturatingSamples || height <= 64 {
		v.Rows = min(16, intmath.RoundUp(height, 8))
	}
	if (v.Rows+v.WidthY)*registersPerSample <= 57 { // the column fits in 64 registers
		v.MinBlocks = 4
	}
}

// getStridedMeanLanes returns the maximum number of lanes in a block of stridedMeanKernel, for a window width.
func getStridedMeanLanes(width int) int {
	switch {
	case width < 512:
		return 32
	case width < 2048:
		return 16
	default:
		return 8
	}
}
