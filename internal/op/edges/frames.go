package edges

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/axisindex"
	"gofilters/internal/op/separable"
)

// frameLayout maps the axes of an array to a batch of images.
type frameLayout struct {
	order []int // leading axes, channel, y, x; nil for a grey array, which needs no transposition
	shape []int // without the channel axis
}

func resolveLayout(c plan.Colour, name string, v array.View) (frameLayout, error) {
	const maxChannelCount = 4
	rank := v.Rank()
	switch {
	case v.DType.IsComplex():
		return frameLayout{}, fault.Type.Errorf("%s must be real, got %v", name, v.DType)
	case rank < 2 || rank == 2 && c.Axis != nil:
		return frameLayout{}, fault.Value.Errorf("%s must have at least two axes besides any channel_axis, got shape %s",
			name, array.FormatShape(v.Shape))
	case c.Axis == nil && !c.None && rank > 2 && v.Shape[rank-1] <= maxChannelCount && v.Shape[rank-1] > 0:
		return frameLayout{}, fault.Value.Errorf("%s has shape %s, which looks like colour: pass channel_axis=-1, "+
			"or channel_axis=False for a batch of narrow grey images", name, array.FormatShape(v.Shape))
	case c.Axis == nil:
		return frameLayout{shape: v.Shape}, nil
	}
	channel, err := axisindex.Normalize(*c.Axis, rank)
	if err != nil {
		return frameLayout{}, fault.Value.Errorf("channel_axis: %v", err)
	}
	var l frameLayout
	for axis, n := range v.Shape {
		if axis != channel {
			l.order, l.shape = append(l.order, axis), append(l.shape, n)
		}
	}
	if v.Shape[channel] == 0 && array.Product(l.shape) > 0 {
		return l, fault.Value.Errorf("%s has no channels: its shape is %s", name, array.FormatShape(v.Shape))
	}
	l.order = slices.Insert(l.order, rank-3, channel)
	return l, nil
}

// flattenLeadingAxes views v as frames. Its last innerRank axes are y and x, after a channel axis if innerRank is 3. ok
// is false if the leading axes are unevenly spaced.
func flattenLeadingAxes(v array.View, innerRank int) (Frames, bool) {
	rank := v.Rank()
	count, stride, ok := v.Flatten(0, rank-innerRank)
	shapeAndStrides := []int{count, 1, 0, 0, stride, 0, 0, 0}
	copy(shapeAndStrides[4-innerRank:], v.Shape[rank-innerRank:])
	copy(shapeAndStrides[8-innerRank:], v.Strides[rank-innerRank:])
	v.Shape, v.Strides = shapeAndStrides[:4:4], shapeAndStrides[4:]
	return v, ok
}

// readFrames returns the input v as frames, through a copy if its leading axes are unevenly spaced.
func (l frameLayout) readFrames(s Stages, v array.View) Frames {
	innerRank := 2
	if l.order != nil {
		v, innerRank = v.Transpose(l.order), 3
	}
	frames, ok := flattenLeadingAxes(v, innerRank)
	if !ok {
		dense := s.AllocateTemporary(v.DType, v.Shape)
		s.Copy(dense, v)
		frames, _ = flattenLeadingAxes(dense, innerRank)
	}
	return frames
}

func readGreyFrames(s Stages, v array.View) Frames {
	return frameLayout{}.readFrames(s, v)
}

// outputFrames is the destination of a stage: either an output, or a temporary that writeBack copies to it.
type outputFrames struct {
	Frames
	output, staged array.View
}

// newOutputFrames returns output itself if it has the given dtype and overlaps none of inputs, and otherwise a
// temporary.
func newOutputFrames(s Stages, output array.View, dtype array.DType, inputs ...array.View) outputFrames {
	frames, ok := flattenLeadingAxes(output, 2)
	if ok && output.DType == dtype && !slices.ContainsFunc(inputs, output.Overlaps) {
		return outputFrames{Frames: frames}
	}
	staged := s.AllocateTemporary(dtype, output.Shape)
	frames, _ = flattenLeadingAxes(staged, 2)
	return outputFrames{frames, output, staged}
}

func (t outputFrames) writeBack(s Stages) {
	if t.staged.Data != nil {
		convertSamples(s, t.output, t.staged)
	}
}

func convertSamples(s Stages, dst, src array.View) {
	if dst.DType == src.DType {
		s.Copy(dst, src)
	} else {
		s.Filter(dst, src, &separable.Filter{Terms: [][]separable.Pass{nil}})
	}
}

// broadcastFrames broadcasts the axes of extent 1 in v to shape.
func broadcastFrames(v Frames, shape []int) Frames {
	v.Strides = slices.Clone(v.Strides)
	for axis, n := range v.Shape {
		if n == 1 {
			v.Strides[axis] = 0
		}
	}
	v.Shape = shape
	return v
}
