package plan

import (
	"fmt"
)

// Direction is the direction in which a recursive filter runs along a line.
type Direction uint8

// The directions.
const (
	Both     Direction = iota // forward and then backward, which has zero phase
	Forward                   // towards higher indices
	Backward                  // towards lower indices
)

// Section is the filter A[0] y[i] + A[1] y[i-1] + ... = B[0] x[i] + B[1] x[i-1] + ..., as in scipy.signal.lfilter.
type Section struct{ B, A []float64 }

func (s Section) String() string { return fmt.Sprintf("b = %v and a = %v", s.B, s.A) }

// Recursive describes a cascade of sections, each of any order.
type Recursive struct {
	Domain
	Sections  []Section
	Direction Direction
}

// RecursiveGaussian describes a Gaussian whose cost does not depend on Sigma. It is normalised so that a constant, the
// slope of a ramp or the curvature of a parabola is reproduced exactly.
type RecursiveGaussian struct {
	Domain
	Sigma   PerAxis[float64] // the standard deviation, in the units of Spacing; 0 for no smoothing
	Order   PerAxis[int]     // the derivative, for each unit of Spacing: 0, 1 or 2
	Spacing PerAxis[float64] // the distance between samples; 1 by default
}

// Spline describes the prefilter that converts samples to the coefficients of the interpolating B-spline.
type Spline struct {
	Order int   // from 0 to 5; orders 0 and 1 change nothing
	Axes  []int // nil for all
	Mode  Mode  // Reflect, Mirror or Wrap
}

// ParseSplineMode returns the extension that scipy.ndimage's spline filters use for the mode called name, or a
// fault.Value error for an unknown name.
func ParseSplineMode(name string) (Mode, error) {
	mode, err := ParseMode(name)
	switch {
	case mode == Reflect || mode == Nearest:
		return Reflect, err
	case name == "grid-wrap":
		return Wrap, err
	default:
		return Mirror, err
	}
}
