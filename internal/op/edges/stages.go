package edges

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/separable"
)

// Frames is an array with four axes: frame, channel, y and x. One with nil Data is an omitted array.
type Frames = array.View

// Stages is a back end during one PipelineOp. After a stage has failed the others do nothing, and the back end's Run
// returns the error. Only in Copy, Filter and LinkEdges may a destination overlap a source.
type Stages interface {
	// AllocateTemporary returns a row-major array that is freed when the operation ends.
	AllocateTemporary(dtype array.DType, shape []int) array.View
	// Copy is op.Copy. src may be on the host.
	Copy(dst, src array.View)
	// Filter is separable.FilterOp.
	Filter(dst, src array.View, f *separable.Filter)

	// ApplyMask fills the temporary dst, of a compute dtype, with src where mask is true, and with 0 elsewhere.
	ApplyMask(dst, src, mask Frames)
	// NormalizeBlur divides the temporary blurred, which holds a blur of src, by offset + a*b. a and b have its shape and
	// dtype. A quotient within FlatTolerance of src becomes src, so that constant regions stay exactly constant.
	NormalizeBlur(blurred, src, a, b Frames, offset float64)
	// ComputeGradient writes the magnitude of the gradient g of src and, unless angle is omitted, its angle. Both have
	// the dtype g.ComputeDType.
	ComputeGradient(magnitude, angle, src Frames, g *Sobel)
	// SuppressNonMaxima copies magnitude to dst where it is a maximum along angle under SectorSuppression, and writes 0
	// elsewhere. The three arrays have one compute dtype.
	SuppressNonMaxima(dst, magnitude, angle Frames)

	// SelectQuantiles writes each frame's two quantiles q of the temporary magnitude to the float64 temporary thresholds.
	SelectQuantiles(thresholds array.View, magnitude Frames, q Quantiles)
	// EstimateThresholds writes each frame's two thresholds to the float64 temporary thresholds, as the function of this
	// name computes them from a ThresholdSampler with the limit segmentLimit.
	EstimateThresholds(thresholds array.View, src, mask Frames, g *Sobel, segmentLimit int)
	// LinkEdges writes one byte for each pixel: 1 for candidates of d that are 8-connected through candidates to a strong
	// one, and 0 elsewhere.
	LinkEdges(dst, src, mask Frames, d *Detector)
}

// FlatTolerance bounds the relative rounding error of the blur of a constant region, in units of the compute dtype's
// epsilon.
const FlatTolerance = 16

// Sobel specifies the gradient of an image. The pass along y comes first, and each sum is accumulated from the centre
// outwards without fused operations, so that all back ends are bitwise identical. Of several channels, the first with
// the maximum magnitude gives the gradient.
type Sobel struct {
	Radius      int // 1, 2 or 3
	IsEuclidean bool
	Mode        plan.Mode
	Cval        float64
	// RoundingBias is added to both components and subtracted again, which rounds them. It is 0 unless Radius is 3.
	RoundingBias float64
	ComputeDType array.DType
	// IsUint8 is true if the samples and Cval are uint8 and the norm is L1, so that a small radius's sums fit in 16 bits.
	IsUint8 bool
}

// SuppressionRule is a rule of non-maximum suppression: it selects the pixels that are maxima along their gradient.
type SuppressionRule uint8

const (
	// SectorSuppression compares with the two neighbours nearest to the gradient's line, with 0 outside the image. Along
	// an axis the first of two equal pixels is kept; on a diagonal neither is.
	SectorSuppression SuppressionRule = iota
	// InterpolatedSuppression compares with values interpolated on that line. Ties are kept, and border pixels are not.
	InterpolatedSuppression
	// NoSuppression treats the source as a magnitude, and keeps every pixel.
	NoSuppression
)

// SectorSlope is OpenCV's tan(22.5°). A gradient is along x below this slope, and along y above this slope plus 2.
const SectorSlope = 13573.0 / 32768

// Detector defines the candidates: pixels that Suppression keeps, whose magnitude is above the first threshold, and
// whose Sobel window lies within the mask, if there is one. Those above the second threshold are strong. Thresholds are
// representable in the compute dtype.
type Detector struct {
	Sobel
	Suppression     SuppressionRule
	Thresholds      [2]float64
	FrameThresholds array.View // unless its Data is nil, it replaces Thresholds
}

// Quantiles selects thresholds by their rank among a frame's n magnitudes that are not NaN.
type Quantiles struct {
	Fractions [2]float64
	// IsInclusive selects the largest number below the magnitude of rank ceil(fraction*(n-1)), but at least 0. Otherwise
	// the threshold is the magnitude of rank floor(fraction*(n-1)). Both accept exactly the magnitudes that the
	// interpolated quantile would.
	IsInclusive bool
}
