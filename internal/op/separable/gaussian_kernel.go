package separable

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gofilters/gofilters/plan"
	"gofilters/internal/memo"
)

// pollIfLong calls poll, unless it is nil or a kernel of the given radius takes negligible time to design.
func pollIfLong(p plan.Poll, radius int) error {
	if p == nil || radius < longKernelRadius {
		return nil
	}
	return p()
}

// gaussianKernel specifies a sampled Gaussian, or its derivative, along one axis.
type gaussianKernel struct {
	sigma, spacing float64 // sigma is in samples
	order, radius  int
}

// longKernelRadius is the minimum radius at which designing a kernel polls, and its result is not cached.
const longKernelRadius = 1 << 12

var derivativeKernels memo.Cache[gaussianKernel, []float64]

// buildTaps returns the kernel's weights, which the caller must not modify. It fails only if poll fails.
func (g gaussianKernel) buildTaps(poll plan.Poll) (taps []float64, err error) {
	switch {
	case g.order == 0:
		return SampleGaussian(g.sigma, 0, g.radius), pollIfLong(poll, g.radius)
	case g.radius >= longKernelRadius:
		return g.buildDerivativeTaps(poll)
	}
	return derivativeKernels.Get(g, func() []float64 {
		taps, _ := g.buildDerivativeTaps(nil)
		return taps
	}), nil
}

// SampleGaussian returns He_order(x/sigma) g(x) for x in [-radius, radius], where g is the sampled Gaussian normalised
// to sum to 1 and He is the probabilists' Hermite polynomial.
func SampleGaussian(sigma float64, order, radius int) []float64 {
	taps := make([]float64, 2*radius+1)
	for x := range radius + 1 {
		u := float64(x) / sigma
		weight := math.Exp(-u * u / 2)
		taps[radius-x], taps[radius+x] = weight, weight
	}
	scaleInPlace(taps, 1/sumPairwise(taps))
	for k := 0; k < len(taps) && order > 0; k++ {
		taps[k] *= evaluateHermite(order, float64(k-radius)/sigma)
	}
	return taps
}

// evaluateHermite returns He_order(u), for order >= 1.
func evaluateHermite(order int, u float64) float64 {
	previous, current := 1.0, u
	for n := 1; n < order; n++ {
		previous, current = current, u*current-float64(n)*previous
	}
	return current
}

// buildDerivativeTaps returns weights that differentiate polynomials of degree g.order exactly: their moments below
// g.order are 0, and moment g.order is g.order!. It builds the kernel on an unbounded support, truncates it to
// g.radius, and adds the minimum-norm correction that restores the moments. If only the central difference fits in
// g.radius, or g.sigma is too small to change it, the result is that difference, with its own radius.
//
// The kernel is even or odd, so the intermediate vectors hold only x >= 0, weighted by getHalfWeight.
func (g gaussianKernel) buildDerivativeTaps(poll plan.Poll) ([]float64, error) {
	const negligibleExponent = 50 // of the ratio between the Gaussian at minRadius and at the next sample
	minRadius := (g.order + 1) / 2
	if g.radius <= minRadius || 2*negligibleExponent*g.sigma*g.sigma < float64(2*minRadius+1) {
		return differentiateKernel([]float64{1}, g.order, g.spacing, nil)
	}
	// Lengths are in multiples of unit, which keeps their powers in range.
	unit := min(max(g.sigma, 1), float64(g.radius))
	supportRadius := math.Ceil(g.sigma*(10+2*math.Sqrt(float64(g.order)))) + float64(minRadius)
	half, err := g.buildUncorrectedHalf(unit, supportRadius, poll)
	if err == nil && float64(g.radius) < supportRadius {
		err = restoreMoments(half, g.order, unit, poll)
	}
	if err != nil {
		return nil, err
	}
	factor, sign := math.Pow(unit*g.spacing, -float64(g.order)), float64(1-g.order%2*2)
	taps := make([]float64, 2*g.radius+1)
	for x, value := range half {
		tap := value / getHalfWeight(x) * factor
		taps[g.radius-x], taps[g.radius+x] = sign*tap, tap
	}
	return taps, nil
}

// buildUncorrectedHalf returns the Gaussian times the polynomial of degree g.order that is orthogonal under it, from 0
// to g.radius. The Gaussian is negligible beyond supportRadius.
func (g gaussianKernel) buildUncorrectedHalf(unit, supportRadius float64, poll plan.Poll) ([]float64, error) {
	// From this sigma, sums over the samples equal integrals to rounding, so the polynomial is Hermite's.
	const continuousSigma = 4
	half := make([]float64, g.radius+1)
	if g.sigma < continuousSigma {
		rootGaussian := func(x int) float64 { return math.Exp(-float64(x*x) / (4 * g.sigma * g.sigma)) }
		basis, moment, _ := buildOrthonormalBasis(int(supportRadius), g.order, unit, rootGaussian, nil)
		for x, value := range basis.RawRowView(g.order / 2)[:min(g.radius, int(supportRadius))+1] {
			half[x] = moment * value * rootGaussian(x)
		}
		return half, nil
	}
	factor := math.Pow(unit/g.sigma, float64(g.order)) / (g.sigma * math.Sqrt(2*math.Pi))
	for x := 0; x <= g.radius && float64(x) <= supportRadius; x++ {
		u := float64(x) / g.sigma
		half[x] = getHalfWeight(x) * factor * math.Exp(-u*u/2) * evaluateHermite(g.order, u)
	}
	return half, pollIfLong(poll, g.radius)
}

// restoreMoments adds to half the vector of minimum norm that gives it the moments of a derivative of the given order.
// In an orthonormal basis of the polynomials, that vector is the transposed basis times the residual.
func restoreMoments(half []float64, order int, unit float64, poll plan.Poll) error {
	basis, moment, err := buildOrthonormalBasis(len(half)-1, order, unit, func(int) float64 { return 1 }, poll)
	if err != nil {
		return err
	}
	target := mat.NewVecDense(order/2+1, nil)
	target.SetVec(order/2, moment)
	setCoordinates(half, basis, target)
	return nil
}

// setCoordinates changes vector, within the span of the orthonormal rows of basis, so that basis * vector = target.
func setCoordinates(vector []float64, basis mat.Matrix, target *mat.VecDense) {
	var residual, correction mat.VecDense
	v := mat.NewVecDense(len(vector), vector)
	residual.MulVec(basis, v)
	residual.SubVec(target, &residual)
	correction.MulVec(basis.T(), &residual)
	v.AddVec(v, &correction)
}

// getHalfWeight returns the factor of sample x >= 0 that makes a dot product over x >= 0 equal that over all x.
func getHalfWeight(x int) float64 {
	if x == 0 {
		return 1
	}
	return math.Sqrt2
}

// buildOrthonormalBasis returns, as rows, rootWeight(x) p(x/unit) for the polynomials p that are orthonormal under
// rootWeight squared on [-radius, radius], and whose degrees have the parity of order, up to order. moment is the
// derivative of that order of the last polynomial.
//
// This is the Lanczos process with full reorthogonalisation. Monomials would be ill-conditioned at high orders.
func buildOrthonormalBasis(
	radius, order int, unit float64, rootWeight func(x int) float64, poll plan.Poll,
) (basis *mat.Dense, moment float64, err error) {
	// Each pass gains 16 digits, and the weights of a small sigma span more than that from one sample to the next.
	const orthogonalisationPasses = 3
	basis, moment = mat.NewDense(order/2+1, radius+1, nil), math.Gamma(float64(order+1))
	for index := range order/2 + 1 {
		row := basis.RawRowView(index)
		for x := range row {
			switch u := float64(x) / unit; {
			case index > 0:
				row[x] = u * u * basis.At(index-1, x)
			case order%2 == 1:
				row[x] = u * getHalfWeight(x) * rootWeight(x)
			default:
				row[x] = getHalfWeight(x) * rootWeight(x)
			}
		}
		for pass := 0; pass < orthogonalisationPasses && index > 0; pass++ {
			setCoordinates(row, basis.Slice(0, index, 0, radius+1), mat.NewVecDense(index, nil))
			if err := pollIfLong(poll, radius); err != nil {
				return nil, 0, err
			}
		}
		norm := floats.Norm(row, 2)
		floats.Scale(1/norm, row)
		moment /= norm
	}
	return basis, moment, nil
}
