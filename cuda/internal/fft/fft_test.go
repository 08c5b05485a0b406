package fft

import (
	"math/cmplx"
	"testing"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters/array"
)

func TestEveryLengthHasStages(t *testing.T) {
	countStages := func(stages []int) float64 { return float64(len(stages)) }
	for length := 32; length < 1400; length++ {
		r := FactorLength(length, 16, array.Float32, countStages)
		if r.Length() != length || r.UsesBluestein() && r.stagedLength() < 2*length-1 || IsLargePrime(r.Stages()[0]) {
			t.Errorf("length %d has the radices %d", length, r)
		}
	}
	for length, expectsBluestein := range map[int]bool{1024: false, 1272: false, 2 * 53: true, 1009: true} {
		if r := FactorLength(length, 16, array.Float32, countStages); r.UsesBluestein() != expectsBluestein {
			t.Errorf("length %d has the radices %d", length, r)
		}
	}
}

func TestChirpTableTransformsAnImpulse(t *testing.T) {
	const n, m, impulseIndex = 37, 80, 5
	table := buildChirpTable(n, m)
	for k := range n {
		var actual complex128
		for j, z := range table[n:] {
			actual += table[impulseIndex] * z * computeRootOfUnity(j*(k-impulseIndex), m) * table[k]
		}
		if expected := computeRootOfUnity(-k*impulseIndex, n); cmplx.Abs(actual-expected) > 1e-14 {
			t.Errorf("frequency %d is %v, expected %v", k, actual, expected)
		}
	}
}

func TestFactorTableIsUploadedOnce(t *testing.T) {
	err := launchtest.OpenExecutor(t).Run(func(c *launch.Call) {
		first := GetFactorTable(c, 3232, array.Float32)
		if first == nil || GetFactorTable(c, 3232, array.Float32) != first ||
			GetFactorTable(c, 3232, array.Float64) == first {
			t.Error("expected one table for each precision")
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
