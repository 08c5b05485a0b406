package launch

import (
	"math"
	"slices"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

var copyKernel = NewKernel[copyVariant, copyArgs](SharedSources, "copy")

const copyThreads, copyBatchSize = 256, 8

// copyVariant copies samples that consist of Words values of type Word. Index must hold the number of batches.
type copyVariant struct {
	Word, Index array.DType
	Words       int
}

type copyAxis struct{ Extent, DstStride, SrcStride, Step int }

type copyArgs struct {
	Dst, Src         unsafe.Pointer
	BatchCount, Rank int
	Batch            copyAxis
	Axes             [48]copyAxis // no array in memory has this many axes with an extent above 1
}

// RunCopy runs o. Each array may be on the host or the GPU, and they may overlap.
func RunCopy(e Executor, o *op.Copy) error {
	dst, src := o.Dst, o.Src
	return e.Run(func(c *Call) {
		switch {
		case src.Device == array.Host && dst.Device == c.Device && dst.IsDense() && src.IsDense(),
			dst.Device == array.Host && src.Device == c.Device && dst.IsDense() && src.IsDense():
			c.Transfer(dst, src)
		default:
			c.CopyOnDevice(c.StageDisjoint(dst, src))
		}
	})
}

// CopyOnDevice copies src to dst. Both must be on the GPU, and they must not overlap.
func (c *Call) CopyOnDevice(dst, src array.View) {
	if c.Err != nil {
		return
	}
	order := dst.MemoryOrder()
	dst, src = dst.Transpose(order), src.Transpose(order)
	if dst.IsDense() && src.IsDense() {
		c.RecordError(c.Stream.Copy(dst.Data, src.Data, src.Bytes()))
		return
	}
	array.Simplify(nil, &dst, &src)
	args := buildCopyArgs(dst, src)
	wordSize := src.DType.Real().Size()
	wordDTypes := [...]array.DType{1: array.Uint8, 2: array.Uint16, 4: array.Uint32, 8: array.Uint64}
	v := copyVariant{Word: wordDTypes[wordSize], Words: src.DType.Size() / wordSize, Index: array.Uint32}
	if args.BatchCount > math.MaxUint32 {
		v.Index = array.Uint64
	}
	c.Launch(copyKernel, v, NewLinearGrid(args.BatchCount, copyThreads), &args)
}

// buildCopyArgs divides one axis into batches. The axes of dst must be in memory order. If src is transposed, each warp
// copies a 2-D patch, so that it accesses contiguous runs in both arrays.
func buildCopyArgs(dst, src array.View) copyArgs {
	const maxInterleavedBatches = 4
	args := copyArgs{Dst: dst.Data, Src: src.Data, BatchCount: 1}
	describeAxis := func(axis, extent, step int) copyAxis {
		return copyAxis{Extent: extent, DstStride: step * dst.Strides[axis], SrcStride: step * src.Strides[axis]}
	}
	appendAxis := func(a copyAxis) {
		args.Axes[args.Rank], args.Rank, args.BatchCount = a, args.Rank+1, args.BatchCount*a.Extent
	}
	batchedAxis := slices.Index(src.Shape, slices.Max(src.Shape))
	describeBatchedAxis := func(extent, step int) copyAxis {
		a := describeAxis(batchedAxis, extent, step)
		a.Step = step
		return a
	}
	sampleStep, batchStep := intmath.CeilDiv(src.Shape[batchedAxis], copyBatchSize), 1
	batchCount := sampleStep
	if IsTransposed(src) {
		batchedAxis = src.FastestAxis()
		sampleStep = min(maxInterleavedBatches, intmath.CeilDiv(src.Shape[batchedAxis], copyBatchSize))
		batchStep = sampleStep * copyBatchSize
		batchCount = intmath.CeilDiv(src.Shape[batchedAxis], batchStep)
		appendAxis(describeBatchedAxis(sampleStep, 1))
	}
	args.Batch = describeBatchedAxis(src.Shape[batchedAxis], sampleStep)
	for axis, extent := range slices.Backward(src.Shape) {
		if axis == batchedAxis {
			appendAxis(describeBatchedAxis(batchCount, batchStep))
		} else {
			appendAxis(describeAxis(axis, extent, 1))
		}
	}
	return args
}

// IsTransposed reports whether threads that read along the rows of v would waste most of each memory sector.
func IsTransposed(v array.View) bool {
	const minRowLength = 16
	fastestAxis, lastAxis := v.FastestAxis(), v.Rank()-1
	return fastestAxis >= 0 && fastestAxis != lastAxis && v.Shape[lastAxis] >= minRowLength
}
