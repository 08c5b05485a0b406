package moments

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/op/moments"
)

// prefersAxisPasses reports whether tiles exceed the cache so far that whole-array means and variances take no more
// memory than six tiles.
func (j *momentsJob) prefersAxisPasses(executor host.Executor, tiles host.TileGrid) bool {
	const cacheBytes, maxLineLength = 1 << 20, 1 << 14
	bufferBytes, _ := j.computeBufferSizes(tiles)
	momentBytes, pooledAxisCount := 2*8*j.src.Size(), 0
	for axis, w := range j.windows {
		if w.Size > 1 && tiles.Shape[axis] > maxLineLength {
			return false
		}
		pooledAxisCount += min(w.Size-1, 1)
	}
	return pooledAxisCount > 1 && bufferBytes > cacheBytes && momentBytes <= 24*bufferBytes &&
		(executor.MemoryLimit == 0 || momentBytes < executor.MemoryLimit/2)
}

// runAxisPasses pools the whole array along one axis at a time, in tiles of whole lines.
func (j *momentsJob) runAxisPasses(w *host.Workspace) (err error) {
	pooled := make([]array.View, 2)
	for i := range pooled {
		if pooled[i], err = w.AllocateTemporary(array.Float64, j.src.Shape); err != nil {
			return err
		}
	}
	axes := slices.DeleteFunc(array.Axes(j.src.Rank()), func(axis int) bool { return j.windows[axis].Size == 1 })
	for i := 0; i < len(axes) && err == nil; i++ {
		err = j.runAxisPass(w, pooled, axes[i], i == 0, i == len(axes)-1)
	}
	return err
}

func (j *momentsJob) runAxisPass(w *host.Workspace, pooled []array.View, axis int, isFirst, isLast bool) error {
	const minLineCount, tileSamples = 32, 1 << 13
	order := slices.Insert(slices.Delete(array.Axes(j.src.Rank()), axis, axis+1), 0, axis)
	transposed := func(views []array.View) (transposed []array.View) {
		for _, v := range views {
			transposed = append(transposed, v.Transpose(order))
		}
		return transposed
	}
	windows := slices.Repeat([]moments.Window{{Size: 1}}, len(order))
	pass := &momentsJob{j.Plan, transposed(j.dst), j.src.Transpose(order), windows}
	window, length := j.windows[axis], pass.src.Shape[0]
	pooled, windows[0] = transposed(pooled), window
	tiles := host.TileGrid{Shape: pass.src.Shape, TileShape: slices.Repeat([]int{1}, len(order))}
	tiles.Grow(array.Axes(len(order))[1:], max(minLineCount, tileSamples/length))
	tiles.TileShape[0] = length
	return pass.forEachTile(w, tiles, func(t momentsTile, start, extent []int) {
		source := pass.src
		if t.hasVariances = !isFirst; t.hasVariances {
			source = pooled[0]
			host.CopyTile(host.DenseAt(t.variances, array.Float64, extent), pooled[1].Region(start, extent))
		}
		t.sampleCount = len(loadFloat64s(t.means, t.nextMeans, source.Region(start, extent)))
		offsets, lineCount := t.offsets[:length+window.Size-1], t.sampleCount/length
		locateWindows(offsets, window, 0, length, 0, length, 8*lineCount)
		t.pool(window, offsets, lineCount, j.Cval)
		if t.swapBuffers(); isLast {
			pass.writeResult(&t, start, extent)
		} else {
			t.store(pooled, start, extent)
		}
	})
}
