package cuda

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/conformance"
	"gofilters/internal/op"
)

// openBackend returns the first GPU. Without one it skips the test, or fails it if GOFILTERS_REQUIRE_GPU is 1.
func openBackend(t testing.TB) Backend {
	t.Helper()
	b, err := Open(0)
	launchtest.SkipIfUnavailable(t, "GOFILTERS_REQUIRE_GPU", err)
	return b
}

func TestConformance(t *testing.T) { conformance.Run(t, openBackend(t)) }

func TestFusedKernelsOnSmallGrids(t *testing.T) {
	original := fft.MinFusedSamples
	t.Cleanup(func() { fft.MinFusedSamples = original })
	fft.MinFusedSamples = 0
	conformance.RunOnly(t, openBackend(t), "PhaseHologram", "Propagate", "DepthHologram")
}

func TestInterruptRestoresInputThatIsFilteredInPlace(t *testing.T) {
	b, interrupt, shape := openBackend(t), errors.New("interrupt"), []int{60, 70}
	samples, actual := make([]float32, array.Product(shape)), make([]float32, array.Product(shape))
	for i := range samples {
		samples[i] = float32(i * i % 101)
	}
	v, err := b.Alloc(array.Float32, shape...)
	if err := cmp.Or(err, b.Run(op.NewCopy(v, array.Of(samples, shape...)))); err != nil {
		t.Fatal(err)
	}
	interrupted, launchCount := b, 0
	interrupted.Poll = func() error {
		if launchCount++; launchCount > 1 { // the first term has been written to v
			return interrupt
		}
		return nil
	}
	err = gofilters.GaussianLaplace(interrupted, v, v, plan.Gaussian{Sigma: plan.All(2.0)})
	if !errors.Is(err, interrupt) {
		t.Fatalf("got error %v", err)
	}
	err = cmp.Or(b.Run(op.NewCopy(array.Of(actual, shape...), v)), b.Free(v.Data))
	if err != nil || !slices.Equal(actual, samples) {
		t.Errorf("the input changed, or got error %v", err)
	}
}
