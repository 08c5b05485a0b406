package integral

import (
	"testing"

	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/cuda/internal/scan"
	"gofilters/gofilters/array"
)

func TestKernelsCompile(t *testing.T) {
	const u8, u32, f16, f32, f64 = array.Uint8, array.Uint32, array.Float16, array.Float32, array.Float64
	launchtest.CheckSources(t, sources,
		launchtest.NewSamples(linesKernel,
			linesVariant{scan.Variant{In: array.Bool, Out: array.Int64, Group: 32, Contiguous: true}, array.Uint64, false},
			linesVariant{scan.Variant{In: f16, Out: f16, Group: 1}, f64, true}),
		launchtest.NewSamples(planeKernel, planeVariant{u8, u32, u32, true, true}, planeVariant{f32, f16, f64, false, false}),
		launchtest.NewSamples(boxSumKernel, boxSumVariant{array.Int64, array.Uint64, array.Int32, u8, 3}),
	)
}
