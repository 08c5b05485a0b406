package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["canny"] = handleCanny
	handlers["image_gradient"] = handleImageGradient
	handlers["suppress_non_maximum"] = handleSuppressNonMaximum
	handlers["hysteresis"] = handleHysteresis
}

func handleCanny(c *call) (any, error) {
	src, mask, dst := c.readInput("image"), c.readOptionalInput("mask"), c.readOutput()
	options := plan.Canny{
		Mask:          mask,
		ImageGradient: readImageGradient(c),
		Method:        plan.CannyMethod(c.ReadChoice("method", "opencv", "skimage")),
		Low:           c.ReadScalar("low", wire.OptionalFloat),
		High:          c.ReadScalar("high", wire.OptionalFloat),
		Quantiles:     c.ReadScalar("quantiles", wire.Int) != 0,
	}
	return nil, c.run(func(b plan.Backend) error { return gofilters.Canny(b, *dst, *src, options) })
}

func handleImageGradient(c *call) (any, error) {
	src, magnitude, angle, options := c.readInput("image"), c.readOutput(), c.readOutput(), readImageGradient(c)
	return nil, c.run(func(b plan.Backend) error {
		return gofilters.ImageGradient(b, *magnitude, *angle, *src, options)
	})
}

func handleSuppressNonMaximum(c *call) (any, error) {
	magnitude, angle, dst := c.readInput("magnitude"), c.readInput("angle"), c.readOutput()
	return nil, c.run(func(b plan.Backend) error { return gofilters.SuppressNonMaximum(b, *dst, *magnitude, *angle) })
}

func handleHysteresis(c *call) (any, error) {
	magnitude, dst := c.readInput("magnitude"), c.readOutput()
	low, high := c.ReadScalar("low", wire.Float), c.ReadScalar("high", wire.Float)
	return nil, c.run(func(b plan.Backend) error { return gofilters.Hysteresis(b, *dst, *magnitude, low, high) })
}

func readImageGradient(c *call) (options plan.ImageGradient) {
	options.Aperture = new(c.ReadScalar("aperture", wire.Int))
	if !c.SkipNone("norm") {
		options.Norm = plan.L1 + plan.GradientNorm(c.ReadChoice("norm", "l1", "l2"))
	}
	options.Sigma = c.ReadScalar("sigma", wire.OptionalFloat)
	if !c.SkipNone("mode") {
		options.Mode = new(c.readMode())
	}
	options.Cval = c.ReadScalar("cval", wire.Float)
	options.Colour = readChannelAxis(c)
	return options
}

// readChannelAxis reads an axis, False for none, or None for the channel axis of an image object, if it has one.
func readChannelAxis(c *call) plan.Colour {
	v := c.ReadValue("channel_axis")
	axis, isInt := v.ToInt()
	switch {
	case v.IsNone() && c.image.channelAxis > 0:
		return plan.Colour{Axis: new(c.image.channelAxis)}
	case v.IsNone():
	case v.IsBool() && axis == 0:
		return plan.Colour{None: true}
	case isInt && !v.IsBool():
		return plan.Colour{Axis: new(axis)}
	default:
		c.SetTypeError("channel_axis", "an integer, False or None", v)
	}
	return plan.Colour{}
}
