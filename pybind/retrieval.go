package main

import (
	"errors"
	"slices"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["phase_hologram"] = handlePhaseHologram
	handlers["spot_hologram"] = handleSpotHologram
	handlers["far_field"] = handleFarField
	handlers["to_slm"] = handleToSLM
}

func handlePhaseHologram(c *call) (any, error) {
	target, source := c.readInput("target"), c.readOptionalInput("source")
	options := plan.PhaseSearch{Start: c.readOptionalInput("phase")}
	outputs := readHologramOutputs(c)
	if !c.SkipNone("method") {
		options.Method = plan.GS + plan.Method(c.ReadChoice("method", plan.MethodNames...))
	}
	if beta, _ := c.readScalarOrList("beta", wire.Float); len(beta) == 1 || len(beta) == 2 {
		options.Beta = [2]float64{beta[0], beta[len(beta)-1]}
	} else {
		c.SetError(fault.Value.Errorf("beta must be one value or a pair, got %v", beta))
	}
	options.BetaSwitch = c.ReadScalar("beta_switch", wire.OptionalFloat)
	options.Mixing = c.ReadScalar("mixing", wire.Float)
	options.Search = readSolverOptions(c, source, outputs)
	return runSolver(c, func(b plan.Backend) (*plan.Outcome, error) {
		return gofilters.PhaseHologram(b, outputs.getViews(), *target, options)
	})
}

// handleSpotHologram's first argument is an array that only determines the device of the others.
func handleSpotHologram(c *call) (any, error) {
	c.arrayDevice, c.hasArrayDevice = c.readView("prototype").Device, true
	source, outputs, spots := c.readOptionalInput("source"), readHologramOutputs(c), readSpots(c)
	options := plan.SpotSearch{
		Power:       readPower(c),
		Gains:       readGains(c),
		Wavelength:  c.ReadScalar("wavelength", wire.Float),
		Pitch:       c.readPerAxis("pitch", wire.Float),
		FocalLength: c.ReadScalar("focal_length", wire.Float),
		Search:      readSolverOptions(c, source, outputs),
	}
	return runSolver(c, func(b plan.Backend) (*plan.Outcome, error) {
		return gofilters.SpotHologram(b, outputs.getViews(), spots, options)
	})
}

func handleFarField(c *call) (any, error) {
	phase, source, outputs := c.readInput("phase"), c.readOptionalInput("source"), readHologramOutputs(c)
	return nil, c.run(func(b plan.Backend) error { return gofilters.FarField(b, outputs.getViews(), *phase, source) })
}

func handleToSLM(c *call) (any, error) {
	phase, correction, dst := c.readInput("phase"), c.readOptionalInput("correction"), c.readOutput()
	options := plan.Modulator{Correction: correction, Bits: c.ReadScalar("bits", wire.Int)}
	if !c.SkipNone("lut") {
		options.LUT = c.ReadList("lut", wire.Int)
	}
	return nil, c.run(func(b plan.Backend) error { return gofilters.ToSLM(b, *dst, *phase, options) })
}

// hologramOutputs are the two output operands of a solver.
type hologramOutputs struct{ phase, intensity *array.View }

func readHologramOutputs(c *call) hologramOutputs {
	return hologramOutputs{c.readOutput(), c.readOutput()}
}

// getViews returns the current views, which inside call.run may be host copies.
func (o hologramOutputs) getViews() plan.Hologram {
	return plan.Hologram{Phase: *o.phase, Intensity: *o.intensity}
}

// readSolverOptions reads the options that both solvers have, which are their last arguments.
func readSolverOptions(c *call, source *array.View, outputs hologramOutputs) plan.Search {
	options := plan.Search{
		Source:       source,
		Iterations:   c.ReadScalar("iterations", wire.Int),
		Realisations: c.ReadScalar("realisations", wire.Int),
		Seed:         c.readSeed(),
		Exponent:     c.ReadScalar("exponent", wire.Float),
		Freeze:       c.ReadScalar("freeze", wire.OptionalInt),
	}
	if !c.SkipNone("tolerance") {
		options.Tolerance = c.ReadScalar("tolerance", wire.Float)
	}
	options.Progress = c.readProgress()
	notify := c.readCallback("callback")
	if notify == nil {
		return options
	}
	originals := outputs.getViews()
	options.Observe = func(outcome *plan.Outcome) (bool, error) {
		if err := synchronizeOutputs(c, originals, outputs.getViews()); err != nil {
			return false, err
		}
		return notify(newSolverReport(outcome, len(outcome.History)-1))
	}
	return options
}

// synchronizeOutputs makes the caller's GPU arrays, originals, readable from any stream. If the solver works on host
// copies, it first uploads them from current.
func synchronizeOutputs(c *call, originals, current plan.Hologram) error {
	if c.arrayDevice == array.Host {
		return nil
	}
	gpu, err := c.openGPU(c.arrayDevice)
	if err == nil && current.Phase.Device != c.arrayDevice {
		err = errors.Join(gofilters.Copy(gpu, originals.Phase, current.Phase),
			gofilters.Copy(gpu, originals.Intensity, current.Intensity))
	}
	if err != nil {
		return err
	}
	return gpu.Wait()
}

// runSolver passes solve to call.run, and returns the solverReport of its outcome.
func runSolver(c *call, solve func(plan.Backend) (*plan.Outcome, error)) (report any, err error) {
	err = c.run(func(b plan.Backend) error {
		outcome, err := solve(b)
		if err == nil {
			report = newSolverReport(outcome, 0)
		}
		return err
	})
	return report, err
}

// solverReport is a plan.Outcome for Python. Its numbers are sent as raw bytes, because JSON cannot represent infinity.
type solverReport struct {
	Method      string `json:"method"`
	Realisation int    `json:"realisation"`
	History     []byte `json:"history"`
	Gains       []byte `json:"gains"`
}

// newSolverReport returns the report of outcome, with its history from the index firstIteration on.
func newSolverReport(outcome *plan.Outcome, firstIteration int) solverReport {
	history, gains := array.AsBytes(outcome.History[firstIteration:]), array.AsBytes(outcome.Gains)
	return solverReport{outcome.Method.String(), outcome.Realisation, history, gains}
}

// readHostFloats reads a float64 host array, whichever device holds the operands, and returns a row-major copy of its
// values. After an error both results are nil.
func readHostFloats(c *call, name string) (values []float64, shape []int) {
	v := c.readView(name)
	if v.DType != array.Float64 || v.Device != array.Host {
		c.SetError(fault.Type.Errorf("%s must be a float64 array on the host", name))
	}
	if c.Err() != nil {
		return nil, nil
	}
	values = make([]float64, v.Size())
	c.SetError(gofilters.Copy(c.cpu, array.Of(values, v.Shape...), *v))
	return values, v.Shape
}

func readSpots(c *call) (spots []plan.Spot) {
	coordinates, shape := readHostFloats(c, "spots")
	if len(shape) != 2 || shape[1] < 2 || shape[1] > 3 {
		c.SetError(fault.Value.Errorf("spots must have shape (n, 2) for (y, x) or (n, 3) for (z, y, x), got shape %s",
			array.FormatShape(shape)))
		return nil
	}
	for position := range slices.Chunk(coordinates, shape[1]) {
		if len(position) == 2 {
			position = []float64{0, position[0], position[1]}
		}
		spots = append(spots, plan.Spot{Z: position[0], Y: position[1], X: position[2]})
	}
	return spots
}

func readPower(c *call) []float64 {
	if c.SkipNone("power") {
		return nil
	}
	power, shape := readHostFloats(c, "power")
	if len(shape) != 1 {
		c.SetError(fault.Value.Errorf("power must have one axis, got shape %s", array.FormatShape(shape)))
	}
	return power
}

// readGains reads None, or the gains of the argument start as interleaved real and imaginary parts.
func readGains(c *call) (gains []complex128) {
	if c.SkipNone("start") {
		return nil
	}
	values, _ := readHostFloats(c, "start")
	for parts := range slices.Chunk(values, 2) {
		gains = append(gains, complex(parts[0], parts[1]))
	}
	return gains
}
