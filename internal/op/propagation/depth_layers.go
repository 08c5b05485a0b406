package propagation

import (
	"cmp"
	"math"
	"slices"

	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// ValueRange holds the extrema of an array. If no value is finite, Min is greater than Max.
type ValueRange struct {
	Min, Max     float64 // of the finite values
	HasNonFinite bool    // whether there is a NaN or an Inf
}

// NewEmptyRange returns the range of an empty array.
func NewEmptyRange() ValueRange {
	return ValueRange{Min: math.Inf(1), Max: math.Inf(-1)}
}

// Add accumulates the range of further values.
func (r *ValueRange) Add(other ValueRange) {
	*r = ValueRange{min(r.Min, other.Min), max(r.Max, other.Max), r.HasNonFinite || other.HasNonFinite}
}

// DepthQuantizer assigns depths to layers.
type DepthQuantizer struct {
	// A finite depth d lies in the layer floor(fma(d - Origin, Scale, 0.5)), clamped to the first and last.
	Origin, Scale      float64
	near, layerSpacing float64
	operation          *DepthOp
}

// NewDepthQuantizer computes the layers' distances from the ranges of the arrays of GetRangeInputs. It returns a
// fault.Value error if the image is negative or not finite, or the depths are out of range.
func (o *DepthOp) NewDepthQuantizer(ranges []ValueRange) (*DepthQuantizer, error) {
	depth := ranges[0]
	for _, image := range ranges[1:] {
		switch {
		case image.HasNonFinite:
			return nil, fault.Value.Errorf("image must be finite, got NaN or Inf; mark holes in depth instead")
		case image.Min < 0:
			return nil, fault.Value.Errorf("image holds intensities, so it must not be negative, got %v", image.Min)
		case o.SRGB && image.Max > 2*o.WhiteLevel: // resampling may overshoot slightly
			return nil, fault.Value.Errorf("with srgb, a float image must be from 0 to 1, got %v", image.Max)
		}
	}
	if depth.Min > depth.Max {
		depth.Min, depth.Max = 0, 0
	}
	near := op.GetOrDefault(o.Near, min(depth.Min, op.GetOrDefault(o.Far, depth.Min)))
	far := op.GetOrDefault(o.Far, max(depth.Max, near))
	if err := cmp.Or(checkDistance("depth", near), checkDistance("depth", far)); err != nil {
		return nil, err
	}
	intervalCount := float64(o.layerCount - 1)
	q := &DepthQuantizer{Origin: near, near: near, layerSpacing: (far - near) / max(intervalCount, 1), operation: o}
	switch {
	case o.DepthMax != nil && (depth.Min < 0 || depth.Max > *o.DepthMax):
		return nil, fault.Value.Errorf("depth must be from 0 to depth_max=%v, got values from %v to %v",
			*o.DepthMax, depth.Min, depth.Max)
	case o.DepthMax != nil:
		q.Origin, q.Scale = *o.DepthMax, max(-intervalCount / *o.DepthMax, -math.MaxFloat64)
	case o.Near != nil && o.Far != nil && depth.Max > 10*max(-near, far) && (depth.Min <= near/2 || depth.Min > far):
		return nil, fault.Value.Errorf("depth ranges from %v to %v, which is implausible in metres for near=%v and "+
			"far=%v: give depth_max if it is a depth map, or clip it to them", depth.Min, depth.Max, near, far)
	case far > near:
		q.Scale = min(intervalCount/(far-near), math.MaxFloat64)
	}
	return q, nil
}

// RowBounds bounds the rows of a hologram in which a layer has pixels. Both fields are maxima over the pixels, and the
// zero value is an empty layer.
type RowBounds struct {
	FirstFromEnd int32 // the hologram's height minus the first row
	End          int32 // the row after the last one
}

// Layer is a layer to render. Its pixels lie in the rows [FirstRow, EndRow).
type Layer struct{ Index, FirstRow, EndRow int }

// MergeLayers returns the first of one or two layers, with the union of their rows.
func MergeLayers(layers []Layer) Layer {
	l := layers[0]
	if partner := layers[len(layers)-1]; partner.EndRow > 0 {
		l.FirstRow, l.EndRow = min(l.FirstRow, partner.FirstRow), max(l.EndRow, partner.EndRow)
	}
	return l
}

// Rendering is the work for one channel.
//
// Without occlusion, each transfer function propagates its layer to the hologram, where they are summed. With
// occlusion, the layers are processed in order: each replaces the field at its pixels, and its transfer function
// propagates to the next layer.
//
// If IsPaired, the layers are real, there is no occlusion, and there is an even number of layers with transfer
// functions of the form PurePhase. Two layers a and b can then share a transform Z of a + ib. The hologram's real part
// is the real part of the inverse transform of the sum of Z (Re Ha - i Re Hb), and its imaginary part is the same with
// Im for Re.
type Rendering struct {
	IsPaired  bool
	Layers    []Layer // from far to near; there is at least one
	Transfers []TransferFunction
	// ReportProgress reports the number of completed layers to the operation's Progress.
	ReportProgress func(done int) error
}

// SumCount returns the number of accumulated spectra, which equals the number of layers in each transform.
func (r Rendering) SumCount() int {
	if r.IsPaired {
		return 2
	}
	return 1
}

// BuildRenderings returns the work for each channel, given the row bounds of each layer.
func (q *DepthQuantizer) BuildRenderings(bounds []RowBounds) []Rendering {
	const minPairedCount = 6 // with fewer layers, the second sum costs more than pairing saves
	o := q.operation
	isSelected := make([]bool, len(bounds))
	for _, index := range o.Only {
		isSelected[index] = true
	}
	var layers []Layer
	for index, rows := range slices.Backward(bounds) {
		if rows.End > 0 && (o.Only == nil || isSelected[index]) {
			layers = append(layers, Layer{index, o.Shape[0] - int(rows.FirstFromEnd), int(rows.End)})
		}
	}
	empty := Layer{Index: o.layerCount} // contains no pixel
	if layers == nil {
		layers = []Layer{empty}
	}
	renderings := make([]Rendering, len(o.wavelengths))
	for channel, wavelength := range o.wavelengths {
		transfers := make([]TransferFunction, len(layers))
		for i, layer := range layers {
			distance := q.near + float64(layer.Index)*q.layerSpacing
			if o.Occlusion && i+1 < len(layers) {
				distance = float64(layer.Index-layers[i+1].Index) * q.layerSpacing
			}
			transfers[i] = o.Grid.designTransfer(wavelength, distance)
		}
		r := Rendering{Layers: layers, Transfers: transfers, ReportProgress: func(done int) error {
			return o.Progress.Report(channel*len(layers)+min(done, len(layers)), len(renderings)*len(layers))
		}}
		r.IsPaired = o.Phase == plan.FlatPhase && !o.Occlusion && len(layers) >= minPairedCount &&
			CountFusable(transfers, len(layers)) == len(layers)
		if r.IsPaired && len(layers)%2 == 1 {
			r.Layers, r.Transfers = append(slices.Clip(layers), empty), append(r.Transfers, transfers[0])
		}
		renderings[channel] = r
	}
	return renderings
}

// Resampler resamples one axis of a scene.
type Resampler struct{ SrcLength, DstLength int }

// FindNearest returns the source sample that supplies the depth at index. Depths are never interpolated, since a depth
// between two surfaces lies on neither.
func (s Resampler) FindNearest(index int) int {
	return (2*index + 1) * s.SrcLength / (2 * s.DstLength)
}

// VisitWeights calls add with each source sample that contributes to index and its weight, and returns the total
// weight. The kernel is a triangle, which widens when downsampling, to prevent aliasing.
func (s Resampler) VisitWeights(index int, add func(sample int, weight float64)) (total float64) {
	ratio := float64(s.SrcLength) / float64(s.DstLength)
	centre, radius := (float64(index)+0.5)*ratio-0.5, max(ratio, 1)
	for j := max(int(math.Floor(centre-radius))+1, 0); j < s.SrcLength && float64(j) < centre+radius; j++ {
		weight := max(radius-math.Abs(float64(j)-centre), 0)
		add(j, weight)
		total += weight
	}
	return total
}
