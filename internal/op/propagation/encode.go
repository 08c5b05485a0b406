package propagation

import (
	"cmp"
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

// EncodePlan is the plan of an encoding. A sample that is not finite gives NaN.
type EncodePlan struct {
	BandFilter    *Plan               // a filter to apply first, or nil
	Formula       plan.EncodingMethod // up to plan.EncodeBinary
	DiffusesError bool                // whether to dither the formula's result
	ComputeDType  array.DType
	Carrier       [2]float64 // it includes Burckhardt's third of a cycle
	Peak          float64    // 0 if the back end must compute it
	Threshold     float64
	// OutputScale multiplies the result, which for a phase is in turns. A phase that is then at least WrapLimit becomes
	// 0.
	OutputScale, WrapLimit float64
}

// EncodeOp converts the non-empty fields Src to real patterns of the same shape.
type EncodeOp struct {
	op.Unary
	*EncodePlan
}

// NewEncodeOp returns the operation that writes the encoding e of the fields of src to dst. It returns a fault.Type or
// fault.Value error for a wrong dtype or shape, or an option out of range.
func NewEncodeOp(e plan.Encoding, dst, src array.View) (*EncodeOp, error) {
	err := cmp.Or(checkFields(src), checkEncoding(e), checkEncodedDType(e, dst.DType), op.CheckOutput(dst, src.Shape))
	if err != nil {
		return nil, err
	}
	c := &EncodePlan{
		Formula: e.Method, DiffusesError: e.Method == plan.EncodeErrorDiffusion, ComputeDType: dst.DType,
		Threshold: e.Threshold,
		Carrier:   [2]float64{e.Carrier.At(0, 0), e.Carrier.At(1, 0)}, Peak: op.GetOrDefault(e.Peak, 0), OutputScale: 1,
	}
	switch e.Method {
	case plan.EncodeBurckhardt:
		c.Carrier[1] -= 1.0 / 3
	case plan.EncodeErrorDiffusion:
		c.Formula = plan.EncodeReal
	case plan.EncodeSideband, plan.EncodeOffAxisSideband:
		selectSideband(e, c, [2]int(src.Shape[src.Rank()-2:]))
	}
	if e.Method == plan.EncodePhase || e.Method == plan.EncodeBinary && e.Threshold == 0 {
		c.Peak = 1 // the result does not depend on it
	}
	isPhase := e.Method <= plan.EncodeDoublePhase
	switch {
	case e.Bits == nil && isPhase:
		c.OutputScale, c.WrapLimit = 2*math.Pi, 2*math.Pi
	case e.Bits != nil && isPhase:
		c.OutputScale, c.WrapLimit = math.Ldexp(1, *e.Bits), math.Ldexp(1, *e.Bits)-0.5
	case e.Bits != nil:
		c.OutputScale = math.Ldexp(1, *e.Bits) - 1
	}
	if e.Bits != nil {
		c.ComputeDType = src.DType.ComputeDType()
	}
	return &EncodeOp{op.Unary{Dst: dst, Src: src}, c}, nil
}

func checkEncoding(e plan.Encoding) error {
	switch {
	case e.Method < plan.EncodePhase || e.Method > plan.EncodeOffAxisSideband:
		return fault.Value.Errorf("method must be a known encoding, got number %d", e.Method)
	case e.Sideband < plan.PositiveY || e.Sideband > plan.NegativeX:
		return fault.Value.Errorf("sideband must be a half of the spectrum, got number %d", e.Sideband)
	case op.CheckLength(e.Carrier, "carrier", 2) != nil ||
		!(max(math.Abs(e.Carrier.At(0, 0)), math.Abs(e.Carrier.At(1, 0))) <= 0.5):
		return fault.Value.Errorf("carrier must be one value or a pair (y, x), from -0.5 to 0.5 cycles per pixel, got %v",
			e.Carrier)
	case e.Peak != nil && (!(*e.Peak > 0) || math.IsInf(*e.Peak, 0)):
		return fault.Value.Errorf("peak must be finite and positive, got %v", *e.Peak)
	case !(math.Abs(e.Threshold) <= 1):
		return fault.Value.Errorf("threshold is a fraction of the peak, so it must be from -1 to 1, got %v", e.Threshold)
	case e.Bits != nil && (*e.Bits < 1 || *e.Bits > 16):
		return fault.Value.Errorf("bits must be from 1 to 16, or None, got %d", *e.Bits)
	}
	return nil
}

func checkEncodedDType(e plan.Encoding, dtype array.DType) error {
	switch {
	case e.Bits == nil && dtype != array.Float32 && dtype != array.Float64:
		return fault.Type.Errorf("output must be float32 or float64 unless bits is given, got %v", dtype)
	case e.Bits != nil && dtype != array.Uint16 && (dtype != array.Uint8 || *e.Bits > 8):
		return fault.Type.Errorf("output must be uint8 or uint16, and hold %d bits, got %v", *e.Bits, dtype)
	}
	return nil
}

// selectSideband sets c.BandFilter to pass the frequencies that the carrier shifts to [0, 1/2), or for a negative half
// to (-1/2, 0].
func selectSideband(e plan.Encoding, c *EncodePlan, shape [2]int) {
	axis, sign := int(e.Sideband/2), float64(1-2*(e.Sideband%2))
	if e.Method == plan.EncodeOffAxisSideband && !e.Carrier.IsSet() {
		c.Carrier[axis] = sign / 4
	}
	length := float64(shape[axis])
	shift := sign * c.Carrier[axis] * length
	first, end := int(math.Ceil(-shift)), int(math.Ceil(length/2-shift))
	if sign < 0 {
		first, end = 1-end, 1-first
	}
	band := TransferFunction{Form: Passband}
	band.Band = IndexBand{axis, intmath.Modulo(first, max(shape[axis], 1)), end - first}
	c.Formula, c.BandFilter = plan.EncodeReal, &Plan{Grid{Field: shape, Size: shape}, [][]TransferFunction{{band}}}
}

// MinPeak returns the minimum divisor of a field, so that a field of zeros stays zero.
func (c *EncodePlan) MinPeak() float64 {
	if c.ComputeDType == array.Float32 {
		return 0x1p-126
	}
	return 0x1p-1022
}
