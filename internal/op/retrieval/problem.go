package retrieval

import (
	"cmp"
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/optics"
)

// The constants of the iteration. The first two are the tolerances in plan.Quality.Twilight.
const (
	TwilightDark  = 3.333e-4
	TwilightLight = 0.1
	// MinAmplitude is the minimum amplitude of a positive pixel, so that its square is a normal float32. The mean
	// intensity is 1.
	MinAmplitude = 1e-12
	// PhaseEpsilon is added to a field's real part, so that a zero sample has the phase 0.
	PhaseEpsilon = 1e-18
	// MaxRatio bounds I / (e T) and its inverse in one update of a weight, and MinWeight bounds W / A from below.
	MaxRatio  = 1e6
	MinWeight = 1e-6
	// StepDecrease multiplies a weight's step if I has crossed e T since the previous iteration, and StepIncrease
	// otherwise. The initial step is MaxStep. It is clamped to [MinStep, MaxStep], or to at most 1 in iteration 1. It
	// is stored negated while I is below e T.
	StepDecrease = 0.7
	StepIncrease = 1.3
	MinStep      = 0.01
	MaxStep      = 2
	// FreeAmplitude marks a target pixel that is unconstrained.
	FreeAmplitude = -1
)

// MetricSums holds the reductions of one iteration over a far field I with the target T. With d = I - e T, where e is
// the efficiency of the previous iteration, or 1, the error follows without cancellation.
type MetricSums struct {
	SignalPower        float64 // the sum of I where T is positive
	MinRatio, MaxRatio float64 // the extrema of I / T where T is positive
	ResidualSquareSum  float64 // the sum of d^2
	ResidualTargetSum  float64 // the sum of d T
	Twilight           float64
	WeightSquareSum    float64 // the sum of W^2
}

// EmptyMetricSums is the identity element of MetricSums.Add.
var EmptyMetricSums = MetricSums{MinRatio: math.MaxFloat32}

// Add accumulates the sums u of further pixels.
func (t *MetricSums) Add(u MetricSums) {
	*t = MetricSums{
		t.SignalPower + u.SignalPower, min(t.MinRatio, u.MinRatio), max(t.MaxRatio, u.MaxRatio),
		t.ResidualSquareSum + u.ResidualSquareSum, t.ResidualTargetSum + u.ResidualTargetSum,
		t.Twilight + u.Twilight, t.WeightSquareSum + u.WeightSquareSum,
	}
}

// Problem is a validated search. Iteration k computes a hologram, which is the initial one for k = 0, and its metrics.
type Problem struct {
	plan.Search
	plan.Hologram
	Method plan.Method
	// The target's intensity is scaled so that it sums to TotalPower, as the far field's does. TargetMax is then its
	// maximum, and TargetSquareSum the sum of its squares.
	TotalPower, TargetMax, TargetSquareSum float64
	// The beam's amplitude is sqrt(SourceScale * source), where an omitted source is 1.
	SourceScale float64
	Mixing      float64
	// Outcome is the result, which the back end sets.
	Outcome *plan.Outcome
}

// Solver is a back end's state during a search.
type Solver interface {
	// Initialize begins a restart with the given random phases.
	Initialize(random optics.RandomPhase) error
	// Iterate runs the iterations from first to last inclusive, and returns their sums. It may return early, after an
	// iteration whose error is within the tolerance.
	Iterate(first, last int) ([]MetricSums, error)
	// WriteResult writes the latest recorded iteration to the Hologram, and returns the gains if there are spots.
	WriteResult() (gains []complex128, err error)
}

// RecordsAll reports whether a search can end before its last iteration, so that every iteration must be available to
// Solver.WriteResult.
func (p *Problem) RecordsAll() bool { return p.Tolerance > 0 || p.Observe != nil }

// Records reports whether iteration must be available to Solver.WriteResult.
func (p *Problem) Records(iteration int) bool {
	return iteration == p.Iterations || p.RecordsAll()
}

// LastUnfrozenIteration returns the last iteration in which plan.WeightedGS updates the far field's phase.
func (p *Problem) LastUnfrozenIteration() int {
	if p.Freeze == nil {
		return math.MaxInt32
	}
	return min(*p.Freeze, math.MaxInt32)
}

// ComputeDType returns the real dtype of the computation.
func (p *Problem) ComputeDType() array.DType { return p.Phase.DType }

// computeQuality converts an iteration's sums to metrics. The CUDA kernels repeat the formula for the error.
func (p *Problem) computeQuality(t MetricSums, previousEfficiency float64) plan.Quality {
	q := plan.Quality{Error: math.Inf(1), Twilight: t.Twilight, Efficiency: t.SignalPower / p.TotalPower}
	if change := q.Efficiency - previousEfficiency; q.Efficiency > MinAmplitude {
		squaredError := (t.ResidualSquareSum-2*change*t.ResidualTargetSum)/p.TargetSquareSum + change*change
		q.Error = math.Sqrt(max(squaredError, 0)) / q.Efficiency
		q.Uniformity = 2 * t.MinRatio / (t.MinRatio + t.MaxRatio)
	}
	return q
}

// Solve runs all restarts on s, with up to batchSize iterations in each call of s.Iterate, and writes the best one to
// the Hologram. It fails if s, Observe or Progress fails.
func (p *Problem) Solve(s Solver, batchSize int) (*plan.Outcome, error) {
	var best *plan.Outcome
	for restart := range p.Realisations {
		o, ended, err := p.runRestart(s, restart, batchSize)
		if err != nil {
			return nil, err
		}
		if best == nil || ended || getFinalQuality(o).Error < getFinalQuality(best).Error {
			best = o
			if best.Gains, err = s.WriteResult(); err != nil || ended {
				return best, err
			}
		}
	}
	if p.Observe == nil || best.Realisation == p.Realisations-1 {
		return best, nil
	}
	// Later restarts have overwritten the best result for the observer, so it is computed again.
	unobserved := *p
	unobserved.Observe, unobserved.Progress = nil, nil
	if _, _, err := unobserved.runRestart(s, best.Realisation, batchSize); err != nil {
		return nil, err
	}
	_, err := s.WriteResult()
	return best, err
}

// runRestart runs one restart. ended reports that the tolerance or the observer has ended the search.
func (p *Problem) runRestart(s Solver, restart, batchSize int) (o *plan.Outcome, ended bool, err error) {
	o = &plan.Outcome{Method: p.Method, Realisation: restart}
	if p.Observe != nil {
		batchSize = 1
	}
	err = s.Initialize(optics.NewRandomPhase(p.Seed, restart))
	for efficiency := 1.0; err == nil && !ended && len(o.History) <= p.Iterations; {
		first := len(o.History)
		last := min(first+batchSize-1, p.Iterations)
		var sums []MetricSums
		if sums, err = s.Iterate(first, last); err != nil {
			break
		}
		for _, t := range sums {
			o.History = append(o.History, p.computeQuality(t, efficiency))
			efficiency = getFinalQuality(o).Efficiency
		}
		ended = len(o.History) <= last || p.Tolerance > 0 && getFinalQuality(o).Error <= p.Tolerance
		if p.Observe != nil && first > 0 {
			var stop bool
			if stop, err = p.notifyObserver(s, o); stop {
				ended = true
			}
		}
		if err == nil {
			err = p.Progress.Report(restart*p.Iterations+last, p.Realisations*p.Iterations)
		}
	}
	return o, ended, err
}

func (p *Problem) notifyObserver(s Solver, o *plan.Outcome) (stop bool, err error) {
	if o.Gains, err = s.WriteResult(); err != nil {
		return false, err
	}
	return p.Observe(o)
}

// newProblem validates s, and the arrays that have the modulator's shape.
func newProblem(s plan.Search, h plan.Hologram) (Problem, error) {
	const maxCount = 1 << 30
	p := Problem{Search: s, Hologram: h}
	switch {
	case h.Phase.DType != array.Float32 && h.Phase.DType != array.Float64 || h.Intensity.DType != h.Phase.DType:
		return p, fault.Type.Errorf("phase and intensity must both be float32 or float64, got %v and %v",
			h.Phase.DType, h.Intensity.DType)
	case h.Phase.Rank() != 2 || h.Phase.Size() == 0:
		return p, fault.Value.Errorf("shape must be two positive integers, got %s", array.FormatShape(h.Phase.Shape))
	case s.Iterations < 0 || s.Iterations > maxCount:
		return p, fault.Value.Errorf("iterations must be from 0 to %d, got %d", maxCount, s.Iterations)
	case s.Realisations < 1 || s.Realisations > maxCount:
		return p, fault.Value.Errorf("realisations must be from 1 to %d, got %d", maxCount, s.Realisations)
	case !(s.Exponent >= 0 && s.Exponent <= 1):
		return p, fault.Value.Errorf("exponent must be from 0 to 1, got %v", s.Exponent)
	case s.Freeze != nil && *s.Freeze < 0:
		return p, fault.Value.Errorf("freeze must be None or at least 0, got %d", *s.Freeze)
	}
	return p, cmp.Or(op.CheckNonNegative("tolerance", s.Tolerance), op.CheckOutput(h.Phase, h.Phase.Shape),
		checkModulatorArray("source", s.Source, h.Phase.Shape))
}

func getFinalQuality(o *plan.Outcome) plan.Quality { return o.History[len(o.History)-1] }
