package launch

import (
	"cmp"
	"encoding/binary"
	"math"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

type allocation struct {
	data      unsafe.Pointer
	byteCount int
}

// WithScope calls f, and frees the scratch memory that f allocated once the work that it enqueued has completed.
func (c *Call) WithScope(f func()) {
	defer func(outerCount int) {
		for _, a := range c.allocations[outerCount:] {
			c.RecordError(c.freeBytes(a.data))
			c.allocatedBytes -= a.byteCount
		}
		c.allocations = c.allocations[:outerCount]
	}(len(c.allocations))
	f()
}

// AllocateScratch returns byteCount bytes that are valid until the end of the current scope. It records a fault.Memory
// error if the GPU is out of memory or the call would exceed MemoryLimit.
func (c *Call) AllocateScratch(byteCount int) unsafe.Pointer {
	if c.MemoryLimit > 0 && c.allocatedBytes+byteCount > c.MemoryLimit {
		c.RecordError(fault.Memory.Errorf("the call needs at least %d bytes of GPU memory, above memory_limit=%d",
			c.allocatedBytes+byteCount, c.MemoryLimit))
	}
	if c.Err != nil {
		return nil
	}
	data, err := c.allocateBytes(byteCount)
	if c.RecordError(err); err == nil {
		c.allocations = append(c.allocations, allocation{data, byteCount})
		c.allocatedBytes += byteCount
	}
	return data
}

// AllocateArray returns a row-major array in scratch memory.
func (c *Call) AllocateArray(dtype array.DType, shape []int) array.View {
	return array.Dense(c.AllocateScratch(array.Product(shape)*dtype.Size()), dtype, c.Device, shape...)
}

// AllocateZeroed returns byteCount bytes of scratch memory that are set to zero.
func (c *Call) AllocateZeroed(byteCount int) unsafe.Pointer {
	data := c.AllocateScratch(byteCount)
	if c.Err == nil {
		c.RecordError(c.Stream.SetZero(data, byteCount))
	}
	return data
}

// UploadTable returns scratch memory that holds a copy of a small, non-empty table.
func (c *Call) UploadTable(table []byte) unsafe.Pointer {
	data := c.AllocateScratch(len(table))
	c.UploadBytes(data, table)
	return data
}

// UploadPermanentTable returns a copy of table that any stream may read, and that is never freed. The stream must not
// be capturing, because memory that is allocated during a capture belongs to the graph.
func (c *Call) UploadPermanentTable(table []byte) unsafe.Pointer {
	data, err := c.allocateBytes(len(table))
	if c.RecordError(err); err != nil {
		return nil
	}
	c.UploadBytes(data, table)
	c.RecordError(c.Stream.Synchronize())
	return data
}

// DownloadSync copies a few bytes from src to dst, and waits for them. It does not poll, so the work before it must be
// short. It records a fault.Unavailable error during a graph capture.
func (c *Call) DownloadSync(dst []byte, src unsafe.Pointer) {
	if c.RecordError(c.rejectCapture("read a result on the host")); c.Err == nil && len(dst) > 0 {
		c.RecordError(cmp.Or(c.Stream.Download(unsafe.Pointer(&dst[0]), src, len(dst)), c.Stream.Synchronize()))
	}
}

// PutFloats writes values to dst as dtype, which is Float32 or Float64, and returns the remainder of dst.
func PutFloats(dst []byte, values []float64, dtype array.DType) []byte {
	for _, v := range values {
		if dtype == array.Float32 {
			binary.NativeEndian.PutUint32(dst, math.Float32bits(float32(v)))
		} else {
			binary.NativeEndian.PutUint64(dst, math.Float64bits(v))
		}
		dst = dst[dtype.Size():]
	}
	return dst
}

// EncodeFloats returns values as dtype, which is Float32 or Float64.
func EncodeFloats(values []float64, dtype array.DType) []byte {
	encoded := make([]byte, len(values)*dtype.Size())
	PutFloats(encoded, values, dtype)
	return encoded
}
