package separable

import (
	"slices"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/cputest"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/separable"
)

// Only the wide image has rows long enough for a stencil. The narrow image is its first columns.
func TestStencilsAreBitwiseIdenticalToSeparatePasses(t *testing.T) {
	const rowCount, wideWidth, narrowWidth = 23, 1031, 100
	image, cropped := cputest.GenerateNoise(rowCount*wideWidth), []float32{}
	for row := range slices.Chunk(image, wideWidth) {
		cropped = append(cropped, row[:narrowWidth]...)
	}
	cputest.ForEachLevel(t, func(t *testing.T) {
		for name, design := range map[string]func([]int) (*separable.Filter, error){
			"gaussian": func(shape []int) (*separable.Filter, error) {
				return separable.DesignGaussian(plan.Gaussian{Sigma: plan.All(0.3)}, shape)
			},
			"sobel": func(shape []int) (*separable.Filter, error) {
				return separable.DesignSmoothedDifference(
					separable.SmoothedDifference{Axis: 1, Smoothing: []float64{1, 2, 1}}, shape)
			},
			"laplace": func(shape []int) (*separable.Filter, error) {
				return separable.DesignLaplacian(plan.Laplacian{}, shape)
			},
		} {
			filter := func(src []float32, width int) []float32 {
				f, err := design([]int{rowCount, width})
				if err != nil {
					t.Fatal(err)
				}
				dst := make([]float32, len(src))
				if err := ApplyFilter(host.Executor{}, array.Of(dst, rowCount, width), array.Of(src, rowCount, width),
					f); err != nil {
					t.Fatal(err)
				}
				return dst
			}
			fused, chained := filter(image, wideWidth), filter(cropped, narrowWidth)
			for row := range rowCount {
				if !slices.Equal(fused[row*wideWidth:][:narrowWidth-1], chained[row*narrowWidth:][:narrowWidth-1]) {
					t.Fatalf("%s differs in row %d", name, row)
				}
			}
		}
	})
}
