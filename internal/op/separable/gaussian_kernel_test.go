package separable

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gofilters/gofilters/plan"
)

const referencePrecision = 4096

func newBig(x float64) *big.Float { return new(big.Float).SetPrec(referencePrecision).SetFloat64(x) }

func dotBig(a, b []*big.Float) *big.Float {
	total := newBig(0)
	for i := range a {
		total.Add(total, newBig(0).Mul(a[i], b[i]))
	}
	return total
}

// buildMonicPolynomials returns the values on [-radius, radius] of the monic polynomials of degree 0 to order that are
// orthogonal under weight, and those values times weight. It uses the three-term recurrence.
func buildMonicPolynomials(radius, order int, weight func(x int) *big.Float) (values, weighted [][]*big.Float) {
	var norms []*big.Float
	for degree := range order + 1 {
		var row, weightedRow []*big.Float
		for x := -radius; x <= radius; x++ {
			value := newBig(1)
			if degree > 0 {
				value.Mul(newBig(float64(x)), values[degree-1][x+radius])
			}
			if degree > 1 {
				ratio := newBig(0).Quo(norms[degree-1], norms[degree-2])
				value.Sub(value, ratio.Mul(ratio, values[degree-2][x+radius]))
			}
			row, weightedRow = append(row, value), append(weightedRow, newBig(0).Mul(value, weight(x)))
		}
		values, weighted, norms = append(values, row), append(weighted, weightedRow), append(norms, dotBig(row, weightedRow))
	}
	return values, weighted
}

// buildReferenceTaps follows the definition of a derivative kernel in high precision.
func buildReferenceTaps(g gaussianKernel) (taps []float64) {
	support, factorial := int(30*g.sigma)+g.order+g.radius, newBig(math.Gamma(float64(g.order+1)))
	values, weighted := buildMonicPolynomials(support, g.order, func(x int) *big.Float {
		whole, fraction := math.Modf(-float64(x*x) / (2 * g.sigma * g.sigma) * math.Log2E)
		return newBig(0).SetMantExp(newBig(math.Exp2(fraction)), int(max(whole, -1e5)))
	})
	factor := newBig(0).Quo(factorial, dotBig(values[g.order], weighted[g.order]))
	kernel := weighted[g.order][support-g.radius : support+g.radius+1]
	for _, tap := range kernel {
		tap.Mul(tap, factor)
	}
	basis, _ := buildMonicPolynomials(g.radius, g.order, func(int) *big.Float { return newBig(1) })
	for degree, row := range basis {
		excess := dotBig(row, kernel)
		if degree == g.order {
			excess.Sub(excess, factorial)
		}
		excess.Quo(excess, dotBig(row, row))
		for k, tap := range kernel {
			tap.Sub(tap, newBig(0).Mul(excess, row[k]))
		}
	}
	for _, tap := range kernel {
		rounded, _ := tap.Float64()
		taps = append(taps, rounded)
	}
	return taps
}

func TestDerivativeKernelsMatchHighPrecision(t *testing.T) {
	for _, order := range []int{1, 2, 3, 4, 7, 16, MaxDerivativeOrder} {
		sigmas, tolerance := []float64{0.1, 0.15, 0.2, 0.3, 0.5, 1, 2, 3.99, 4, 11}, 1e-12
		if order == 16 {
			sigmas = sigmas[2:] // the weights of a smaller sigma span more than referencePrecision
		}
		if order == MaxDerivativeOrder {
			sigmas, tolerance = []float64{0.82, 4}, 1e-6 // the basis loses digits to cancellation
		}
		for _, sigma := range sigmas {
			for _, radius := range []int{order/2 + 2, max(int(4*sigma+0.5), (order+1)/2), order + int(30*sigma)} {
				g := gaussianKernel{sigma, 1, order, radius}
				t.Run(fmt.Sprint(g), func(t *testing.T) {
					t.Parallel()
					taps, err := g.buildTaps(nil)
					expected, margin := buildReferenceTaps(g), radius-len(taps)/2
					padded := make([]float64, len(expected))
					copy(padded[margin:], taps)
					distance := floats.Distance(padded, expected, 1) / floats.Norm(expected, 1)
					if err != nil || !(distance < tolerance) {
						t.Errorf("the relative distance is %v, with error %v", distance, err)
					}
				})
			}
		}
	}
}

func TestPollInterruptsTheDesignOfALongKernel(t *testing.T) {
	interrupt := errors.New("interrupt")
	domain := plan.Domain{Poll: func() error { return interrupt }}
	shape := []int{9}
	_, smoothingErr := DesignGaussian(plan.Gaussian{Domain: domain, Sigma: plan.All(1e4)}, shape)
	_, derivativeErr := DesignGaussian(
		plan.Gaussian{Domain: domain, Sigma: plan.All(1e4), Order: plan.All(MaxDerivativeOrder)}, shape)
	_, discreteErr := DesignDiscreteGaussian(plan.DiscreteGaussian{Domain: domain, Variance: plan.All(1e8)}, shape)
	errs := map[string]error{"smoothing": smoothingErr, "derivative": derivativeErr, "discrete": discreteErr}
	for name, err := range errs {
		if !errors.Is(err, interrupt) {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}
