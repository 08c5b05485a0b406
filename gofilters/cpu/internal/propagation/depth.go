package propagation

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/propagation"
)

// maxTransformsPerPass is the number of layers, or layer pairs, that share one memory pass over the scene and the sums.
const maxTransformsPerPass = 4

// RunDepth runs o.
func RunDepth(executor host.Executor, o *propagation.DepthOp) error {
	return executor.WithWorkspace(func(w *host.Workspace) (err error) {
		scene := *o
		if scene.Image, err = w.CopyIfOverlapping(o.Dst, o.Image); err != nil {
			return err
		}
		return renderScene(w, o.Dst, &scene)
	}, o.Dst, o.Image, o.Depth)
}

func renderScene(w *host.Workspace, dst array.View, s *propagation.DepthOp) error {
	grid, err := newWaveGrid(w.Executor, &w.Scratch, dst.DType.Real(), s.Grid)
	if err != nil {
		return err
	}
	r := renderer{}
	if r.sceneBatches, err = newSceneBatches(grid, s); err != nil {
		return err
	}
	renderings, err := r.assignLayers(w)
	if err == nil {
		err = r.allocateBuffers(renderings)
	}
	render := r.sumLayers
	if s.Occlusion {
		render = r.renderWithOcclusion
	}
	for channel := 0; channel < len(renderings) && err == nil; channel++ {
		if err = r.computeSourceField(channel); err == nil {
			err = render(renderings[channel])
		}
		if err == nil {
			err = r.writeFields(optics.GetField(dst, channel), r.fields[:renderings[channel].SumCount()]...)
		}
	}
	return err
}

// renderer computes the sums of one channel in its first fields, transformed along x.
type renderer struct {
	*sceneBatches
	fields []fft.Field
	totals []*byte // the spectrum of each sum
}

func (r *renderer) allocateBuffers(renderings []propagation.Rendering) (err error) {
	fieldCount, sumCount := 1, 0
	for _, rendering := range renderings {
		if !r.Occlusion {
			sumCount = max(sumCount, rendering.SumCount())
			fieldCount = max(fieldCount, sumCount,
				propagation.CountMaxFused(rendering.Transfers, maxTransformsPerPass*rendering.SumCount())/rendering.SumCount())
		}
	}
	r.fields, r.totals = make([]fft.Field, fieldCount), make([]*byte, sumCount)
	for i := 0; i < fieldCount && err == nil; i++ {
		r.fields[i], err = r.NewField(r.height)
	}
	for i := 0; i < sumCount && err == nil; i++ {
		r.totals[i], err = r.allocateSpectrum()
	}
	return err
}

// overlayLayers sets the row batch dst to the source field of one or two layers, and elsewhere to background. It then
// transforms the rows.
func (r *renderer) overlayLayers(
	w *fft.Worker, dst *byte, background simd.Operand, rowBatch int, layers []propagation.Layer,
) {
	routines := []*simd.Routines[func(int, simd.Operand, simd.Operand, simd.Operand, simd.Operand, simd.Operand)]{
		&simd.OverlayLayer, &simd.OverlayLayerPair,
	}[len(layers)-1]
	layerIndices := simd.NewScalars(r.ComputeDType, float64(layers[0].Index), float64(layers[len(layers)-1].Index))
	routines.Select(host.Level, r.ComputeDType)(r.width, simd.ComplexOperand(dst), background,
		simd.ComplexOperand(r.locateSourceField(rowBatch)), simd.RealOperand(r.locateLayers(rowBatch)),
		simd.FixedOperand(layerIndices))
	r.transformRows(w, dst)
}

func (r *renderer) sumLayers(rendering propagation.Rendering) (err error) {
	sumCount := rendering.SumCount()
	for first, n := 0, 0; first < len(rendering.Layers) && err == nil; first += n {
		n = propagation.CountFusable(rendering.Transfers[first:], sumCount*len(r.fields))
		err = r.ForEachBatch(r.CountBatches(r.height), func(w *fft.Worker, rowBatch int) {
			for i := range n / sumCount {
				layers := rendering.Layers[first+i*sumCount:][:sumCount]
				if rows := propagation.MergeLayers(layers); rowBatch >= rows.FirstRow/r.LaneCount &&
					rowBatch < r.CountBatches(rows.EndRow) {
					r.overlayLayers(w, r.fields[i].RowBatch(rowBatch), r.zeros, rowBatch, layers)
				}
			}
		})
		if err == nil {
			err = r.prepareTransfer(&rendering.Transfers[first])
		}
		if err == nil {
			err = r.ForEachBatch(r.CountBatches(r.PlanX.Length), func(w *fft.Worker, columnBatch int) {
				r.addColumns(w, columnBatch, rendering, first, first+n)
			})
		}
		if err == nil {
			err = rendering.ReportProgress(first + n)
		}
	}
	return err
}

// addColumns adds one column batch of the spectra of the layers in [first, end) to the sums. After the last layer it
// applies the inverse transform along y.
func (r *renderer) addColumns(w *fft.Worker, columnBatch int, rendering propagation.Rendering, first, end int) {
	sumCount := rendering.SumCount()
	totals := [2]*byte{
		r.locateColumnBatch(r.totals[0], columnBatch), r.locateColumnBatch(r.totals[sumCount-1], columnBatch),
	}
	for sum := 0; first == 0 && sum < sumCount; sum++ {
		fft.Clear(totals[sum], 0, r.RoundUpToLanes(r.PlanY.Length))
	}
	r.prepareColumnBatch(w, &rendering.Transfers[first], columnBatch)
	for i := first; i < end; i += sumCount {
		rows := propagation.MergeLayers(rendering.Layers[i : i+sumCount])
		r.GatherColumnRange(w.Batch, r.fields[(i-first)/sumCount], columnBatch, rows.FirstRow, rows.EndRow)
		r.PlanY.Forward(w.Batch, w.FFTScratch)
		if rendering.IsPaired {
			r.addLayerPair(w, totals[0], totals[1], w.Batch, rendering.Transfers[i:])
		} else {
			r.addFiltered(w, totals[0], totals[0], w.Batch, &rendering.Transfers[i])
		}
	}
	for sum := 0; end == len(rendering.Layers) && sum < sumCount; sum++ {
		r.PlanY.Inverse(totals[sum], w.FFTScratch)
		r.ScatterColumns(r.fields[sum], columnBatch, totals[sum])
	}
}

func (r *renderer) renderWithOcclusion(rendering propagation.Rendering) (err error) {
	p := generalPropagator{waveGrid: r.waveGrid, rows: r.fields[0]}
	for i := 0; i < len(rendering.Layers) && err == nil; i++ {
		err = r.ForEachBatch(r.CountBatches(r.height), func(w *fft.Worker, rowBatch int) {
			rows, background := p.rows.RowBatch(rowBatch), r.zeros
			if i > 0 {
				r.PlanX.Inverse(rows, w.FFTScratch)
				background = simd.ComplexOperand(rows)
			}
			r.overlayLayers(w, rows, background, rowBatch, rendering.Layers[i:i+1])
		})
		if err == nil {
			err = p.applyTransfer(&rendering.Transfers[i], true)
		}
		if err == nil {
			err = rendering.ReportProgress(i + 1)
		}
	}
	return err
}
