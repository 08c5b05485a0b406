package driver

import (
	"cmp"
	"unsafe"
)

var (
	poolCreate          = declareFunction("cuMemPoolCreate")
	poolDestroy         = declareFunction("cuMemPoolDestroy")
	memAlloc            = declareFunction("cuMemAlloc_v2")
	memFree             = declareFunction("cuMemFree_v2")
	poolSetAttribute    = declareFunction("cuMemPoolSetAttribute")
	poolGetAttribute    = declareFunction("cuMemPoolGetAttribute")
	memGetInfo          = declareFunction("cuMemGetInfo_v2")
	poolTrimTo          = declareFunction("cuMemPoolTrimTo")
	allocFromPool       = declareFunction("cuMemAllocFromPoolAsync")
	freeAsync           = declareFunction("cuMemFreeAsync")
	pointerGetAttribute = declareFunction("cuPointerGetAttribute")
	hostAlloc           = declareFunction("cuMemHostAlloc")
	copyToDevice        = declareFunction("cuMemcpyHtoDAsync_v2")
	copyToHost          = declareFunction("cuMemcpyDtoHAsync_v2")
	copyOnDevice        = declareFunction("cuMemcpyDtoDAsync_v2")
	setBytes            = declareFunction("cuMemsetD8Async")
)

// Pool is a CUmemoryPool: GPU memory that is allocated and freed in stream order.
type Pool uintptr

// NewPool creates a pool on the GPU with the given ordinal. At each synchronisation, the pool releases its unused
// memory above retainedBytes. On a GPU without memory pools it returns 0 and ErrNotSupported.
func NewPool(ordinal, retainedBytes int) (p Pool, err error) {
	const pinned, onDevice, releaseThreshold = 1, 1, 4
	properties := struct {
		allocType, handleTypes, locationType, locationID int32
		_                                                [72]byte
	}{allocType: pinned, locationType: onDevice, locationID: int32(ordinal)}
	if err := poolCreate.call(uintptr(unsafe.Pointer(&p)), uintptr(unsafe.Pointer(&properties))); err != nil {
		return 0, err
	}
	return p, poolSetAttribute.call(uintptr(p), releaseThreshold, uintptr(unsafe.Pointer(&retainedBytes)))
}

// Alloc returns memory that is valid for work enqueued on s after this call, or a fault.Memory error.
func (p Pool) Alloc(bytes int, s Stream) (data unsafe.Pointer, err error) {
	err = allocFromPool.call(uintptr(unsafe.Pointer(&data)), uintptr(bytes), uintptr(p), uintptr(s))
	return data, err
}

// GetUsage returns the bytes that the pool has reserved, and how many of them are allocated.
func (p Pool) GetUsage() (reserved, used int, err error) {
	const reservedCurrent, usedCurrent = 5, 7
	err = cmp.Or(
		poolGetAttribute.call(uintptr(p), reservedCurrent, uintptr(unsafe.Pointer(&reserved))),
		poolGetAttribute.call(uintptr(p), usedCurrent, uintptr(unsafe.Pointer(&used))),
	)
	return reserved, used, err
}

// GetFreeMemory returns the free bytes on the current context's GPU.
func GetFreeMemory() (free int, err error) {
	var total int
	err = memGetInfo.call(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// Trim releases the pool's unused memory.
func (p Pool) Trim() error { return poolTrimTo.call(uintptr(p), 0) }

// Free returns data to the pool once the work already enqueued on s has completed.
func (Pool) Free(data unsafe.Pointer, s Stream) error {
	return freeAsync.call(uintptr(data), uintptr(s))
}

// Destroy frees the pool once its allocations are freed.
func (p Pool) Destroy() error { return poolDestroy.call(uintptr(p)) }

// Alloc returns memory outside any pool, or a fault.Memory error.
func Alloc(bytes int) (data unsafe.Pointer, err error) {
	err = memAlloc.call(uintptr(unsafe.Pointer(&data)), uintptr(bytes))
	return data, err
}

// Free frees memory from Alloc. No work that uses it may be pending.
func Free(data unsafe.Pointer) error { return memFree.call(uintptr(data)) }

// GetPointerOrdinal returns the ordinal of the GPU that holds data. It needs no context.
func GetPointerOrdinal(data unsafe.Pointer) (int, error) {
	const deviceOrdinal = 9
	var ordinal int32
	err := pointerGetAttribute.call(uintptr(unsafe.Pointer(&ordinal)), deviceOrdinal, uintptr(data))
	return int(ordinal), err
}

// AllocPinned returns page-locked host memory, which is never freed.
func AllocPinned(bytes int) (data unsafe.Pointer, err error) {
	err = hostAlloc.call(uintptr(unsafe.Pointer(&data)), uintptr(bytes), 0)
	return data, err
}

// Upload enqueues a host-to-device copy. If src is not pinned, it has been read when Upload returns.
func (s Stream) Upload(dst, src unsafe.Pointer, bytes int) error {
	return copyToDevice.call(uintptr(dst), uintptr(src), uintptr(bytes), uintptr(s))
}

// Download enqueues a device-to-host copy. If dst is not pinned, it has been written when Download returns.
func (s Stream) Download(dst, src unsafe.Pointer, bytes int) error {
	return copyToHost.call(uintptr(dst), uintptr(src), uintptr(bytes), uintptr(s))
}

// SetZero enqueues the zeroing of memory on the GPU.
func (s Stream) SetZero(dst unsafe.Pointer, bytes int) error {
	return setBytes.call(uintptr(dst), 0, uintptr(bytes), uintptr(s))
}

// Copy enqueues a device-to-device copy.
func (s Stream) Copy(dst, src unsafe.Pointer, bytes int) error {
	return copyOnDevice.call(uintptr(dst), uintptr(src), uintptr(bytes), uintptr(s))
}
