package retrieval

import (
	"testing"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

func TestKernelsCompile(t *testing.T) {
	const f32, f64 = array.Float32, array.Float64
	single, double := realVariant{f32}, realVariant{f64}
	launchtest.CheckSources(t, sources,
		// The first three samples cover each generation of tensor-core instructions.
		launchtest.RequireCapability(minTensorCoreCapability, launchtest.NewSamples(spotTensorCoreKernel,
			spotTensorCoreVariant{f32, false}, spotTensorCoreVariant{f32, true}, spotTensorCoreVariant{f32, false})),
		launchtest.NewSamples(fusedKernel,
			fusedVariant{Real: f32, Method: plan.GS, RadicesY: 1009, RadicesX: 40807, Lines: 4, Threads: 16, MinBlocks: 1},
			fusedVariant{
				Real: f64, Method: plan.RAAR, RadicesY: 808, RadicesX: 808, Lines: 4, Threads: 8, MinBlocks: 1,
				Padded: true, HasSource: true, SharesTwiddles: true,
			},
			fusedVariant{Real: f32, Method: plan.WeightedGS, RadicesY: 804, RadicesX: 1305, Lines: 2, Threads: 16, MinBlocks: 1},
			fusedVariant{
				Real: f32, Method: plan.MRAF, RadicesY: 21702, RadicesX: 37_00001008, Lines: 4, Threads: 16, MinBlocks: 1,
			}),
		launchtest.NewSamples(stepKernel,
			stepVariant{f32, 0}, stepVariant{f64, plan.WeightedGS}, stepVariant{f32, plan.MRAF}),
		launchtest.NewSamples(statisticsKernel, launch.NoVariant{}),
		launchtest.NewSamples(quantizeKernel, single),
		launchtest.NewSamples(amplitudeKernel, single),
		launchtest.NewSamples(initializeKernel, double),
		launchtest.NewSamples(writeResultKernel, single),
		launchtest.NewSamples(spotTablesKernel, double),
		launchtest.NewSamples(spotIterationKernel, double),
		launchtest.NewSamples(spotUpdateKernel, single),
	)
}
