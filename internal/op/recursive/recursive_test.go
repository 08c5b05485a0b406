package recursive

import (
	"math"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

func TestGaussianUsesFloat64OnlyForLongImpulseResponses(t *testing.T) {
	for sigma, expected := range map[float64]array.DType{0.5: array.Float32, 1300: array.Float32, 1500: array.Float64} {
		r, err := DesignGaussian(plan.RecursiveGaussian{Sigma: plan.All(sigma)}, []int{10})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.ComputeDType(array.Float32, array.Float32); got != expected {
			t.Errorf("sigma %v is computed in %v, expected %v", sigma, got, expected)
		}
	}
}

func TestCubicSplineHasItsClosedForm(t *testing.T) {
	r, err := DesignSpline(plan.Spline{Order: 3}, []int{10})
	if err != nil {
		t.Fatal(err)
	}
	p := r.Passes[0]
	for lag := -ChunkLength; lag <= ChunkLength; lag++ {
		expected := math.Sqrt(3) * math.Pow(math.Sqrt(3)-2, math.Abs(float64(lag)))
		if math.Abs(p.ComputeTap(lag)/expected-1) > 1e-13 {
			t.Errorf("tap %d is %v, expected %v", lag, p.ComputeTap(lag), expected)
		}
	}
	if single, double := p.EffectiveRadius(array.Float32), p.EffectiveRadius(array.Float64); single != 16 || double != 32 {
		t.Errorf("the effective radius is %d in float32 and %d in float64, expected 16 and 32", single, double)
	}
}
