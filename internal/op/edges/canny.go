package edges

import (
	"cmp"
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/separable"
)

type cannyDesign struct {
	gradientDesign
	method              plan.CannyMethod
	cval                float64
	thresholds          [2]float64
	estimatesThresholds bool
	usesQuantiles       bool
}

// NewCannyOp returns the operation that writes 1 to dst at the edges of src, and 0 elsewhere. It returns a fault.Type
// or fault.Value error for a complex array, a wrong shape or an option out of range.
func NewCannyOp(c plan.Canny, dst, src array.View) (*PipelineOp, error) {
	d, err := newCannyDesign(c, src)
	if err != nil {
		return nil, err
	}
	operation := &PipelineOp{
		Outputs: []array.View{dst}, Inputs: []array.View{src}, RunStages: d.run,
		layout: d.frameLayout, multiplyAddCount: d.countMultiplyAdds(),
		temporaryBytes: d.sobel.ComputeDType.Size() * countTrue(d.blur != nil, c.Mask != nil, d.usesQuantiles),
	}
	if c.Mask != nil {
		operation.Inputs, err = append(operation.Inputs, *c.Mask), checkMask(*c.Mask, d.shape)
	}
	return operation, cmp.Or(err, op.CheckResult(dst, d.shape, false))
}

func newCannyDesign(c plan.Canny, src array.View) (d *cannyDesign, err error) {
	switch c.Method {
	case plan.OpenCV:
	case plan.ScikitImage:
		c.Sigma, c.Mode, c.Norm = cmp.Or(c.Sigma, new(1.0)), cmp.Or(c.Mode, new(plan.Constant)), cmp.Or(c.Norm, plan.L2)
	default:
		return nil, fault.Value.Errorf("method must be OpenCV or ScikitImage, got number %d", c.Method)
	}
	d = &cannyDesign{method: c.Method, estimatesThresholds: c.Low == nil && c.High == nil}
	if d.gradientDesign, err = newGradientDesign(c.ImageGradient, src); err != nil {
		return nil, err
	}
	if !d.estimatesThresholds {
		d.usesQuantiles = c.Quantiles
		if d.thresholds, err = resolveThresholds(c); err != nil {
			return nil, err
		}
	}
	g := &d.sobel
	d.cval = g.Cval
	if c.Method == plan.ScikitImage {
		g.Mode, g.Cval = plan.Nearest, 0
	}
	if d.blur == nil && src.DType.IsExact() && !isFloat32Sufficient(src.DType, g) {
		g.ComputeDType = array.Float64
	}
	likeOpenCV := c.Method == plan.OpenCV && d.blur == nil && src.DType == array.Uint8
	if likeOpenCV {
		g.IsUint8 = !g.IsEuclidean && c.Mask == nil && g.Cval == math.Trunc(min(max(g.Cval, 0), math.MaxUint8))
		if g.Radius == 3 {
			g.RoundingBias = 1.5 * aperture7Quantum / GetEpsilon(g.ComputeDType)
		}
	}
	for i, t := range d.thresholds {
		switch {
		case d.usesQuantiles:
		case likeOpenCV:
			d.thresholds[i] = floorThreshold(t, g)
		case c.Method == plan.OpenCV:
			d.thresholds[i] = roundDownTo(t, g.ComputeDType)
		default:
			d.thresholds[i] = max(roundDownTo(math.Nextafter(t, math.Inf(-1)), g.ComputeDType), 0)
		}
	}
	return d, nil
}

// isFloat32Sufficient reports whether float32 distinguishes all the magnitudes that g gives for an image of the integer
// dtype.
func isFloat32Sufficient(dtype array.DType, g *Sobel) bool {
	gain := [...]float64{1: 4, 2: 48, 3: 640}[g.Radius]
	component := math.Ldexp(gain, 8*dtype.Size())
	if g.IsEuclidean {
		return 2*component*component <= 1<<22 // the square roots of consecutive integers differ up to this value
	}
	return 2*component <= 1<<24
}

func checkMask(mask array.View, shape []int) error {
	image := shape[len(shape)-2:]
	switch {
	case mask.DType.IsComplex():
		return fault.Type.Errorf("mask must be bool or real, got %v", mask.DType)
	case slices.Equal(mask.Shape, shape) || slices.Equal(mask.Shape, image):
		return nil
	}
	expected := array.FormatShape(image)
	if len(shape) > 2 {
		expected += " or " + array.FormatShape(shape)
	}
	return fault.Value.Errorf("mask must have shape %s, got %s", expected, array.FormatShape(mask.Shape))
}

func (d *cannyDesign) run(s Stages, outputs, inputs []array.View) {
	image := d.readFrames(s, inputs[0])
	var mask Frames
	if len(inputs) > 1 {
		mask = readMask(s, inputs[1])
	}
	image = d.preprocess(s, image, mask)
	if mask.Data != nil {
		mask = broadcastFrames(mask, getGreyShape(image))
	}
	detector := &Detector{Sobel: d.sobel, Suppression: SectorSuppression, Thresholds: d.thresholds}
	if d.method == plan.ScikitImage {
		detector.Suppression = InterpolatedSuppression
	}
	if d.estimatesThresholds || d.usesQuantiles {
		detector.FrameThresholds = s.AllocateTemporary(array.Float64, []int{image.Shape[0], 2})
	}
	switch {
	case d.usesQuantiles:
		magnitude := s.AllocateTemporary(d.sobel.ComputeDType, getGreyShape(image))
		s.ComputeGradient(magnitude, Frames{}, image, &d.sobel)
		s.SelectQuantiles(detector.FrameThresholds, magnitude, Quantiles{d.thresholds, d.method == plan.ScikitImage})
	case d.estimatesThresholds && mask.Data != nil:
		s.EstimateThresholds(detector.FrameThresholds, image, mask, &d.sobel, maskedSegmentLimit)
	case d.estimatesThresholds:
		s.EstimateThresholds(detector.FrameThresholds, image, mask, &d.sobel, segmentLimit)
	}
	linkEdgesInto(s, outputs[0], image, mask, detector)
}

func getGreyShape(v Frames) []int { return []int{v.Shape[0], 1, v.Shape[2], v.Shape[3]} }

// readMask returns bool frames that are true where v is not zero.
func readMask(s Stages, v array.View) Frames {
	if v.DType.Size() > 1 {
		// The magnitude of any non-zero value is scaled beyond 1, and saturates to true.
		boolMask := s.AllocateTemporary(array.Bool, v.Shape)
		scale := separable.Pass{Taps: []float64{math.MaxFloat64}, Mode: plan.Nearest}
		s.Filter(boolMask, v, &separable.Filter{Terms: [][]separable.Pass{{scale}}, IsNorm: true})
		v = boolMask
	}
	v.DType = array.Bool
	return readGreyFrames(s, v)
}

// preprocess zeroes the masked pixels of image, and blurs it. The blur averages over the valid pixels alone, and with
// plan.ScikitImage and mode plan.Constant no pixel outside the image is valid.
func (d *cannyDesign) preprocess(s Stages, image, mask Frames) Frames {
	computeDType := d.sobel.ComputeDType
	if mask.Data != nil {
		masked := s.AllocateTemporary(computeDType, image.Shape)
		s.ApplyMask(masked, image, broadcastFrames(mask, image.Shape))
		image = masked
	}
	blurred := d.applyBlur(s, image)
	if d.blur == nil || mask.Data == nil && (d.method != plan.ScikitImage || d.mode != plan.Constant) {
		return blurred
	}
	outsideWeight := 1.0
	if d.method == plan.ScikitImage {
		outsideWeight = d.cval
	}
	blurWeights := func(valid Frames, cval float64, axes ...int) Frames {
		weight := s.AllocateTemporary(computeDType, valid.Shape)
		f, _ := d.designBlur(cval, axes...) // newGradientDesign has validated these arguments
		s.Filter(weight, valid, f)
		return broadcastFrames(weight, image.Shape)
	}
	offset := GetEpsilon(computeDType)
	if mask.Data != nil {
		weights := blurWeights(mask, outsideWeight, 2, 3)
		s.NormalizeBlur(blurred, image, weights, newConstantFrames(s, computeDType, 1, image.Shape...), offset)
		return blurred
	}
	rowWeights := blurWeights(newConstantFrames(s, computeDType, 1-outsideWeight, 1, 1, image.Shape[2], 1), 0, 2)
	columnWeights := blurWeights(newConstantFrames(s, computeDType, 1, 1, 1, 1, image.Shape[3]), 0, 3)
	s.NormalizeBlur(blurred, image, rowWeights, columnWeights, outsideWeight+offset)
	return blurred
}

// newConstantFrames returns frames of the given shape in which every sample is value.
func newConstantFrames(s Stages, computeDType array.DType, value float64, shape ...int) Frames {
	host := array.Of([]float64{value}, 1, 1, 1, 1)
	if computeDType == array.Float32 {
		host = array.Of([]float32{float32(value)}, 1, 1, 1, 1)
	}
	sample := s.AllocateTemporary(computeDType, host.Shape)
	s.Copy(sample, host)
	return broadcastFrames(sample, shape)
}

func linkEdgesInto(s Stages, output array.View, src, mask Frames, d *Detector) {
	if output.DType.Size() == 1 {
		output.DType = array.Bool
	}
	dst := newOutputFrames(s, output, array.Bool)
	s.LinkEdges(dst.Frames, src, mask, d)
	dst.writeBack(s)
}

// NewHysteresisOp returns the operation that marks in dst the pixels of magnitude above low that are 8-connected,
// through such pixels, to one above high. It returns a fault.Type or fault.Value error for a complex array, a wrong
// shape, a NaN threshold or low > high.
func NewHysteresisOp(dst, magnitude array.View, low, high float64) (*PipelineOp, error) {
	_, err := resolveLayout(plan.Colour{None: true}, "magnitude", magnitude)
	if err := cmp.Or(err, checkThresholds(low, high), op.CheckResult(dst, magnitude.Shape, false)); err != nil {
		return nil, err
	}
	computeDType := magnitude.DType.ComputeDType()
	d := &Detector{
		Mode: plan.Nearest, ComputeDType: computeDType, Suppression: NoSuppression,
		Thresholds: [2]float64{roundDownTo(low, computeDType), roundDownTo(high, computeDType)},
	}
	run := func(s Stages, outputs, inputs []array.View) {
		linkEdgesInto(s, outputs[0], readGreyFrames(s, inputs[0]), Frames{}, d)
	}
	return &PipelineOp{
		Outputs: []array.View{dst}, Inputs: []array.View{magnitude}, RunStages: run, multiplyAddCount: 10,
	}, nil
}
