package propagation

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op/propagation"
)

// foldIndex returns the circular distance of index from 0 on an axis of length samples.
func foldIndex(index, length int) int { return min(index, length-index) }

func computeSquaredSine(frequency, length int, step float64) float64 {
	sine := float64(foldIndex(frequency, length)) * step
	return sine * sine
}

// float64LaneBytes returns the size of one float64 for each lane.
func float64LaneBytes(laneCount int) int { return laneCount * array.Float64.Size() }

// transferEvaluator evaluates a transfer function of any form but propagation.Passband.
type transferEvaluator struct {
	*fft.Driver
	formula func(iterationCount int, re, im, vectorSquares, scalarSquare, transfer simd.Operand)
	scalars simd.Operand
}

func newTransferEvaluator(driver *fft.Driver, t *propagation.TransferFunction) transferEvaluator {
	routines := &simd.EvaluateLimitedPhase
	switch t.IsSpatial {
	case [2]bool{true, true}:
		routines = &simd.EvaluatePointImpulse
	case [2]bool{true, false}:
		routines = &simd.EvaluateLineImpulseVector
	case [2]bool{false, true}:
		routines = &simd.EvaluateLineImpulseScalar
	}
	sign := 1.0
	if t.Distance < 0 {
		sign = -1
	}
	return transferEvaluator{driver, routines.Select(host.Level, array.Float64),
		simd.FixedOperand(host.GetAddress([]float64{
			sign * t.Distance, sign, sign * t.Carrier, t.Area, t.MaxOffset[0] * t.MaxOffset[0], t.MaxOffset[1] * t.MaxOffset[1],
		}))}
}

// evaluate writes n elements to dst. float64Buffer must hold n elements of float64. The operands hold squared
// coordinates: vectorSquares one for each lane, and scalarSquare one for all lanes.
func (e transferEvaluator) evaluate(dst, float64Buffer *byte, n int, vectorSquares, scalarSquare simd.Operand) {
	getPartOperand := func(offset int) simd.Operand {
		return simd.Operand{Data: host.At(float64Buffer, offset), Step: 2 * float64LaneBytes(e.LaneCount)}
	}
	for half := 0; half < float64LaneBytes(e.LaneCount); half += simd.VectorBytes {
		halfSquares := simd.Operand{Data: host.At(vectorSquares.Data, half), Step: vectorSquares.Step}
		e.formula(n, getPartOperand(half), getPartOperand(float64LaneBytes(e.LaneCount)+half), halfSquares, scalarSquare,
			e.scalars)
	}
	host.Level.Conversion(e.ComputeDType, array.Float64).Store(dst, e.ComputeDType.Size(), float64Buffer,
		array.Float64.Size(), 2*n*e.LaneCount)
}
