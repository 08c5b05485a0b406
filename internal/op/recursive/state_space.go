package recursive

import (
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/memo"
)

const (
	// ChunkLength is the number of samples between the states that a back end computes.
	ChunkLength = 16

	// MaxOrder is the maximum order of a recursive filter.
	MaxOrder = 32
)

// StateSpaceFilter is a recursive filter along a line, as the sum of three parts:
//
//	y[i] = Centre x[i] + Forward C f[i] + Backward C g[i]
//	f[i] = A f[i-1] + B x[i-1]
//	g[i] = A g[i+1] + B x[i+1]
//
// The states f and g both depend on the input alone, so they can be computed in parallel. Back ends advance them one
// chunk at a time, and compute the outputs of a chunk from its samples and the two states that enter it.
//
// Matrices are row-major. A StateSpaceFilter is immutable, and shared between calls.
type StateSpaceFilter struct {
	Order             int // the dimension of a state
	Centre            float64
	Forward, Backward float64                // 1, -1 or 0
	InputResponse     [ChunkLength][]float64 // A^k B: the state k steps after a unit impulse
	OutputResponse    [ChunkLength][]float64 // C A^k: the output k steps after a state
	SteadyState       []float64              // the state for a constant input of 1

	gain      float64 // the output for a constant input of 1
	squarings []matrix
	radii     [2]int       // the effective radius in float32 and in float64
	shortTaps [2][]float64 // the weights of x[i-radius] to x[i+radius], if radius <= ChunkLength
	norm      float64      // the L2 norm of the impulse response
}

// newStateSpaceFilter returns the filter with the one-sided response h in the basis s, weighted by forward and
// backward. It returns nil if the response does not decay within 2^48 samples.
func newStateSpaceFilter(s basis, h response, forward, backward float64) *StateSpaceFilter {
	squarings, ok := s.computeSquarings()
	if !ok {
		return nil
	}
	r := &StateSpaceFilter{
		Order: len(s.a), Centre: h.centre.high, Forward: forward, Backward: backward, squarings: squarings,
		radii: [2]int{h.computeEffectiveRadius(squarings, 0x1p-24), h.computeEffectiveRadius(squarings, 0x1p-50)},
		norm:  math.Hypot(h.centre.high, h.c.norm()),
	}
	r.gain = h.centre.add(s.computeMoment(h, 0).mul(toDoubleDouble(forward + backward))).high
	// States are scaled to stay below the input, so that they do not overflow before the output does.
	gain := toDoubleDouble(math.Sqrt(float64(r.radii[0])))
	inputResponse, outputResponse := s.b.scale(toDoubleDouble(1).div(gain)), h.c.scale(gain)
	r.SteadyState = s.a.sumGeometricSeries(inputResponse).roundEntries()
	for k := range ChunkLength {
		r.InputResponse[k], r.OutputResponse[k] = roundAndFlush(inputResponse, 1), roundAndFlush(outputResponse, r.norm)
		inputResponse, outputResponse = s.a.mul(inputResponse), outputResponse.mul(s.a)
	}
	for i, radius := range r.radii {
		for lag := radius; lag >= -radius && radius <= ChunkLength; lag-- {
			r.shortTaps[i] = append(r.shortTaps[i], r.ComputeTap(lag))
		}
	}
	return r
}

// roundAndFlush rounds m to float64, and zeroes entries so far below scale that they could only produce slow denormals.
func roundAndFlush(m matrix, scale float64) []float64 {
	entries := m.roundEntries()
	for i, x := range entries {
		if math.Abs(x) < 1e-22*scale {
			entries[i] = 0
		}
	}
	return entries
}

// ComputeTap returns the weight in y[i] of x[i-lag], for |lag| <= ChunkLength.
func (r *StateSpaceFilter) ComputeTap(lag int) (tap float64) {
	if lag == 0 {
		return r.Centre
	}
	for j, input := range r.InputResponse[0] {
		tap += r.OutputResponse[max(lag, -lag)-1][j] * input
	}
	if lag > 0 {
		return r.Forward * tap
	}
	return r.Backward * tap
}

// EffectiveRadius returns the distance in samples, rounded up to a multiple of ChunkLength, beyond which the impulse
// response is below the rounding error of computeDType.
func (r *StateSpaceFilter) EffectiveRadius(computeDType array.DType) int {
	return intmath.RoundUp(r.radii[computeDType-array.Float32], ChunkLength)
}

// needsFloat64 reports whether the weights exceed the range of float32, or its rounding error could reach 1e-5 over the
// length of the impulse response.
func (r *StateSpaceFilter) needsFloat64() bool {
	const maxFloat32Radius = 1 << 14
	return r.radii[0] > maxFloat32Radius || r.norm != 0 && math.Abs(math.Log10(r.norm)) > 15
}

// ComputePower returns A^n.
func (r *StateSpaceFilter) ComputePower(n int) []float64 {
	return roundAndFlush(r.computeDoubleDoublePower(n), 1)
}

func (r *StateSpaceFilter) computeDoubleDoublePower(n int) matrix {
	if n>>len(r.squarings) != 0 {
		return newZeroMatrix(r.Order, r.Order)
	}
	power := newIdentity(r.Order)
	for j, square := range r.squarings {
		if n>>j&1 == 1 {
			power = power.mul(square)
		}
	}
	return power
}

// BlockTransition describes how states propagate along a line that is divided into blocks, and how the border mode
// feeds them back at its ends. A state that crosses a block is multiplied by a power of A, and the block's carry is
// added: the final state for its samples and a zero initial state.
//
// First compute the two states that exit the line for zero initial states. They skip the last TrimCount samples. If the
// mode is not periodic, an end block's outward carry is instead SteadyState times the value beyond that end. The state
// that enters an end is then SameEnd times the one that exited there, plus OppositeEnd times the one that exited the
// other end. This is exact for the infinite extension of a line of any length.
type BlockTransition struct {
	BlockCount              int
	LastLength              int // the samples in the last block
	TrimCount               int // 1 in mode plan.Mirror, and otherwise 0
	Mode                    plan.Mode
	AcrossBlock, AcrossLast []float64 // across a whole block, and across the last
	ExitFirst, ExitLast     []float64 // across the first and last block, for a state that exits the line
	SameEnd, OppositeEnd    []float64
}

type transitionKey struct {
	*StateSpaceFilter
	length, blockLength int
	mode                plan.Mode
}

var transitionCache memo.Cache[transitionKey, *BlockTransition]

// GetBlockTransition returns the transition for a line of the given length and mode, in blocks of blockLength samples.
func (r *StateSpaceFilter) GetBlockTransition(length, blockLength int, mode plan.Mode) *BlockTransition {
	return transitionCache.Get(transitionKey{r, length, blockLength, mode}, func() *BlockTransition {
		t := &BlockTransition{
			BlockCount: intmath.CeilDiv(length, blockLength), LastLength: (length-1)%blockLength + 1, Mode: mode,
		}
		if mode == plan.Mirror && length == 1 {
			t.Mode = plan.Nearest
		} else if mode == plan.Mirror {
			t.TrimCount = 1
		}
		t.AcrossBlock, t.AcrossLast = r.ComputePower(blockLength), r.ComputePower(t.LastLength)
		t.ExitFirst, t.ExitLast = r.ComputePower(blockLength-t.TrimCount), r.ComputePower(t.LastLength-t.TrimCount)
		identity, zero := newIdentity(r.Order), make([]float64, r.Order*r.Order)
		switch across := r.computeDoubleDoublePower(length - t.TrimCount); t.Mode {
		case plan.Reflect, plan.Mirror:
			sameEnd := across.mul(across).sumGeometricSeries(identity)
			t.SameEnd, t.OppositeEnd = roundAndFlush(sameEnd, 1), roundAndFlush(sameEnd.mul(across), 1)
		case plan.Wrap:
			t.SameEnd, t.OppositeEnd = zero, roundAndFlush(across.sumGeometricSeries(identity), 1)
		default:
			t.ExitFirst, t.ExitLast, t.SameEnd, t.OppositeEnd = zero, zero, identity.roundEntries(), zero
		}
		return t
	})
}

// HasConstantBorder reports whether the line is extended with a constant at each end.
func (t *BlockTransition) HasConstantBorder() bool {
	return t.Mode == plan.Constant || t.Mode == plan.Nearest
}
