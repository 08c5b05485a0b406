package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["recursive_filter"] = newUnaryHandler("input", readRecursive, gofilters.RecursiveFilter)
	handlers["recursive_gaussian"] = newUnaryHandler("input", readRecursiveGaussian, gofilters.RecursiveGaussian)
	handlers["spline_filter"] = newUnaryHandler("input", readSpline, gofilters.SplineFilter)
	handlers["spline_filter1d"] = newUnaryHandler("input", readSpline1D, gofilters.SplineFilter)
}

func readRecursive(c *call) plan.Recursive {
	return plan.Recursive{
		Domain:    c.readDomain(),
		Direction: plan.Direction(c.ReadChoice("direction", "both", "forward", "backward")),
		Sections:  readSections(c),
	}
}

var floatListType = wire.Type[[]float64]{Description: "a sequence of real numbers", Convert: wire.Float.ConvertList}

// readSections reads whether sos is a transfer function (b, a), and sos. Otherwise sos is one or more rows of six
// coefficients.
func readSections(c *call) (sections []plan.Section) {
	const expected = "an array of real numbers with shape (n, 6), or a tuple (b, a)"
	isTransferFunction, sos := c.ReadScalar("is_transfer_function", wire.Bool), c.ReadValue("sos")
	rows, ok := floatListType.ConvertList(sos)
	if row, isRow := wire.Float.ConvertList(sos); isRow && len(row) > 0 {
		rows, ok = [][]float64{row}, true
	}
	if !ok {
		c.SetTypeError("sos", expected, sos)
		return nil
	}
	if isTransferFunction && len(rows) == 2 {
		return []plan.Section{{B: rows[0], A: rows[1]}}
	}
	for _, row := range rows {
		if len(row) != 6 {
			c.SetError(fault.Value.Errorf("sos must be %s, got a row of %d: %v", expected, len(row), row))
			return nil
		}
		sections = append(sections, plan.Section{B: row[:3], A: row[3:]})
	}
	return sections
}

func readRecursiveGaussian(c *call) plan.RecursiveGaussian {
	return plan.RecursiveGaussian{
		Domain:  c.readDomain(),
		Sigma:   c.readPerAxis("sigma", wire.Float),
		Order:   c.readPerAxis("order", wire.Int),
		Spacing: c.readSpacing(),
	}
}

func readSpline(c *call) plan.Spline { return readSplineOptions(c, c.readAxes()) }

func readSpline1D(c *call) plan.Spline { return readSplineOptions(c, []int{c.readAxis()}) }

func readSplineOptions(c *call, axes []int) plan.Spline {
	order := c.ReadScalar("order", wire.Int)
	mode, err := plan.ParseSplineMode(c.ReadScalar("mode", wire.String))
	c.SetError(err)
	return plan.Spline{Axes: axes, Order: order, Mode: mode}
}
