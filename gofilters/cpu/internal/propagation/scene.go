package propagation

import (
	"math"
	"sync/atomic"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/propagation"
)

// sceneBatches holds a scene resampled to the hologram's size, in row batches.
type sceneBatches struct {
	*waveGrid
	*propagation.DepthOp
	layers      *byte // a vector of layer indices for each column of each row batch; -1 where the depth is not finite
	sourceField *byte // a complex vector for each column of each row batch
	rowBuffers  []sceneRowBuffers
}

// sceneRowBuffers is the scratch of one worker.
type sceneRowBuffers struct {
	rows            []float64 // one row batch
	source, blended []float64 // each has the image's width, rounded up to whole vectors
}

func newSceneBatches(g *waveGrid, s *propagation.DepthOp) (b *sceneBatches, err error) {
	b = &sceneBatches{waveGrid: g, DepthOp: s, rowBuffers: make([]sceneRowBuffers, len(g.Workers))}
	elementCount, sourceWidth := g.CountBatches(g.height)*g.RoundUpToLanes(g.width), g.RoundUpToLanes(s.Depth.Shape[1])
	if b.layers, err = g.Scratch.Get(elementCount * simd.VectorBytes); err != nil {
		return nil, err
	}
	for i := range b.rowBuffers {
		storage, err := host.AllocateSlice[float64](g.Scratch, 2*sourceWidth+g.LaneCount*g.width)
		if err != nil {
			return nil, err
		}
		b.rowBuffers[i] = sceneRowBuffers{
			storage[2*sourceWidth:], storage[:sourceWidth], storage[sourceWidth : 2*sourceWidth],
		}
		clear(storage[:2*sourceWidth])
	}
	b.sourceField, err = g.Scratch.Get(elementCount * fft.ElementBytes)
	return b, err
}

func (b *sceneBatches) locateLayers(rowBatch int) *byte {
	return host.At(b.layers, rowBatch*b.RoundUpToLanes(b.width)*simd.VectorBytes)
}

func (b *sceneBatches) locateSourceField(rowBatch int) *byte {
	return fft.At(b.sourceField, rowBatch*b.RoundUpToLanes(b.width))
}

// fillRowBatch fills dst with the real vectors of rowBatch, whose rows computeRow supplies.
func (b *sceneBatches) fillRowBatch(w *fft.Worker, dst *byte, rowBatch int, computeRow func(y int, row []float64)) {
	rows, rowCount := b.rowBuffers[w.Index].rows, min(b.LaneCount, b.height-rowBatch*b.LaneCount)
	for lane := range rowCount {
		computeRow(rowBatch*b.LaneCount+lane, rows[lane*b.width:][:b.width])
	}
	w.LoadRows(dst, array.Of(rows[:rowCount*b.width], rowCount, b.width), 0)
}

// assignLayers fills b.layers, and returns the rendering of each channel.
func (b *sceneBatches) assignLayers(w *host.Workspace) (_ []propagation.Rendering, err error) {
	images := b.GetRangeInputs(b.Image, b.Depth)
	ranges := make([]propagation.ValueRange, len(images))
	for i, image := range images {
		r := &ranges[i]
		if r.Min, r.Max, r.HasNonFinite, err = w.FindRange(image); err != nil {
			return nil, err
		}
	}
	quantizer, err := b.NewDepthQuantizer(ranges)
	if err != nil {
		return nil, err
	}
	bounds, last := make([]propagation.RowBounds, b.LayerCount()), float64(b.LayerCount()-1)
	vertical, horizontal := b.GetResamplers()[0], b.GetResamplers()[1]
	err = b.ForEachBatch(b.CountBatches(b.height), func(w *fft.Worker, rowBatch int) {
		depths := b.rowBuffers[w.Index].source[:horizontal.SrcLength]
		firstFromEnd, end := int32(b.height-rowBatch*b.LaneCount), int32(min((rowBatch+1)*b.LaneCount, b.height))
		b.fillRowBatch(w, b.locateLayers(rowBatch), rowBatch, func(y int, row []float64) {
			host.ReadRow(depths, b.Depth, vertical.FindNearest(y))
			for x := range row {
				column := x
				if horizontal.SrcLength != horizontal.DstLength {
					column = horizontal.FindNearest(x)
				}
				row[x] = -1
				if d := depths[column]; d-d == 0 {
					layer := int(min(max(math.FMA(d-quantizer.Origin, quantizer.Scale, 0.5), 0), last))
					row[x] = float64(layer)
					updateMaxAtomically(&bounds[layer].FirstFromEnd, firstFromEnd)
					updateMaxAtomically(&bounds[layer].End, end)
				}
			}
		})
	})
	return quantizer.BuildRenderings(bounds), err
}

func updateMaxAtomically(x *int32, value int32) {
	for old := atomic.LoadInt32(x); old < value && !atomic.CompareAndSwapInt32(x, old, value); {
		old = atomic.LoadInt32(x)
	}
}

// computeSourceField fills b.sourceField for channel.
func (b *sceneBatches) computeSourceField(channel int) error {
	image, random := propagation.GetChannel(b.Image, channel%b.Image.Shape[2]), b.GetRandomPhase(channel)
	return b.ForEachBatch(b.CountBatches(b.height), func(w *fft.Worker, rowBatch int) {
		turns := simd.RealOperand(w.Buffer)
		switch {
		case b.Phase == plan.PixelPhase:
			b.fillRowBatch(w, w.Buffer, rowBatch, func(y int, row []float64) {
				for x := range row {
					row[x] = float64(random.GetTurns(y*b.width + x))
				}
			})
		case b.Phase == plan.FlatPhase:
			turns = b.zeros
		case b.ComputeDType == array.Float32:
			fillLayerPhases[float32](w.Buffer, b.locateLayers(rowBatch), b.width*b.LaneCount, random)
		default:
			fillLayerPhases[float64](w.Buffer, b.locateLayers(rowBatch), b.width*b.LaneCount, random)
		}
		b.fillRowBatch(w, w.Batch, rowBatch, func(y int, row []float64) {
			b.computeIntensityRow(row, image, y, &b.rowBuffers[w.Index])
		})
		simd.ComputeField.Select(host.Level, b.ComputeDType)(b.width, simd.ComplexOperand(b.locateSourceField(rowBatch)),
			simd.RealOperand(w.Batch), turns)
	})
}

func fillLayerPhases[F simd.Float](dst, layers *byte, n int, random optics.RandomPhase) {
	turns := unsafe.Slice((*F)(unsafe.Pointer(dst)), n)
	for i, layer := range unsafe.Slice((*F)(unsafe.Pointer(layers)), n) {
		turns[i] = F(random.GetTurns(int(layer)))
	}
}

// computeIntensityRow resamples image to row y of the hologram, as linear intensities.
func (b *sceneBatches) computeIntensityRow(row []float64, image array.View, y int, buffers *sceneRowBuffers) {
	vertical, horizontal := b.GetResamplers()[0], b.GetResamplers()[1]
	source, blended := buffers.source[:horizontal.SrcLength], buffers.blended[:horizontal.SrcLength]
	readSourceRow := func(y int) {
		if host.ReadRow(source, image, y); b.SRGB {
			simd.DecodeSRGB.Select(host.Level, array.Float64)(len(buffers.source)*array.Float64.Size()/simd.VectorBytes,
				simd.RealOperand(host.GetAddress(source)), simd.FixedOperand(host.GetAddress(unsafe.Slice(&b.WhiteLevel, 1))))
		}
	}
	if vertical.SrcLength == vertical.DstLength && horizontal.SrcLength == horizontal.DstLength {
		readSourceRow(y)
		copy(row, source)
		return
	}
	clear(blended)
	total := vertical.VisitWeights(y, func(y int, weight float64) {
		readSourceRow(y)
		for x, value := range source {
			blended[x] += weight * value
		}
	})
	for x := range row {
		sum := 0.0
		weights := horizontal.VisitWeights(x, func(x int, weight float64) { sum += weight * blended[x] })
		row[x] = sum / (total * weights)
	}
}
