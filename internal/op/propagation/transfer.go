package propagation

import (
	"math"

	"gofilters/internal/intmath"
)

// Grid is the FFT grid of a field. The field occupies its first rows and columns, and the rest is zero. All pairs are
// (y, x).
type Grid struct {
	Field, Size [2]int
	pitch       [2]float64
	periodic    bool
}

func newGrid(field [2]int, pitch [2]float64, periodic bool) Grid {
	g := Grid{field, field, pitch, periodic}
	if !periodic {
		g.Size = [2]int{computePaddedLength(field[0]), computePaddedLength(field[1])}
	}
	return g
}

// computePaddedLength returns an even length for the linear convolution of sampleCount samples, without prime factors
// above 7.
func computePaddedLength(sampleCount int) int {
	const minHalf = 32 // on a shorter grid the tails of the impulse response would wrap around
	for half := max(sampleCount, minHalf); ; half++ {
		cofactor := half
		for _, prime := range []int{2, 3, 5, 7} {
			for cofactor%prime == 0 {
				cofactor /= prime
			}
		}
		if cofactor == 1 {
			return 2 * half
		}
	}
}

// SampleCount returns the size of the grid, which is the gain of a forward and an inverse transform.
func (g Grid) SampleCount() int { return g.Size[0] * g.Size[1] }

// TransferForm selects the formula of a transfer function. In the formulas, lengths are in wavelengths and e(t) is
// exp(2 pi i t). Along each axis, index i has the coordinate min(i, size - i) * Step: a position if IsSpatial is true
// for the axis, and otherwise a direction sine. p is the sum of the squared sines and c = sqrt(1 - p); q is the sum of
// the squared positions, z = |Distance| and r = sqrt(z^2 + q). A negative distance gives the conjugate.
//
// No formula includes the phase e(z) of an on-axis plane wave. Carrier supplies it where it is required.
type TransferForm int

const (
	// PurePhase is e(z (c - 1)).
	PurePhase TransferForm = iota
	// BandLimitedPhase is PurePhase, but 0 where z * sine / c exceeds MaxOffset along an axis. Where p > 1 it is e(-z)
	// exp(-2 pi z sqrt(p - 1)).
	BandLimitedPhase
	// LineImpulse is the transform, along the one spatial axis, of the Rayleigh-Sommerfeld response to a line: Area i
	// pi c z/r H1(2 pi c r) e(-z), where H1 is four terms of the Hankel function's asymptotic series, with an argument
	// of at least 2 in their powers. It is 0 where z * sine / c exceeds MaxOffset along the other axis, or p > 1.
	LineImpulse
	// PointImpulse is the transform of the response to a point: Area z/r^2 (1/(2 pi r) - i) e(r - z).
	PointImpulse
	// Passband is 1 for the frequency indices of Band, and 0 for the others.
	Passband
)

// TransferFunction is a function that multiplies the spectrum on a Grid.
type TransferFunction struct {
	Form      TransferForm
	IsSpatial [2]bool
	Distance  float64
	Carrier   float64 // the function is multiplied by e(Carrier)
	Step      [2]float64
	MaxOffset [2]float64
	Area      float64 // the product of the spatial axes' steps
	Band      IndexBand
}

// IndexBand is a range of frequency indices along one axis, which may wrap around its end.
type IndexBand struct{ Axis, First, Count int }

// Contains reports whether the band contains index, on an axis of the given length.
func (b IndexBand) Contains(index, length int) bool {
	return intmath.Modulo(index-b.First, length) < b.Count
}

// designTransfer returns the transfer function of free space for wavelength and distance, without the carrier. It
// depends on no other distance of the call, so a stack or a sum of planes equals its planes computed separately.
//
// The formula for the spectrum is adequately sampled while the steepest ray stays within half of the padded grid. From
// exactly that distance on, the impulse response is adequately sampled instead. The form is selected for each axis
// independently.
func (g Grid) designTransfer(wavelength, distance float64) TransferFunction {
	const (
		minPitches     = 4 // at a shorter distance, the peak of the impulse response falls between the samples
		minWavelengths = 4 // at a shorter distance, evanescent waves matter and the Hankel series is inaccurate
		unlimited      = 1e150
	)
	t := TransferFunction{Distance: distance / wavelength, Area: 1}
	z, pitch := math.Abs(t.Distance), [2]float64{g.pitch[0] / wavelength, g.pitch[1] / wavelength}
	for axis, p := range pitch {
		t.Step[axis], t.MaxOffset[axis] = 1/(float64(g.Size[axis])*p), unlimited
		if !g.periodic {
			t.MaxOffset[axis] = float64(g.Size[axis]/2) * p
			t.IsSpatial[axis] = z > max(t.MaxOffset[axis]*math.Sqrt(max(4*p*p-1, 0)), minPitches*p)
		}
	}
	switch {
	case t.IsSpatial[0] && t.IsSpatial[1]:
		t.Form = PointImpulse
	case z >= minWavelengths && t.IsSpatial[0] != t.IsSpatial[1]:
		t.Form = LineImpulse
	default:
		t.IsSpatial = [2]bool{}
		sineY, sineX := 0.5/pitch[0], 0.5/pitch[1]
		cosine := math.Sqrt(max(1-sineY*sineY-sineX*sineX, 0))
		if cosine < 1e-6 || z*sineY > t.MaxOffset[0]*cosine || z*sineX > t.MaxOffset[1]*cosine {
			t.Form = BandLimitedPhase
		}
	}
	for axis, spatial := range t.IsSpatial {
		if spatial {
			t.Step[axis], t.Area = pitch[axis], t.Area*pitch[axis]
		}
	}
	return t
}

// CountFusable returns the number of leading transfers, up to maxCount, that can share a pass. Those of the form
// PurePhase can, since they differ only in their distance and carrier.
func CountFusable(transfers []TransferFunction, maxCount int) int {
	n := 1
	for n < min(len(transfers), maxCount) && transfers[0].Form == PurePhase && transfers[n].Form == PurePhase {
		n++
	}
	return n
}

// CountMaxFused returns the maximum number of transfers in any one pass, when CountFusable groups them.
func CountMaxFused(transfers []TransferFunction, maxCount int) (count int) {
	for n := 0; len(transfers) > 0; transfers = transfers[n:] {
		n = CountFusable(transfers, maxCount)
		count = max(count, n)
	}
	return count
}
