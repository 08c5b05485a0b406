package gofilters

import (
	"gofilters/gofilters/plan"
	"gofilters/internal/op/propagation"
)

// Propagate propagates the fields along the last two axes of src through free space, by the angular-spectrum method.
// dst is complex, and its dtype sets the precision. It has the shape of src, after a first axis if p.Distance is a
// list.
func Propagate(b Backend, dst, src View, p plan.Propagation) error {
	o, err := propagation.NewPropagateOp(p, dst, src)
	if err != nil || dst.Size() == 0 {
		return err
	}
	return b.Run(o)
}

// DepthHologram computes the field in the hologram's plane for an image of intensities whose pixels lie at the given
// depths. dst is complex, and its dtype sets the precision. It has the hologram's shape, after a first axis if
// h.Wavelength is a list. image has the shape of depth, and may have a last axis with a channel for each wavelength. It
// fails if image is negative or not finite.
func DepthHologram(b Backend, dst, image, depth View, h plan.DepthHologram) error {
	o, err := propagation.NewDepthOp(h, dst, image, depth)
	if err != nil || dst.Size() == 0 {
		return err
	}
	return b.Run(o)
}

// Encode converts the fields along the last two axes of src to patterns for a phase-only or amplitude-only display, by
// the method e.Method. dst is float32 or float64, or unsigned integers if e.Bits is set.
func Encode(b Backend, dst, src View, e plan.Encoding) error {
	o, err := propagation.NewEncodeOp(e, dst, src)
	if err != nil || dst.Size() == 0 {
		return err
	}
	return b.Run(o)
}
