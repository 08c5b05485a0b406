package moments

import (
	"testing"

	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters/array"
)

func TestKernelsCompile(t *testing.T) {
	launchtest.CheckSources(t, sources, launchtest.NewSamples(momentsKernel,
		momentsVariant{array.Uint8, array.Float32, true, outputIntermediate, 8},
		momentsVariant{array.Uint8, array.Float32, false, outputComparisons, 2},
		momentsVariant{array.Float64, array.Float64, true, outputStatistics, 1},
	))
}
