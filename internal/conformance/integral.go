package conformance

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

func init() { suites["SummedAreaTable"] = testSummedAreaTable }

func testSummedAreaTable(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(3, 2))
	for trial := range 60 {
		shape := choose(rng, drawShape(rng), drawShape(rng), []int{300 + rng.IntN(300), 1000 + rng.IntN(99)},
			[]int{140000 + rng.IntN(99), 1 + rng.IntN(2)})
		types := choose(rng, [2]array.DType{array.Uint8, array.Uint32}, [2]array.DType{array.Int16, array.Int64},
			[2]array.DType{array.Float32, array.Float64})
		table := plan.Integral{Axes: drawAxes(rng, len(shape)), Pad: rng.IntN(2) == 0}
		padded, err := table.Shape(shape)
		if err != nil {
			t.Fatal(err)
		}
		src, dst := newTestArray(rng, types[0], shape), newTestArray(rng, types[1], padded)
		values, expected := src.randomize(rng), make([]float64, dst.Size())
		corner := make([]int, len(shape))
		for axis := range corner {
			corner[axis] = padded[axis] - shape[axis]
		}
		array.CopyRange(array.Of(expected, padded...).Region(corner, shape), array.Of(values, shape...), 0, len(values))
		for _, axis := range table.Axes {
			mapLines(expected, padded, axis, func(line []float64) []float64 {
				for i := 1; i < len(line); i++ {
					line[i] += line[i-1]
				}
				return line
			})
		}
		t.Run(fmt.Sprint(trial, shape, table, types), func(t *testing.T) {
			if err := gofilters.IntegralImage(b, dst.View, src.View, table); err != nil {
				t.Fatal(err)
			}
			if len(table.Axes) == len(shape) {
				checkBoxes(t, b, rng, plan.Boxes{Table: dst.View, Padded: table.Pad}, array.Of(values, shape...))
			}
			dst.expectValues(t, expected, 1e-6)
		})
	}
}

func checkBoxes(t *testing.T, b plan.Backend, rng *rand.Rand, boxes plan.Boxes, image array.View) {
	const count = 5
	var starts, stops []int64
	expected := make([]float64, count)
	for i := range expected {
		region := image
		for axis, n := range image.Shape {
			p, q := rng.IntN(n+1), rng.IntN(n+1)
			starts, stops = append(starts, int64(min(p, q))), append(stops, int64(max(p, q)))
			region = region.Slice(axis, min(p, q), max(p, q))
		}
		for _, x := range (testArray{View: region}).readValues() {
			expected[i] += x
		}
	}
	boxes.Start, boxes.Stop = array.Of(starts, count, image.Rank()), array.Of(stops, count, image.Rank())
	dst := newTestArray(rng, boxes.Table.DType, []int{count})
	if err := gofilters.BoxSum(b, dst.View, boxes); err != nil {
		t.Fatal(err)
	}
	dst.expectValues(t, expected, 1e-6)
}
