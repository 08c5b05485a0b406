package main

import (
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

// readScalarOrList reads a sequence, or a scalar as a list of one item.
func (c *call) readScalarOrList[T any](name string, t wire.Type[T]) (items []T, isList bool) {
	return c.ConvertScalarOrList(name, c.dropChannelEntry(name, c.ReadValue(name)), t)
}

// readPerAxis reads one value for all axes, or a sequence with a value for each.
func (c *call) readPerAxis[T any](name string, t wire.Type[T]) plan.PerAxis[T] {
	return newPerAxis(c.readScalarOrList(name, t))
}

func newPerAxis[T any](items []T, isList bool) plan.PerAxis[T] {
	if isList {
		return plan.Each(items...)
	}
	return plan.All(items[0])
}

func (c *call) parseMode(name string) plan.Mode {
	mode, err := plan.ParseMode(name)
	c.SetError(err)
	return mode
}

func (c *call) readMode() plan.Mode { return c.parseMode(c.ReadScalar("mode", wire.String)) }

// readAxes reads None, one axis, or a sequence of axes. A nil result means all axes.
func (c *call) readAxes() []int {
	if c.SkipNone("axes") {
		return c.resolveDefaultAxes()
	}
	axes, _ := c.readScalarOrList("axes", wire.Int)
	return axes
}

// readDomain reads axes, mode and cval.
func (c *call) readDomain() plan.Domain {
	axes := c.readAxes()
	names, isList := c.readScalarOrList("mode", wire.String)
	modes := make([]plan.Mode, len(names))
	for i, name := range names {
		modes[i] = c.parseMode(name)
	}
	return plan.Domain{
		Axes: axes, Mode: newPerAxis(modes, isList), Cval: c.ReadScalar("cval", wire.Complex), Poll: pollDesign,
	}
}

// readDomain1D reads axis, mode and cval.
func (c *call) readDomain1D() plan.Domain {
	return plan.Domain{
		Axes: []int{c.readAxis()},
		Mode: plan.All(c.readMode()),
		Cval: c.ReadScalar("cval", wire.Complex),
		Poll: pollDesign,
	}
}

// readSpacing reads one distance, a sequence with one for each axis, or None as the spacing of an image object.
func (c *call) readSpacing() plan.PerAxis[float64] {
	if c.SkipNone("spacing") {
		return c.image.defaultSpacing
	}
	return c.readPerAxis("spacing", wire.Float)
}

// seedType's description includes None, which Python replaces with a random seed.
var seedType = wire.Type[int]{Description: "None or an integer below 2**63", Convert: wire.Value.ToInt}

func (c *call) readSeed() uint64 {
	seed := c.ReadScalar("seed", seedType)
	if seed < 0 {
		c.SetError(fault.Value.Errorf("seed must not be negative, got %d", seed))
	}
	return uint64(seed)
}
