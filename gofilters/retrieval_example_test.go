package gofilters_test

import (
	"fmt"
	"log"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
)

// One spot, a quarter of the field off centre, needs a grating with a period of four pixels.
func ExamplePhaseHologram() {
	target, start := make([]float32, 8), array.Of([]float32{0, 1, 2, 3, 4, 5, 6, 7}, 1, 8)
	target[4+2] = 1
	phase, levels := array.Of(make([]float32, 8), 1, 8), make([]uint8, 8)
	search := plan.DefaultPhaseSearch()
	search.Start = &start
	hologram := plan.Hologram{Phase: phase, Intensity: array.Of(make([]float32, 8), 1, 8)}
	outcome, err := gofilters.PhaseHologram(cpu.Backend{}, hologram, array.Of(target, 1, 8), search)
	if err == nil {
		err = gofilters.ToSLM(cpu.Backend{}, array.Of(levels, 1, 8), phase, plan.Modulator{Bits: 2})
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d, efficiency %.3f\n", levels, outcome.History[30].Efficiency)
	// Output: [3 0 1 2 3 0 1 2], efficiency 1.000
}

func ExampleSpotHologram() {
	spots, powers := []plan.Spot{{Y: 1.1e-3, X: -2e-3}, {Z: 5e-3, Y: -3e-3}}, make([]float32, 2)
	search := plan.SpotSearch{
		Search: plan.DefaultSearch(), Wavelength: 1064e-9, Pitch: plan.All(9.2e-6), FocalLength: 0.2, Power: []float64{2, 1},
	}
	hologram := plan.Hologram{Phase: array.Of(make([]float32, 96*128), 96, 128), Intensity: array.Of(powers, 2)}
	if _, err := gofilters.SpotHologram(cpu.Backend{}, hologram, spots, search); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", powers[0]/powers[1])
	// Output: 2.00
}

func ExampleFourier() {
	values := []complex64{1, 2, 3, 4}
	if err := gofilters.Fourier(cpu.Backend{}, array.Of(values, 2, 2), array.Of(values, 2, 2), false); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)
	// Output: [(10+0i) (-2+0i) (-4+0i) (0+0i)]
}
