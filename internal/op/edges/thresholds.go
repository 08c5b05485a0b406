package edges

import (
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

// LowThresholdRatio is the ratio of the low threshold to the high one, unless the caller sets both.
const LowThresholdRatio = 0.4

// aperture7Quantum is the multiple to which OpenCV rounds the gradients of aperture 7, to store them in 16 bits.
const aperture7Quantum = 16

// resolveThresholds returns c.Low and c.High, of which at least one is set.
func resolveThresholds(c plan.Canny) (t [2]float64, err error) {
	if c.Quantiles && (c.Low == nil || c.High == nil) {
		return t, fault.Value.Errorf("quantiles=True needs both low and high, got only one")
	}
	low, high := op.GetOrDefault(c.Low, math.Inf(-1)), op.GetOrDefault(c.High, math.Inf(1))
	if c.Method == plan.OpenCV && low > high {
		low, high = high, low
	}
	switch err := checkThresholds(low, high); {
	case err != nil:
		return t, err
	case c.Quantiles && (low < 0 || high > 1):
		return t, fault.Value.Errorf("low and high must be from 0 to 1 with quantiles=True, got %v and %v", *c.Low, *c.High)
	case c.Low == nil:
		low = min(high*LowThresholdRatio, high)
	case c.High == nil:
		high = max(low/LowThresholdRatio, low)
	}
	return [2]float64{low, high}, nil
}

func checkThresholds(low, high float64) error {
	switch {
	case math.IsNaN(low):
		return fault.Value.Errorf("low must be a number, got NaN")
	case math.IsNaN(high):
		return fault.Value.Errorf("high must be a number, got NaN")
	case low > high:
		return fault.Value.Errorf("low must not exceed high, got low=%v and high=%v", low, high)
	}
	return nil
}

// GetEpsilon returns the distance from 1 to the next value of computeDType, which is Float32 or Float64.
func GetEpsilon(computeDType array.DType) float64 {
	if computeDType == array.Float32 {
		return 0x1p-23
	}
	return 0x1p-52
}

func roundTo(x float64, computeDType array.DType) float64 {
	if computeDType == array.Float32 {
		return float64(float32(x))
	}
	return x
}

// roundDownTo rounds x down to computeDType, which preserves the result of every comparison "magnitude > x".
func roundDownTo(x float64, computeDType array.DType) float64 {
	nearest := roundTo(x, computeDType)
	if nearest > x {
		return float64(math.Nextafter32(float32(nearest), float32(math.Inf(-1))))
	}
	return nearest
}

// floorThreshold returns the magnitude that OpenCV compares with for uint8: it floors the threshold t or its square.
func floorThreshold(t float64, g *Sobel) float64 {
	quantum := 1.0
	if g.RoundingBias != 0 {
		quantum = aperture7Quantum
	}
	t = min(max(t/quantum, -1), math.MaxInt16)
	if g.IsEuclidean && t > 0 {
		return roundTo(math.Sqrt(math.Floor(t*t)), g.ComputeDType) * quantum
	}
	return math.Floor(t) * quantum
}

// A ThresholdSampler reads row segments of SegmentWidth pixels. A mask may exclude most of them, so it reads more.
const (
	SegmentWidth       = 32
	segmentLimit       = 512
	maskedSegmentLimit = 16384
)

// ThresholdSampler selects the row segments from which EstimateThresholds computes a frame's thresholds: a
// low-discrepancy sample of a large frame, or all of a small one.
type ThresholdSampler struct {
	Height, Width int
	Limit         int // the maximum number of segments
}

func (s ThresholdSampler) countRowSegments() int {
	return intmath.CeilDiv(s.Width, SegmentWidth)
}

// SegmentCount returns the number of segments to read.
func (s ThresholdSampler) SegmentCount() int {
	return min(s.Height*s.countRowSegments(), s.Limit)
}

// LocateSegment returns the first pixel of segment i, which may be truncated by the frame's right border.
func (s ThresholdSampler) LocateSegment(i int) (y, x int) {
	rowSegmentCount := s.countRowSegments()
	if s.Height*rowSegmentCount <= s.Limit {
		return i / rowSegmentCount, i % rowSegmentCount * SegmentWidth
	}
	// The R2 sequence: steps of the plastic number's first two inverse powers cover a square without periodicity.
	yFraction, xFraction := uint32(i)*0xC13FA9A9, uint32(i)*0x91E10DA5
	y = int(uint64(yFraction) * uint64(s.Height) >> 32)
	return y, int(uint64(xFraction)*uint64(rowSegmentCount)>>32) * SegmentWidth
}

// EstimateThresholds returns the low and high threshold, rounded to computeDType, for the finite magnitudes that a
// ThresholdSampler has selected.
//
// The high threshold is 2.5 times their mean. Where edges are so dense that this would lose the strongest, it is
// reduced to 3/4 of the maximum, but not below 1.25 times the mean. Magnitudes are first clamped to 64 times their
// geometric mean, which limits the effect of outliers. Those beyond 2^64 times it come from markers of missing data,
// and are excluded. The sums are of integers, so they do not depend on the order, and the CUDA implementation is
// bitwise identical.
func EstimateThresholds(magnitudes []float64, computeDType array.DType) [2]float64 {
	// A float's leading bits are a piecewise linear logarithm.
	var logarithms, positiveCount, total uint64
	for _, m := range magnitudes {
		if m > 0 {
			logarithms, positiveCount = logarithms+math.Float64bits(m)>>32, positiveCount+1
		}
	}
	if positiveCount == 0 {
		return [2]float64{}
	}
	const steps = 1 << 30
	limit := min(max(64*math.Float64frombits(logarithms/positiveCount<<32), 0x1p-960), 0x1p1000)
	scale, peak, count := steps/limit, uint64(0), 0
	for _, m := range magnitudes {
		if m*scale < steps*0x1p58 {
			clamped := uint64(int64(min(m*scale, steps)))
			total, peak, count = total+clamped, max(peak, clamped), count+1
		}
	}
	mean := float64(total) / float64(max(count, 1))
	high := min(max(0.75*float64(peak), 1.25*mean), 2.5*mean) / scale
	return [2]float64{roundTo(LowThresholdRatio*high, computeDType), roundTo(high, computeDType)}
}
