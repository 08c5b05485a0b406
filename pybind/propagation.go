package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["propagate"] = handlePropagate
	handlers["depth_hologram"] = handleDepthHologram
	handlers["encode"] = newUnaryHandler("field", readEncoding, gofilters.Encode)
}

func handlePropagate(c *call) (any, error) {
	src, dst := c.readInput("field"), readFieldOutput(c)
	options := plan.Propagation{Distance: c.readPerAxis("distance", wire.Float), FreeSpace: readFreeSpace(c)}
	return nil, c.run(func(b plan.Backend) error { return gofilters.Propagate(b, *dst, *src, options) })
}

func handleDepthHologram(c *call) (any, error) {
	image, depth, dst, options := c.readInput("image"), c.readInput("depth"), readFieldOutput(c), readDepthHologram(c)
	return nil, c.run(func(b plan.Backend) error { return gofilters.DepthHologram(b, *dst, *image, *depth, options) })
}

// readFieldOutput reads the output, and then None or the code of the dtype that it must have.
func readFieldOutput(c *call) *array.View {
	dst := c.readOutput()
	if code := c.ReadScalar("dtype", wire.OptionalInt); code != nil && array.DType(*code) != dst.DType {
		c.SetError(fault.Type.Errorf("dtype is %v, but output is %v", array.DType(*code), dst.DType))
	}
	return dst
}

func readFreeSpace(c *call) plan.FreeSpace {
	return plan.FreeSpace{
		Wavelength: c.readPerAxis("wavelength", wire.Float),
		Pitch:      c.readPerAxis("pitch", wire.Float),
		Periodic:   !c.ReadScalar("pad", wire.Bool),
	}
}

func readDepthHologram(c *call) plan.DepthHologram {
	options := plan.DepthHologram{
		FreeSpace: readFreeSpace(c),
		Near:      c.ReadScalar("near", wire.OptionalFloat),
		Far:       c.ReadScalar("far", wire.OptionalFloat),
		DepthMax:  c.ReadScalar("depth_max", wire.OptionalFloat),
		Layers:    new(c.ReadScalar("layers", wire.Int)),
		Phase:     plan.ScenePhase(c.ReadChoice("phase", "flat", "layer", "random")),
		Seed:      c.readSeed(),
		Occlusion: c.ReadScalar("occlusion", wire.Bool),
		SRGB:      c.ReadScalar("srgb", wire.Bool),
		Progress:  c.readProgress(),
	}
	if !c.SkipNone("only") {
		options.Only, _ = c.readScalarOrList("only", wire.Int)
	}
	if !c.SkipNone("shape") {
		options.Shape = c.ReadList("shape", wire.Int)
	}
	return options
}

func readEncoding(c *call) plan.Encoding {
	options := plan.Encoding{
		Method: plan.EncodingMethod(c.ReadChoice("method", "phase", "double_phase", "amplitude", "real", "imaginary",
			"burckhardt", "interference", "binary", "error_diffusion", "single_sideband", "off_axis_sideband")),
		Sideband:  plan.Sideband(c.ReadChoice("sideband", "+y", "-y", "+x", "-x")),
		Peak:      c.ReadScalar("peak", wire.OptionalFloat),
		Threshold: c.ReadScalar("threshold", wire.Float),
		Bits:      c.ReadScalar("bits", wire.OptionalInt),
	}
	if !c.SkipNone("carrier") {
		options.Carrier = c.readPerAxis("carrier", wire.Float)
	}
	return options
}
