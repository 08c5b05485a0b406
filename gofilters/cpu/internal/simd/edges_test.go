package simd

import (
	"testing"

	"gofilters/internal/op/edges"
)

func TestEdgeConstantsMatchPackageEdges(t *testing.T) {
	actual := [...]float64{sectorSuppression, interpolatedSuppression, noSuppression, sectorSlope}
	expected := [...]float64{
		float64(edges.SectorSuppression), float64(edges.InterpolatedSuppression), float64(edges.NoSuppression),
		edges.SectorSlope,
	}
	if actual != expected {
		t.Errorf("got the rules and slope %v, expected %v", actual, expected)
	}
}
