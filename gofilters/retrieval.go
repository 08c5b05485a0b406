package gofilters

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/op/retrieval"
)

// PhaseHologram finds a phase whose far field, fftshift(fft2(sqrt(source) exp(i phase))), has the intensity target, and
// writes both to h. A target that is larger than h.Phase pads the modulator with zeros. NaN marks its unconstrained
// pixels. It fails if target or o.Source has a negative value or no positive one.
func PhaseHologram(b Backend, h plan.Hologram, target View, o plan.PhaseSearch) (*plan.Outcome, error) {
	operation, err := retrieval.NewPhaseOp(o, h, &target)
	if err != nil {
		return nil, err
	}
	err = b.Run(operation)
	return operation.Outcome, err
}

// FarField writes the far field's intensity for phase to h.Intensity, and the wrapped phase to h.Phase. h.Intensity may
// have any shape from the modulator's up. A nil source is a uniform beam. It fails if phase is not finite.
func FarField(b Backend, h plan.Hologram, phase View, source *View) error {
	o := plan.DefaultPhaseSearch()
	o.Iterations, o.Start, o.Source = 0, &phase, source
	operation, err := retrieval.NewPhaseOp(o, h, nil)
	if err != nil {
		return err
	}
	return b.Run(operation)
}

// SpotHologram finds a phase that focuses light into spots, by weighted Gerchberg-Saxton iteration, and writes it and
// the spots' intensities to h. It fails if spots is empty, or a spot is beyond the range of the modulator and lens.
func SpotHologram(b Backend, h plan.Hologram, spots []plan.Spot, o plan.SpotSearch) (*plan.Outcome, error) {
	operation, err := retrieval.NewSpotOp(o, h, spots)
	if err != nil {
		return nil, err
	}
	err = b.Run(operation)
	return operation.Outcome, err
}

// ToSLM converts phase to the drive levels of the modulator m. Axes before the last two are a batch. It fails if dst
// overlaps phase or m.Correction.
func ToSLM(b Backend, dst, phase View, m plan.Modulator) error {
	o, err := retrieval.NewQuantizeOp(m, dst, phase)
	if err != nil || dst.Size() == 0 {
		return err
	}
	return b.Run(o)
}
