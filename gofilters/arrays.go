package gofilters

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/internal/op"
)

// Copy copies src to dst, which has the same shape and dtype. A CUDA back end copies between the host and its GPU.
func Copy(b Backend, dst, src View) error {
	if dst.DType != src.DType {
		return fault.Type.Errorf("output must be %v like the input, got %v", src.DType, dst.DType)
	}
	if err := op.CheckOutput(dst, src.Shape); err != nil || src.Size() == 0 {
		return err
	}
	return b.Run(op.NewCopy(dst, src))
}

// Fourier writes the discrete Fourier transform of the complex 2-D array src, of any size, to dst, which has the same
// dtype. inverse selects the positive exponent. Neither direction is normalised.
func Fourier(b Backend, dst, src View, inverse bool) error {
	switch {
	case !src.DType.IsComplex() || dst.DType != src.DType:
		return fault.Type.Errorf("input and output must have one complex type, got %v and %v", src.DType, dst.DType)
	case src.Rank() != 2:
		return fault.Value.Errorf("input must have two axes, got shape %s", array.FormatShape(src.Shape))
	}
	if err := op.CheckOutput(dst, src.Shape); err != nil || src.Size() == 0 {
		return err
	}
	return b.Run(&op.FFT{Dst: dst, Src: src, IsInverse: inverse})
}
