package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Waking a thread takes as long as filtering a small image. So an idle goroutine spins for up to spinTimeout: a caller
// whose workers are finishing, or a worker that the next Run may need.
const spinTimeout = 400 * time.Microsecond

// workerSlot is where a worker waits for its next task group. It holds nil if it is unclaimed, idleSentinel while the
// worker waits, and then the group. Each has its own cache lines, so that dispatching a group needs no lock.
type workerSlot struct {
	atomic.Pointer[taskGroup]
	_ [120]byte
}

var (
	slots        [255]workerSlot
	idleSentinel = new(taskGroup)
)

// spinUntil reports whether isDone became true within spinTimeout. It does not yield to the kernel: on a busy machine
// that causes threads to be preempted in the middle of their tasks.
func spinUntil(isDone func() bool) bool {
	if isDone() {
		return true
	}
	for start := time.Now(); time.Since(start) < spinTimeout; {
		if isDone() {
			return true
		}
	}
	return false
}

// startWorkers assigns workerCount workers to g: idle ones if possible, and otherwise new goroutines.
func startWorkers(g *taskGroup, workerCount int) {
	if workerCount <= 0 {
		return
	}
	// More spinning workers would leave the caller without a core.
	g.slots = slots[:min(runtime.GOMAXPROCS(0)-1, len(slots))]
	for i := 0; i < len(g.slots) && workerCount > 0; i++ {
		if s := &g.slots[i]; s.Load() == idleSentinel && s.CompareAndSwap(idleSentinel, g) {
			workerCount--
		}
	}
	for range workerCount {
		go runWorker(g)
	}
	if workerCount > 0 {
		go func() {}() // Go's scheduler delays stealing the newest goroutine, so the last one is a dummy
	}
}

// runWorker runs the tasks of g and of the following groups, until none arrives within spinTimeout.
func runWorker(g *taskGroup) {
	for own := (*workerSlot)(nil); ; g = own.Load() {
		// The worker marks its slot idle before Run returns, so that the next Run can reuse it.
		g.runTasks(func() { own = claimSlot(own, g.slots) })
		hasGroup := func() bool { return own.Load() != idleSentinel }
		if own == nil || !spinUntil(hasGroup) && own.CompareAndSwap(idleSentinel, nil) {
			return
		}
	}
}

// claimSlot marks the worker's own slot idle, or if that is nil claims one of candidates. It returns the slot, or nil
// if none is free.
func claimSlot(own *workerSlot, candidates []workerSlot) *workerSlot {
	if own != nil {
		own.Store(idleSentinel)
		return own
	}
	for i := range candidates {
		if s := &candidates[i]; s.Load() == nil && s.CompareAndSwap(nil, idleSentinel) {
			return s
		}
	}
	return nil
}
