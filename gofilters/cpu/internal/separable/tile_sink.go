package separable

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
)

// tileSink is a tile of the destination.
type tileSink struct {
	array.View
	convert          simd.Convert
	computeDType     array.DType
	firstUniformAxis int // the axes from this one on flatten to a single stride
	step             int // that stride
}

func newTileSink(j *filterJob, tile array.View) tileSink {
	s := tileSink{
		View: tile, convert: host.Level.Conversion(tile.DType, j.ComputeDType).Store, computeDType: j.ComputeDType,
	}
	for ok := false; ; s.firstUniformAxis++ {
		if _, s.step, ok = tile.Flatten(s.firstUniformAxis, tile.Rank()); ok {
			return s
		}
	}
}

// isDirect reports whether the axes from axis on are contiguous and have the compute dtype.
func (s *tileSink) isDirect(axis int) bool {
	return s.DType == s.computeDType && axis >= s.firstUniformAxis && s.step == s.DType.Size()
}

// store converts byteCount bytes of contiguous samples in the compute dtype, which cover the axes from axis on. If the
// previous axis flattens with those, the samples may extend along it.
func (s *tileSink) store(axis int, dst, src *byte, byteCount int) {
	size := s.computeDType.Size()
	if axis >= s.firstUniformAxis {
		s.convert(dst, s.step, src, size, byteCount/size)
		return
	}
	sliceBytes := byteCount / s.Shape[axis]
	for i := range s.Shape[axis] {
		s.store(axis+1, host.At(dst, i*s.Strides[axis]), host.At(src, i*sliceBytes), sliceBytes)
	}
}
