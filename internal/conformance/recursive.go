package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

func init() { suites["RecursiveFilter"] = testRecursiveFilter }

// runSections filters in place by the difference equation.
func runSections(x []float64, sections []plan.Section) {
	for _, s := range sections {
		var x1, x2, y1, y2 float64
		for i, x0 := range x {
			x[i] = s.B[0]*x0 + s.B[1]*x1 + s.B[2]*x2 - s.A[1]*y1 - s.A[2]*y2
			x1, x2, y1, y2 = x0, x1, x[i], y1
		}
	}
}

func filterLine(line []float64, r plan.Recursive, margin int, mode plan.Mode) []float64 {
	x := padLine(line, margin, mode, 0)
	if r.Direction != plan.Backward {
		runSections(x, r.Sections)
	}
	if r.Direction != plan.Forward {
		slices.Reverse(x)
		runSections(x, r.Sections)
		slices.Reverse(x)
	}
	return x[margin : margin+len(line)]
}

// drawSections returns a filter of the given order whose poles have one radius.
func drawSections(rng *rand.Rand, order int, radius float64) (sections []plan.Section) {
	for ; order > 0; order -= 2 {
		s := plan.Section{B: []float64{1 - radius, rng.Float64() / 8, 0}, A: []float64{1, -radius, 0}}
		if order > 1 {
			s.B[2], s.A[1], s.A[2] = rng.Float64()/8, -2*radius*math.Cos(0.3+2.5*rng.Float64()), radius*radius
		}
		sections = append(sections, s)
	}
	return sections
}

func testRecursiveFilter(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(3, 1))
	for trial := range 120 {
		shape := choose(rng, drawShape(rng), drawShape(rng), []int{600 + rng.IntN(900), 17 + rng.IntN(20)},
			[]int{2, 5000 + rng.IntN(9000), 1 + rng.IntN(2)}, []int{48 + rng.IntN(99), 128 + rng.IntN(400)})
		axes, radius := drawAxes(rng, len(shape)), choose(rng, 0.2, 0.2, 0.7, 0.97)
		margin := int(-45 / math.Log(radius))
		if array.Product(shape)/slices.Min(shape)*margin > 3e6 {
			radius, margin = 0.2, 30
		}
		modes := make([]plan.Mode, len(axes))
		for i := range modes {
			modes[i] = plan.Mode(rng.IntN(5))
		}
		r := plan.Recursive{
			Axes: axes, Mode: plan.Each(modes...), Cval: choose(rng, 0, 7+0i),
			Sections: drawSections(rng, choose(rng, 1, 2, 2, 3), radius), Direction: plan.Direction(rng.IntN(3)),
		}
		types := choose(rng, [2]array.DType{array.Float32, array.Float32}, [2]array.DType{array.Float32, array.Float32},
			[2]array.DType{array.Int16, array.Float64})
		src, dst := newTestArray(rng, types[0], shape), newTestArray(rng, types[1], shape)
		if types[0] == types[1] && rng.IntN(4) == 0 {
			dst = src
		}
		expected, tolerance := src.randomize(rng), map[array.DType]float64{array.Float32: 1e-2, array.Float64: 1e-9}[types[1]]
		t.Run(fmt.Sprintf("%d %v %v %v %v", trial, shape, axes, modes, radius), func(t *testing.T) {
			if err := gofilters.RecursiveFilter(b, dst.View, src.View, r); err != nil {
				t.Fatal(err)
			}
			impulse, gain, constantGain := make([]float64, 2*margin), 0.0, 0.0
			impulse[margin] = 1
			for _, h := range filterLine(impulse, plan.Recursive{Sections: r.Sections, Direction: r.Direction}, 0, 0) {
				gain, constantGain = gain+math.Abs(h), constantGain+h
			}
			// By linearity, padding with cval equals the constant cval plus an array padded with 0.
			floats.AddConst(-real(r.Cval), expected)
			for i, axis := range axes {
				mapLines(expected, shape, axis, func(line []float64) []float64 { return filterLine(line, r, margin, modes[i]) })
				tolerance *= max(gain, 1)
			}
			floats.AddConst(real(r.Cval)*math.Pow(constantGain, float64(len(axes))), expected)
			dst.expectValues(t, expected, tolerance)
		})
	}
}
