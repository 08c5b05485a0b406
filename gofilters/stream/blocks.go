package stream

import (
	"cmp"
	"slices"
	"sync"

	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
	"gofilters/internal/parallel"
)

// runBlocks reads each block of p with its halo, runs o on it, and saves the result. Results for host memory are saved
// on another goroutine while the next block is computed. Stores and GPU arrays are saved on the caller's goroutine,
// because a store's lock or a CUDA stream may belong to its thread.
func (e *blockExecutor) runBlocks(o op.Blockwise, halo op.Halo, p blockPartition) (err error) {
	outputs, inputs := o.Arrays()
	windows := make([]inputWindow, len(inputs))
	for i, src := range inputs {
		windows[i] = inputWindow{blockExecutor: e, src: src, axes: halo.GetArrayAxes(len(outputs) + i)}
		if windows[i].buffer, err = e.allocate(src.DType, selectAxes(p.getCapacity(), windows[i].axes)); err != nil {
			return err
		}
	}
	savesConcurrently := !slices.ContainsFunc(outputs, func(dst array.View) bool { return dst.Device != array.Host })
	bufferSets := make([][]array.View, 1, 2)
	if savesConcurrently {
		bufferSets = bufferSets[:2]
	}
	for set := range bufferSets {
		for i, dst := range outputs {
			buffer, err := e.allocate(dst.DType, selectAxes(p.getCapacity(), halo.GetArrayAxes(i)))
			if err != nil {
				return err
			}
			bufferSets[set] = append(bufferSets[set], buffer)
		}
	}
	var saving sync.WaitGroup
	var saveErr error
	waitForSave := func() error {
		saving.Wait()
		return saveErr
	}
	defer func() { err = cmp.Or(err, waitForSave()) }()
	for index, block := range p.iterateBlocks(0) {
		padded := p.addHalo(block, halo)
		blockInputs, results := make([]array.View, len(inputs)), make([]array.View, len(outputs))
		for i := range windows {
			if blockInputs[i], err = windows[i].moveTo(padded, p.getReadAhead(0), block.start[0] > 0); err != nil {
				return err
			}
		}
		for i, buffer := range bufferSets[index%len(bufferSets)] {
			results[i] = reshape(buffer, selectAxes(padded.shape(), halo.GetArrayAxes(i)))
		}
		if err := e.compute(o.WithArrays(results, blockInputs)); err != nil {
			return err
		}
		if err := waitForSave(); err != nil {
			return err
		}
		e.hasWritten = len(outputs) > 0
		save := func() {
			saveErr = parallel.RecoverPanic(func() error { return e.saveBlock(outputs, results, halo, block, padded) })
		}
		if savesConcurrently {
			saving.Go(save)
		} else if save(); saveErr != nil {
			return saveErr
		}
		if err := e.Progress.Report(index+1, p.countBlocks()); err != nil {
			return err
		}
	}
	return nil
}

// saveBlock writes the part of each of results that lies in block to its output. results cover the region padded.
func (e *blockExecutor) saveBlock(outputs, results []array.View, halo op.Halo, block, padded region) error {
	offset := region{padded.start, block.start}.shape()
	for i, dst := range outputs {
		axes := halo.GetArrayAxes(i)
		own := block.project(axes)
		if err := e.save(dst, results[i].Region(selectAxes(offset, axes), own.shape()), own.start); err != nil {
			return err
		}
	}
	return nil
}

// inputWindow holds the current region of one input in a buffer.
type inputWindow struct {
	*blockExecutor
	src, buffer array.View
	axes        []int // of the partition, that src has
	loaded      region
}

// moveTo returns the samples of w.src in the region r of the partition. If isNext, r follows the previous region along
// axis 0, and their overlap is not read again. A read continues to a multiple of chunkLength, unless that is 0.
func (w *inputWindow) moveTo(r region, chunkLength int, isNext bool) (array.View, error) {
	if r = r.project(w.axes); w.axes[0] != 0 {
		chunkLength, isNext = 0, false
	}
	start, stop, retained := r.start[0], r.stop[0], 0
	if chunkLength > 0 && stop < w.src.Shape[0] {
		stop = min(intmath.RoundUp(stop, chunkLength), w.src.Shape[0])
	}
	if isNext {
		stop, retained = max(stop, w.loaded.stop[0]), w.loaded.stop[0]-start
	}
	whole := reshape(w.buffer, r.withRange(0, start, stop).shape())
	if retained > 0 && start > w.loaded.start[0] {
		previous := reshape(w.buffer, w.loaded.shape())
		overlap := previous.Slice(0, start-w.loaded.start[0], previous.Shape[0])
		if err := w.copy(whole.Slice(0, 0, retained), overlap); err != nil {
			return whole, err
		}
	}
	w.loaded = r.withRange(0, start, stop)
	err := w.load(whole.Slice(0, retained, stop-start), w.src, r.withRange(0, start+retained, stop))
	return whole.Slice(0, 0, r.stop[0]-start), err
}
