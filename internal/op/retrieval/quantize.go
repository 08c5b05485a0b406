package retrieval

import (
	"cmp"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// PhaseQuantizer adds Correction to each frame, rounds each phase to the nearest of LevelCount steps of a full turn,
// and maps that through LookupTable unless it is nil. A phase that is not finite gives step 0.
type PhaseQuantizer struct {
	LevelCount  int
	LookupTable []uint16
	Correction  *array.View
}

// QuantizeOp converts the non-empty phases Src, whose last two axes are frames, to the drive levels Dst, which overlap
// no other array.
type QuantizeOp struct {
	op.Unary
	*PhaseQuantizer
}

// NewQuantizeOp returns the operation that converts phase, whose last two axes are those of the modulator m, to dst. It
// returns a fault.Type or fault.Value error for a wrong dtype or shape, an option out of range, or an overlapping dst.
func NewQuantizeOp(m plan.Modulator, dst, phase array.View) (*QuantizeOp, error) {
	switch {
	case m.Bits < 1 || m.Bits > 16:
		return nil, fault.Value.Errorf("bits must be from 1 to 16, got %d", m.Bits)
	case phase.DType.IsComplex():
		return nil, fault.Type.Errorf("phase must be real, in radians, got dtype %v: pass the field's angle", phase.DType)
	case dst.DType != array.Uint16 && (dst.DType != array.Uint8 || m.Bits > 8):
		return nil, fault.Type.Errorf("output must be uint16, or uint8 for up to 8 bits, got %v", dst.DType)
	case m.LUT != nil && len(m.LUT) < 2:
		return nil, fault.Value.Errorf("lut must have at least 2 entries, got %d", len(m.LUT))
	}
	quantizer := &PhaseQuantizer{LevelCount: cmp.Or(len(m.LUT), 1<<m.Bits), Correction: m.Correction}
	for i, level := range m.LUT {
		if level < 0 || level >= 1<<m.Bits {
			return nil, fault.Value.Errorf("lut[%d] must be from 0 to %d for bits=%d, got %d", i, 1<<m.Bits-1, m.Bits, level)
		}
		quantizer.LookupTable = append(quantizer.LookupTable, uint16(level))
	}
	err := cmp.Or(op.CheckOutput(dst, phase.Shape),
		checkModulatorArray("correction", m.Correction, phase.Shape[max(phase.Rank()-2, 0):]))
	if err != nil {
		return nil, err
	}
	if dst.Overlaps(phase) || m.Correction != nil && dst.Overlaps(*m.Correction) {
		return nil, fault.Value.Errorf("output must not overlap phase or correction")
	}
	if quantizer.Correction != nil {
		quantizer.Correction = new(expandToRank2(*quantizer.Correction))
	}
	return &QuantizeOp{op.Unary{Dst: expandToRank2(dst), Src: expandToRank2(phase)}, quantizer}, nil
}

// expandToRank2 prepends axes of extent 1 to v until it has at least two.
func expandToRank2(v array.View) array.View {
	for v.Rank() < 2 {
		v.Shape, v.Strides = slices.Concat([]int{1}, v.Shape), slices.Concat([]int{0}, v.Strides)
	}
	return v
}
