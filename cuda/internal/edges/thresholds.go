package edges

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/edges"
)

var (
	// sampleKernel computes the magnitudes that an edges.ThresholdSampler selects.
	sampleKernel = launch.NewKernel[sobelVariant, sampleArgs](sources, "edge_sample")
	// thresholdsKernel computes thresholds from those magnitudes.
	thresholdsKernel = launch.NewKernel[thresholdsVariant, thresholdsArgs](sources, "edge_thresholds")
	// quantileKernel finds the next digitBits bits of two quantiles.
	quantileKernel = launch.NewKernel[quantileVariant, quantileArgs](sources, "edge_quantile")
)

const (
	thresholdThreads = 1024
	digitBits        = 8
	selectionBytes   = 8 * (2<<digitBits + 5)
)

type sampleArgs struct {
	Input        edgeInput
	Magnitudes   unsafe.Pointer
	SegmentCount int
}

type thresholdsVariant struct{ Compute array.DType }

type thresholdsArgs struct {
	Magnitudes, Thresholds unsafe.Pointer
	SampleCount            int
	LowRatio               float64
}

type quantileVariant struct {
	Key array.DType // the unsigned integer type with the size of a magnitude
}

type quantileArgs struct {
	Keys, Selections, Thresholds                     unsafe.Pointer
	PixelCount, ChunkSize, ChunkCount, RemainingBits int
	Fractions                                        [2]float64
	IsInclusive                                      bool
}

func (s stages) EstimateThresholds(thresholds array.View, src, mask edges.Frames, g *edges.Sobel, segmentLimit int) {
	const maxSamplesPerBatch = 1 << 22
	segmentCount := edges.ThresholdSampler{Height: src.Shape[2], Width: src.Shape[3], Limit: segmentLimit}.SegmentCount()
	sampleCount := segmentCount * edges.SegmentWidth
	batchSize := min(src.Shape[0], maxSamplesPerBatch/sampleCount)
	magnitudes := s.AllocateScratch(batchSize * sampleCount * g.ComputeDType.Size())
	for first := 0; first < src.Shape[0] && s.Err == nil; first += batchSize {
		frameCount := min(batchSize, src.Shape[0]-first)
		sliceBatch := func(v array.View) array.View {
			if v.Data == nil {
				return v
			}
			return v.Slice(0, first, first+frameCount)
		}
		input := newEdgeInput(sliceBatch(src), sliceBatch(mask), g)
		s.Launch(sampleKernel, newSobelVariant(src, g), launch.NewLinearGrid(frameCount*sampleCount, threadsPerBlock),
			&sampleArgs{Input: input, Magnitudes: magnitudes, SegmentCount: segmentCount})
		grid := launch.Grid{Blocks: frameCount, Threads: thresholdThreads}
		s.Launch(thresholdsKernel, thresholdsVariant{Compute: g.ComputeDType}, grid, &thresholdsArgs{
			Magnitudes: magnitudes, Thresholds: sliceBatch(thresholds).Data,
			SampleCount: sampleCount, LowRatio: edges.LowThresholdRatio,
		})
	}
}

func (s stages) SelectQuantiles(thresholds array.View, magnitude edges.Frames, q edges.Quantiles) {
	const chunkSize, batchSize = 1 << 13, 1 << 12
	v := quantileVariant{Key: array.Uint32}
	if magnitude.DType == array.Float64 {
		v.Key = array.Uint64
	}
	frameCount, pixelCount := magnitude.Shape[0], magnitude.Shape[2]*magnitude.Shape[3]
	args := quantileArgs{
		Selections: s.AllocateScratch(min(frameCount, batchSize) * selectionBytes),
		PixelCount: pixelCount, ChunkSize: chunkSize, Fractions: q.Fractions, IsInclusive: q.IsInclusive,
	}
	for first := 0; first < frameCount && s.Err == nil; first += batchSize {
		stop := min(first+batchSize, frameCount)
		args.Keys, args.Thresholds = magnitude.Slice(0, first, stop).Data, thresholds.Slice(0, first, stop).Data
		args.ChunkCount = 1 // for the launch that initialises the selections
		for args.RemainingBits = 8*v.Key.Size() - 1 + digitBits; args.RemainingBits > 0; args.RemainingBits -= digitBits {
			s.Launch(quantileKernel, v, launch.Grid{Blocks: (stop - first) * args.ChunkCount, Threads: 1 << digitBits}, &args)
			args.ChunkCount = intmath.CeilDiv(pixelCount, chunkSize)
		}
	}
}
