package separable

import (
	"errors"
	"slices"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/cputest"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/separable"
)

func TestResultIsBitwiseIdenticalForAnyThreadCount(t *testing.T) {
	for _, shape := range [][]int{
		{1 << 20}, {701, 1503}, {61, 103, 211}, {401, 603, 3}, {37, 31, 19, 33}, {5000, 47}, {83, 70, 66},
	} {
		for name, design := range map[string]func([]int) (*separable.Filter, error){
			"gaussian": func(shape []int) (*separable.Filter, error) {
				return separable.DesignGaussian(plan.Gaussian{Sigma: plan.All(2.0)}, shape)
			},
			"gradient": func(shape []int) (*separable.Filter, error) {
				return separable.DesignGradientMagnitude(plan.Gaussian{Sigma: plan.All(1.0)}, shape)
			},
			"box": func(shape []int) (*separable.Filter, error) {
				return separable.DesignUniform(plan.Uniform{Size: plan.All(45)}, shape)
			},
		} {
			f, err := design(shape)
			if err != nil {
				t.Fatal(err)
			}
			src := cputest.GenerateNoise(array.Product(shape))
			var expected []float32
			for _, threads := range []int{1, 3, 16} {
				dst := make([]float32, len(src))
				if err := ApplyFilter(host.Executor{Threads: threads}, array.Of(dst, shape...), array.Of(src, shape...),
					f); err != nil {
					t.Fatal(err)
				}
				if expected == nil {
					expected = dst
				} else if !slices.Equal(dst, expected) {
					t.Errorf("%s of %v differs between 1 and %d threads", name, shape, threads)
				}
			}
		}
	}
}

func TestScratchIsLimitedToRowsPerThread(t *testing.T) {
	const side, threads = 2048, 4
	src, dst := array.Of(cputest.GenerateNoise(side*side), side, side), array.Of(make([]float32, side*side), side, side)
	f, err := separable.DesignGaussian(plan.Gaussian{Sigma: plan.All(2.0)}, src.Shape)
	if err != nil {
		t.Fatal(err)
	}
	if err := ApplyFilter(host.Executor{Threads: threads, MemoryLimit: threads * 24 * side * 4}, dst, src, f); err != nil {
		t.Error(err)
	}
	if err := ApplyFilter(host.Executor{MemoryLimit: 100}, dst, src, f); !errors.Is(err, fault.Memory) {
		t.Errorf("MemoryLimit=100: got error %v, expected fault.Memory", err)
	}
}
