package propagation

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/propagation"
)

// maxBatchedSamples is the maximum field size of a batchPropagator, at which its batch still fits a core's cache.
const maxBatchedSamples = 1 << 13

// flattenBatchAxes returns v with a single axis before the two field axes, or false if the fields have no uniform
// stride.
func flattenBatchAxes(v array.View) (array.View, bool) {
	batchRank := v.Rank() - 2
	count, stride, ok := v.Flatten(0, batchRank)
	v.Shape = slices.Concat([]int{count}, v.Shape[batchRank:])
	v.Strides = slices.Concat([]int{stride}, v.Strides[batchRank:])
	return v, ok
}

// usesBatchPropagator reports whether the fields are periodic, small, and numerous enough to fill the lanes.
func usesBatchPropagator(executor host.Executor, w *propagation.Plan, computeDType array.DType, fieldCount int) bool {
	return w.Grid.Size == w.Grid.Field && w.Grid.SampleCount() <= maxBatchedSamples && executor.MemoryLimit == 0 &&
		fieldCount/len(w.Transfers) >= simd.VectorBytes/computeDType.Size()
}

// batchPropagator assigns one field to each lane: the elements of a batch are the samples in row-major order. The
// result is bitwise identical to that of generalPropagator, which fills few lanes with small fields and is then up to 3
// times slower than scipy.fft.
type batchPropagator struct {
	*fft.Driver
	serialGrid  *waveGrid // evaluates transfer functions
	response    *byte     // a complex scalar for each sample of the spectrum, in column-major order
	copyBuffers []*byte   // for each worker, a buffer for a row-major copy of its fields
}

// propagateBatch runs a batchPropagator on arrays from flattenBatchAxes.
func propagateBatch(executor host.Executor, budget *hostmem.Budget, dst, src array.View, w *propagation.Plan) error {
	scratch := hostmem.Scratch{Budget: budget}
	defer scratch.Release()
	fieldCount, fieldsPerChannel := src.Shape[0], src.Shape[0]/len(w.Transfers)
	p, err := newBatchPropagator(executor, &scratch, dst.DType.Real(), w.Grid, fieldsPerChannel)
	for channel, transfers := range w.Transfers {
		for plane := 0; plane < len(transfers) && err == nil; plane++ {
			if err = p.tabulateResponse(&transfers[plane]); err != nil {
				break
			}
			err = p.ForEachBatch(p.CountBatches(fieldsPerChannel), func(w *fft.Worker, group int) {
				first := channel*fieldsPerChannel + group*p.LaneCount
				end := channel*fieldsPerChannel + min((group+1)*p.LaneCount, fieldsPerChannel)
				p.propagateFields(w, dst.Slice(0, plane*fieldCount+first, plane*fieldCount+end), src.Slice(0, first, end))
			})
		}
	}
	return err
}

func newBatchPropagator(
	executor host.Executor, s *hostmem.Scratch, computeDType array.DType, grid propagation.Grid, fieldCount int,
) (p batchPropagator, err error) {
	sampleCount := grid.SampleCount()
	if p.serialGrid, err = newWaveGrid(host.Executor{Threads: 1}, s, computeDType, grid); err != nil {
		return p, err
	}
	executor.Threads = min(executor.MaxWorkers(), p.serialGrid.CountBatches(fieldCount))
	if p.Driver, err = fft.NewWorkerPool(executor, s, computeDType, fieldCount*sampleCount, sampleCount); err != nil {
		return p, err
	}
	err = p.PlanTransforms(grid.Size[0], grid.Size[1])
	p.response, p.copyBuffers = host.TryAllocateBytes(s, sampleCount*2*computeDType.Size(), &err),
		make([]*byte, len(p.Workers))
	for i := range p.copyBuffers {
		p.copyBuffers[i] = host.TryAllocateBytes(s, p.LaneCount*sampleCount*array.Complex128.Size(), &err)
	}
	return p, err
}

// tabulateResponse fills p.response by applying t to a spectrum of ones.
func (p *batchPropagator) tabulateResponse(t *propagation.TransferFunction) error {
	if err := p.serialGrid.prepareTransfer(t); err != nil {
		return err
	}
	g, size := *p.serialGrid, p.ComputeDType.Size()
	g.gain = simd.FixedOperand(simd.NewScalars(p.ComputeDType, 1))
	w, height, copySamples := &g.Workers[0], p.PlanY.Length, host.Level.CopyRoutines(size).Copy
	for x := range p.PlanX.Length {
		if x%p.LaneCount == 0 {
			fft.Clear(w.Batch, 0, height)
			for y := range height {
				host.FillConstant(fft.At(w.Batch, y), 1, p.ComputeDType, p.LaneCount)
			}
			g.prepareColumnBatch(w, t, x/p.LaneCount)
			g.addFiltered(w, w.Batch, nil, w.Batch, t)
		}
		copySamples(host.At(p.response, x*height*2*size), size, host.At(w.Batch, x%p.LaneCount*size), simd.VectorBytes,
			2*height)
	}
	return nil
}

// propagateFields propagates up to LaneCount fields.
func (p *batchPropagator) propagateFields(w *fft.Worker, dst, src array.View) {
	height, width, size := p.PlanY.Length, p.PlanX.Length, p.ComputeDType.Size()
	rows, ok := p.viewAsRows(w, src)
	if !ok {
		host.CopyTile(host.DenseAt(p.copyBuffers[w.Index], src.DType, src.Shape), src)
	}
	loadComplexRows(w, w.Batch, rows, 0)
	for y := range height {
		p.PlanX.Forward(fft.At(w.Batch, y*width), w.FFTScratch)
	}
	column, multiply := simd.ComplexOperand(w.Buffer), simd.AddScalarProduct.Select(host.Level, p.ComputeDType)
	for x := range width {
		fft.CopyElements(w.Buffer, fft.ElementBytes, fft.At(w.Batch, x), width*fft.ElementBytes, height)
		p.PlanY.Forward(w.Buffer, w.FFTScratch)
		response := simd.Operand{Data: host.At(p.response, x*height*2*size), Step: 2 * size}
		multiply(height, column, p.serialGrid.zeros, column, response, p.serialGrid.gain)
		p.PlanY.Inverse(w.Buffer, w.FFTScratch)
		fft.CopyElements(fft.At(w.Batch, x), width*fft.ElementBytes, w.Buffer, fft.ElementBytes, height)
	}
	for y := range height {
		p.PlanX.Inverse(fft.At(w.Batch, y*width), w.FFTScratch)
	}
	rows, ok = p.viewAsRows(w, dst)
	if w.StoreRows(rows, 0, w.Batch); !ok {
		host.CopyTile(dst, host.DenseAt(p.copyBuffers[w.Index], dst.DType, dst.Shape))
	}
}

// viewAsRows views each field of v as one row. If the fields are not contiguous, it returns the worker's copy buffer
// and false.
func (p *batchPropagator) viewAsRows(w *fft.Worker, v array.View) (array.View, bool) {
	_, step, ok := v.Flatten(1, 3)
	shape := []int{v.Shape[0], v.Shape[1] * v.Shape[2]}
	if !ok || step != v.DType.Size() {
		return host.DenseAt(p.copyBuffers[w.Index], v.DType, shape), false
	}
	v.Shape, v.Strides = shape, []int{v.Strides[0], step}
	return v, true
}
