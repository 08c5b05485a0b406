package fft

import (
	"iter"
	"sync/atomic"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
)

// Driver runs 2-D transforms of one shape as parallel passes over line batches, into which the caller fuses its own
// work.
//
// A Field is stored as row batches, whose lanes are adjacent rows and whose elements are the columns. A row pass works
// on them in place. A column pass gathers each column batch of adjacent columns into a worker's buffer, whose elements
// are then the rows. Spectra stay unsorted: the sample in row i and column j has the frequency indices
// PlanY.Frequencies[i] and PlanX.Frequencies[j].
type Driver struct {
	host.Executor
	ComputeDType   array.DType
	LaneCount      int
	PlanY, PlanX   *Plan
	Scratch        *hostmem.Scratch
	Workers        []Worker
	transposeTiles func(dst *byte, dstPitch, dstStep int, src *byte, srcPitch, srcStep, tileCount int)
}

// Worker holds the buffers of one goroutine of a Driver.
type Worker struct {
	*Driver
	Index               int
	Batch, Buffer       *byte // each holds a row batch or a column batch
	FFTScratch, staging *byte
}

// stagingFloatCount is the number of floats of each row that are converted at a time.
const stagingFloatCount = 240

// NewWorkerPool returns a Driver without plans, for a job of sampleCount samples with batches of batchLength elements.
// It fails if s cannot supply the buffers.
func NewWorkerPool(
	executor host.Executor, s *hostmem.Scratch, computeDType array.DType, sampleCount, batchLength int,
) (*Driver, error) {
	const samplesPerWorker = 1 << 13 // fewer do not amortise waking a thread
	d := &Driver{
		Executor: executor, ComputeDType: computeDType, LaneCount: simd.VectorBytes / computeDType.Size(), Scratch: s,
		transposeTiles: simd.TransposeTiles.Select(host.Level, computeDType),
	}
	batchBytes := d.RoundUpToLanes(batchLength) * ElementBytes
	d.Workers = make([]Worker, min(executor.MaxWorkers(), intmath.CeilDiv(sampleCount, samplesPerWorker)))
	for i := range d.Workers {
		data, err := s.Get(2*batchBytes + stagingFloatCount*simd.VectorBytes)
		if err != nil {
			return nil, err
		}
		d.Workers[i] = Worker{d, i, data, host.At(data, batchBytes), nil, host.At(data, 2*batchBytes)}
	}
	return d, nil
}

// NewDriver returns a Driver for height x width transforms in array.Float32 or array.Float64, which is valid until s is
// released. It fails if s cannot supply the buffers.
func NewDriver(
	executor host.Executor, s *hostmem.Scratch, computeDType array.DType, height, width int,
) (*Driver, error) {
	d, err := NewWorkerPool(executor, s, computeDType, height*width, max(height, width))
	if err != nil {
		return nil, err
	}
	return d, d.PlanTransforms(height, width)
}

// PlanTransforms sets PlanY and PlanX, and allocates each worker's FFTScratch.
func (d *Driver) PlanTransforms(height, width int) (err error) {
	d.PlanY, d.PlanX = GetPlan(height, d.ComputeDType, host.Level), GetPlan(width, d.ComputeDType, host.Level)
	for i := range d.Workers {
		d.Workers[i].FFTScratch = host.TryAllocateBytes(d.Scratch, max(d.PlanY.ScratchBytes, d.PlanX.ScratchBytes), &err)
	}
	return err
}

// CountBatches returns the number of batches that hold lineCount rows or columns.
func (d *Driver) CountBatches(lineCount int) int { return intmath.CeilDiv(lineCount, d.LaneCount) }

// RoundUpToLanes rounds n up to a multiple of LaneCount.
func (d *Driver) RoundUpToLanes(n int) int { return d.CountBatches(n) * d.LaneCount }

// ForEachBatch calls visit in parallel for every batch index below count. It returns the error of Poll or Progress.
func (d *Driver) ForEachBatch(count int, visit func(w *Worker, batch int)) error {
	if len(d.Workers) == 1 && d.Poll == nil && d.Progress == nil { // avoids the loop's overhead for small fields
		for batch := range count {
			visit(&d.Workers[0], batch)
		}
		return nil
	}
	var startedCount atomic.Int64
	return d.RunParallel(len(d.Workers), count, func(tasks iter.Seq[int]) error {
		w := &d.Workers[startedCount.Add(1)-1]
		for task := range tasks {
			visit(w, task)
		}
		return nil
	})
}

// Field holds the first RowCount rows of a complex array as row batches that are Pitch bytes apart. The other rows are
// zero.
type Field struct {
	Data            *byte
	RowCount, Pitch int
}

// NewField allocates a field of rowCount rows with undefined samples.
func (d *Driver) NewField(rowCount int) (f Field, err error) {
	width := d.PlanX.Length
	// An odd pitch distributes a column batch over the cache sets.
	f = Field{RowCount: rowCount, Pitch: (d.RoundUpToLanes(width) + 1) * ElementBytes}
	if f.Data, err = d.Scratch.Get(d.CountBatches(rowCount) * f.Pitch); err != nil {
		return f, err
	}
	for rowBatch := range d.CountBatches(rowCount) {
		Clear(f.RowBatch(rowBatch), width, d.RoundUpToLanes(width))
	}
	return f, nil
}

// RowBatch returns the address of the row batch at index i.
func (f Field) RowBatch(i int) *byte { return host.At(f.Data, i*f.Pitch) }

// GatherColumns fills batch with the column batch of f at index columnBatch, zero-padded to the length of PlanY.
func (d *Driver) GatherColumns(batch *byte, f Field, columnBatch int) {
	d.GatherColumnRange(batch, f, columnBatch, 0, f.RowCount)
}

// GatherColumnRange is GatherColumns for a field that is zero outside the rows in [firstRow, endRow). It reads only the
// row batches that contain those rows.
func (d *Driver) GatherColumnRange(batch *byte, f Field, columnBatch, firstRow, endRow int) {
	first, tileBytes := firstRow/d.LaneCount, d.LaneCount*ElementBytes
	Clear(batch, 0, first*d.LaneCount)
	for part := 0; part < ElementBytes && endRow > 0; part += simd.VectorBytes {
		d.transposeTiles(host.At(batch, first*tileBytes+part), ElementBytes, tileBytes,
			host.At(f.RowBatch(first), columnBatch*tileBytes+part), ElementBytes, f.Pitch, d.CountBatches(endRow)-first)
	}
	Clear(batch, endRow, d.RoundUpToLanes(d.PlanY.Length))
}

// ScatterColumns is the inverse of GatherColumns. It reads RoundUpToLanes(f.RowCount) elements of batch.
func (d *Driver) ScatterColumns(f Field, columnBatch int, batch *byte) {
	tileBytes := d.LaneCount * ElementBytes
	for part := 0; part < ElementBytes; part += simd.VectorBytes {
		d.transposeTiles(host.At(f.Data, columnBatch*tileBytes+part), ElementBytes, f.Pitch, host.At(batch, part),
			ElementBytes, tileBytes, d.CountBatches(f.RowCount))
	}
}

// LoadRows converts one row batch of the 2-D array src, of any dtype and strides. Each column becomes a vector, or a
// complex vector if src is complex. It writes RoundUpToLanes(columns) of them, with zeros beyond the last row and
// column.
func (w *Worker) LoadRows(dst *byte, src array.View, rowBatch int) {
	const vectorBytes = simd.VectorBytes
	first := w.countDirectFloats(src, rowBatch)
	w.transposeTiles(dst, vectorBytes, w.LaneCount*vectorBytes, w.locateRowBatch(src, rowBatch), src.Strides[0],
		vectorBytes, first/w.LaneCount)
	for end := w.countRowFloats(src); first < end; first += stagingFloatCount {
		floatCount := min(stagingFloatCount, end-first)
		clear(unsafe.Slice(w.staging, floatCount*vectorBytes))
		w.convertStaged(src, rowBatch, first, floatCount, host.Level.Conversion(src.DType.Real(), w.ComputeDType).Load)
		w.transposeTiles(host.At(dst, first*vectorBytes), vectorBytes, w.LaneCount*vectorBytes, w.staging,
			floatCount*w.ComputeDType.Size(), vectorBytes, floatCount/w.LaneCount)
	}
}

// StoreRows is the inverse of LoadRows.
func (w *Worker) StoreRows(dst array.View, rowBatch int, src *byte) {
	const vectorBytes = simd.VectorBytes
	first, store := w.countDirectFloats(dst, rowBatch), host.Level.Conversion(dst.DType.Real(), w.ComputeDType).Store
	w.transposeTiles(w.locateRowBatch(dst, rowBatch), dst.Strides[0], vectorBytes, src, vectorBytes,
		w.LaneCount*vectorBytes, first/w.LaneCount)
	for end := w.countRowFloats(dst); first < end; first += stagingFloatCount {
		floatCount := min(stagingFloatCount, end-first)
		w.transposeTiles(w.staging, floatCount*w.ComputeDType.Size(), vectorBytes, host.At(src, first*vectorBytes),
			vectorBytes, w.LaneCount*vectorBytes, floatCount/w.LaneCount)
		w.convertStaged(dst, rowBatch, first, floatCount,
			func(staging *byte, stagedStep int, stored *byte, storedStep, n int) {
				store(stored, storedStep, staging, stagedStep, n)
			})
	}
}

func (d *Driver) locateRowBatch(v array.View, rowBatch int) *byte {
	return host.At((*byte)(v.Data), rowBatch*d.LaneCount*v.Strides[0])
}

// countDirectFloats returns the number of floats in each row of rowBatch that are in whole tiles and need no staging.
func (d *Driver) countDirectFloats(v array.View, rowBatch int) int {
	const aliasingPitch = 2048 // rows at a multiple of this pitch map to the same cache set
	if v.DType.Real() != d.ComputeDType || v.Strides[1] != v.DType.Size() || (rowBatch+1)*d.LaneCount > v.Shape[0] ||
		v.Strides[0]%aliasingPitch == 0 {
		return 0
	}
	return v.Shape[1] * v.DType.Size() / simd.VectorBytes * d.LaneCount
}

// countRowFloats returns the number of floats in a row of v, rounded up to whole tiles.
func (d *Driver) countRowFloats(v array.View) int {
	return d.RoundUpToLanes(v.Shape[1]) * v.DType.Size() / v.DType.Real().Size()
}

// convertStaged calls convert with each staged row and the corresponding row of v in rowBatch, from the float at index
// first on. The staged rows are pitch floats apart.
func (w *Worker) convertStaged(v array.View, rowBatch, first, pitch int, convert simd.Convert) {
	size, storedSize := w.ComputeDType.Size(), v.DType.Real().Size()
	partCount := v.DType.Size() / storedSize
	runCount, step := partCount, v.Strides[1] // real and imaginary parts are separate runs unless the row is contiguous
	if step == v.DType.Size() {
		runCount, step = 1, storedSize
	}
	floatCount := min(pitch, partCount*v.Shape[1]-first)
	for lane := 0; floatCount > 0 && lane < min(w.LaneCount, v.Shape[0]-rowBatch*w.LaneCount); lane++ {
		row := host.At((*byte)(v.Data), (rowBatch*w.LaneCount+lane)*v.Strides[0]+first/partCount*v.Strides[1])
		for run := range runCount {
			convert(host.At(w.staging, (lane*pitch+run)*size), runCount*size, host.At(row, run*storedSize), step,
				floatCount/runCount)
		}
	}
}
