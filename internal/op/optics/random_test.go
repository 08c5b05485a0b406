package optics

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestRandomPhaseIsSplitMix64(t *testing.T) {
	if got := RandomPhase(0).computeBits(0); got != 0xe220a8397b1dcdaf {
		t.Errorf("the first output from state 0 is %#x", got)
	}
}

func TestRandomPhasesAreUniformAndIndependent(t *testing.T) {
	const n = 1 << 16
	first := NewRandomPhase(1, 0)
	for name, other := range map[string]func(i int) float32{
		"zero":           func(int) float32 { return 0 },
		"the next entry": func(i int) float32 { return first.GetTurns(i + 1) },
		"the next table": NewRandomPhase(1, 1).GetTurns,
		"the next seed":  NewRandomPhase(2, 0).GetTurns,
	} {
		var sum complex128
		for i := range n {
			sum += cmplx.Rect(1, 2*math.Pi*float64(first.GetTurns(i)-other(i)))
		}
		if cmplx.Abs(sum) > 4*math.Sqrt(n) {
			t.Errorf("the phases correlate with %s: %v", name, sum/n)
		}
	}
}
