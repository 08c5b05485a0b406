package separable

import (
	"slices"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/separable"
)

// tileSource is the input of a term for one tile: the whole source, or a row-major copy of the tile with its halo.
type tileSource struct {
	array.View
	original unsafe.Pointer // the source that was copied
	origin   []int          // of the copy; nil for the whole source
}

// load prepares the source for term. It reuses the previous term's copy if that covers the same region.
func (s *tileSource) load(
	j *filterJob, term *separable.Term, scratch *hostmem.Scratch, start, extent []int,
) (err error) {
	if !j.transposesSource {
		s.View = term.Src
		return nil
	}
	origin, shape := slices.Clone(start), slices.Clone(extent)
	for _, p := range term.Passes {
		origin[p.Axis], shape[p.Axis] = host.GetSourceRange(
			p.Mode, start[p.Axis]-p.Left, extent[p.Axis]+p.Width()-1, term.Src.Shape[p.Axis])
	}
	if s.original == term.Src.Data && slices.Equal(s.origin, origin) && slices.Equal(s.Shape, shape) {
		return nil
	}
	s.original, s.origin = term.Src.Data, origin
	size, last := term.Src.DType.Size(), len(shape)-1
	padded := slices.Clone(shape)
	if shape[last]*size%512 == 0 { // such rows would map to the same cache sets
		padded[last] += hostmem.Alignment / size
	}
	if s.View, err = host.AllocateArray(scratch, term.Src.DType, padded); err == nil {
		s.Shape = shape
		host.CopyWrapped(s.View, term.Src, origin, 0)
	}
	return err
}
