package conformance

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

func init() { suites["Copy"], suites["Extrema"] = testCopy, testExtrema }

func testCopy(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		dtype := choose(rng, array.Uint8, array.Int16, array.Float32, array.Int64)
		shape := drawShape(rng)
		src, dst := newTestArray(rng, dtype, shape), newTestArray(rng, dtype, shape)
		expected := src.randomize(rng)
		if err := b.Run(op.NewCopy(dst.View, src.View)); err != nil {
			t.Fatal(err)
		}
		dst.expectValues(t, expected, 0)
	}
}

func testExtrema(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		src := newTestArray(rng, choose(rng, array.Uint8, array.Int64, array.Float32, array.Float64), drawShape(rng))
		expectedLow, expectedHigh, values := math.Inf(1), math.Inf(-1), src.randomize(rng)
		src.visitSamples(func(i int, p unsafe.Pointer) {
			if !src.DType.IsExact() && i%5 == 0 {
				codecs[src.DType].set(p, choose(rng, math.NaN(), math.Inf(1), math.Inf(-1)))
			} else {
				expectedLow, expectedHigh = min(expectedLow, values[i]), max(expectedHigh, values[i])
			}
		})
		if low, high, err := op.FindExtrema(b, src.View); err != nil || low != expectedLow || high != expectedHigh {
			t.Fatalf("got %v and %v with error %v, expected %v and %v", low, high, err, expectedLow, expectedHigh)
		}
	}
}
