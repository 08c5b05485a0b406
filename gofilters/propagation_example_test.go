package gofilters_test

import (
	"fmt"
	"log"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
)

// A uniform periodic field is a plane wave, whose phase advances by pi/2 in a quarter of a wavelength.
func ExamplePropagate() {
	field := []complex64{1, 1, 1, 1}
	view := array.Of(field, 2, 2)
	space := plan.FreeSpace{Wavelength: plan.All(600e-9), Pitch: plan.All(8e-6), Periodic: true}
	err := gofilters.Propagate(cpu.Backend{}, view, view, plan.Propagation{FreeSpace: space, Distance: plan.All(150e-9)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", imag(field[0]))
	// Output: 1.000
}

// A scene in the hologram's own plane gives the square roots of its intensities.
func ExampleDepthHologram() {
	image, depth, field := []uint8{4, 9}, []float32{0, 0}, make([]complex64, 2)
	h := plan.DepthHologram{Wavelength: plan.All(532e-9), Pitch: plan.All(8e-6)}
	err := gofilters.DepthHologram(cpu.Backend{}, array.Of(field, 1, 2), array.Of(image, 1, 2), array.Of(depth, 1, 2), h)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", real(field[0]), real(field[1]))
	// Output: 2.000 3.000
}

func ExampleEncode() {
	field, levels := []complex64{1, 1i, -1, -1i}, make([]uint8, 4)
	e := plan.Encoding{Method: plan.EncodePhase, Bits: new(8)}
	if err := gofilters.Encode(cpu.Backend{}, array.Of(levels, 1, 4), array.Of(field, 1, 4), e); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", levels)
	// Output: [0 64 128 192]
}
