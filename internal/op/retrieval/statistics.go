package retrieval

import (
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

// ImageStatistics holds an image's sums, extrema and counts. A NaN increments NaNCount and counts as 0 elsewhere.
type ImageStatistics struct {
	Sum, SquareSum, RootSum float64
	Min, Max                float64 // of the samples and 0
	NaNCount                float64
	PositiveCount           float64 // of the samples > 0
	BlobCount               float64 // of the positive samples with no earlier positive 8-neighbour
}

// AddRow accumulates row, given the row above it or nil. RootSum is accumulated only if withRoots is true: square roots
// take longer than all the rest, and only a SpotOp needs them.
func (s *ImageStatistics) AddRow(row, above []float64, withRoots bool) {
	var sum, squares, low, high, previous float64 // the fields of a struct would not stay in registers
	roots := 0.0
	var nanCount, positiveCount, blobCount int
	for i, x := range row {
		switch {
		case x > 0:
			sum, squares, positiveCount = sum+x, squares+x*x, positiveCount+1
			if x > high {
				high = x
			}
			if !(previous > 0) && !hasPositiveNeighbor(above, i) {
				blobCount++
			}
		case x < low:
			low = x
		case math.IsNaN(x):
			nanCount++
		}
		previous = x
	}
	for i := 0; withRoots && i < len(row); i++ {
		roots += math.Sqrt(row[i])
	}
	s.Add(ImageStatistics{sum, squares, roots, low, high, float64(nanCount), float64(positiveCount), float64(blobCount)})
}

// hasPositiveNeighbor reports whether row has a positive sample at or next to column.
func hasPositiveNeighbor(row []float64, column int) bool {
	return row != nil && slices.ContainsFunc(row[max(column-1, 0):min(column+2, len(row))], func(x float64) bool {
		return x > 0
	})
}

// Add accumulates the statistics t of further rows.
func (s *ImageStatistics) Add(t ImageStatistics) {
	*s = ImageStatistics{
		s.Sum + t.Sum, s.SquareSum + t.SquareSum, s.RootSum + t.RootSum, min(s.Min, t.Min), max(s.Max, t.Max),
		s.NaNCount + t.NaNCount, s.PositiveCount + t.PositiveCount, s.BlobCount + t.BlobCount,
	}
}

// NewUniformStatistics returns the statistics of an image of ones, which replaces an omitted image.
func NewUniformStatistics(shape []int) ImageStatistics {
	n := float64(array.Product(shape))
	return ImageStatistics{Sum: n, SquareSum: n, RootSum: n, Max: 1, PositiveCount: n, BlobCount: 1}
}

// checkIntensity returns a fault.Value error if the image called name has a negative value, no positive value, or a
// maximum whose square is near the limits of float64.
func (s ImageStatistics) checkIntensity(name string) error {
	const minPeak, maxPeak = 1e-140, 1e140
	switch {
	case s.Min < 0:
		return fault.Value.Errorf("%s is an intensity and must not be negative, got %v", name, s.Min)
	case s.PositiveCount == 0:
		return fault.Value.Errorf("%s must contain a value > 0, got max=%v", name, s.Max)
	case s.Max < minPeak || s.Max > maxPeak:
		return fault.Value.Errorf("%s must be finite, with a maximum from %v to %v, got %v",
			name, minPeak, maxPeak, s.Max)
	}
	return nil
}

// checkFinite returns a fault.Value error if the image called name contains NaN or Inf.
func (s ImageStatistics) checkFinite(name string) error {
	switch {
	case s.NaNCount > 0:
		return fault.Value.Errorf("%s must be finite, got NaN", name)
	case math.IsInf(s.Min, 0) || math.IsInf(s.Max, 0):
		return fault.Value.Errorf("%s must be finite, got values from %v to %v", name, s.Min, s.Max)
	}
	return nil
}

// checkModulatorArray returns an error unless the optional array v, called name, is real and has the modulator's shape.
func checkModulatorArray(name string, v *array.View, shape []int) error {
	switch {
	case v == nil:
	case v.DType.IsComplex():
		return fault.Type.Errorf("%s must be real, got dtype %v", name, v.DType)
	case !slices.Equal(v.Shape, shape):
		return fault.Value.Errorf("%s has shape %s, but the modulator has shape %s",
			name, array.FormatShape(v.Shape), array.FormatShape(shape))
	}
	return nil
}

// ComputeAmplitude returns sqrt(scale * intensity), which is at least MinAmplitude unless intensity is 0. It returns
// FreeAmplitude for NaN.
func ComputeAmplitude(intensity, scale float64) float64 {
	if a := math.Sqrt(intensity * scale); a > MinAmplitude {
		return a
	}
	switch {
	case intensity > 0:
		return MinAmplitude
	case intensity == 0:
		return 0
	}
	return FreeAmplitude
}
