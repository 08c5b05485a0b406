package host

import (
	"iter"
	"sync/atomic"

	"gofilters/gofilters/array"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

// Workspace is an Executor with the scratch memory of one call. It implements op.Workspace.
type Workspace struct {
	Executor
	Scratch hostmem.Scratch
	budget  hostmem.Budget // of Scratch; inline, which saves a small call an allocation
}

// Initialize prepares the zero Workspace w for e. The caller must release w.Scratch, and must not copy w.
func (w *Workspace) Initialize(e Executor) {
	w.Executor, w.budget.Limit, w.Scratch.Budget = e, e.MemoryLimit, &w.budget
}

// WithWorkspace calls f with a new Workspace, and then releases it. It returns a fault.Value error instead if one of
// views is not in host memory.
func (e Executor) WithWorkspace(f func(w *Workspace) error, views ...array.View) error {
	if err := CheckOnHost(views...); err != nil {
		return err
	}
	var w Workspace
	w.Initialize(e)
	defer w.Scratch.Release()
	return f(&w)
}

// AllocateTemporary implements op.Workspace.
func (w *Workspace) AllocateTemporary(dtype array.DType, shape []int) (array.View, error) {
	return AllocateArray(&w.Scratch, dtype, shape)
}

// CopyIfOverlapping returns src, or a row-major copy of it if it overlaps dst.
func (w *Workspace) CopyIfOverlapping(dst, src array.View) (array.View, error) {
	if !dst.Overlaps(src) {
		return src, nil
	}
	return op.Clone(w, src)
}

// ParallelFor runs taskCount tasks that cover sampleCount samples in total. Each worker has its own buffer of
// bufferBytes. The number of workers is proportional to sampleCount, and is limited so that the buffers fit both the
// size of a float64 copy of the samples (at least minScratchBudget) and a quarter of MemoryLimit.
func (w *Workspace) ParallelFor(sampleCount, taskCount, bufferBytes int, run func(task int, buffer *byte)) error {
	const samplesPerWorker, minScratchBudget = 1 << 15, 256 << 20
	budget := max(8*sampleCount, minScratchBudget)
	if w.MemoryLimit > 0 {
		budget = min(budget, w.MemoryLimit/4)
	}
	workerCount := min(w.MaxWorkers(), intmath.CeilDiv(sampleCount, samplesPerWorker), budget/max(bufferBytes, 1))
	// Only the first buffer is required, so that an allocation failure cannot end the call after a task has written.
	firstScratch := hostmem.Scratch{Budget: w.Scratch.Budget}
	defer firstScratch.Release()
	firstBuffer, err := firstScratch.Get(bufferBytes)
	if err != nil {
		return err
	}
	var isFirstBufferTaken atomic.Bool
	return w.RunParallel(max(workerCount, 1), taskCount, func(tasks iter.Seq[int]) (err error) {
		buffer, scratch := firstBuffer, hostmem.Scratch{Budget: w.Scratch.Budget}
		defer scratch.Release()
		if isFirstBufferTaken.Swap(true) {
			if buffer, err = scratch.Get(bufferBytes); err != nil {
				return nil
			}
		}
		for task := range tasks {
			run(task, buffer)
		}
		return nil
	})
}
