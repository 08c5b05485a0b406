package simd

import "math"

// Quantizer rounds n contiguous phases, in radians, to the nearest of stepCount equal steps of a full turn, as
// retrieval.PhaseQuantizer specifies. It computes in float64, and writes the step indices as unsigned integers of size
// bytes. size must be 1, 2 or 4, and large enough for stepCount-1.
type Quantizer func(dst *byte, size int, phases *byte, n int, stepCount float64)

// QuantizePhases holds a Quantizer for each phase type.
var QuantizePhases = Routines[Quantizer]{{portableQuantize[float32], portableQuantize[float64]}}

func portableQuantize[F Float](dst *byte, size int, phases *byte, n int, stepCount float64) {
	for i, phase := range viewSamples[F](phases, n) {
		turns := float64(float64(phase) * (0.5 / math.Pi)) // the conversions prevent fused multiply-adds
		nearest := float64((turns-math.Floor(turns))*stepCount) + 0.5
		switch step := uint32(selectIfLess(nearest, stepCount, nearest, 0)); size {
		case 1:
			*sample[uint8](dst, i) = uint8(step)
		case 2:
			*sample[uint16](dst, 2*i) = uint16(step)
		default:
			*sample[uint32](dst, 4*i) = step
		}
	}
}
