// Package cpu is the back end that runs operations on the processor's cores, with AVX-512 or AVX2 where available.
//
// The environment variable GOFILTERS_SIMD (portable, avx2 or avx512) limits the instruction set.
package cpu

import (
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
)

// Backend is the CPU back end. Its zero value is ready to use. Results do not depend on the number of threads.
type Backend struct {
	// Threads is the maximum number of goroutines in one call. 0 selects GOMAXPROCS, which respects CPU affinity and
	// container quotas.
	Threads int
	// MemoryLimit is the maximum number of bytes of scratch memory in one call, or 0 for no limit.
	MemoryLimit int
	// InFileOrder makes separable filters finish each slab along axis 0 before starting the next. That is slightly
	// slower in memory, but avoids reading and writing the pages of a memory-mapped file repeatedly.
	InFileOrder bool
	// Poll, if not nil, is called between tasks on the caller's goroutine. An error from it ends the call, and leaves the
	// result incomplete.
	Poll func() error
	// Progress, if not nil, receives the progress of each parallel loop of a call.
	Progress plan.Progress
}

// Workers returns the maximum number of goroutines that a call uses.
func (b Backend) Workers() int { return host.Executor(b).MaxWorkers() }

// InstructionSet returns the name of the SIMD instruction set in use.
func InstructionSet() string { return host.Level.String() }

// SelectInstructionSet reads GOFILTERS_SIMD again. It must not run concurrently with Backend.Run.
func SelectInstructionSet() { host.Level = simd.DetectLevel() }

// FourierWork estimates the cost of a height x width FFT, in samples times radix-2 stages.
func FourierWork(height, width int) float64 {
	return float64(height*width) * (fft.EstimateCost(height) + fft.EstimateCost(width))
}
