// Package stream runs operations block by block, on arrays that do not fit in the memory of a back end.
//
// Blocks overlap by the operation's halo, so results equal those for the whole array to rounding.
package stream

import (
	"errors"
	"slices"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/integral"
)

// Backend wraps another back end. An operation that has a halo, or a summed-area table, runs in blocks if it needs more
// than Limit. Every other operation is passed on unchanged.
type Backend struct {
	// Backend runs the operations that are not split.
	Backend plan.Backend
	// Limit bounds the bytes that a call allocates, for the block buffers and the scratch memory together.
	Limit int
	// Within returns the wrapped back end with the given limit on its scratch memory, or with none for 0.
	Within func(limit int) plan.Backend
	// CPU copies between host arrays.
	CPU cpu.Backend
	// GPU allocates the block buffers, if the wrapped back end is a GPU's.
	GPU Allocator
	// Stores are the arrays that the views from StoreView refer to.
	Stores []Store
	// Aliasing is the overlap between the outputs and the inputs that their addresses do not show.
	Aliasing Aliasing
	// Progress, if set, is called after each block. An error that it returns aborts the call.
	Progress plan.Progress

	temporaryFile unsafe.Pointer // the mapping of the innermost withTemporaryFile
}

// Allocator allocates arrays on a GPU. cuda.Backend implements it.
type Allocator interface {
	Alloc(dtype array.DType, shape ...int) (array.View, error)
	Free(data unsafe.Pointer) error
}

// Aliasing describes whether writing one array changes another.
type Aliasing int

// The degrees of aliasing, in ascending order.
const (
	Disjoint    Aliasing = iota
	Identical            // each sample is the other array's sample with the same indices
	Overlapping          // any sample may be any of the other array's samples
)

// ErrUnfinished is joined to the error of a call that has written part of its result.
var ErrUnfinished = errors.New("the output is partly written")

// Store is an array that is not in memory, such as one in a compressed file.
// Its methods are called on the caller's goroutine, and must not retain their views.
type Store interface {
	// Chunks returns the shape of the chunks in which it is stored.
	Chunks() []int
	// Read fills the host array dst with the region that begins at the indices start.
	Read(dst array.View, start []int) error
	// Write copies the host array src to the region that begins at the indices start.
	Write(src array.View, start []int) error
}

// StoreView returns the view that refers to Backend.Stores[index]. It must not be sliced.
func StoreView(index int, dtype array.DType, shape []int) array.View {
	return array.Dense(nil, dtype, array.Device(-1-index), shape...)
}

// IsStore reports whether v comes from StoreView.
func IsStore(v array.View) bool { return v.Device < array.Host }

func (b *Backend) getStore(v array.View) Store { return b.Stores[-1-v.Device] }

// Run implements plan.Backend. It returns a fault.Memory error if the smallest block does not fit in b.Limit, or a
// temporary file cannot be created.
func (b *Backend) Run(operation plan.Operation) error {
	switch o := operation.(type) {
	case op.Blockwise:
		return b.runBlockwise(o)
	case *integral.TableOp:
		return b.runTable(o)
	default:
		return b.Backend.Run(operation)
	}
}

// fitsWhole reports whether the wrapped back end can access the arrays, and process them within b.Limit given scratch
// bytes for each sample of the first input.
func (b *Backend) fitsWhole(outputs, inputs []array.View, scratch int) bool {
	byteCount := inputs[0].Size() * scratch
	for _, v := range slices.Concat(outputs, inputs) {
		if b.GPU != nil && v.Device == array.Host {
			byteCount += v.Bytes()
		}
	}
	for _, src := range inputs {
		if b.findAliasing(outputs, src) != Disjoint {
			byteCount += 2 * src.Bytes() // a copy and a margin: a failed allocation after the first write loses the input
		}
	}
	return byteCount <= b.Limit && b.isAccessible(outputs, inputs)
}

// isAccessible reports whether the wrapped back end can address all the arrays, and detect any overlap between them.
func (b *Backend) isAccessible(outputs, inputs []array.View) bool {
	return b.Aliasing == Disjoint && !slices.ContainsFunc(outputs, IsStore) && !slices.ContainsFunc(inputs, IsStore)
}

// findAliasing returns the maximum aliasing between src and any of outputs.
func (b *Backend) findAliasing(outputs []array.View, src array.View) Aliasing {
	aliasing := b.Aliasing
	for _, dst := range outputs {
		switch {
		case !dst.Overlaps(src):
		case dst.Data == src.Data && dst.DType.Size() == src.DType.Size() &&
			slices.Equal(dst.Shape, src.Shape) && slices.Equal(dst.Strides, src.Strides):
			aliasing = max(aliasing, Identical)
		default:
			aliasing = Overlapping
		}
	}
	return aliasing
}
