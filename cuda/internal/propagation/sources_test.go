package propagation

import (
	"testing"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

func TestKernelsCompile(t *testing.T) {
	const f32, f64 = array.Float32, array.Float64
	single := fusedVariant{Real: f32, Radices: 1210, Lines: 8, Threads: 12, MinBlocks: 2, TiledRows: 60, Padded: true}
	double := fusedVariant{Real: f64, Radices: 50403, Lines: 4, Threads: 15, MinBlocks: 1, TiledRows: 60}
	bluestein := fusedVariant{Real: f32, Radices: 37_00001008, Lines: 8, Threads: 10, MinBlocks: 1, TiledRows: 40}
	precisions := []realVariant{{f32}, {f64}}
	launchtest.CheckSources(t, sources,
		launchtest.NewSamples(forwardRowsKernel, single),
		launchtest.NewSamples(inverseRowsKernel, double),
		launchtest.NewSamples(filterColumnsKernel,
			filterColumnsVariant{bluestein, true}, filterColumnsVariant{single, true}, filterColumnsVariant{double, false}),
		launchtest.NewSamples(layerRowsKernel,
			layerRowsVariant{bluestein, true}, layerRowsVariant{single, true}, layerRowsVariant{double, false}),
		launchtest.NewSamples(layerColumnsKernel, layerColumnsVariant{bluestein, true, false},
			layerColumnsVariant{single, true, false}, layerColumnsVariant{double, false, true}),
		launchtest.NewSamples(evenFFTKernel, lineFFTVariant{f32, 1210, 4, 12, 1}),
		launchtest.NewSamples(valueRangeKernel, launch.NoVariant{}),
		launchtest.NewSamples(sceneLayersKernel, launch.NoVariant{}),
		launchtest.NewSamples(padKernel, precisions...),
		launchtest.NewSamples(layerSelectKernel, precisions...),
		launchtest.NewSamples(multiplyKernel, precisions...),
		launchtest.NewSamples(tabulateKernel, precisions...),
		launchtest.NewSamples(sceneFieldKernel, precisions...),
		launchtest.NewSamples(peakKernel, precisions...),
		launchtest.NewSamples(diffusionKernel, precisions...),
		launchtest.NewSamples(formulaKernel,
			formulaVariant{f32, plan.EncodeDoublePhase, true}, formulaVariant{f32, plan.EncodeBurckhardt, false},
			formulaVariant{f64, plan.EncodeDoublePhase, true}, formulaVariant{f64, plan.EncodeBurckhardt, false}),
	)
}
