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

// gradientDesign is a validated plan.ImageGradient for one array.
type gradientDesign struct {
	frameLayout
	sobel Sobel
	sigma float64
	mode  plan.Mode         // of the blur
	blur  *separable.Filter // over frames; nil for none
}

func newGradientDesign(g plan.ImageGradient, src array.View) (d gradientDesign, err error) {
	aperture := op.GetOrDefault(g.Aperture, 3)
	d.sigma, d.mode = op.GetOrDefault(g.Sigma, 0), op.GetOrDefault(g.Mode, plan.Nearest)
	d.frameLayout, err = resolveLayout(g.Colour, "image", src)
	switch {
	case err != nil:
		return d, err
	case aperture != 3 && aperture != 5 && aperture != 7:
		return d, fault.Value.Errorf("aperture must be 3, 5 or 7, got %d", aperture)
	case g.Norm > plan.L2:
		return d, fault.Value.Errorf("norm must be L1 or L2, got number %d", g.Norm)
	case d.mode.Check() != nil:
		return d, d.mode.Check()
	}
	d.sobel = Sobel{
		Radius: aperture / 2, IsEuclidean: g.Norm == plan.L2, Mode: d.mode, ComputeDType: src.DType.ComputeDType(),
	}
	if d.mode == plan.Constant {
		d.sobel.Cval = g.Cval
	}
	if op.ExceedsFloat32(d.sobel.Cval) {
		d.sobel.ComputeDType = array.Float64
	}
	if d.sigma != 0 {
		d.blur, err = d.designBlur(d.sobel.Cval, 2, 3)
	}
	return d, err
}

// designBlur returns the Gaussian along the given axes of frames.
func (d *gradientDesign) designBlur(cval float64, axes ...int) (*separable.Filter, error) {
	domain := plan.Domain{Axes: axes, Mode: plan.All(d.mode), Cval: complex(cval, 0)}
	frameShape := append([]int{1, 1}, d.shape[len(d.shape)-2:]...)
	return separable.DesignGaussian(plan.Gaussian{Domain: domain, Sigma: plan.All(d.sigma)}, frameShape)
}

func (d *gradientDesign) applyBlur(s Stages, src Frames) Frames {
	if d.blur == nil {
		return src
	}
	dst := s.AllocateTemporary(d.sobel.ComputeDType, src.Shape)
	s.Filter(dst, src, d.blur)
	return dst
}

func (d *gradientDesign) countMultiplyAdds() int {
	count := 20 + 8*d.sobel.Radius
	if d.sobel.IsUint8 {
		return count / 4
	}
	if d.blur != nil {
		count += 70 + d.blur.MultiplyAddCount()
	}
	return count * d.sobel.ComputeDType.Size() / 4
}

// NewGradientOp returns the operation that writes the magnitude of the gradient g of src, and its angle in radians from
// +x towards +y. It returns a fault.Type or fault.Value error for a complex array, a wrong shape or an option out of
// range.
func NewGradientOp(g plan.ImageGradient, magnitude, angle, src array.View) (*PipelineOp, error) {
	d, err := newGradientDesign(g, src)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(op.CheckResult(magnitude, d.shape, false), op.CheckResult(angle, d.shape, false)); err != nil {
		return nil, err
	}
	if magnitude.Data == angle.Data && magnitude.Size() > 0 {
		return nil, fault.Value.Errorf("output must be two arrays, got the same one for the magnitude and the angle")
	}
	d.sobel.ComputeDType = max(d.sobel.ComputeDType, magnitude.DType.ComputeDType(), angle.DType.ComputeDType())
	run := func(s Stages, outputs, inputs []array.View) {
		image := d.applyBlur(s, d.readFrames(s, inputs[0]))
		magnitude := newOutputFrames(s, outputs[0], d.sobel.ComputeDType, image)
		angle := newOutputFrames(s, outputs[1], d.sobel.ComputeDType, image)
		s.ComputeGradient(magnitude.Frames, angle.Frames, image, &d.sobel)
		magnitude.writeBack(s)
		angle.writeBack(s)
	}
	return &PipelineOp{
		Outputs: []array.View{magnitude, angle}, Inputs: []array.View{src}, RunStages: run,
		layout: d.frameLayout, multiplyAddCount: 2 * d.countMultiplyAdds(),
		temporaryBytes: d.sobel.ComputeDType.Size() * countTrue(d.blur != nil),
	}, nil
}

// NewSuppressionOp returns the operation that copies magnitude to dst where it is a maximum along angle under
// SectorSuppression, and writes 0 elsewhere. It returns a fault.Type or fault.Value error for a complex array or a
// wrong shape.
func NewSuppressionOp(dst, magnitude, angle array.View) (*PipelineOp, error) {
	_, magnitudeErr := resolveLayout(plan.Colour{None: true}, "magnitude", magnitude)
	_, angleErr := resolveLayout(plan.Colour{None: true}, "angle", angle)
	if err := cmp.Or(magnitudeErr, angleErr, op.CheckResult(dst, magnitude.Shape, false)); err != nil {
		return nil, err
	}
	if !slices.Equal(angle.Shape, magnitude.Shape) {
		return nil, fault.Value.Errorf("angle must have the magnitude's shape %s, got %s",
			array.FormatShape(magnitude.Shape), array.FormatShape(angle.Shape))
	}
	computeDType := max(magnitude.DType.ComputeDType(), angle.DType.ComputeDType())
	run := func(s Stages, outputs, inputs []array.View) {
		var frames [2]Frames
		for i, v := range inputs {
			if v.DType != computeDType {
				v = s.AllocateTemporary(computeDType, v.Shape)
				convertSamples(s, v, inputs[i])
			}
			frames[i] = readGreyFrames(s, v)
		}
		dst := newOutputFrames(s, outputs[0], computeDType, frames[:]...)
		s.SuppressNonMaxima(dst.Frames, frames[0], frames[1])
		dst.writeBack(s)
	}
	return &PipelineOp{
		Outputs: []array.View{dst}, Inputs: []array.View{magnitude, angle}, RunStages: run, multiplyAddCount: 50,
	}, nil
}

// ComputeSectorAngles returns the angles from the x axis at which SectorSuppression changes to a diagonal, and to the y
// axis.
func ComputeSectorAngles() (diagonal, vertical float64) {
	return math.Atan(SectorSlope), math.Atan(SectorSlope + 2)
}
