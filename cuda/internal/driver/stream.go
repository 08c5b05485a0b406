package driver

import (
	"cmp"
	"unsafe"

	"gofilters/cuda/internal/dl"
)

var (
	streamSynchronize   = declareFunction("cuStreamSynchronize")
	streamIsCapturing   = declareFunction("cuStreamIsCapturing")
	exchangeCaptureMode = declareFunction("cuThreadExchangeStreamCaptureMode")
	streamCreate        = declareFunction("cuStreamCreate")
	eventQuery          = declareFunction("cuEventQuery")
	eventDestroy        = declareFunction("cuEventDestroy_v2")
	eventCreate         = declareFunction("cuEventCreate")
	eventRecord         = declareFunction("cuEventRecord")
	eventSynchronize    = declareFunction("cuEventSynchronize")
	moduleLoadData      = declareFunction("cuModuleLoadData")
	moduleGetFunction   = declareFunction("cuModuleGetFunction")
	funcGetAttribute    = declareFunction("cuFuncGetAttribute")
	funcSetAttribute    = declareFunction("cuFuncSetAttribute")
	launchKernel        = declareFunction("cuLaunchKernel")
)

// Stream is a CUstream. 0 is the default stream.
type Stream uintptr

// Synchronize waits for the work that has been enqueued.
func (s Stream) Synchronize() error { return streamSynchronize.call(uintptr(s)) }

// GetPortableHandle returns a handle with which any thread can enqueue work in order with s. The handle of the
// per-thread default stream names a different stream on each thread, but all of them synchronise with the default
// stream.
func (s Stream) GetPortableHandle() Stream {
	const perThread = 2
	if s == perThread {
		return 0
	}
	return s
}

// IsCapturing reports whether the stream's work is being recorded in a CUDA graph. The default stream's cannot be.
func (s Stream) IsCapturing() bool {
	var status int32
	return s != 0 && streamIsCapturing.call(uintptr(s), uintptr(unsafe.Pointer(&status))) == nil && status != 0
}

// WithRelaxedCapture calls f, whose set-up calls then do not invalidate a capture that is in progress. The goroutine
// must be locked to its thread, as in Context.Do.
func WithRelaxedCapture(f func() error) error {
	const relaxed = 2
	mode := int32(relaxed)
	if err := exchangeCaptureMode.call(uintptr(unsafe.Pointer(&mode))); err != nil {
		return err
	}
	err := f()
	return cmp.Or(err, exchangeCaptureMode.call(uintptr(unsafe.Pointer(&mode))))
}

// NewStream creates a stream that does not synchronise with the default stream. It is never destroyed.
func NewStream() (s Stream, err error) {
	const nonBlocking = 1
	err = streamCreate.call(uintptr(unsafe.Pointer(&s)), nonBlocking)
	return s, err
}

// Event is a CUevent with timing disabled.
type Event uintptr

// NewEvent creates an event.
func NewEvent() (e Event, err error) {
	const disableTiming = 2
	err = eventCreate.call(uintptr(unsafe.Pointer(&e)), disableTiming)
	return e, err
}

// Record records the event after the work already enqueued on s.
func (e Event) Record(s Stream) error { return eventRecord.call(uintptr(e), uintptr(s)) }

// Synchronize waits for the event to complete, if it has been recorded.
func (e Event) Synchronize() error { return eventSynchronize.call(uintptr(e)) }

// IsComplete reports whether the work before the event has completed.
func (e Event) IsComplete() (bool, error) {
	const notReady = 600
	status := eventQuery.Call(uintptr(e))
	if int32(status) == notReady {
		return false, nil
	}
	return true, eventQuery.checkStatus(status)
}

// Destroy frees the event.
func (e Event) Destroy() error { return eventDestroy.call(uintptr(e)) }

// Kernel is a CUfunction that takes one struct by value.
type Kernel uintptr

// LoadKernel loads cubin permanently and returns its entry point name. A block may then use maxSharedBytes of static
// and dynamic shared memory in total.
func LoadKernel(cubin []byte, name string, maxSharedBytes int) (k Kernel, err error) {
	const staticShared, maxDynamicShared = 1, 8
	var module uintptr
	var staticBytes int32
	if err := moduleLoadData.call(uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&cubin[0]))); err != nil {
		return 0, err
	}
	if err := moduleGetFunction.call(uintptr(unsafe.Pointer(&k)), module, uintptr(dl.CString(name))); err != nil {
		return 0, err
	}
	if err := funcGetAttribute.call(uintptr(unsafe.Pointer(&staticBytes)), staticShared, uintptr(k)); err != nil {
		return 0, err
	}
	return k, funcSetAttribute.call(uintptr(k), maxDynamicShared, uintptr(maxSharedBytes-int(staticBytes)))
}

// Grid is a launch configuration.
type Grid struct {
	Blocks, Threads int
	SharedBytes     int // dynamic shared memory per block
}

// Launch enqueues the kernel. args points to a Go struct that begins with the kernel's parameter.
func (k Kernel) Launch(g Grid, s Stream, args unsafe.Pointer) error {
	return launchKernel.call(uintptr(k), uintptr(g.Blocks), 1, 1, uintptr(g.Threads), 1, 1, uintptr(g.SharedBytes),
		uintptr(s), uintptr(unsafe.Pointer(&args)), 0)
}
