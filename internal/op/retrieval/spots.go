package retrieval

import (
	"cmp"
	"math"
	"math/cmplx"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/optics"
)

// PhaseRamp is the phase that steers light to a spot, along one axis of the modulator.
type PhaseRamp struct{ Tilt, Lens float64 }

// ComputeTurns returns the phase, in turns, at the index pixel of an axis of the given extent.
func (r PhaseRamp) ComputeTurns(pixel, extent int) float64 {
	offset := float64(pixel) - float64(extent-1)/2
	turns := offset * (r.Tilt + offset*r.Lens)
	return turns - math.RoundToEven(turns)
}

// SpotOp is weighted GS on a list of spots. An iteration computes the phase of the sum of c[n] exp(2 pi i (Y[n] +
// X[n])), and then each spot's field by the conjugate sum. The spots correspond to the pixels of a far field whose
// iteration 0 has given the initial coefficients c. A back end computes the ImageStatistics of the source, and calls
// Resolve and then Solve.
type SpotOp struct {
	Problem
	Ramps      [][2]PhaseRamp // for each spot, along y and x
	Amplitudes []float64

	gains []complex128
}

// NewSpotOp returns the search with the given options for the hologram h of spots. It returns a fault.Type or
// fault.Value error for a wrong dtype or shape, or a spot or option out of range. Resolve validates the samples of the
// source.
func NewSpotOp(options plan.SpotSearch, h plan.Hologram, spots []plan.Spot) (*SpotOp, error) {
	p, err := newProblem(options.Search, h)
	if err != nil {
		return nil, err
	}
	o := &SpotOp{Problem: p, gains: options.Gains}
	o.Method = plan.WeightedGS
	if o.Ramps, err = computeRamps(options, spots, h.Phase.Shape); err != nil {
		return nil, err
	}
	return o, cmp.Or(o.setAmplitudes(options.Power), o.checkGains(), op.CheckOutput(h.Intensity, []int{len(spots)}))
}

func computeRamps(o plan.SpotSearch, spots []plan.Spot, shape []int) ([][2]PhaseRamp, error) {
	pitch, err := op.ExpandPerAxis(o.Pitch, "pitch", 2, 0)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(optics.CheckLength("wavelength", o.Wavelength, 0.1), optics.CheckLength("pitch", pitch[0], 0.1),
		optics.CheckLength("pitch", pitch[1], 0.1), optics.CheckLength("focal_length", o.FocalLength, 100))
	if err != nil {
		return nil, err
	}
	if len(spots) == 0 {
		return nil, fault.Value.Errorf("spots must contain at least one spot, got none")
	}
	ramps := make([][2]PhaseRamp, len(spots))
	for n, spot := range spots {
		for axis, offset := range []float64{spot.Y, spot.X} {
			// Beyond these limits the phase changes by more than half a turn between adjacent pixels.
			maxOffset := o.Wavelength * o.FocalLength / (2 * pitch[axis])
			maxDepth := 2 * maxOffset * o.FocalLength / (pitch[axis] * float64(shape[axis]))
			err := cmp.Or(checkSpotOffset(n, "yx"[axis], offset, maxOffset), checkSpotOffset(n, 'z', spot.Z, maxDepth))
			if err != nil {
				return nil, err
			}
			ramps[n][axis] = PhaseRamp{offset / (2 * maxOffset), spot.Z / (2 * maxDepth * float64(shape[axis]))}
		}
	}
	return ramps, nil
}

func checkSpotOffset(spot int, axis byte, offset, maxOffset float64) error {
	if !(math.Abs(offset) <= maxOffset*(1+1e-6)) {
		return fault.Value.Errorf(
			"spots[%d] has %c = %v m, but this modulator and lens address at most %.4g m from the focus",
			spot, axis, offset, maxOffset)
	}
	return nil
}

func (o *SpotOp) setAmplitudes(power []float64) error {
	n := len(o.Ramps)
	if power == nil {
		power = make([]float64, n)
		for i := range power {
			power[i] = 1
		}
	}
	if len(power) != n {
		return fault.Value.Errorf("power must have a value for each of the %d spots, got %d", n, len(power))
	}
	var powers ImageStatistics
	powers.AddRow(power, nil, false)
	if err := cmp.Or(powers.checkFinite("power"), powers.checkIntensity("power")); err != nil {
		return err
	}
	o.normalizeTarget(powers, float64(n))
	for _, spotPower := range power {
		o.Amplitudes = append(o.Amplitudes, ComputeAmplitude(spotPower, o.TotalPower/powers.Sum))
	}
	return nil
}

func (o *SpotOp) checkGains() error {
	switch {
	case o.gains == nil:
	case len(o.gains) != len(o.Ramps):
		return fault.Value.Errorf("start was computed for %d spots, but there are %d", len(o.gains), len(o.Ramps))
	case o.Realisations > 1:
		return fault.Value.Errorf("realisations must be 1 when start is given, got %d", o.Realisations)
	}
	for n, gain := range o.gains {
		if magnitude := cmplx.Abs(gain); !(magnitude > 1e-100 && magnitude < 1e100) {
			return fault.Value.Errorf("start must have finite gains that are not 0, got %v for spot %d", gain, n)
		}
	}
	return nil
}

// Resolve sets SourceScale, so that a single ideal spot has the intensity TotalPower. It returns a fault.Value error if
// source is not a finite intensity.
func (o *SpotOp) Resolve(source ImageStatistics) error {
	o.SourceScale = o.TotalPower / (source.RootSum * source.RootSum)
	return cmp.Or(source.checkFinite("source"), source.checkIntensity("source"))
}

// ComputeInitialCoefficients returns the coefficients of the first iteration. Their squares sum to TotalPower.
func (o *SpotOp) ComputeInitialCoefficients(random optics.RandomPhase) []complex128 {
	c, power := make([]complex128, len(o.Ramps)), 0.0
	for n, a := range o.Amplitudes {
		if c[n] = cmplx.Rect(a, 2*math.Pi*float64(random.GetTurns(n))); o.gains != nil {
			c[n] = complex(a, 0) * o.gains[n]
		}
		power += real(c[n] * cmplx.Conj(c[n]))
	}
	for n := range c {
		c[n] *= complex(math.Sqrt(o.TotalPower/power), 0)
	}
	return c
}

// GetInitialStep returns the initial step of the weights. With a few strong spots a step of 1 overshoots, and the error
// would accumulate over many short searches that each continue from the previous one.
func (o *SpotOp) GetInitialStep() float64 {
	const strongFraction, dampedStep = 0.15, 0.4
	if o.gains != nil && o.TargetMax > strongFraction*o.TotalPower {
		return dampedStep
	}
	return MaxStep
}

// ConvertToGains converts the coefficients c to gains in place, and returns them. A spot of zero power has the gain 1.
func (o *SpotOp) ConvertToGains(c []complex128) []complex128 {
	for n, a := range o.Amplitudes {
		if c[n] /= complex(a, 0); a == 0 || c[n] == 0 {
			c[n] = 1
		}
	}
	return c
}
