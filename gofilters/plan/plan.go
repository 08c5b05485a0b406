// Package plan holds the options and results of the functions in package gofilters, and the interface of a back end.
package plan

import (
	"gofilters/gofilters/array"
)

// Backend runs operations. Implementations are safe for concurrent use.
type Backend interface {
	// Run computes the outputs of operation, whose arguments have been validated. An output may overlap an input unless
	// the operation's type says otherwise. It returns a fault.Memory error if scratch memory cannot be allocated, and a
	// fault.Value error for an array on a device that the back end cannot access.
	Run(operation Operation) error
}

// Operation is a validated unit of work, bound to its arrays. The functions of package gofilters create operations.
type Operation interface {
	// Arrays returns the arrays that the operation writes and reads. The caller must not modify the slices.
	Arrays() (outputs, inputs []array.View)
	// EstimateCost returns the operation's cost, which does not depend on the machine.
	EstimateCost() Cost
}

// Cost is an estimate of an operation's work and memory. Work is counted in float32 equivalents: a float64 or complex64
// sample counts twice.
type Cost struct {
	SamplePasses float64 // the samples that are loaded and stored, summed over all passes through memory
	MultiplyAdds float64
	RowCount     int // the rows that each incur a fixed overhead, which dominates in narrow images
	FFT          FFTCost
	// CPUScratch and GPUScratch are the bytes that a back end allocates for each sample of the first input. Only
	// operations that can run in blocks set them.
	CPUScratch, GPUScratch int
}

// FFTCost is a number of 2-D complex transforms of one shape.
type FFTCost struct {
	Shape [2]int
	Count float64
}
