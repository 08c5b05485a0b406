package stream_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
	"gofilters/gofilters/stream"
)

func newLimitedBackend(limit int) *stream.Backend {
	within := func(limit int) plan.Backend { return cpu.Backend{MemoryLimit: limit} }
	return &stream.Backend{Backend: within(limit), Limit: limit, Within: within}
}

// Filtering in place needs a copy of the input, unless it runs in blocks.
func Example() {
	const side, limit = 1000, 2 << 20
	pixels := make([]float32, side*side)
	pixels[500*side+500] = 9
	image := array.Of(pixels, side, side)
	within := func(limit int) plan.Backend { return cpu.Backend{MemoryLimit: limit} }
	backend := &stream.Backend{Backend: within(limit), Limit: limit, Within: within}
	if err := gofilters.UniformFilter(backend, image, image, plan.Uniform{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", pixels[500*side+498:][:5])
	// Output: [0.0 1.0 1.0 1.0 0.0]
}

// memoryStore is a Store over a host array.
type memoryStore struct {
	array.View
	chunks []int
}

func (s memoryStore) Chunks() []int { return s.chunks }

func (s memoryStore) Read(dst array.View, start []int) error {
	return gofilters.Copy(cpu.Backend{}, dst, s.Region(start, dst.Shape))
}

func (s memoryStore) Write(src array.View, start []int) error {
	return gofilters.Copy(cpu.Backend{}, s.Region(start, src.Shape), src)
}

func TestAStoreIsFilteredInPlace(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 5))
		shape := []int{1 + rng.IntN(300), 1 + rng.IntN(60), 1 + rng.IntN(60)}
		samples, expected := make([]float32, array.Product(shape)), make([]float32, array.Product(shape))
		for i := range samples {
			samples[i] = rng.Float32()
		}
		box := plan.Uniform{Size: plan.Each(1+rng.IntN(20), 4, 3), Origin: plan.Each(0, -2, 1),
			Mode: plan.Each(plan.Mode(rng.IntN(5)), plan.Mode(rng.IntN(5)), plan.Mode(rng.IntN(5)))}
		b := newLimitedBackend(600_000 + rng.IntN(3_000_000))
		b.Stores = []stream.Store{memoryStore{array.Of(samples, shape...), []int{1 + rng.IntN(40), 1 + rng.IntN(60), 16}}}
		b.Aliasing = stream.Identical
		stored := stream.StoreView(0, array.Float32, shape)
		err := errors.Join(
			gofilters.UniformFilter(cpu.Backend{}, array.Of(expected, shape...), array.Of(samples, shape...), box),
			gofilters.UniformFilter(b, stored, stored, box),
		)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, x := range samples {
			if math.Abs(float64(x-expected[i])) > 1e-6 {
				t.Fatalf("seed %d: sample %d of %v is %v, expected %v", seed, i, shape, x, expected[i])
			}
		}
	}
}

func TestAnInterruptedCallReportsPartialOutput(t *testing.T) {
	stop := errors.New("stop")
	b, image := newLimitedBackend(1<<20), array.Of(make([]float32, 1<<20), 1<<10, 1<<10)
	b.Progress = func(int, int) error { return stop }
	err := gofilters.Laplace(b, image, image, plan.Domain{})
	if !errors.Is(err, stop) || !errors.Is(err, stream.ErrUnfinished) {
		t.Errorf("got %v", err)
	}
}
