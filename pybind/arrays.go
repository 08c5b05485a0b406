package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

// The operations that belong to no family, and have no public Python function.
func init() {
	handlers["copy"] = func(c *call) (any, error) {
		src, dst := c.readInput("input"), c.readOutput()
		return nil, c.run(func(b plan.Backend) error { return gofilters.Copy(b, *dst, *src) })
	}
	readIsInverse := func(c *call) bool { return c.ReadScalar("inverse", wire.Bool) }
	handlers["fourier"] = newUnaryHandler("input", readIsInverse, gofilters.Fourier)
}
