package propagation

import (
	"cmp"
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/optics"
)

// resolveFreeSpace returns the grid for fields of height x width samples and the wavelengths of f, or a fault.Value
// error for a length out of range.
func resolveFreeSpace(f plan.FreeSpace, height, width int) (Grid, []float64, error) {
	const maxLength = 0.1 // accepts millimetre waves, but rejects visible light in micrometres
	if op.CheckLength(f.Pitch, "pitch", 2) != nil {
		return Grid{}, nil, fault.Value.Errorf("pitch must be one value or a pair (y, x), got %v", f.Pitch)
	}
	wavelengths, pitch := f.Wavelength.Values(), [2]float64{f.Pitch.At(0, 0), f.Pitch.At(1, 0)}
	err := cmp.Or(optics.CheckLength("pitch", pitch[0], maxLength), optics.CheckLength("pitch", pitch[1], maxLength))
	for _, wavelength := range wavelengths {
		const maxRatio = 1e9
		err = cmp.Or(optics.CheckLength("wavelength", wavelength, maxLength), err)
		if max(pitch[0], pitch[1]) > maxRatio*wavelength || wavelength > maxRatio*min(pitch[0], pitch[1]) {
			err = cmp.Or(err, fault.Value.Errorf(
				"wavelength and pitch are in metres, and must be within a factor of %v, got %v and %v",
				maxRatio, wavelength, f.Pitch))
		}
	}
	return newGrid([2]int{height, width}, pitch, f.Periodic), wavelengths, err
}

// getStackShape returns the axis that p adds to a result if it is a list, and otherwise nil.
func getStackShape[T any](p plan.PerAxis[T]) []int {
	if p.IsList() {
		return []int{len(p.Values())}
	}
	return nil
}

func checkDistance(name string, metres float64) error {
	const maxDistance = 1e9
	if !(math.Abs(metres) <= maxDistance) {
		return fault.Value.Errorf("%s must be a finite number of metres, within %v of zero, got %v",
			name, maxDistance, metres)
	}
	return nil
}

func checkFields(src array.View) error {
	if src.Rank() < 2 {
		return fault.Value.Errorf("field must have at least two axes, got shape %s", array.FormatShape(src.Shape))
	}
	return nil
}

func checkComplexOutput(dst array.View, shape []int) error {
	if !dst.DType.IsComplex() {
		return fault.Type.Errorf("the output's dtype must be complex64 or complex128, got %v", dst.DType)
	}
	return op.CheckOutput(dst, shape)
}

// Plan holds the transfer functions of a propagation. The fields are divided evenly, in order, among the channels.
type Plan struct {
	Grid      Grid
	Transfers [][]TransferFunction // by channel, and then by distance
}

// PropagateOp multiplies the spectrum of each field of Src, which may be real, by each transfer function of its
// channel. The non-empty Dst holds the results of all fields for the first transfer function, then for the second,
// and so on.
type PropagateOp struct {
	op.Unary
	*Plan
}

// NewPropagateOp returns the operation that propagates src to dst as p describes. It returns a fault.Type or
// fault.Value error for a wrong dtype or shape, or a length out of range.
func NewPropagateOp(p plan.Propagation, dst, src array.View) (*PropagateOp, error) {
	if err := checkFields(src); err != nil {
		return nil, err
	}
	grid, wavelengths, err := resolveFreeSpace(p.FreeSpace, src.Shape[src.Rank()-2], src.Shape[src.Rank()-1])
	if err != nil {
		return nil, err
	}
	if p.Wavelength.IsList() && (src.Rank() == 2 || src.Shape[0] != len(wavelengths)) {
		return nil, fault.Value.Errorf(
			"wavelength has %d values, so field must have shape (%[1]d, ..., height, width), got %s",
			len(wavelengths), array.FormatShape(src.Shape))
	}
	w := &Plan{grid, make([][]TransferFunction, len(wavelengths))}
	for _, distance := range p.Distance.Values() {
		if err := checkDistance("distance", distance); err != nil {
			return nil, err
		}
		for channel, wavelength := range wavelengths {
			t := grid.designTransfer(wavelength, distance)
			t.Carrier = math.Remainder(distance, wavelength) / wavelength
			w.Transfers[channel] = append(w.Transfers[channel], t)
		}
	}
	operation := &PropagateOp{op.Unary{Dst: dst, Src: src}, w}
	return operation, checkComplexOutput(dst, slices.Concat(getStackShape(p.Distance), src.Shape))
}
