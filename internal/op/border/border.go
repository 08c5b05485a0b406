// Package border maps positions outside a line to its samples, for each plan.Mode.
package border

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
)

// ScaleCval multiplies each part of cval by gain. A complex product would propagate a NaN or an Inf to the other part.
func ScaleCval(cval complex128, gain float64) complex128 {
	return complex(real(cval)*gain, imag(cval)*gain)
}

// Outside is the index of a position that holds the constant of mode plan.Constant.
const Outside = -1

// GetPeriod returns the period of a line of n samples that is extended by mode, or 0 if the extension is not periodic.
func GetPeriod(m plan.Mode, n int) int {
	switch m {
	case plan.Reflect:
		return 2 * n
	case plan.Mirror:
		return max(2*n-2, 1)
	case plan.Wrap:
		return n
	default:
		return 0
	}
}

// MapIndex returns the index of the sample at position in a line of n samples that is extended by mode, or Outside.
func MapIndex(m plan.Mode, position, n int) int {
	if uint(position) < uint(n) {
		return position
	}
	return FindRun(m, position, position+1, n).Index
}

// Run is a range of an extended line that holds the Count samples Index, Index+Step, Index+2*Step and so on.
type Run struct {
	Index, Step, Count int
}

// FindRun returns the longest run that begins at position start and ends no later than stop, in a line of n samples
// that is extended by mode.
func FindRun(m plan.Mode, start, stop, n int) Run {
	count := stop - start
	period := GetPeriod(m, n)
	if period > 0 {
		start = intmath.Modulo(start, period)
	}
	switch {
	case start >= 0 && start < n:
		return Run{start, 1, min(count, n-start)}
	case m == plan.Reflect:
		return Run{period - 1 - start, -1, min(count, period-start)}
	case m == plan.Mirror:
		return Run{period - start, -1, min(count, period-start)}
	case start < 0:
		count = min(count, -start)
	}
	if m == plan.Constant {
		return Run{Outside, 0, count}
	}
	return Run{min(max(start, 0), n-1), 0, count}
}
