package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gofilters/gofilters/fault"
	"gofilters/internal/hostmem"
)

// The Go runtime aborts the process if it cannot grow its heap or start a thread. So under RLIMIT_AS or RLIMIT_DATA a
// call first checks that there is address space for both.
const (
	heapHeadroomBytes  = 96 << 20 // one 64 MiB heap arena with its metadata, and the stacks of additional threads
	mallocArenaBytes   = 64 << 20 // glibc reserves it for each new thread
	defaultStackSize   = 8 << 20
	runtimeThreadCount = 4 // besides the GOMAXPROCS that run Go code

	// A check costs two system calls, so calls on at most maxSmallSampleCount share one in each checkInterval.
	maxSmallSampleCount = 1 << 14
	checkInterval       = time.Millisecond
)

var addressSpace struct {
	sync.Mutex
	nextCheckTime atomic.Int64 // in nanoseconds since loadTime
	defaultProcs  int          // GOMAXPROCS before it was lowered to fit, or 0
}

// checkAddressSpaceBeforeCall runs checkAddressSpace for a call on sampleCount host samples, unless the call is
// small and a check has succeeded within checkInterval.
func checkAddressSpaceBeforeCall(sampleCount int) error {
	elapsed := time.Since(loadTime)
	if sampleCount <= maxSmallSampleCount && elapsed < time.Duration(addressSpace.nextCheckTime.Load()) {
		return nil
	}
	err := checkAddressSpace()
	if err == nil {
		elapsed += checkInterval
	}
	addressSpace.nextCheckTime.Store(int64(elapsed))
	return err
}

// checkAddressSpace lowers GOMAXPROCS until the threads fit in the free address space, or restores it. It returns a
// fault.Memory error if even one thread does not fit.
func checkAddressSpace() error {
	addressSpace.Lock()
	defer addressSpace.Unlock()
	isLimited := getSoftLimit(unix.RLIMIT_AS) != unix.RLIM_INFINITY || getSoftLimit(unix.RLIMIT_DATA) != unix.RLIM_INFINITY
	if !isLimited && addressSpace.defaultProcs == 0 {
		return nil
	}
	defaultProcs, stackSize := max(addressSpace.defaultProcs, runtime.GOMAXPROCS(0)), defaultStackSize
	if limit := getSoftLimit(unix.RLIMIT_STACK); limit != unix.RLIM_INFINITY {
		stackSize = int(limit)
	}
	startedThreadCount, _ := runtime.ThreadCreateProfile(nil)
	for procs := defaultProcs; ; procs /= 2 {
		requiredBytes := heapHeadroomBytes + max(procs+runtimeThreadCount-startedThreadCount, 0)*(stackSize+mallocArenaBytes)
		switch {
		case isLimited && !hostmem.CanMap(requiredBytes):
			if procs == 1 {
				return fault.Memory.Errorf("less than %d MiB of address space is free under RLIMIT_AS or RLIMIT_DATA "+
					"(ulimit -v or -d), and gofilters needs that much besides its arrays", requiredBytes>>20)
			}
			continue
		case procs < defaultProcs:
			addressSpace.defaultProcs = defaultProcs
			runtime.GOMAXPROCS(procs)
		case addressSpace.defaultProcs != 0:
			addressSpace.defaultProcs = 0
			runtime.GOMAXPROCS(procs)
		}
		return nil
	}
}

// getSoftLimit returns the soft limit on resource.
func getSoftLimit(resource int) uint64 {
	limit := unix.Rlimit{Cur: unix.RLIM_INFINITY}
	_ = unix.Getrlimit(resource, &limit) // fails only for an unknown resource
	return limit.Cur
}

// pollDesign is the plan.Poll of filter designs, whose long kernels are on the Go heap.
func pollDesign() error {
	if err := checkAddressSpace(); err != nil {
		return err
	}
	return pollSignals()
}
