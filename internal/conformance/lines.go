package conformance

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/border"
)

// mapLines replaces each line along an axis of row-major values.
func mapLines(values []float64, shape []int, axis int, f func(line []float64) []float64) {
	b := op.NewAxisLayout(shape, axis)
	line := make([]float64, b.Length)
	for index := range b.LineCount() {
		first := index/b.Inner*b.Length*b.Inner + index%b.Inner
		for i := range line {
			line[i] = values[first+i*b.Inner]
		}
		for i, y := range f(line) {
			values[first+i*b.Inner] = y
		}
	}
}

func padLine(line []float64, margin int, mode plan.Mode, cval float64) []float64 {
	padded := make([]float64, len(line)+2*margin)
	for i := range padded {
		padded[i] = cval
		if index := border.MapIndex(mode, i-margin, len(line)); index != border.Outside {
			padded[i] = line[index]
		}
	}
	return padded
}
