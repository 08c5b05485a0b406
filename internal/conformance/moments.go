package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

func init() { suites["LocalMoments"] = testLocalMoments }

func testLocalMoments(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 50 {
		shape := drawShape(rng)
		axes, mode := drawAxes(rng, len(shape)), plan.Mode(rng.IntN(5))
		sizes := make([]int, len(axes))
		for i := range sizes {
			sizes[i] = choose(rng, 1, 2, 3, 8, 15, 41)
		}
		src := newTestArray(rng, choose(rng, array.Int16, array.Float64), shape)
		mean, variance := newTestArray(rng, array.Float64, shape), newTestArray(rng, array.Float64, shape)
		means := src.randomize(rng)
		squares := slices.Clone(means)
		for i, x := range squares {
			squares[i] = x * x
		}
		for i, axis := range axes {
			mapLines(means, shape, axis, func(line []float64) []float64 { return computeSlidingMean(line, sizes[i], mode, 7) })
			mapLines(squares, shape, axis, func(line []float64) []float64 {
				return computeSlidingMean(line, sizes[i], mode, 49)
			})
		}
		for i, m := range means {
			squares[i] -= m * m
		}
		t.Run(fmt.Sprint(trial, shape, axes, sizes, mode), func(t *testing.T) {
			l := plan.Local{Axes: axes, Mode: plan.All(mode), Cval: 7, Size: plan.Each(sizes...)}
			if err := gofilters.LocalStats(b, mean.View, variance.View, src.View, l); err != nil {
				t.Fatal(err)
			}
			mean.expectValues(t, means, 1e-9)
			checkThreshold(t, b, l, src, means, squares)
			variance.expectValues(t, squares, 1e-6)
		})
	}
}

func computeSlidingMean(line []float64, size int, mode plan.Mode, cval float64) []float64 {
	padded := padLine(line, size/2, mode, cval)
	for i := range line {
		line[i] = 0
		for _, x := range padded[i : i+size] {
			line[i] += x / float64(size)
		}
	}
	return line
}

func checkThreshold(t *testing.T, b plan.Backend, l plan.Local, src testArray, means, variances []float64) {
	above := make([]bool, len(means))
	sauvola := plan.LocalThreshold{Local: l, K: new(0.3), R: new(400.0), Offset: 5}
	if err := gofilters.LocalThreshold(b, array.Of(above, src.Shape...), src.View, sauvola); err != nil {
		t.Fatal(err)
	}
	for i, x := range src.readValues() {
		threshold := means[i]*(1+0.3*(math.Sqrt(max(variances[i], 0))/400-1)) - 5
		if math.Abs(x-threshold) > 1e-3 && above[i] != (x > threshold) {
			t.Fatalf("sample %d is %v, its threshold %v, and its result %v", i, x, threshold, above[i])
		}
	}
}
