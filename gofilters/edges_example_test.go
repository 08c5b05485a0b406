package gofilters_test

import (
	"fmt"
	"log"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
)

func ExampleCanny() {
	step, edges := []uint8{0, 0, 0, 100, 100, 100}, make([]uint8, 6)
	options := plan.Canny{Low: new(50.0), High: new(150.0)}
	if err := gofilters.Canny(cpu.Backend{}, array.Of(edges, 1, 6), array.Of(step, 1, 6), options); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", edges)
	// Output: [0 0 1 0 0 0]
}

func ExampleHysteresis() {
	magnitude, edges := []float32{2, 2, 9, 0, 2, 2}, make([]bool, 6)
	if err := gofilters.Hysteresis(cpu.Backend{}, array.Of(edges, 1, 6), array.Of(magnitude, 1, 6), 1, 5); err != nil {
		log.Fatal(err)
	}
	fmt.Println(edges)
	// Output: [true true true false false false]
}
