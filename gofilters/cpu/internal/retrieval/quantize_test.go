package retrieval

import (
	"math"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/cputest"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/op"
	"gofilters/internal/op/retrieval"
)

func computeExpectedLevel(q *retrieval.PhaseQuantizer, phase float64) uint16 {
	step := 0
	if nearest := retrieval.ConvertToTurns(phase)*float64(q.LevelCount) + 0.5; nearest < float64(q.LevelCount) {
		step = int(nearest)
	}
	if q.LookupTable != nil {
		return q.LookupTable[step]
	}
	return uint16(step)
}

func checkLevels[L uint8 | uint16, F float32 | float64](
	t *testing.T, q *retrieval.PhaseQuantizer, next func(x, direction F) F,
) {
	phases := []F{F(math.NaN()), F(math.Inf(1)), F(math.Inf(-1)), 1e30, -1e-30}
	for half := -4 * q.LevelCount; half <= 4*q.LevelCount; half++ {
		phase := F(math.Pi * float64(half) / float64(q.LevelCount))
		phases = append(phases, next(phase, -100), phase, next(phase, 100))
	}
	phases = append(phases, phases[:5]...) // repeat the special values in the scalar remainder
	actual := make([]L, len(phases))
	arrays := op.Unary{Dst: array.Of(actual, 1, len(actual)), Src: array.Of(phases, 1, len(actual))}
	if err := RunQuantize(host.Executor{}, &retrieval.QuantizeOp{Unary: arrays, PhaseQuantizer: q}); err != nil {
		t.Fatal(err)
	}
	for i, phase := range phases {
		if expected := computeExpectedLevel(q, float64(phase)); uint16(actual[i]) != expected {
			t.Fatalf("phase=%T(%v), LevelCount=%d: got level %d, expected %d", phase, phase, q.LevelCount, actual[i], expected)
		}
	}
}

func TestQuantizationAroundEveryStepBoundary(t *testing.T) {
	largeTable := make([]uint16, 70001)
	for i := range largeTable {
		largeTable[i] = uint16(i % 251)
	}
	cputest.ForEachLevel(t, func(t *testing.T) {
		for _, q := range []*retrieval.PhaseQuantizer{{LevelCount: 256},
			{LevelCount: len(largeTable), LookupTable: largeTable}} {
			checkLevels[uint8](t, q, math.Nextafter32)
			checkLevels[uint8](t, q, math.Nextafter)
		}
		for _, q := range []*retrieval.PhaseQuantizer{{LevelCount: 1 << 16},
			{LevelCount: 3, LookupTable: []uint16{700, 9, 65535}}} {
			checkLevels[uint16](t, q, math.Nextafter32)
			checkLevels[uint16](t, q, math.Nextafter)
		}
	})
}
