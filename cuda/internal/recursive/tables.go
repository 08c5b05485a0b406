package recursive

import (
	"slices"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/memo"
	"gofilters/internal/op/recursive"
)

// stateSpaceVariant holds the compile-time parameters of state_space.cuh.
type stateSpaceVariant struct {
	Compute      array.DType
	Order        int
	TablesInline bool // whether the tables are in tableArgs.Values
	TableLength  int  // the number of values, which the compiler checks against the C++ struct
}

// tableArgs mirrors Tables in state_space.cuh. With the fields before it, it fits in the 4 KiB of kernel arguments.
type tableArgs struct {
	Pointer unsafe.Pointer
	Values  [3920]byte `cuda:"buffer"`
}

// tableKey identifies the tables of one launch.
type tableKey struct {
	first, second                   *recursive.StateSpaceFilter
	chunkTransition, tileTransition *recursive.BlockTransition
	computeDType                    array.DType
}

var tableCache memo.Cache[tableKey, []byte]

// setValues stores the tables for key, which listValues computes if they are not cached, and returns their variant.
func (t *tableArgs) setValues(c *launch.Call, key tableKey, listValues func() []float64) stateSpaceVariant {
	encoded := tableCache.Get(key, func() []byte { return launch.EncodeFloats(listValues(), key.computeDType) })
	isInline := copy(t.Values[:], encoded) == len(encoded)
	if !isInline {
		t.Pointer = c.UploadTable(encoded)
	}
	return stateSpaceVariant{key.computeDType, key.first.Order, isInline, len(encoded) / key.computeDType.Size()}
}

// listWeights returns the fields of Weights in state_space.cuh.
func listWeights(f *recursive.StateSpaceFilter) []float64 {
	values := []float64{f.Forward, f.Backward}
	for lag := 1 - recursive.ChunkLength; lag < recursive.ChunkLength; lag++ {
		values = append(values, f.ComputeTap(lag))
	}
	values = append(values, f.ComputePower(1)[0], 1/f.InputResponse[0][0])
	return slices.Concat(values, slices.Concat(f.InputResponse[:]...), slices.Concat(f.OutputResponse[:]...))
}

// listTransition returns the fields of BlockTransition in state_scan.cuh.
func listTransition(t *recursive.BlockTransition) []float64 {
	return slices.Concat(t.AcrossBlock, t.AcrossLast, t.ExitFirst, t.ExitLast, t.SameEnd, t.OppositeEnd)
}

// listLineTables returns the fields of LineTables in recursive_lines.cu.
func listLineTables(f *recursive.StateSpaceFilter, chunkTransition *recursive.BlockTransition) []float64 {
	return slices.Concat(listWeights(f), listTransition(chunkTransition), f.SteadyState)
}

// listPlaneTables returns the fields of PlaneTables in recursive_plane.cu.
func listPlaneTables(alongY, alongX *recursive.StateSpaceFilter) []float64 {
	return slices.Concat(listWeights(alongY), alongY.ComputePower(recursive.ChunkLength),
		listWeights(alongX), alongX.ComputePower(recursive.ChunkLength))
}
