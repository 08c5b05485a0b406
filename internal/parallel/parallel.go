// Package parallel distributes numbered tasks over goroutines, and converts their panics to errors.
package parallel

import (
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Run calls work once on each of up to workerCount goroutines, including the caller's, and waits for those that started
// before the caller finished. Each ranges over its sequence, and together they receive every index below taskCount
// once.
//
// The caller's goroutine calls poll, unless it is nil, before each of its tasks. After an error or a panic in either
// function no further task is dispatched, and the first error is returned.
func Run(workerCount, taskCount int, poll func(task int) error, work func(tasks iter.Seq[int]) error) error {
	g := &taskGroup{taskCount: taskCount, work: work}
	startWorkers(g, min(workerCount, taskCount)-1)
	g.recordError(RecoverPanic(func() error { return work(g.claimTasks(poll)) }))
	if !spinUntil(g.openLock.TryLock) {
		g.openLock.Lock()
	}
	if err := g.firstError.Load(); err != nil {
		return *err
	}
	return nil
}

type taskGroup struct {
	taskCount  int
	work       func(tasks iter.Seq[int]) error
	next       atomic.Int64
	firstError atomic.Pointer[error]
	openLock   sync.RWMutex // workers hold the read lock while they run; the caller locks it to close the group
	slots      []workerSlot // where its workers may wait for the next group
}

// runTasks runs tasks of the group unless it is closed, and then calls onDone before Run can return.
func (g *taskGroup) runTasks(onDone func()) {
	if g.openLock.TryRLock() {
		defer g.openLock.RUnlock()
		g.recordError(RecoverPanic(func() error { return g.work(g.claimTasks(nil)) }))
	}
	onDone()
}

func (g *taskGroup) recordError(err error) {
	if err != nil {
		g.firstError.CompareAndSwap(nil, new(err))
	}
}

func (g *taskGroup) claimTasks(poll func(task int) error) iter.Seq[int] {
	return func(yield func(int) bool) {
		for {
			task := int(g.next.Add(1)) - 1
			if task < g.taskCount && poll != nil {
				g.recordError(poll(task))
			}
			if task >= g.taskCount || g.firstError.Load() != nil || !yield(task) {
				return
			}
		}
	}
}

// MemoryFault is an access to an invalid address, such as one beyond the end of a truncated mapped file.
type MemoryFault struct {
	error
	Address uintptr
}

// RecoverPanic calls f and returns its error, or its panic as an error. A memory fault gives a *MemoryFault.
func RecoverPanic(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
			if fault, ok := cause.(interface{ Addr() uintptr }); ok {
				err = &MemoryFault{err, fault.Addr()}
			}
		}
	}()
	return f()
}
