package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["local_stats"] = handleLocalStats
	handlers["local_threshold"] = newUnaryHandler("image", readLocalThreshold, gofilters.LocalThreshold)
}

func handleLocalStats(c *call) (any, error) {
	src, mean, variance, options := c.readInput("input"), c.readOutput(), c.readOutput(), readLocal(c)
	return nil, c.run(func(b plan.Backend) error { return gofilters.LocalStats(b, *mean, *variance, *src, options) })
}

func readLocal(c *call) plan.Local {
	return plan.Local{Domain: c.readDomain(), Size: c.readPerAxis("size", wire.Int)}
}

func readLocalThreshold(c *call) plan.LocalThreshold {
	return plan.LocalThreshold{
		Local:  readLocal(c),
		Method: plan.ThresholdMethod(c.ReadChoice("method", "sauvola", "niblack", "mean")),
		K:      c.ReadScalar("k", wire.OptionalFloat),
		R:      c.ReadScalar("r", wire.OptionalFloat),
		Offset: c.ReadScalar("offset", wire.Float),
	}
}
