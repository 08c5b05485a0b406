package fft

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/op"
)

// Run runs o. It sorts the spectrum into natural order.
func Run(executor host.Executor, o *op.FFT) error {
	dst, src := o.Dst, o.Src
	sort := (*Plan).Sort
	if o.IsInverse { // the forward transform, with negated frequencies
		sort = (*Plan).SortNegated
	}
	return executor.WithWorkspace(func(w *host.Workspace) error {
		d, err := NewDriver(executor, &w.Scratch, src.DType.Real(), src.Shape[0], src.Shape[1])
		if err != nil {
			return err
		}
		return d.transformSorted(dst, src, sort)
	}, dst, src)
}

func (d *Driver) transformSorted(dst, src array.View, sort func(p *Plan, dst, src *byte)) error {
	f, err := d.NewField(src.Shape[0])
	if err != nil {
		return err
	}
	rowBatchCount, columnBatchCount := d.CountBatches(src.Shape[0]), d.CountBatches(src.Shape[1])
	err = d.ForEachBatch(rowBatchCount, func(w *Worker, rowBatch int) {
		w.LoadRows(w.Batch, src, rowBatch)
		d.PlanX.Forward(w.Batch, w.FFTScratch)
		sort(d.PlanX, f.RowBatch(rowBatch), w.Batch)
	})
	if err != nil {
		return err
	}
	err = d.ForEachBatch(columnBatchCount, func(w *Worker, columnBatch int) {
		d.GatherColumns(w.Batch, f, columnBatch)
		d.PlanY.Forward(w.Batch, w.FFTScratch)
		sort(d.PlanY, w.Buffer, w.Batch)
		d.ScatterColumns(f, columnBatch, w.Buffer)
	})
	if err != nil {
		return err
	}
	return d.ForEachBatch(rowBatchCount, func(w *Worker, rowBatch int) {
		w.StoreRows(dst, rowBatch, f.RowBatch(rowBatch))
	})
}
