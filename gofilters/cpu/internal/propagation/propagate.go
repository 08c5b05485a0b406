// Package propagation runs free-space propagation, depth holograms and field encodings on the CPU.
package propagation

import (
	"iter"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/propagation"
)

// RunPropagate runs o.
func RunPropagate(executor host.Executor, o *propagation.PropagateOp) error {
	return executor.WithWorkspace(func(w *host.Workspace) error {
		src, err := w.CopyIfOverlapping(o.Dst, o.Src)
		if err != nil {
			return err
		}
		return propagate(executor, w.Scratch.Budget, o.Dst, src, o.Plan)
	}, o.Dst, o.Src)
}

// propagate selects a propagator and runs it. dst and src must not overlap.
func propagate(executor host.Executor, budget *hostmem.Budget, dst, src array.View, w *propagation.Plan) error {
	fieldCount, computeDType := optics.CountFields(src), dst.DType.Real()
	isThinField := isThin(w, computeDType)
	if !isThinField && usesBatchPropagator(executor, w, computeDType, fieldCount) {
		dstBatch, isDstUniform := flattenBatchAxes(dst)
		if srcBatch, isSrcUniform := flattenBatchAxes(src); isDstUniform && isSrcUniform {
			return propagateBatch(executor, budget, dstBatch, srcBatch, w)
		}
	}
	return forEachField(executor, fieldCount, w.Grid.SampleCount(),
		func(executor host.Executor, indices iter.Seq[int]) (err error) {
			scratch := hostmem.Scratch{Budget: budget}
			defer scratch.Release()
			var p fieldPropagator
			if isThinField {
				p, err = newThinPropagator(executor, &scratch, computeDType, w)
			} else {
				p, err = newGeneralPropagator(executor, &scratch, computeDType, w)
			}
			if err != nil {
				return err
			}
			for index := range indices {
				err := p.propagateField(optics.GetField(src, index), w.Transfers[index/(fieldCount/len(w.Transfers))],
					func(plane int) array.View { return optics.GetField(dst, plane*fieldCount+index) })
				if err != nil {
					return err
				}
			}
			return nil
		})
}

// forEachField distributes fieldCount fields of sampleCount samples. Small fields run in parallel, each with a
// single-threaded executor. Large fields run in sequence, each with executor.
func forEachField(
	executor host.Executor, fieldCount, sampleCount int, work func(executor host.Executor, indices iter.Seq[int]) error,
) error {
	const maxSerialSamples, samplesPerWorker = 1 << 18, 1 << 15
	if sampleCount > maxSerialSamples || fieldCount == 1 {
		return executor.RunParallel(1, fieldCount, func(indices iter.Seq[int]) error { return work(executor, indices) })
	}
	workerCount := min(executor.MaxWorkers(), intmath.CeilDiv(fieldCount*sampleCount, samplesPerWorker))
	return executor.RunParallel(workerCount, fieldCount, func(indices iter.Seq[int]) error {
		return work(host.Executor{Threads: 1}, indices)
	})
}

// fieldPropagator propagates one field at a time to a list of planes.
type fieldPropagator interface {
	propagateField(src array.View, transfers []propagation.TransferFunction, dst func(plane int) array.View) error
}

// generalPropagator is the fieldPropagator for fields of any shape.
type generalPropagator struct {
	*waveGrid
	rows             fft.Field // transformed along x only
	spectrum         *byte     // nil unless there are several planes
	preparedTransfer propagation.TransferFunction
}

func newGeneralPropagator(
	executor host.Executor, s *hostmem.Scratch, computeDType array.DType, w *propagation.Plan,
) (p *generalPropagator, err error) {
	p = new(generalPropagator)
	if p.waveGrid, err = newWaveGrid(executor, s, computeDType, w.Grid); err != nil {
		return p, err
	}
	if p.rows, err = p.NewField(p.height); err == nil && len(w.Transfers[0]) > 1 {
		p.spectrum, err = p.allocateSpectrum()
	}
	return p, err
}

// allocateSpectrum returns a buffer for all column batches of a spectrum.
func (g *waveGrid) allocateSpectrum() (*byte, error) {
	return g.Scratch.Get(g.CountBatches(g.PlanX.Length) * g.RoundUpToLanes(g.PlanY.Length) * fft.ElementBytes)
}

func (g *waveGrid) locateColumnBatch(spectrum *byte, columnBatch int) *byte {
	return fft.At(spectrum, columnBatch*g.RoundUpToLanes(g.PlanY.Length))
}

func (p *generalPropagator) propagateField(
	src array.View, transfers []propagation.TransferFunction, dst func(plane int) array.View,
) error {
	err := p.ForEachBatch(p.CountBatches(p.height), func(w *fft.Worker, rowBatch int) {
		loadComplexRows(w, p.rows.RowBatch(rowBatch), src, rowBatch)
		p.transformRows(w, p.rows.RowBatch(rowBatch))
	})
	for plane := 0; plane < len(transfers) && err == nil; plane++ {
		if err = p.applyTransfer(&transfers[plane], plane == 0); err == nil {
			err = p.writeFields(dst(plane), p.rows)
		}
	}
	return err
}

// applyTransfer multiplies the spectrum by t, and stores its inverse transform along y in p.rows. If needsForward is
// set, it first computes the spectrum from p.rows.
func (p *generalPropagator) applyTransfer(t *propagation.TransferFunction, needsForward bool) error {
	if *t != p.preparedTransfer {
		if err := p.prepareTransfer(t); err != nil {
			return err
		}
		p.preparedTransfer = *t
	}
	return p.ForEachBatch(p.CountBatches(p.PlanX.Length), func(w *fft.Worker, columnBatch int) {
		spectrum := w.Batch
		if p.spectrum != nil {
			spectrum = p.locateColumnBatch(p.spectrum, columnBatch)
		}
		if needsForward {
			p.GatherColumns(spectrum, p.rows, columnBatch)
			p.PlanY.Forward(spectrum, w.FFTScratch)
		}
		p.prepareColumnBatch(w, t, columnBatch)
		p.addFiltered(w, w.Batch, nil, spectrum, t)
		p.PlanY.Inverse(w.Batch, w.FFTScratch)
		p.ScatterColumns(p.rows, columnBatch, w.Batch)
	})
}

// transformRows zero-pads rowBatch and transforms it.
func (g *waveGrid) transformRows(w *fft.Worker, rowBatch *byte) {
	fft.Clear(rowBatch, g.width, g.RoundUpToLanes(g.PlanX.Length))
	g.PlanX.Forward(rowBatch, w.FFTScratch)
}

// writeFields applies the inverse transform along x in place, and stores the result in dst. Given two fields, it stores
// their real parts as the real and the imaginary part of dst.
func (g *waveGrid) writeFields(dst array.View, fields ...fft.Field) error {
	return g.ForEachBatch(g.CountBatches(g.height), func(w *fft.Worker, rowBatch int) {
		for _, f := range fields {
			g.PlanX.Inverse(f.RowBatch(rowBatch), w.FFTScratch)
		}
		for x := 0; len(fields) == 2 && x < g.width; x++ {
			fft.ElementAt(fields[0].RowBatch(rowBatch), x)[1] = fft.ElementAt(fields[1].RowBatch(rowBatch), x)[0]
		}
		w.StoreRows(dst, rowBatch, fields[0].RowBatch(rowBatch))
	})
}

// loadComplexRows is fft.Worker.LoadRows with complex vectors for a real src too. It may overwrite w.Buffer.
func loadComplexRows(w *fft.Worker, dst *byte, src array.View, rowBatch int) {
	if src.DType.IsComplex() {
		w.LoadRows(dst, src, rowBatch)
		return
	}
	w.LoadRows(w.Buffer, src, rowBatch)
	for x := range src.Shape[1] {
		*fft.ElementAt(dst, x) = [2][simd.VectorBytes]byte{fft.ElementAt(w.Buffer, x/2)[x%2]}
	}
}
