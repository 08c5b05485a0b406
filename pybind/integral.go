package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["integral_image"] = newUnaryHandler("input", readIntegral, gofilters.IntegralImage)
	handlers["get_integral_shape"] = getIntegralShape
	handlers["box_sum"] = handleBoxSum
}

func readIntegral(c *call) plan.Integral {
	return plan.Integral{Axes: c.readAxes(), Pad: c.ReadScalar("pad", wire.Bool)}
}

// getIntegralShape returns the shape of the table for an input shape, so that Python can allocate it.
func getIntegralShape(c *call) (any, error) {
	shape, options := c.ReadList("shape", wire.Int), readIntegral(c)
	if err := c.Finish(); err != nil {
		return nil, err
	}
	return options.Shape(shape)
}

func handleBoxSum(c *call) (any, error) {
	table, start, stop, dst := c.readInput("table"), readCorners(c, "start"), readCorners(c, "stop"), c.readOutput()
	isPadded := c.ReadScalar("padded", wire.Bool)
	return nil, c.run(func(b plan.Backend) error {
		return gofilters.BoxSum(b, *dst, plan.Boxes{Table: *table, Start: *start, Stop: *stop, Padded: isPadded})
	})
}

// readCorners is readInput for an array that may be on the host even if the table is on a GPU.
func readCorners(c *call, name string) *array.View {
	v := c.readView(name)
	if v.Device == array.Host {
		return v
	}
	if v.Device != c.arrayDevice {
		c.SetError(fault.Value.Errorf("%s is on %v, but the table is on %v", name, v.Device, c.arrayDevice))
	}
	return c.addOperand(v, name, false)
}
