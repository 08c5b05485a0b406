package gofilters_test

import (
	"errors"
	"fmt"
	"log"

	"gofilters/cuda"
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
)

func ExampleGaussianFilter() {
	image := []uint8{
		0, 0, 100, 0, 0,
		0, 0, 200, 0, 0,
	}
	view := array.Of(image, 2, 5)
	if err := gofilters.GaussianFilter(cpu.Backend{}, view, view, plan.Gaussian{Sigma: plan.Each(0, 1.0)}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", image)
	// Output: [6 24 40 24 6 12 48 80 48 12]
}

// A GPU back end accepts host arrays too, and transfers them itself.
func ExampleUniformFilter() {
	var backend gofilters.Backend = cpu.Backend{}
	if gpu, err := cuda.Open(0); err == nil && cuda.CheckCompiler() == nil {
		backend = gpu
	}
	signal, mean := []float32{4, 8, 0, 4}, make([]float32, 4)
	box := plan.Uniform{Size: plan.All(2), Mode: plan.All(plan.Wrap)}
	if err := gofilters.UniformFilter(backend, array.Of(mean, 4), array.Of(signal, 4), box); err != nil {
		log.Fatal(err)
	}
	fmt.Println(mean)
	// Output: [4 6 4 2]
}

func ExampleSobel() {
	step, slope := []uint8{100, 100, 100, 0, 0, 0}, make([]int16, 6)
	if err := gofilters.Sobel(cpu.Backend{}, array.Of(slope, 1, 6), array.Of(step, 1, 6), -1, plan.Domain{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(slope)
	// Output: [0 0 -400 -400 0 0]
}

func Example_errors() {
	view := array.Of(make([]float32, 9), 3, 3)
	err := gofilters.GaussianFilter(cpu.Backend{}, view, view, plan.Gaussian{Sigma: plan.All(-1.0)})
	fmt.Println(errors.Is(err, fault.Value), err)
	// Output: true sigma must be finite and not negative, got -1
}
