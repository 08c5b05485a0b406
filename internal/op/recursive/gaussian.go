package recursive

import (
	"cmp"
	"math"
	"math/cmplx"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/memo"
	"gofilters/internal/op"
	"gofilters/internal/op/separable"
)

// MaxSigma is the maximum standard deviation of a recursive Gaussian, in samples.
const MaxSigma = 1e9

// DesignGaussian returns the plan of g for an array of the given shape, or a fault.Value error for an option out of
// range.
func DesignGaussian(g plan.RecursiveGaussian, shape []int) (*IIRPlan, error) {
	axes, err := op.ResolveDomain(g.Domain, shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	sigmas, sigmaErr := op.ExpandPerAxis(g.Sigma, "sigma", len(axes), 0)
	orders, orderErr := op.ExpandPerAxis(g.Order, "order", len(axes), 0)
	spacings, spacingErr := op.ResolveSpacing(g.Spacing, axes, len(shape))
	if err := cmp.Or(sigmaErr, orderErr, spacingErr); err != nil {
		return nil, err
	}
	passes := make([]Pass, 0, len(axes))
	for i, axis := range axes {
		parameters := gaussianParameters{sigmas[i] / spacings[i], spacings[i], orders[i]}
		switch err := op.CheckNonNegative("sigma", sigmas[i]); {
		case err != nil:
			return nil, err
		case parameters.order < 0 || parameters.order >= len(gaussianFits):
			return nil, fault.Value.Errorf("order must be 0, 1 or 2, got %d", parameters.order)
		case parameters.sigma > MaxSigma:
			return nil, fault.Value.Errorf("sigma must be at most %g samples, got %v", MaxSigma, parameters.sigma)
		case parameters.order == 0 && (sigmas[i] == 0 || shape[axis.Index] == 1 && axis.Mode != plan.Constant):
			continue
		}
		filter := gaussianCache.Get(parameters, parameters.designFilter)
		if !op.AreFinite([]float64{filter.norm}) {
			return nil, fault.Value.Errorf("the derivative of order %d overflows at spacing %v",
				parameters.order, parameters.spacing)
		}
		passes = append(passes, Pass{filter, axis.Index, axis.Mode})
	}
	return newIIRPlan(passes, g.Cval), nil
}

// gaussianParameters specifies a Gaussian, or its derivative, along one axis.
type gaussianParameters struct {
	sigma, spacing float64 // sigma is in samples
	order          int
}

var gaussianCache memo.Cache[gaussianParameters, *StateSpaceFilter]

// exponentialTerm is the real part of weight * exp(rate * x).
type exponentialTerm struct{ weight, rate complex128 }

// gaussianFits holds sums of exponential terms that approximate exp(-x^2/2) and its first two derivatives for x >= 0,
// as in Deriche's method. They are minimax fits with exact moments, and have errors of 0.020%, 0.002% and 0.006% of the
// peak.
var gaussianFits = [...][]exponentialTerm{{
	{complex(1.667798706, -3.531739930), complex(-1.757557528, 0.626713191)},
	{complex(-0.667987436, 0.201478452), complex(-1.690893728, 1.991520085)},
}, {
	{complex(-2.483288031, 10.308025817), complex(-1.969721696, 0.537844217)},
	{complex(2.827599969, -2.896515149), complex(-1.950384294, 1.645857357)},
	{complex(-0.344311938, 0.087230525), complex(-1.893494119, 2.891637133)},
}, {
	{complex(-0.118405976, -13.650170806), complex(-1.804308783, 0.546265976)},
	{complex(-1.359752629, 6.702754001), complex(-1.789081556, 1.669398688)},
	{complex(0.478102368, -0.655662317), complex(-1.737943696, 2.931706120)},
}}

// buildSection returns the section whose impulse response is the term sampled at x = n / sigma.
func (w exponentialTerm) buildSection(sigma float64) section {
	step := w.rate / complex(sigma, 0)
	// The pole is exp(step), and its distance from 1 must keep full relative precision.
	halfSine := math.Sin(imag(step) / 2)
	re := addExactly(1, math.Expm1(real(step))*math.Cos(imag(step))-2*halfSine*halfSine)
	im := toDoubleDouble(imag(cmplx.Exp(step)))
	first := toDoubleDouble(real(w.weight))
	return section{
		b: []doubleDouble{first, first.mul(re).add(toDoubleDouble(imag(w.weight)).mul(im)).neg(), {}},
		a: []doubleDouble{toDoubleDouble(1), re.mul(toDoubleDouble(-2)), re.mul(re).add(im.mul(im))},
	}
}

func (g gaussianParameters) designFilter() *StateSpaceFilter {
	buildOneSide := g.buildFittedResponse
	if g.sigma < 1 {
		buildOneSide = g.buildSampledResponse
	}
	s, h := buildOneSide()
	var gain doubleDouble
	backward := 1.0
	switch g.order {
	case 0:
		gain = h.centre.add(s.computeMoment(h, 0).mul(toDoubleDouble(2)))
	case 1:
		h.centre, backward, gain = doubleDouble{}, -1, s.computeMoment(h, 1).mul(toDoubleDouble(-2))
	default:
		h.centre = s.computeMoment(h, 0).mul(toDoubleDouble(-2))
		gain = s.computeMoment(h, 2)
	}
	factor := toDoubleDouble(math.Pow(g.spacing, -float64(g.order))).div(gain)
	return newStateSpaceFilter(s, response{h.centre.mul(factor), h.c.scale(factor)}, 1, backward)
}

// buildFittedResponse returns one side of the impulse response as a sum of exponential terms.
func (g gaussianParameters) buildFittedResponse() (basis, response) {
	var sections []section
	for _, w := range gaussianFits[g.order] {
		sections = append(sections, w.buildSection(g.sigma))
	}
	s, _ := newBasis(sections)
	h := response{c: newZeroMatrix(1, len(s.a))}
	for i := range sections {
		part := s.projectCascade(sections[i : i+1])
		h = response{h.centre.add(part.centre), h.c.addScaled(toDoubleDouble(1), part.c)}
	}
	if g.order == 2 {
		// Sampling leaves a small non-zero sum. Subtract it with a smooth term: the centre tap alone would add a spike.
		smooth := s.projectCascade([]section{exponentialTerm{1, gaussianFits[2][0].rate}.buildSection(g.sigma)})
		total := func(r response) doubleDouble { return r.centre.add(s.computeMoment(r, 0).mul(toDoubleDouble(2))) }
		h.c = h.c.addScaled(total(h).div(total(smooth)).neg(), smooth.c)
	}
	return s, h
}

// buildSampledResponse returns one side of an impulse response so short that the states are the preceding samples. It
// tends to a central difference as sigma tends to 0.
func (g gaussianParameters) buildSampledResponse() (basis, response) {
	const minSigma = 0.1 // the next tap is then below the rounding error
	sigma, tapCount := max(g.sigma, minSigma), 2*len(gaussianFits[g.order])+1
	side := section{b: make([]doubleDouble, tapCount), a: make([]doubleDouble, tapCount)}
	side.a[0] = toDoubleDouble(1)
	for k, tap := range separable.SampleGaussian(sigma, g.order, tapCount-1)[tapCount-1:] {
		side.b[k] = toDoubleDouble(tap)
	}
	s, _ := newBasis([]section{side})
	return s, s.projectCascade([]section{side})
}
