package edges

import (
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/edges"
)

// gradientKernel writes the gradient. It does not support UsesHalf2.
var gradientKernel = launch.NewKernel[scannerVariant, gradientArgs](sources, "edge_gradient")

// The tile of one block of gradient_scanner.cuh, and the samples of one vector load or store.
const bandRows, stripColumns, vectorWidth = 32, 120, 4

// sobelVariant holds the compile-time parameters of sobel.cuh.
type sobelVariant struct {
	In, Compute array.DType
	Radius      int
	IsEuclidean bool
}

// scannerVariant holds the compile-time parameters of gradient_scanner.cuh.
type scannerVariant struct {
	sobelVariant
	// Aligned enables vector loads. It needs hasAlignedRows and mode plan.Nearest.
	Aligned bool
	// UsesHalf2 computes in pairs of float16. It needs edges.Sobel.IsUint8, radius 1, and a mode other than plan.Constant.
	UsesHalf2    bool
	Multichannel bool
}

type gradientArgs struct {
	Input            edgeInput
	Magnitude, Angle frameArgs
	Aligned          bool
}

func newSobelVariant(src edges.Frames, g *edges.Sobel) sobelVariant {
	return sobelVariant{In: src.DType, Compute: g.ComputeDType, Radius: max(g.Radius, 1), IsEuclidean: g.IsEuclidean}
}

// planScanner returns the variant and the grid of a kernel that computes the gradient g of src tile by tile.
func planScanner(src edges.Frames, g *edges.Sobel) (scannerVariant, launch.Grid) {
	v := scannerVariant{
		sobelVariant: newSobelVariant(src, g),
		Aligned:      g.Mode == plan.Nearest && hasAlignedRows(src), Multichannel: src.Shape[1] > 1,
	}
	tileCount := src.Shape[0] * intmath.CeilDiv(src.Shape[2], bandRows) * intmath.CeilDiv(src.Shape[3], stripColumns)
	return v, launch.Grid{Blocks: tileCount, Threads: launch.WarpSize}
}

func (s stages) ComputeGradient(magnitude, angle, src edges.Frames, g *edges.Sobel) {
	v, grid := planScanner(src, g)
	s.Launch(gradientKernel, v, grid, &gradientArgs{
		Input: newEdgeInput(src, edges.Frames{}, g), Magnitude: newFrameArgs(magnitude), Angle: newFrameArgs(angle),
		Aligned: hasAlignedRows(magnitude) && (angle.Data == nil || hasAlignedRows(angle)),
	})
}

// hasAlignedRows reports whether every row of v consists of whole, aligned vectors of vectorWidth adjacent samples.
func hasAlignedRows(v edges.Frames) bool {
	sampleSize := v.DType.Size()
	offsetBits := int(uintptr(v.Data))
	for axis, extent := range v.Shape[:3] {
		if extent > 1 {
			offsetBits |= v.Strides[axis]
		}
	}
	return v.Strides[3] == sampleSize && v.Shape[3]%vectorWidth == 0 && offsetBits%min(vectorWidth*sampleSize, 16) == 0
}
