package stream

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/internal/op"
	"gofilters/internal/op/border"
)

// blockExecutor owns the buffers of one pass over an array, and transfers regions to and from them.
type blockExecutor struct {
	*Backend
	blockBackend  plan.Backend // limited to the memory that the buffers leave
	isOnGPU       bool
	hostBuffers   hostmem.Scratch
	deviceBuffers []unsafe.Pointer
	hasWritten    bool // whether saving has begun
}

// withExecutor calls f with an executor for the blocks of p, and then frees its buffers. It joins ErrUnfinished to an
// error that occurs after a write to the caller's output.
func (b *Backend) withExecutor(r memoryRequirement, p blockPartition, f func(e *blockExecutor) error) (err error) {
	// Stores can access only host memory. A GPU back end then transfers each block itself.
	e := &blockExecutor{Backend: b, isOnGPU: b.GPU != nil && !r.usesStores}
	e.blockBackend = b.Within(b.Limit - r.bufferBytes*array.Product(p.getCapacity()))
	e.hostBuffers.Budget = new(hostmem.Budget)
	defer func() {
		e.hostBuffers.Release()
		for _, data := range e.deviceBuffers {
			err = cmp.Or(err, b.GPU.Free(data))
		}
		if err != nil && e.hasWritten && !r.isTemporary && !errors.Is(err, ErrUnfinished) {
			err = errors.Join(err, ErrUnfinished)
		}
	}()
	return f(e)
}

// memoryRequirement is the memory that a pass needs for each sample of a block.
type memoryRequirement struct {
	bufferBytes, scratchBytes int
	usesStores                bool
	isTemporary               bool // whether the destination is a temporary file, and not the caller's output
}

// getRequirement returns the requirement of a pass over arrays, of which the first is its destination.
func (b *Backend) getRequirement(arrays []array.View, bufferBytes, scratchBytes int) memoryRequirement {
	isTemporary := arrays[0].Data != nil && arrays[0].Data == b.temporaryFile
	if !slices.ContainsFunc(arrays, IsStore) {
		return memoryRequirement{bufferBytes, scratchBytes, false, isTemporary}
	}
	if b.GPU != nil {
		scratchBytes += bufferBytes
	}
	return memoryRequirement{2 * bufferBytes, scratchBytes, true, isTemporary} // a store makes its own copies
}

// countMaxSamples returns the maximum number of samples in a block, for a limit in bytes.
func (r memoryRequirement) countMaxSamples(limit int) int {
	const (
		maxBytes   = 2 << 30  // larger blocks are no faster, and make progress reports coarse
		fixedBytes = 32 << 20 // scratch memory that does not depend on the block's size
	)
	limit = min(limit, maxBytes)
	return min((limit-min(limit/2, fixedBytes))/r.bufferBytes, limit/8*7/(r.bufferBytes+r.scratchBytes))
}

// allocate returns a row-major buffer on the executor's device.
func (e *blockExecutor) allocate(dtype array.DType, shape []int) (array.View, error) {
	if e.isOnGPU {
		v, err := e.GPU.Alloc(dtype, shape...)
		if err == nil {
			e.deviceBuffers = append(e.deviceBuffers, v.Data)
		}
		return v, err
	}
	data, err := e.hostBuffers.Get(array.Product(shape) * dtype.Size())
	return array.Dense(unsafe.Pointer(data), dtype, array.Host, shape...), err
}

// reshape returns a row-major array of the given shape at the start of buffer.
func reshape(buffer array.View, shape []int) array.View {
	return array.Dense(buffer.Data, buffer.DType, buffer.Device, shape...)
}

func (e *blockExecutor) copy(dst, src array.View) error {
	switch {
	case dst.Size() == 0:
		return nil
	case dst.Device == array.Host && src.Device == array.Host:
		return e.CPU.Run(op.NewCopy(dst, src))
	default:
		return e.compute(op.NewCopy(dst, src))
	}
}

// compute runs an operation on a block. The operation must be safe to repeat after a fault.Memory error: a block's
// scratch memory varies with its position, so one can exceed its limit after others have been saved. It then runs
// without a limit, since failing would leave the output partly written.
func (e *blockExecutor) compute(operation plan.Operation) error {
	err := e.blockBackend.Run(operation)
	if e.hasWritten && errors.Is(err, fault.Memory) {
		return e.Within(0).Run(operation)
	}
	return err
}

// load fills dst with the region r of src. Indices outside src wrap around.
func (e *blockExecutor) load(dst, src array.View, r region) error {
	for axis, extent := range src.Shape {
		start, stop := r.start[axis], r.stop[axis]
		if start >= 0 && stop <= extent || start == stop {
			continue
		}
		for offset := 0; start+offset < stop; {
			run := border.FindRun(plan.Wrap, start+offset, stop, extent)
			part := r.withRange(axis, run.Index, run.Index+run.Count)
			if err := e.load(dst.Slice(axis, offset, offset+run.Count), src, part); err != nil {
				return err
			}
			offset += run.Count
		}
		return nil
	}
	if IsStore(src) && dst.Size() > 0 {
		return e.getStore(src).Read(dst, r.start)
	}
	return e.copy(dst, src.Region(r.start, dst.Shape))
}

// save writes src to the region of dst that begins at the indices start.
func (e *blockExecutor) save(dst, src array.View, start []int) error {
	if IsStore(dst) {
		return e.getStore(dst).Write(src, start)
	}
	return e.copy(dst.Region(start, src.Shape), src)
}
