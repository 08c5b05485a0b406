package simd

import (
	"unsafe"

	"gofilters/gofilters/array"
)

// VectorBytes is the size of the vectors on which formulas operate, for every instruction set. A complex vector is a
// vector of real parts followed by a vector of imaginary parts. gen/formula.go describes how to write a formula.
const VectorBytes = 64

// Operand is a strided operand of a formula: vectors or scalars at Data, which advances by Step bytes after each
// iteration.
type Operand = struct {
	Data *byte
	Step int
}

// RealOperand returns the operand of consecutive real vectors at data.
func RealOperand(data *byte) Operand { return Operand{data, VectorBytes} }

// ComplexOperand returns the operand of consecutive complex vectors at data.
func ComplexOperand(data *byte) Operand { return Operand{data, 2 * VectorBytes} }

// FixedOperand returns an operand with a step of 0, for parameters or accumulators.
func FixedOperand(data *byte) Operand { return Operand{data, 0} }

// NewScalars returns a copy of values in computeType, which must be array.Float32 or array.Float64.
func NewScalars(computeDType array.DType, values ...float64) *byte {
	data, size := make([]byte, max(len(values), 1)*computeDType.Size()), computeDType.Size()
	src := (*byte)(unsafe.Pointer(unsafe.SliceData(values)))
	Portable.Conversion(array.Float64, computeDType).Load(&data[0], size, src, array.Float64.Size(), len(values))
	return &data[0]
}

// Routines is the dispatch table of one routine, indexed by level and then by precision.
type Routines[Routine any] [AVX512 + 1][2]Routine

// Select returns the implementation for level l and computeType, which must be array.Float32 or array.Float64.
func (r *Routines[Routine]) Select(l Level, computeDType array.DType) Routine {
	return r[l][computeDType-array.Float32]
}

func sizeOf[F Float]() int { return int(unsafe.Sizeof(F(0))) }

func operandAt[F Float](s Operand, iteration, offset int) *F {
	return sample[F](s.Data, iteration*s.Step+offset)
}

// selectIfLess returns x if a < b, and otherwise y.
func selectIfLess[F Float](a, b, x, y F) F {
	if a < b {
		return x
	}
	return y
}
