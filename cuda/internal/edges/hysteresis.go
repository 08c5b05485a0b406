package edges

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/edges"
)

var (
	// markKernel finds the candidates, and links them within each tile.
	markKernel = launch.NewKernel[markVariant, markArgs](sources, "edge_mark")
	// linkKernel links the candidates that markKernel has left undecided.
	linkKernel = launch.NewKernel[forestVariant, forest](sources, "edge_link")
	// writeKernel writes the edges.
	writeKernel = launch.NewKernel[writeVariant, writeArgs](sources, "edge_write")
)

const cellBytes, maxRunsPerCell = 8, bandRows / 2

// forestVariant holds the compile-time parameter of forest.cuh.
type forestVariant struct{ NodeBytes int }

type forest struct {
	Cells, Parents              unsafe.Pointer
	CellCount, BandCount, Pitch int
}

type markVariant struct {
	scannerVariant
	forestVariant
	SuppressionRule edges.SuppressionRule
	Masked          bool
}

type markArgs struct {
	Input           edgeInput
	Forest          forest
	FrameThresholds unsafe.Pointer
	Thresholds      [2]float64
}

type writeVariant struct {
	forestVariant
	Aligned bool // needs hasAlignedRows
}

type writeArgs struct {
	Forest        forest
	Dst           frameArgs
	Height, Width int
}

// LinkEdges launches three kernels, whatever the shape of the edges.
func (s stages) LinkEdges(dst, src, mask edges.Frames, d *edges.Detector) {
	frameCount, height, width := dst.Shape[0], dst.Shape[2], dst.Shape[3]
	f := forest{BandCount: intmath.CeilDiv(height, bandRows), Pitch: intmath.RoundUp(width, vectorWidth)}
	f.CellCount = frameCount * f.BandCount * f.Pitch
	nodeCount, v := 1+maxRunsPerCell*f.CellCount, forestVariant{NodeBytes: 4}
	if nodeCount > math.MaxUint32 {
		v.NodeBytes = 8
	}
	if f.Cells = s.AllocateScratch(f.CellCount*cellBytes + nodeCount*v.NodeBytes); s.Err != nil {
		return
	}
	f.Parents = unsafe.Add(f.Cells, f.CellCount*cellBytes)

	scanner, tileGrid := planScanner(src, &d.Sobel)
	scanner.UsesHalf2 = d.IsUint8 && d.Radius == 1 && d.Mode != plan.Constant
	s.Launch(markKernel, markVariant{scanner, v, d.Suppression, mask.Data != nil}, tileGrid, &markArgs{
		Input: newEdgeInput(src, mask, &d.Sobel), Forest: f,
		FrameThresholds: d.FrameThresholds.Data, Thresholds: d.Thresholds,
	})
	cellGrid := launch.NewLinearGrid(f.CellCount, threadsPerBlock)
	s.Launch(linkKernel, v, cellGrid, &f)
	s.Launch(writeKernel, writeVariant{v, hasAlignedRows(dst)}, cellGrid,
		&writeArgs{Forest: f, Dst: newFrameArgs(dst), Height: height, Width: width})
}
