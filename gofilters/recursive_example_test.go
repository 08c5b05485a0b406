package gofilters_test

import (
	"fmt"
	"log"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
)

func ExampleRecursiveFilter() {
	signal := []float64{0, 8, 0, 0}
	view := array.Of(signal, 4)
	decay := plan.Recursive{
		Mode:      plan.All(plan.Constant),
		Sections:  []plan.Section{{B: []float64{0.5}, A: []float64{1, -0.5}}},
		Direction: plan.Forward,
	}
	if err := gofilters.RecursiveFilter(cpu.Backend{}, view, view, decay); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", signal)
	// Output: [0.00 4.00 2.00 1.00]
}

func ExampleBoxSum() {
	image, table, sum := array.Of([]uint8{1, 2, 3, 4, 5, 6}, 2, 3), array.Of(make([]uint32, 6), 2, 3), make([]uint32, 1)
	if err := gofilters.IntegralImage(cpu.Backend{}, table, image, plan.Integral{}); err != nil {
		log.Fatal(err)
	}
	box := plan.Boxes{Table: table, Start: array.Of([]int32{0, 1}, 1, 2), Stop: array.Of([]int32{2, 3}, 1, 2)}
	if err := gofilters.BoxSum(cpu.Backend{}, array.Of(sum, 1), box); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum)
	// Output: [16]
}

func ExampleLocalStats() {
	signal, mean, variance := []uint8{0, 0, 3, 3}, make([]float32, 4), make([]float32, 4)
	err := gofilters.LocalStats(cpu.Backend{}, array.Of(mean, 4), array.Of(variance, 4), array.Of(signal, 4), plan.Local{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mean, variance)
	// Output: [0 1 2 3] [0 2 2 0]
}
