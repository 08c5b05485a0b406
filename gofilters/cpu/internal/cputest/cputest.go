// Package cputest holds the helpers that the tests of the CPU back end share.
package cputest

import (
	"math/rand/v2"
	"testing"

	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
)

// ForEachLevel runs test as a subtest with host.Level set to each supported instruction set, or with -short only to the
// widest one.
func ForEachLevel(t *testing.T, test func(t *testing.T)) {
	maxLevel := simd.DetectLevel()
	defer func() { host.Level = maxLevel }()
	for host.Level = simd.Portable; host.Level <= maxLevel; host.Level++ {
		if !testing.Short() || host.Level == maxLevel {
			t.Run(host.Level.String(), test)
		}
	}
}

// GenerateNoise returns n uniform values in [0, 1) from a fixed seed.
func GenerateNoise(n int) []float32 {
	rng := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, n)
	for i := range values {
		values[i] = rng.Float32()
	}
	return values
}
