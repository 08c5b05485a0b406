package separable

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/separable"
)

// minNonTemporalBytes is the size from which a result is unlikely to be in a cache when it is next read.
const minNonTemporalBytes = 32 << 20

// tileWriter runs the terms of a tile in lockstep, a buffer of slices at a time, and combines and stores their results.
type tileWriter struct {
	*filterJob
	terms []pipeline
	sink  tileSink
	// axis is the axis of the slices: the outermost filtered axis, or else the one before the row axis. It is -1 if
	// there is none.
	axis                    int
	sliceCount, sliceStride int
	sliceBytes, pitch       int // pitch separates slices in the buffers
	bufferSliceCount        int
	total, addend           *byte // buffers; nil if the only term is written directly
}

// writeTile computes tile, a region of the result, from the pipelines of its terms.
func writeTile(terms []pipeline, tile array.View, scratch *hostmem.Scratch) (err error) {
	const bufferBytes, minAlignedBytes = 4096, 512
	j := terms[0].filterJob
	w := tileWriter{filterJob: j, terms: terms, sink: newTileSink(j, tile), axis: j.rowAxis - 1, sliceCount: 1}
	granularity := 1
	for i := range terms {
		for axis := range terms[i].stages {
			if terms[i].stages[axis].pass != nil {
				w.axis, granularity = min(w.axis, axis), groupSize
			}
		}
	}
	if w.axis >= 0 {
		w.sliceCount, w.sliceStride = tile.Shape[w.axis], tile.Strides[w.axis]
	}
	if len(terms) > 1 || j.Combiner != separable.CombineSum || !w.sink.isDirect(w.axis+1) {
		w.sliceBytes = array.Product(tile.Shape[w.axis+1:]) * j.ComputeDType.Size()
		if w.pitch = w.sliceBytes; w.sliceBytes >= minAlignedBytes {
			w.pitch = host.AlignUp(w.sliceBytes)
		}
		w.bufferSliceCount = min(max(bufferBytes/w.pitch/granularity, 1)*granularity, w.sliceCount)
		capacity := host.AlignUp(w.bufferSliceCount * w.pitch)
		if w.total, err = scratch.Get(min(len(terms), 2) * capacity); err != nil {
			return err
		}
		w.addend = host.At(w.total, min(len(terms)-1, 1)*capacity)
	}
	w.visitAxis(0, (*byte)(tile.Data))
	return nil
}

// visitAxis iterates over the unfiltered axes in [axis, d.axis).
func (w *tileWriter) visitAxis(axis int, dst *byte) {
	if axis >= w.axis {
		w.writeLine(dst)
		return
	}
	for i := range w.sink.Shape[axis] {
		w.moveOrigins(axis, i, 1)
		w.visitAxis(axis+1, host.At(dst, i*w.sink.Strides[axis]))
		w.moveOrigins(axis, i, -1)
	}
}

// moveOrigins moves each term's origin to the tile's index along axis if direction is 1, and back if it is -1.
func (w *tileWriter) moveOrigins(axis, index, direction int) {
	for i := range w.terms {
		p := &w.terms[i]
		p.origin = host.At(p.origin, direction*(p.stages[axis].start+index)*p.stages[axis].stride)
	}
}

// writeLine writes all slices along d.axis.
func (w *tileWriter) writeLine(dst *byte) {
	if w.total == nil {
		if w.axis >= 0 {
			isAligned := (int(uintptr(unsafe.Pointer(dst)))|w.sliceStride)%hostmem.Alignment == 0
			w.terms[0].stages[w.axis].isNonTemporal = isAligned && w.Dst.Bytes() >= minNonTemporalBytes
		}
		w.terms[0].writeSlices(w.axis, 0, w.sliceCount, dst, w.sliceStride)
		return
	}
	for first := 0; first < w.sliceCount; first += w.bufferSliceCount {
		w.combineSlices(first, min(w.bufferSliceCount, w.sliceCount-first), host.At(dst, first*w.sliceStride))
	}
}

// combineSlices computes n slices from index first on in the buffers, and stores them at dst.
func (w *tileWriter) combineSlices(first, n int, dst *byte) {
	byteCount, operation := (n-1)*w.pitch+w.sliceBytes, w.Add
	switch {
	case w.Combiner == separable.CombineRatio:
		operation = w.Divide
	case w.Combiner == separable.CombineNorm && len(w.terms) > 1:
		operation = w.Hypot
	case w.Combiner == separable.CombineNorm:
		operation = w.Absolute
	case len(w.terms) == 1:
		operation = nil
	}
	for i := range w.terms {
		term := w.total
		if i > 0 {
			term = w.addend
		}
		w.terms[i].writeSlices(w.axis, first, n, term, w.pitch)
		if i > 0 && i+1 < len(w.terms) {
			operation(w.total, w.total, term, byteCount)
		}
	}
	// The last operation writes directly to the result if that has the compute dtype.
	axis, runCount, runBytes := w.axis+1, n, w.sliceBytes
	if w.pitch == w.sliceBytes && w.sink.firstUniformAxis <= w.axis {
		runCount, runBytes = 1, byteCount
	}
	for i := range runCount {
		to, total, addend := host.At(dst, i*w.sliceStride), host.At(w.total, i*w.pitch), host.At(w.addend, i*w.pitch)
		if operation != nil && w.sink.isDirect(axis) {
			operation(to, total, addend, runBytes)
			continue
		}
		if operation != nil {
			operation(total, total, addend, runBytes)
		}
		w.sink.store(axis, to, total, runBytes)
	}
}
