package host

import (
	"math"
	"slices"
	"sync"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op"
)

// RunExtrema runs o.
func RunExtrema(e Executor, o *op.Extrema) error {
	return e.WithWorkspace(func(w *Workspace) error {
		low, high, _, err := w.FindRange(o.Src)
		if err == nil {
			o.Include(low, high)
		}
		return err
	}, o.Src)
}

// FindRange returns the minimum and the maximum finite sample of the real array src, or +Inf and -Inf if it has none,
// and whether it has a sample that is not finite.
func (w *Workspace) FindRange(src array.View) (low, high float64, hasNonFinite bool, err error) {
	var mutex sync.Mutex
	low, high = math.Inf(1), math.Inf(-1)
	OrderAxesByFirst(&src)
	err = w.ForEachDenseTile(nil, []array.View{src}, func(t DenseTile) {
		var extrema struct{ lows, highs, nonFiniteFlags [float64sPerVector]float64 }
		Fill(extrema.lows[:], math.Inf(1))
		Fill(extrema.highs[:], math.Inf(-1))
		update := simd.UpdateRange.Select(Level, array.Float64)
		for first := 0; first < t.SampleCount; first += Float64sPerChunk {
			_, vectorCount := LoadChunk(t.Buffer, t.Src[0], src.DType, first, t.SampleCount)
			update(vectorCount, simd.FixedOperand(GetAddress(extrema.lows[:])), simd.RealOperand(t.Buffer))
		}
		mutex.Lock()
		defer mutex.Unlock()
		low, high = min(low, slices.Min(extrema.lows[:])), max(high, slices.Max(extrema.highs[:]))
		hasNonFinite = hasNonFinite || slices.ContainsFunc(extrema.nonFiniteFlags[:], math.IsNaN)
	})
	return low, high, hasNonFinite, err
}
