package plan

import (
	"gofilters/gofilters/array"
)

// Method is the projection that an iteration applies to the far field u, given the target's amplitude A.
type Method int

const (
	// AnyMethod selects MRAF for a target with NaN pixels, WeightedGS for sparse spots and GS for other images.
	AnyMethod Method = iota
	// GS is Gerchberg and Saxton's method. It replaces u with P(u) = A u / |u|.
	GS
	// RAAR is Luke's method. It replaces u with z' = beta P(2u - z) + (1 - 2 beta) u + beta z. The initial z is u.
	RAAR
	// WeightedGS replaces u with W u / |u|, after multiplying the weights W by (e T / I)^(step exponent / 2), where e
	// is the efficiency of the previous iteration, or 1 in iteration 1. The initial W is A. A fixed step of 1
	// oscillates with a few spots and converges slowly on a lattice, so each pixel has an adaptive step.
	WeightedGS
	// MRAF replaces u with mixing P(u), and with (1 - mixing) u where the target is NaN.
	MRAF
)

// MethodNames lists the methods from GS on, as Python names them.
var MethodNames = []string{"gs", "raar", "wgs", "mraf"}

func (m Method) String() string {
	if m < GS || m > MRAF {
		return "none"
	}
	return MethodNames[m-GS]
}

// Hologram holds the results, in array.Float32 or array.Float64. That is the precision of the whole computation.
type Hologram struct {
	// Phase has the modulator's shape, and values in [0, 2 pi).
	Phase array.View
	// Intensity is the fraction of the power in each pixel of the centred far field, or in each spot.
	Intensity array.View
}

// Search holds the options that are common to all iterative holograms.
type Search struct {
	// Source is the beam's intensity on the modulator, or nil for a uniform beam.
	Source *array.View
	// Iterations may be 0, which only evaluates the initial phase.
	Iterations int
	// Realisations is the number of random restarts. The one with the minimum final error is returned.
	Realisations int
	Seed         uint64
	// Tolerance ends the search once Quality.Error is at most this value. 0 disables it.
	Tolerance float64
	// Exponent is the strength of WeightedGS's feedback, in [0, 1]. Freeze, unless nil, is the iteration after which
	// the far field's phase is fixed.
	Exponent float64
	Freeze   *int
	// Observe, unless nil, is called after each iteration, when the Hologram holds its result. Returning true ends the
	// search.
	Observe  func(*Outcome) (stop bool, err error)
	Progress Progress
}

// DefaultSearch returns the default options: 30 iterations from one initial phase.
func DefaultSearch() Search {
	return Search{Iterations: 30, Realisations: 1, Exponent: 0.8, Freeze: new(17)}
}

// Quality holds the metrics of a far field I against a target T, both normalised to sum to 1.
type Quality struct {
	// Error is |I / Efficiency - T| / |T|, in the Euclidean norm over the pixels where T is not NaN.
	Error float64
	// Twilight is the sum of the excess of I / max(T) over 3.333e-4 where T is 0, plus 3.333e-3 times the sum of the
	// excess of the relative error over 0.1 where T is positive.
	Twilight float64
	// Efficiency is the sum of I where T is positive.
	Efficiency float64
	// Uniformity is 1 - (max - min) / (max + min) of I / T where T is positive.
	Uniformity float64
}

// Outcome describes the search that produced a Hologram.
type Outcome struct {
	Method      Method
	Realisation int
	// History holds the quality of the initial phase and of each iteration. The last entry is the Hologram's.
	History []Quality
	// Gains holds each spot's complex weight divided by its target amplitude. It can initialise another search.
	Gains []complex128
}

// PhaseSearch holds the options of a hologram for a target image. Start from DefaultPhaseSearch.
type PhaseSearch struct {
	Search
	Method Method
	// Start is the initial phase, or nil for a random one.
	Start *array.View
	// RAAR's beta in iteration k is w Beta[0] + (1 - w) Beta[1], with w = exp(-(k / BetaSwitch)^3). A nil BetaSwitch is
	// 0.7 times Iterations.
	Beta       [2]float64
	BetaSwitch *float64
	// Mixing is MRAF's parameter, in (0, 1]. A larger value raises Quality.Efficiency; a smaller one lowers
	// Quality.Error.
	Mixing float64
}

// DefaultPhaseSearch returns the default options. Beta decreases, because near 1 RAAR avoids GS's stagnation but does
// not converge.
func DefaultPhaseSearch() PhaseSearch {
	return PhaseSearch{Search: DefaultSearch(), Beta: [2]float64{0.95, 0.5}, Mixing: 0.5}
}

// Spot is a position relative to the focus, in metres. Z increases away from the lens.
type Spot struct{ Z, Y, X float64 }

// SpotSearch holds the options of a hologram for a list of spots. The modulator is in the lens's front focal plane,
// or imaged there, and the optics are paraxial.
type SpotSearch struct {
	Search
	// Wavelength, FocalLength and Pitch, which is (y, x), are in metres.
	Wavelength, FocalLength float64
	Pitch                   PerAxis[float64]
	// Power holds the spots' relative powers, or is nil for equal ones.
	Power []float64
	// Gains come from an earlier Outcome for the same number of spots, or are nil for random initial phases.
	Gains []complex128
}

// Modulator describes the input levels of a phase-only modulator.
type Modulator struct {
	// Bits is the bit depth of its input, from 1 to 16.
	Bits int
	// LUT holds the drive levels for evenly spaced phases in [0, 2 pi). Nil is the identity over all levels.
	LUT []int
	// Correction, unless nil, is a phase in radians that is added to each frame.
	Correction *array.View
}
