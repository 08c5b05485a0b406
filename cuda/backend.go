// Package cuda is the back end for NVIDIA GPUs.
//
// The driver and the NVRTC compiler are loaded on first use, so a program that imports this package starts without
// them. Compiled kernels are cached in GOFILTERS_CACHE_DIR, by default gofilters in the user's cache directory.
package cuda

import (
	"gofilters/cuda/internal/driver"
	"gofilters/cuda/internal/launch"
)

// Backend is the back end for one GPU. Get one from Open; copies of it may have different settings.
//
// Arrays may be on that GPU or on the host. If the destination is on the GPU, a call returns once its work is enqueued.
// If it is on the host, the call returns when the result is there.
type Backend struct {
	Info
	// Stream is the CUstream on which work is enqueued; 0 is the default stream. The per-thread default stream needs a
	// goroutine that is locked to its thread.
	Stream uintptr
	// Threads limits the goroutines that transfer host arrays; 0 means GOMAXPROCS.
	Threads int
	// MemoryLimit bounds the bytes of GPU memory that one call allocates; 0 means no limit.
	MemoryLimit int
	// Poll, if set, is called frequently on the caller's goroutine. Its error ends the call, with an incomplete result.
	Poll func() error

	gpu *launch.GPU
}

// Open returns the back end for the GPU with the given ordinal, or a fault.Unavailable error. Only the first call for
// an ordinal initialises the GPU.
func Open(ordinal int) (Backend, error) {
	gpu, err := launch.OpenGPU(ordinal)
	if err != nil {
		return Backend{}, err
	}
	return Backend{Info: Info(gpu.Info), gpu: gpu}, nil
}

func (b Backend) newExecutor() launch.Executor {
	return launch.Executor{
		GPU: b.gpu, Stream: driver.Stream(b.Stream), Threads: b.Threads, MemoryLimit: b.MemoryLimit, Poll: b.Poll,
	}
}

// Wait returns when the work on b.Stream has completed. It returns a fault.Unavailable error during a graph capture.
func (b Backend) Wait() error { return b.newExecutor().SynchronizeStream() }

// WaitAll returns when the work on all streams of the GPU has completed.
func (b Backend) WaitAll() error { return b.gpu.SynchronizeDevice() }
