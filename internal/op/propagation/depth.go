package propagation

import (
	"cmp"
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/optics"
)

const (
	defaultLayerCount = 256
	maxLayerCount     = 1 << 20
)

// DepthOp computes a depth hologram: each field of Dst is the light of one channel of a scene. A back end reduces the
// arrays of GetRangeInputs, calls NewDepthQuantizer, finds the RowBounds of each layer, and computes the Rendering of
// each channel. It synchronises with the device, because the layers depend on the depths.
type DepthOp struct {
	plan.DepthHologram
	Dst  array.View
	Grid Grid
	// Image has a last axis of channels: one for all wavelengths, or one for each.
	Image, Depth array.View
	// WhiteLevel is the sample value that corresponds to 1 with SRGB.
	WhiteLevel  float64
	wavelengths []float64
	layerCount  int
}

// NewDepthOp returns the operation that writes the hologram h of image and depth to dst. It returns a fault.Type or
// fault.Value error for a wrong dtype or shape, or an option out of range.
func NewDepthOp(h plan.DepthHologram, dst, image, depth array.View) (o *DepthOp, err error) {
	o = &DepthOp{DepthHologram: h, Dst: dst, Image: image, Depth: depth, WhiteLevel: 1}
	o.layerCount = op.GetOrDefault(h.Layers, defaultLayerCount)
	if err := o.checkArrays(); err != nil {
		return nil, err
	}
	if o.Shape == nil {
		o.Shape = depth.Shape
	} else if len(o.Shape) != 2 || slices.Min(o.Shape) < 1 || depth.Size() == 0 {
		return nil, fault.Value.Errorf("shape must be a positive (height, width), and the image not empty, got %s for %s",
			array.FormatShape(o.Shape), array.FormatShape(image.Shape))
	}
	if o.Grid, o.wavelengths, err = resolveFreeSpace(h.FreeSpace, o.Shape[0], o.Shape[1]); err != nil {
		return nil, err
	}
	if image.Rank() == 2 {
		o.Image.Shape, o.Image.Strides = append(slices.Clip(image.Shape), 1), append(slices.Clip(image.Strides), 0)
	} else if !h.Wavelength.IsList() || len(o.wavelengths) != image.Shape[2] {
		return nil, fault.Value.Errorf("wavelength must list one value for each channel of an image of shape %s, got %v",
			array.FormatShape(image.Shape), h.Wavelength)
	}
	return o, cmp.Or(o.checkRange(), o.checkLayers(), o.resolveWhiteLevel(),
		checkComplexOutput(dst, slices.Concat(getStackShape(h.Wavelength), o.Shape)))
}

func (o *DepthOp) checkArrays() error {
	image, depth := o.Image, o.Depth
	switch {
	case image.DType.IsComplex():
		return fault.Type.Errorf("image must hold real intensities, got dtype %v", image.DType)
	case depth.DType.IsComplex():
		return fault.Type.Errorf("depth must be real, got dtype %v", depth.DType)
	case image.Rank() != 2 && image.Rank() != 3:
		return fault.Value.Errorf("image must have shape (height, width) or (height, width, channels), got %s",
			array.FormatShape(image.Shape))
	case !slices.Equal(depth.Shape, image.Shape[:2]):
		return fault.Value.Errorf("depth must have shape %s, to match an image of shape %s, got %s",
			array.FormatShape(image.Shape[:2]), array.FormatShape(image.Shape), array.FormatShape(depth.Shape))
	}
	return nil
}

func (o *DepthOp) checkRange() error {
	if o.DepthMax == nil && o.Depth.DType == array.Uint8 {
		o.DepthMax = new(255.0)
	}
	switch isMap := o.DepthMax != nil || o.Depth.DType.IsExact(); {
	case isMap && (o.Near == nil || o.Far == nil):
		return fault.Value.Errorf("near and far must be given for a depth map of dtype %v; "+
			"for distances in metres, pass floats and no depth_max", o.Depth.DType)
	case isMap && o.DepthMax == nil:
		return fault.Value.Errorf("depth_max, the value that means near, must be given for a depth map of dtype %v",
			o.Depth.DType)
	case isMap && (!(*o.DepthMax > 0) || math.IsInf(*o.DepthMax, 0)):
		return fault.Value.Errorf("depth_max must be finite and positive, got %v", *o.DepthMax)
	case o.Near != nil && o.Far != nil && *o.Near > *o.Far:
		return fault.Value.Errorf("near must not exceed far, got near=%v and far=%v", *o.Near, *o.Far)
	}
	return cmp.Or(checkDistance("near", op.GetOrDefault(o.Near, 0)), checkDistance("far", op.GetOrDefault(o.Far, 0)))
}

func (o *DepthOp) checkLayers() error {
	switch {
	case o.layerCount < 1 || o.layerCount > maxLayerCount:
		return fault.Value.Errorf("layers must be from 1 to %d, got %d", maxLayerCount, o.layerCount)
	case o.Phase < plan.FlatPhase || o.Phase > plan.PixelPhase:
		return fault.Value.Errorf("phase must be flat, by layer or by pixel, got number %d", o.Phase)
	}
	for _, layer := range o.Only {
		if layer < 0 || layer >= o.layerCount {
			return fault.Value.Errorf("only must contain layer indices from 0 to %d, got %d", o.layerCount-1, layer)
		}
	}
	return nil
}

func (o *DepthOp) resolveWhiteLevel() error {
	switch dtype := o.Image.DType; {
	case !o.SRGB || !dtype.IsExact() || dtype == array.Bool:
	case dtype == array.Uint8 || dtype == array.Uint16:
		o.WhiteLevel = float64(int(1)<<(8*dtype.Size()) - 1)
	default:
		return fault.Type.Errorf("with srgb, image must be uint8, uint16 or floats from 0 to 1, got dtype %v", dtype)
	}
	return nil
}

// LayerCount returns the number of layers, empty ones included.
func (o *DepthOp) LayerCount() int { return o.layerCount }

// GetRandomPhase returns the sequence for channel. Its index is a layer's index, or a hologram pixel's row-major index.
func (o *DepthOp) GetRandomPhase(channel int) optics.RandomPhase {
	return optics.NewRandomPhase(o.Seed, channel)
}

// GetChannel returns the 2-D array of one channel of an image with the axes of DepthOp.Image.
func GetChannel(image array.View, channel int) array.View {
	return optics.GetField(image.Transpose([]int{2, 0, 1}), channel)
}

// GetResamplers returns the resamplers of the scene along y and x.
func (o *DepthOp) GetResamplers() [2]Resampler {
	return [2]Resampler{{o.Depth.Shape[0], o.Shape[0]}, {o.Depth.Shape[1], o.Shape[1]}}
}

// GetRangeInputs returns the arrays whose ValueRange NewDepthQuantizer needs, given Image and Depth or copies of them:
// depth, and then the channels of image if its dtype can hold a value that is not an intensity.
func (o *DepthOp) GetRangeInputs(image, depth array.View) []array.View {
	inputs := []array.View{depth}
	if !slices.Contains([]array.DType{array.Bool, array.Uint8, array.Uint16}, image.DType) {
		for channel := range image.Shape[2] {
			inputs = append(inputs, GetChannel(image, channel))
		}
	}
	return inputs
}
