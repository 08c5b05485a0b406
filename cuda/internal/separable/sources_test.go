package separable

import (
	"testing"

	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters/array"
	"gofilters/internal/op/separable"
)

func TestKernelsCompile(t *testing.T) {
	newTile := func(common passVariant, v tileVariant) tileVariant {
		v.passVariant, v.Run, v.Threads, v.MinBlocks = common, 4, 256, 2
		return v
	}
	var samples [][]launchtest.Sample
	for dtype := range array.Complex64 {
		common := passVariant{In: dtype, Out: dtype, Compute: dtype.ComputeDType()}
		samples = append(samples,
			launchtest.NewSamples(tileKernel, newTile(common, tileVariant{WidthY: 3, WidthX: 3, Channels: 1, Rows: 8})))
	}
	for _, common := range []passVariant{
		{In: array.Float32, Out: array.Float32, Compute: array.Float32},
		{
			In: array.Float16, Out: array.Float16, Compute: array.Float64,
			LoadTransform: separable.LoadFiniteMask, Combine: true,
		},
	} {
		samples = append(samples,
			launchtest.NewSamples(tileKernel,
				newTile(common, tileVariant{WidthY: 17, Channels: 1, Rows: 16}),
				newTile(common, tileVariant{WidthX: 9, FormX: formDifferences, Channels: 3, Rows: 16}),
				newTile(common, tileVariant{WidthY: 31, WidthX: 31, FormY: formMean, FormX: formMean, Channels: 1, Rows: 16})),
			launchtest.NewSamples(tapsKernel,
				tapsVariant{linesVariant{common, 1, true}, formTaps, false},
				tapsVariant{linesVariant{common, 16, false}, formDifferences, true}),
			launchtest.NewSamples(meanKernel,
				meanVariant{linesVariant{common, 3, true}, false}, meanVariant{linesVariant{common, 8, false}, true}),
			launchtest.NewSamples(stridedMeanKernel, linesVariant{common, 16, false}),
			launchtest.NewSamples(shortAxisKernel, shortAxisVariant{common, formDifferences, true}),
			launchtest.NewSamples(crossKernel, crossVariant{common.In, common.Out, common.Compute, 3, 0b110, 0b010}),
		)
	}
	launchtest.CheckSources(t, sources, samples...)
}
