package separable

import (
	"math"
	"slices"

	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
	"gofilters/internal/op/border"
)

// MinMeanWidth is the minimum Pass.MeanWidth. A narrower mean is faster as a list of taps.
const MinMeanWidth = 17

// Pass correlates every line along one axis with a kernel:
//
//	out[i] = sum over k of Taps[k] * in[i-Left+k]
//
// where in is extended by Mode.
type Pass struct {
	Axis int
	Taps []float64
	// MeanWidth, if not 0, stands for that many taps of 1/MeanWidth. Back ends sum them in a time that does not depend
	// on MeanWidth, and without subtraction, so that no sample outside a window can affect its mean.
	MeanWidth int
	Left      int
	// SubtractsCentre subtracts the sample under tap len(Taps)/2 from each sample before it is weighted. The taps sum
	// to zero, so this changes only the rounding: a constant input gives exactly 0.
	SubtractsCentre bool
	Mode            plan.Mode
	Cval            float64 // the constant beyond the ends of this pass's input; set by Term.PropagateCval
}

// Width returns the number of samples in the window.
func (p *Pass) Width() int { return max(p.MeanWidth, len(p.Taps)) }

// Gain returns the factor by which the pass multiplies a constant.
func (p *Pass) Gain() float64 {
	if p.SubtractsCentre {
		return 0
	}
	if gain := sumPairwise(p.Taps); p.MeanWidth == 0 && math.Abs(gain-1) >= 1e-14 {
		return gain
	}
	return 1
}

// ComputeDifferenceTaps returns the taps of a pass with SubtractsCentre as weights of first differences, which need one
// subtraction for each sample instead of one for each tap. Element k is the weight of the sample under tap k minus the
// preceding sample. Element 0 is 0.
func (p *Pass) ComputeDifferenceTaps() []float64 {
	weights, middle := make([]float64, len(p.Taps)+1), len(p.Taps)/2
	for k := 1; k <= middle; k++ {
		weights[k] = weights[k-1] - p.Taps[k-1]
	}
	for k := len(p.Taps) - 1; k > middle; k-- {
		weights[k] = weights[k+1] + p.Taps[k]
	}
	return weights[:len(p.Taps)]
}

// NewPass returns the correlation with taps along axis. taps[left] is aligned with the output sample.
func NewPass(axis op.FilteredAxis, taps []float64, left int) Pass {
	taps, left = wrapKernel(axis, taps, left)
	return Pass{Axis: axis.Index, Taps: taps, Left: left, Mode: axis.Mode}
}

// newMeanPass returns the mean along axis of size samples, of which left precede the output sample.
func newMeanPass(axis op.FilteredAxis, size, left int) Pass {
	// Summing the extended line costs size/extent for each output, and the wrapped kernel about extent.
	if size >= MinMeanWidth && size/max(axis.Extent, 1) < axis.Extent/4 {
		return Pass{Axis: axis.Index, MeanWidth: size, Left: left, Mode: axis.Mode}
	}
	ones, left := wrapKernel(axis, slices.Repeat([]float64{1}, size), left)
	return NewPass(axis, scaleInPlace(ones, 1/float64(size)), left)
}

// wrapKernel shortens a kernel that is long relative to axis, by adding the taps that always multiply equal samples. It
// returns at most 2*axis.Extent+1 taps, and the new value of left.
func wrapKernel(axis op.FilteredAxis, taps []float64, left int) ([]float64, int) {
	if axis.Extent == 0 {
		return taps, left
	}
	period := border.GetPeriod(axis.Mode, axis.Extent)
	first, last := max(-left, -axis.Extent), min(len(taps)-1-left, axis.Extent)
	if period > 0 {
		first, last = -period/2, (period-1)/2
	}
	if len(taps) <= last-first+1 {
		return taps, left
	}
	wrapped := make([]float64, last-first+1)
	for k, tap := range taps {
		if period > 0 {
			wrapped[intmath.Modulo(k-left-first, period)] += tap
		} else {
			wrapped[min(max(k-left, first), last)-first] += tap
		}
	}
	return wrapped, -first
}

// sumPairwise adds values pairwise, which keeps the error for the longest kernel near that of one addition.
func sumPairwise(values []float64) float64 {
	if half := len(values) / 2; half > 16 {
		return sumPairwise(values[:half]) + sumPairwise(values[half:])
	}
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}

// scaleInPlace multiplies values by factor, and returns them.
func scaleInPlace(values []float64, factor float64) []float64 {
	for i := range values {
		values[i] *= factor
	}
	return values
}
