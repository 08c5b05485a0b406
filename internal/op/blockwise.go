package op

import (
	"errors"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
)

// Blockwise is an operation that can be computed one block at a time. Any other operation needs its whole arrays.
type Blockwise interface {
	plan.Operation
	// Halo returns the input samples that an output sample depends on.
	Halo() Halo
	// WithArrays returns the same operation on other arrays, in the order of Arrays. They have the original ranks, and
	// are usually blocks of the original arrays.
	WithArrays(outputs, inputs []array.View) Blockwise
}

// Decomposable is a Blockwise operation with one input and one output that may equal a sequence of passes, each with a
// halo along one axis. Running those one at a time avoids blocks that consist mostly of halo.
type Decomposable interface {
	Blockwise
	// Decompose returns the passes, or nil, and the dtype of the array between two of them. The caller binds each pass
	// to its arrays with WithArrays.
	Decompose() (passes []Blockwise, intermediate array.DType)
}

// Unbounded is the halo radius of an axis that cannot be split. Sums of a few of them do not overflow.
const Unbounded = 1 << 60

// Halo describes the input samples that an output sample depends on. Its axes are those of the first input.
type Halo struct {
	Radius     []int  // the samples needed on either side of a block, or Unbounded
	IsPeriodic []bool // whether the halo wraps around the ends of the axis
	// ArrayAxes lists, for each output and then each input, the axes of the first input that it has, in ascending order.
	// Every axis that an output lacks has an Unbounded radius. Nil means that all arrays have the same shape.
	ArrayAxes [][]int
}

// NewHalo returns the halo of a pointwise operation on arrays of the given rank.
func NewHalo(rank int) Halo { return Halo{Radius: make([]int, rank), IsPeriodic: make([]bool, rank)} }

// AddWindow extends h to cover a window of the given radius and border mode along axis.
func (h Halo) AddWindow(axis, radius int, mode plan.Mode) {
	isPeriodic := mode == plan.Wrap
	if h.Radius[axis] > 0 && h.IsPeriodic[axis] != isPeriodic {
		radius = Unbounded // a block cannot have both kinds of border
	}
	// With one more sample, a block at the border contains every sample that the mode mirrors.
	h.Radius[axis], h.IsPeriodic[axis] = min(max(h.Radius[axis], radius+1), Unbounded), isPeriodic
}

// GetArrayAxes returns the entry of ArrayAxes with the given index, or all axes if ArrayAxes is nil.
func (h Halo) GetArrayAxes(index int) []int {
	if h.ArrayAxes == nil {
		return array.Axes(len(h.Radius))
	}
	return h.ArrayAxes[index]
}

// RunWithBisection runs o on b. After a fault.Memory error it halves the arrays along an axis without a halo, and runs
// each half in the same way. It returns that error if there is no such axis, or an output overlaps an input.
func RunWithBisection(b plan.Backend, o Blockwise) error {
	err := b.Run(o)
	if !errors.Is(err, fault.Memory) {
		return err
	}
	outputs, inputs := o.Arrays()
	views, halo := slices.Concat(outputs, inputs), o.Halo()
	cannotSlice := func(v array.View) bool { return v.Data == nil } // an array that is not in memory
	overlapsInput := func(dst array.View) bool { return slices.ContainsFunc(inputs, dst.Overlaps) }
	if slices.ContainsFunc(views, cannotSlice) || slices.ContainsFunc(outputs, overlapsInput) {
		return err
	}
	for axis, extent := range inputs[0].Shape {
		if extent < 2 || halo.Radius[axis] > 0 {
			continue
		}
		runRange := func(start, stop int) error {
			parts := slices.Clone(views)
			for i, v := range views {
				if ownAxis := slices.Index(halo.GetArrayAxes(i), axis); ownAxis >= 0 {
					parts[i] = v.Slice(ownAxis, start, stop)
				}
			}
			return RunWithBisection(b, o.WithArrays(parts[:len(outputs)], parts[len(outputs):]))
		}
		if err := runRange(0, extent/2); err != nil {
			return err
		}
		return runRange(extent/2, extent)
	}
	return err
}
