package retrieval

import (
	"iter"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/retrieval"
)

// rowsPerTask is a multiple of the lane count, so that each row batch is written by one worker.
const rowsPerTask = 16

// forEachRowBuffer calls visit in parallel for each row index of the 2-D shape, with two buffers of shape[1] values.
func forEachRowBuffer(
	executor host.Executor, budget *hostmem.Budget, shape []int, visit func(y int, row, buffer []float64),
) error {
	const samplesPerWorker = 1 << 15
	height, width := shape[0], shape[1]
	workerCount := min(executor.MaxWorkers(), intmath.CeilDiv(height*width, samplesPerWorker))
	return executor.RunParallel(workerCount, intmath.CeilDiv(height, rowsPerTask), func(tasks iter.Seq[int]) error {
		scratch := hostmem.Scratch{Budget: budget}
		defer scratch.Release()
		buffers, err := host.AllocateSlice[float64](&scratch, 2*width)
		if err != nil {
			return err
		}
		for task := range tasks {
			for y := task * rowsPerTask; y < min((task+1)*rowsPerTask, height); y++ {
				visit(y, buffers[:width], buffers[width:])
			}
		}
		return nil
	})
}

// forEachRow calls visit in parallel with each row of the real 2-D array v.
func forEachRow(driver *fft.Driver, v array.View, visit func(y int, row []float64)) error {
	return forEachRowBuffer(driver.Executor, driver.Scratch.Budget, v.Shape, func(y int, row, _ []float64) {
		host.ReadRow(row, v, y)
		visit(y, row)
	})
}

// computeStatistics returns the statistics of the image v or, if v is nil, of an image of ones with the given shape.
func computeStatistics(
	w *host.Workspace, v *array.View, shape []int, withRoots bool,
) (retrieval.ImageStatistics, error) {
	if v == nil {
		return retrieval.NewUniformStatistics(shape), nil
	}
	var total retrieval.ImageStatistics
	if err := host.CheckOnHost(*v); err != nil {
		return total, err
	}
	partials := make([]retrieval.ImageStatistics, intmath.CeilDiv(shape[0], rowsPerTask))
	err := forEachRowBuffer(w.Executor, w.Scratch.Budget, shape, func(y int, row, above []float64) {
		if y%2 == 1 { // a task visits its rows in order, so the two buffers alternate
			row, above = above, row
		}
		switch {
		case y == 0:
			above = nil
		case y%rowsPerTask == 0:
			host.ReadRow(above, *v, y-1)
		}
		host.ReadRow(row, *v, y)
		partials[y/rowsPerTask].AddRow(row, above, withRoots)
	})
	for _, partial := range partials {
		total.Add(partial)
	}
	return total, err
}
