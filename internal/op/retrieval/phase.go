package retrieval

import (
	"cmp"
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// PhaseOp is the search for a hologram whose far field is a target image. The modulator occupies the top left corner of
// a grid of the Intensity's shape, which is zero elsewhere. A back end computes the ImageStatistics of the inputs, and
// calls Resolve and then Solve.
type PhaseOp struct {
	Problem
	// Target is centred, as by NumPy's fftshift. If it is nil, the far field is computed but its metrics are undefined.
	Target, Start *array.View
	// TargetScale is the factor that makes the target sum to TotalPower.
	TargetScale float64

	options plan.PhaseSearch
}

// NewPhaseOp returns the search with the given options for the hologram h of target, which may be nil. It returns a
// fault.Type or fault.Value error for a wrong dtype or shape, or an option out of range. Resolve validates the samples.
func NewPhaseOp(options plan.PhaseSearch, h plan.Hologram, target *array.View) (*PhaseOp, error) {
	grid := h.Intensity.Shape
	if target != nil {
		if grid = target.Shape; target.DType.IsComplex() {
			return nil, fault.Type.Errorf("target is an intensity and must be real, got dtype %v", target.DType)
		}
	}
	if len(grid) != 2 || array.Product(grid) == 0 {
		return nil, fault.Value.Errorf("target must have two axes and not be empty, got shape %s", array.FormatShape(grid))
	}
	p, err := newProblem(options.Search, h)
	if err != nil {
		return nil, err
	}
	p.Mixing = options.Mixing
	return &PhaseOp{Problem: p, Target: target, Start: options.Start, options: options}, cmp.Or(
		checkPhaseSearch(options, h.Phase.Shape, grid), op.CheckOutput(h.Intensity, grid),
		checkModulatorArray("phase", options.Start, h.Phase.Shape))
}

func checkPhaseSearch(o plan.PhaseSearch, modulator, grid []int) error {
	switch {
	case modulator[0] > grid[0] || modulator[1] > grid[1]:
		return fault.Value.Errorf("target has shape %s, which is smaller than the modulator's shape %s: pad it with zeros",
			array.FormatShape(grid), array.FormatShape(modulator))
	case o.Method < plan.AnyMethod || o.Method > plan.MRAF:
		return fault.Value.Errorf("method must be AnyMethod, GS, RAAR, WeightedGS or MRAF, got number %d", o.Method)
	case o.Start != nil && o.Realisations > 1:
		return fault.Value.Errorf("realisations must be 1 when an initial phase is given, got %d", o.Realisations)
	case !(min(o.Beta[0], o.Beta[1]) > 0 && max(o.Beta[0], o.Beta[1]) <= 1):
		return fault.Value.Errorf("beta must be above 0 and at most 1, got (%v, %v)", o.Beta[0], o.Beta[1])
	case o.BetaSwitch != nil && !(*o.BetaSwitch > 0):
		return fault.Value.Errorf("beta_switch must be positive, got %v", *o.BetaSwitch)
	case !(o.Mixing > 0 && o.Mixing <= 1):
		return fault.Value.Errorf("mixing must be above 0 and at most 1, got %v", o.Mixing)
	}
	return nil
}

// Resolve selects the method and the scale factors from the statistics of the input images. It returns a fault.Value
// error if target or source is not an intensity, start is not finite, or the method does not support NaN in target.
func (o *PhaseOp) Resolve(target, source, start ImageStatistics) error {
	err := cmp.Or(target.checkIntensity("target"), source.checkFinite("source"), source.checkIntensity("source"),
		start.checkFinite("phase"))
	if err != nil {
		return err
	}
	o.Method = cmp.Or(o.options.Method, selectMethod(target, o.Phase.Size()))
	if target.NaNCount > 0 && o.Method != plan.MRAF {
		return fault.Value.Errorf(`target contains NaN, which marks unconstrained pixels: method must be "mraf", got %q`,
			o.Method)
	}
	o.normalizeTarget(target, float64(o.Intensity.Size()))
	o.TargetScale, o.SourceScale = o.TotalPower/target.Sum, 1/source.Sum
	return nil
}

func (p *Problem) normalizeTarget(target ImageStatistics, total float64) {
	scale := total / target.Sum
	p.TotalPower, p.TargetMax, p.TargetSquareSum = total, target.Max*scale, target.SquareSum*scale*scale
}

// selectMethod treats target as spots if it is sparse relative to the modulator's pixelCount, and its positive pixels
// form blobs of about 3 x 3 or less.
func selectMethod(target ImageStatistics, pixelCount int) plan.Method {
	const maxDensity, maxBlobArea = 0.05, 10
	switch {
	case target.NaNCount > 0:
		return plan.MRAF
	case target.PositiveCount <= maxDensity*float64(pixelCount) && target.PositiveCount <= maxBlobArea*target.BlobCount:
		return plan.WeightedGS
	}
	return plan.GS
}

// ComputeBeta returns RAAR's parameter in an iteration.
func (o *PhaseOp) ComputeBeta(iteration int) float64 {
	betaSwitch := 0.7 * float64(max(o.Iterations, 1))
	if o.options.BetaSwitch != nil {
		betaSwitch = *o.options.BetaSwitch
	}
	w := math.Exp(-math.Pow(float64(iteration)/betaSwitch, 3))
	return w*o.options.Beta[0] + (1-w)*o.options.Beta[1]
}

// ConvertToTurns returns a phase in radians as turns in [0, 1].
func ConvertToTurns(phase float64) float64 {
	turns := phase * (0.5 / math.Pi)
	return turns - math.Floor(turns)
}
