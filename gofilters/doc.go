// Package gofilters filters N-dimensional arrays on the CPU or on a CUDA GPU.
//
// Every function takes a Backend (a cpu.Backend, or one from cuda.Open), a destination dst and a source src. Unless the
// function says otherwise, the two arrays have one shape, may have any strides and dtypes, and may overlap.
//
// Samples are computed in float32, or in float64 if either array has float64 or integers of more than 16 bits.
// Integer results are rounded to nearest once, after all axes, and saturated; NaN becomes 0. A NaN or an Inf propagates
// only to the outputs whose window contains it. The same call on the same device gives bitwise identical results.
//
// Errors have the kinds in package fault. Every function returns fault.Type for an unsupported dtype, and fault.Value
// for a wrong shape or an option out of range, before it writes anything. It returns fault.Memory if scratch memory
// cannot be allocated. The functions list only their further failure conditions.
package gofilters

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

// Backend runs operations on a device.
type Backend = plan.Backend

// View is a strided array. Create one from a slice with array.Of.
type View = array.View
