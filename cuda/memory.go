package cuda

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
)

// Alloc returns an uninitialised row-major array in GPU memory, for use on b.Stream, or a fault.Memory error.
func (b Backend) Alloc(dtype array.DType, shape ...int) (v array.View, err error) {
	v = array.Dense(nil, dtype, b.Device, shape...)
	v.Data, err = b.newExecutor().AllocateMemory(v.Bytes())
	return v, err
}

// Free frees data, the Data of an array from Alloc, once the work already enqueued on b.Stream has completed.
func (b Backend) Free(data unsafe.Pointer) error { return b.newExecutor().FreeMemory(data) }

// Available estimates how many bytes can still be allocated.
func (b Backend) Available() (bytes int, err error) { return b.gpu.GetAvailableBytes() }

// Reserved returns the bytes in this package's memory pools on all GPUs, whether allocated or retained for later calls.
func Reserved() (bytes int, err error) { return launch.GetReservedBytes() }

// Trim waits for every GPU that has been opened, and releases the memory that is retained for later calls.
func Trim() error { return launch.TrimPools() }
