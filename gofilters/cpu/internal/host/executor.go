// Package host holds the infrastructure that the families of the CPU back end share: the parallel loop, scratch
// memory, copies and tiles.
package host

import (
	"iter"
	"runtime"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/parallel"
)

// Level is the instruction set in use. It must not change while an operation runs.
var Level = simd.DetectLevel()

// Executor runs parallel loops within the limits of one call. It is a conversion of cpu.Backend, which documents the
// fields.
type Executor struct {
	Threads     int
	MemoryLimit int
	InFileOrder bool
	Poll        func() error
	Progress    plan.Progress
}

// MaxWorkers returns the maximum number of goroutines that a call uses.
func (e Executor) MaxWorkers() int {
	if e.Threads > 0 {
		return e.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// RunParallel is parallel.Run, with calls of e.Progress and e.Poll between the tasks.
func (e Executor) RunParallel(workerCount, taskCount int, work func(tasks iter.Seq[int]) error) error {
	return parallel.Run(workerCount, taskCount, func(task int) error {
		if err := e.Progress.Report(task, taskCount); err != nil || e.Poll == nil {
			return err
		}
		return e.Poll()
	}, work)
}

// CheckOnHost returns a fault.Value error if one of views is not in host memory.
func CheckOnHost(views ...array.View) error {
	for _, v := range views {
		if v.Device != array.Host {
			return fault.Value.Errorf("the CPU back end cannot access an array on %v", v.Device)
		}
	}
	return nil
}
