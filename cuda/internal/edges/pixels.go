package edges

import (
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/edges"
)

// pixelsKernel runs a stage that processes each pixel independently.
var pixelsKernel = launch.NewKernel[pixelsVariant, pixelsArgs](sources, "edge_pixels")

const rowsPerThread = 8

type pixelStage int

const (
	stageApplyMask pixelStage = iota
	stageNormalizeBlur
	stageSuppress
)

type pixelsVariant struct {
	In, Compute array.DType
	Stage       pixelStage
}

type pixelsArgs struct {
	Input              edgeInput
	Dst, First, Second frameArgs
	Constants          [2]float64
}

func (s stages) launchPixelStage(stage pixelStage, dst, src, mask edges.Frames, args pixelsArgs) {
	args.Input, args.Dst = newEdgeInput(src, mask, &edges.Sobel{}), newFrameArgs(dst)
	threadCount := dst.Size() / dst.Shape[2] * intmath.CeilDiv(dst.Shape[2], rowsPerThread)
	v := pixelsVariant{In: src.DType, Compute: dst.DType, Stage: stage}
	s.Launch(pixelsKernel, v, launch.NewLinearGrid(threadCount, threadsPerBlock), &args)
}

func (s stages) ApplyMask(dst, src, mask edges.Frames) {
	s.launchPixelStage(stageApplyMask, dst, src, mask, pixelsArgs{})
}

func (s stages) NormalizeBlur(blurred, src, a, b edges.Frames, offset float64) {
	tolerance := edges.FlatTolerance * edges.GetEpsilon(blurred.DType)
	args := pixelsArgs{First: newFrameArgs(a), Second: newFrameArgs(b), Constants: [2]float64{offset, tolerance}}
	s.launchPixelStage(stageNormalizeBlur, blurred, src, edges.Frames{}, args)
}

func (s stages) SuppressNonMaxima(dst, magnitude, angle edges.Frames) {
	args := pixelsArgs{First: newFrameArgs(angle)}
	args.Constants[0], args.Constants[1] = edges.ComputeSectorAngles()
	s.launchPixelStage(stageSuppress, dst, magnitude, edges.Frames{}, args)
}
