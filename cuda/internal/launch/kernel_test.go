package launch_test

import (
	"errors"
	"testing"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/cuda/internal/nvrtc"
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

func TestKernelsCompile(t *testing.T) {
	launchtest.CheckSources(t, launch.SharedSources,
		launchtest.NewSamples(launch.StoreBytesKernel, launch.NoVariant{}),
		launchtest.NewSamples(launch.ExtremaKernel, launch.ExtremaVariant{In: array.Float16}),
		launchtest.NewSamples(launch.CopyKernel,
			launch.CopyVariant{Word: array.Uint8, Words: 1, Index: array.Uint32},
			launch.CopyVariant{Word: array.Uint64, Words: 2, Index: array.Uint64}),
	)
}

func TestSelectedCompilerSupportsGPUAndDriver(t *testing.T) {
	for _, c := range []struct{ capability, driverVersion, expectedMajor int }{
		{70, 13000, 12}, {61, 13000, 12}, {90, 12040, 12}, {75, 13000, 13}, {90, 14000, 13},
	} {
		if major := launchtest.SelectCompiler(t, c.capability, c.driverVersion).Major; major != c.expectedMajor {
			t.Errorf("%+v: got NVRTC %d", c, major)
		}
	}
	if _, err := nvrtc.Select(35, 13000); !errors.Is(err, fault.Unavailable) {
		t.Errorf("compute capability 3.5: got error %v", err)
	}
}
