package gofilters

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/edges"
)

// Canny writes 1 to dst at the edges of the real image src, or of a batch of images along its leading axes, and 0
// elsewhere. dst has the shape of src without the channel axis. A batch that does not fit in memory is split, unless
// dst overlaps an input.
func Canny(b Backend, dst, src View, c plan.Canny) error {
	o, err := edges.NewCannyOp(c, dst, src)
	return runPipeline(b, o, err)
}

// ImageGradient writes the magnitude of the Sobel gradient g of the real image src, and its angle in radians from +x
// towards +y. It fails if magnitude and angle are the same array.
func ImageGradient(b Backend, magnitude, angle, src View, g plan.ImageGradient) error {
	o, err := edges.NewGradientOp(g, magnitude, angle, src)
	return runPipeline(b, o, err)
}

// SuppressNonMaximum copies magnitude to dst where it is a maximum along angle, by OpenCV's rule, and writes 0
// elsewhere.
func SuppressNonMaximum(b Backend, dst, magnitude, angle View) error {
	o, err := edges.NewSuppressionOp(dst, magnitude, angle)
	return runPipeline(b, o, err)
}

// Hysteresis marks the pixels of magnitude above low that are 8-connected, through such pixels, to one above high. It
// fails if a threshold is NaN, or low > high.
func Hysteresis(b Backend, dst, magnitude View, low, high float64) error {
	o, err := edges.NewHysteresisOp(dst, magnitude, low, high)
	return runPipeline(b, o, err)
}

// runPipeline runs o, unless creating it failed with err or its result is empty.
func runPipeline(b Backend, o *edges.PipelineOp, err error) error {
	if err != nil || o.Outputs[0].Size() == 0 {
		return err
	}
	return op.RunWithBisection(b, o)
}
