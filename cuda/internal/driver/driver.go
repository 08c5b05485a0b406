// Package driver binds the part of the CUDA driver API that gofilters uses.
//
// Call Load first. Functions that act on memory, streams, events or kernels need a current context: see Context.Do.
package driver

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"gofilters/cuda/internal/dl"
	"gofilters/gofilters/fault"
)

var declaredFunctions []*dl.Func

type function struct{ dl.Func }

func declareFunction(name string) *function {
	f := &function{dl.Func{Name: name}}
	declaredFunctions = append(declaredFunctions, &f.Func)
	return f
}

var (
	initialize         = declareFunction("cuInit")
	getVersion         = declareFunction("cuDriverGetVersion")
	getErrorString     = declareFunction("cuGetErrorString")
	deviceGetCount     = declareFunction("cuDeviceGetCount")
	deviceGet          = declareFunction("cuDeviceGet")
	deviceGetName      = declareFunction("cuDeviceGetName")
	deviceTotalMem     = declareFunction("cuDeviceTotalMem_v2")
	deviceGetAttribute = declareFunction("cuDeviceGetAttribute")
	primaryCtxRetain   = declareFunction("cuDevicePrimaryCtxRetain")
	primaryCtxRelease  = declareFunction("cuDevicePrimaryCtxRelease_v2")
	ctxPush            = declareFunction("cuCtxPushCurrent_v2")
	ctxPop             = declareFunction("cuCtxPopCurrent_v2")
	ctxSynchronize     = declareFunction("cuCtxSynchronize")
)

// Status codes.
const (
	outOfMemory    = 2
	notInitialized = 3
	notSupported   = 801
)

// ErrNotSupported is wrapped by the error of a function that the GPU or its driver does not provide.
var ErrNotSupported = errors.New("operation not supported")

//go:uintptrescapes
func (f *function) call(args ...uintptr) error { return f.checkStatus(f.Call(args...)) }

func (f *function) checkStatus(status uintptr) error {
	if int32(status) == 0 {
		return nil
	}
	if int32(status) == outOfMemory {
		return fault.Memory.Errorf("the GPU is out of memory (%s)", f.Name)
	}
	if int32(status) == notSupported {
		return fmt.Errorf("%s: CUDA error %d: %w", f.Name, notSupported, ErrNotSupported)
	}
	var message uintptr
	getErrorString.Call(status, uintptr(unsafe.Pointer(&message)))
	return fmt.Errorf("%s: CUDA error %d: %s", f.Name, int32(status), dl.GoString(message))
}

// Load loads and initialises the driver, or returns a fault.Unavailable error.
var Load = sync.OnceValue(func() error {
	const advice = "the GPU needs an NVIDIA card and its driver, version 525 or later"
	library, err := dl.Open("libcuda.so.1")
	if err == nil {
		err = library.Bind(declaredFunctions...)
	}
	if err != nil {
		return fault.Unavailable.Errorf("the NVIDIA driver cannot be loaded (%v): %s", err, advice)
	}
	status := initialize.Call(0)
	if int32(status) == notInitialized {
		return fault.Unavailable.Errorf("CUDA cannot start (%v). It does not survive a fork: if the parent process has "+
			"used the GPU, start workers with the spawn or forkserver method", initialize.checkStatus(status))
	}
	if err := initialize.checkStatus(status); err != nil {
		return fault.Unavailable.Errorf("CUDA cannot start (%v): %s, and CUDA_VISIBLE_DEVICES must not hide it", err, advice)
	}
	return nil
})

// GetVersion returns the newest CUDA version that the driver supports, as 1000*major + 10*minor.
func GetVersion() (int, error) {
	var version int32
	err := getVersion.call(uintptr(unsafe.Pointer(&version)))
	return int(version), err
}

// GetDeviceCount returns the number of GPUs.
func GetDeviceCount() (int, error) {
	var count int32
	err := deviceGetCount.call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// Device is a GPU.
type Device int32

// GetDevice returns the GPU with the given ordinal.
func GetDevice(ordinal int) (d Device, err error) {
	err = deviceGet.call(uintptr(unsafe.Pointer(&d)), uintptr(ordinal))
	return d, err
}

// GetName returns the GPU's model name.
func (d Device) GetName() (string, error) {
	var name [256]byte
	err := deviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(d))
	return unix.ByteSliceToString(name[:]), err
}

// GetTotalMemory returns the GPU's memory in bytes.
func (d Device) GetTotalMemory() (bytes int, err error) {
	err = deviceTotalMem.call(uintptr(unsafe.Pointer(&bytes)), uintptr(d))
	return bytes, err
}

// Attribute is a CUdevice_attribute.
type Attribute int

// The attributes in use.
const (
	MultiprocessorCount Attribute = 16
	CapabilityMajor     Attribute = 75
	CapabilityMinor     Attribute = 76
	SharedMemoryOptIn   Attribute = 97
)

// GetAttribute returns a property of the GPU.
func (d Device) GetAttribute(a Attribute) (int, error) {
	var value int32
	err := deviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), uintptr(a), uintptr(d))
	return int(value), err
}

// Context is a CUcontext.
type Context uintptr

// RetainPrimaryContext returns the context that the CUDA runtime, and so CuPy, PyTorch and JAX, use for the GPU.
func (d Device) RetainPrimaryContext() (c Context, err error) {
	err = primaryCtxRetain.call(uintptr(unsafe.Pointer(&c)), uintptr(d))
	return c, err
}

// ReleasePrimaryContext undoes one RetainPrimaryContext. The driver destroys the context with its last reference.
func (d Device) ReleasePrimaryContext() error { return primaryCtxRelease.call(uintptr(d)) }

// Do calls f with c current, and then restores the thread's previous context.
func (c Context) Do(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := ctxPush.call(uintptr(c)); err != nil {
		return err
	}
	defer ctxPop.Call(0)
	return f()
}

// Synchronize waits for every stream of the current context.
func Synchronize() error { return ctxSynchronize.call() }
