package launch

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"unsafe"

	"gofilters/cuda/internal/driver"
	"gofilters/gofilters/fault"
)

// AllocateMemory returns byteCount bytes for use on e.Stream, or a fault.Memory error.
func (e Executor) AllocateMemory(byteCount int) (data unsafe.Pointer, err error) {
	err = e.runSetUp(func() (err error) {
		data, err = e.allocateBytes(byteCount)
		return err
	})
	return data, err
}

func (e Executor) allocateBytes(byteCount int) (data unsafe.Pointer, err error) {
	if e.pool != 0 {
		data, err = e.pool.Alloc(max(byteCount, 1), e.Stream)
	} else if err = e.rejectCapture("allocate on a GPU without memory pools"); err == nil {
		data, err = driver.Alloc(max(byteCount, 1))
	}
	if errors.Is(err, fault.Memory) {
		err = fault.Memory.Errorf("cannot allocate %d bytes on %v, whose total memory is %d bytes",
			byteCount, e.Device, e.Memory)
	}
	return data, err
}

// FreeMemory frees data from AllocateMemory once the work already enqueued on e.Stream has completed.
func (e Executor) FreeMemory(data unsafe.Pointer) error {
	return e.runSetUp(func() error { return e.freeBytes(data) })
}

func (e Executor) freeBytes(data unsafe.Pointer) error {
	if e.pool != 0 {
		return e.pool.Free(data, e.Stream)
	}
	return cmp.Or(e.synchronizeUnlessCapturing(), driver.Free(data))
}

// getPoolUsage returns the bytes that the GPU's pool has reserved, and how many of them are allocated.
func (g *GPU) getPoolUsage() (reservedBytes, usedBytes int, err error) {
	if g.pool == 0 {
		return 0, 0, nil
	}
	return g.pool.GetUsage()
}

// GetAvailableBytes estimates how many bytes can still be allocated.
func (g *GPU) GetAvailableBytes() (byteCount int, err error) {
	err = g.runSetUp(func() error {
		reservedBytes, usedBytes, poolErr := g.getPoolUsage()
		freeBytes, err := driver.GetFreeMemory()
		byteCount = freeBytes + reservedBytes - usedBytes
		return cmp.Or(poolErr, err)
	})
	return byteCount, err
}

// GetReservedBytes returns the bytes that the pools of all opened GPUs have reserved.
func GetReservedBytes() (byteCount int, err error) {
	err = forEachGPU(func(g *GPU) error {
		reservedBytes, _, err := g.getPoolUsage()
		byteCount += reservedBytes
		return err
	})
	return byteCount, err
}

// TrimPools waits for every opened GPU, and releases the unused memory of its pool.
func TrimPools() error {
	return forEachGPU(func(g *GPU) error {
		if err := driver.Synchronize(); err != nil || g.pool == 0 {
			return err
		}
		return g.pool.Trim()
	})
}

// forEachGPU calls f for each opened GPU, with its context current, and returns the first error.
func forEachGPU(f func(*GPU) error) (err error) {
	opened.Lock()
	gpus := slices.Collect(maps.Values(opened.gpus))
	opened.Unlock()
	for _, g := range gpus {
		err = cmp.Or(err, g.context.Do(func() error { return f(g) }))
	}
	return err
}
