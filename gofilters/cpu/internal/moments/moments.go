// Package moments computes local means, variances and thresholds on the CPU, with the pooled-variance formula.
package moments

import (
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/border"
	"gofilters/internal/op/moments"
)

// RunLocal runs o. It pools each tile along its first axis, with the other axes in SIMD lanes, and then transposes the
// tile so that this axis comes last. After one rotation for each axis, the axes are in their original order.
func RunLocal(executor host.Executor, o *moments.LocalOp) error {
	return executor.WithWorkspace(func(w *host.Workspace) error {
		j := &momentsJob{Plan: o.Plan, dst: slices.Clone(o.Outputs), src: o.Src}
		views := []*array.View{&j.src}
		for i := range j.dst {
			views = append(views, &j.dst[i])
		}
		j.windows = o.Simplify(views...)
		tiles := j.chooseTiles()
		if j.prefersAxisPasses(w.Executor, tiles) {
			return j.runAxisPasses(w)
		}
		return j.forEachTile(w, tiles, j.runTile)
	}, append(slices.Clip(o.Outputs), o.Src)...)
}

type momentsJob struct {
	*moments.Plan
	dst     []array.View
	src     array.View
	windows []moments.Window
}

// chooseTiles returns tiles that fit the cache if the window does. Their sides are multiples of the window's sides.
func (j *momentsJob) chooseTiles() host.TileGrid {
	const tileSamples, maxTileSamples, maxChannelCount, minOverlap = 1 << 12, 1 << 14, 4, 0.2
	shape := j.src.Shape
	side := make([]int, len(shape))
	for axis, w := range j.windows {
		side[axis] = min(w.Size, shape[axis])
		if shape[axis] <= maxChannelCount {
			side[axis] = shape[axis]
		}
	}
	// When the last long axis is pooled, the other axes must fill the lanes.
	const minLaneCount = 16
	last := len(shape) - 1
	for last > 0 && shape[last] <= maxChannelCount {
		last--
	}
	for axis := last - 1; axis >= 0; axis-- {
		for side[axis] < shape[axis] && array.Product(side)/side[last] < minLaneCount {
			side[axis] = min(2*side[axis], shape[axis])
		}
	}
	for array.Product(side) < min(maxTileSamples, j.src.Size()) {
		bestAxis, maxOverlap := -1, 0.0
		for axis, w := range j.windows {
			overlap := float64(w.Size-1) / float64(side[axis])
			if axis == 0 { // the overlap along axis 0 is converted twice, but pooled only once
				overlap /= 4
			}
			if overlap = max(overlap, minOverlap); side[axis] < shape[axis] && overlap >= maxOverlap {
				bestAxis, maxOverlap = axis, overlap
			}
		}
		if maxOverlap == minOverlap && array.Product(side) >= tileSamples {
			break
		}
		side[bestAxis] = min(2*side[bestAxis], shape[bestAxis])
	}
	return host.TileGrid{Shape: shape, TileShape: side}
}

// computeBufferSizes returns the size of each of a tile's four buffers, and the maximum number of positions that its
// windows cover along an axis.
func (j *momentsJob) computeBufferSizes(tiles host.TileGrid) (byteCount, positionCount int) {
	sampleCount, minGatheredCount := 1, math.MaxInt
	for axis, w := range j.windows {
		positionCount = max(positionCount, tiles.TileShape[axis]+w.Size-1)
		gatheredCount := min(tiles.TileShape[axis]+w.Size-1, tiles.Shape[axis])
		sampleCount, minGatheredCount = sampleCount*gatheredCount, min(minGatheredCount, gatheredCount)
	}
	if len(j.windows) == 1 && tiles.TileShape[0] >= segmentCount*j.windows[0].Size {
		sampleCount += segmentCount * j.windows[0].Size // for poolSegments
	}
	return host.PadPitch(8 * (sampleCount + sampleCount/minGatheredCount)), positionCount // with a row for Cval
}

func (j *momentsJob) forEachTile(
	w *host.Workspace, tiles host.TileGrid, run func(t momentsTile, start, extent []int),
) error {
	bufferBytes, positionCount := j.computeBufferSizes(tiles)
	return w.ParallelFor(j.src.Size(), tiles.Count(), 4*bufferBytes+8*positionCount, func(task int, buffer *byte) {
		start, extent := tiles.LocateTile(task)
		run(momentsTile{
			means: buffer, variances: host.At(buffer, bufferBytes), nextMeans: host.At(buffer, 2*bufferBytes),
			nextVariances: host.At(buffer, 3*bufferBytes),
			offsets:       host.SliceAt[int](host.At(buffer, 4*bufferBytes), positionCount),
		}, start, extent)
	})
}

// momentsTile holds the means and variances of a tile between axis passes.
type momentsTile struct {
	means, variances, nextMeans, nextVariances *byte
	offsets                                    []int // capacity for the row offsets of one axis
	sampleCount                                int
	hasVariances                               bool // false while the variances are zero and not stored
}

// locateWindows fills offsets with the byte offset of each position under the windows from index start on, for an axis
// of n samples. The tile holds gatheredCount rows from index first on. A position outside the array maps to the row
// after those.
func locateWindows(offsets []int, w moments.Window, start, n, first, gatheredCount, pitch int) {
	for position := 0; position < len(offsets); {
		run := border.FindRun(w.Mode, start-w.Size/2+position, start-w.Size/2+len(offsets), n)
		for i := range run.Count {
			row := run.Index + i*run.Step - first
			switch {
			case run.Index == border.Outside:
				row = gatheredCount
			case row < 0:
				row += n
			case row >= n:
				row -= n
			}
			offsets[position+i] = row * pitch
		}
		position += run.Count
	}
}

// pool writes the moments of the windows that offsets describes to nextMeans and nextVariances.
func (t *momentsTile) pool(w moments.Window, offsets []int, laneCount int, cval float64) {
	const maxScalarLanes = 2 // storing and reloading a masked vector is slower than scalar code
	pitch, count, pool, varianceMask := 8*laneCount, len(offsets)-w.Size+1, host.Level.MomentRoutines().PoolWindows, 0
	if laneCount <= maxScalarLanes {
		pool = simd.Portable.MomentRoutines().PoolWindows
	}
	if t.hasVariances {
		varianceMask = -1
	}
	clear(host.SliceAt[byte](host.At(t.variances, 8*t.sampleCount&varianceMask), pitch))
	if w.Mode == plan.Constant {
		host.FillConstant(host.At(t.means, 8*t.sampleCount), cval, array.Float64, laneCount)
	}
	for i := 0; i < count; i += w.Size {
		pool(host.At(t.nextMeans, i*pitch), host.At(t.nextVariances, i*pitch), pitch, t.means, t.variances, varianceMask,
			&offsets[i], w.Size, min(w.Size, count-i), pitch, 1/float64(w.Size))
	}
	t.sampleCount, t.hasVariances = count*laneCount, true
}

// segmentCount is the number of segments of a 1-D signal that are pooled in parallel lanes.
const segmentCount = 16

// poolSegments is pool and rotateAxes for a 1-D tile that contains all its windows. Each lane processes a segment of
// length samples.
func (t *momentsTile) poolSegments(w moments.Window, length int) {
	offsets := t.offsets[:length+w.Size-1]
	for i := range offsets {
		offsets[i] = i * 8 * segmentCount
	}
	host.Level.CopyRoutines(8).Transpose(t.nextMeans, 8*segmentCount, t.means, 8*length, segmentCount, len(offsets))
	t.swapBuffers()
	t.sampleCount = segmentCount * len(offsets)
	t.pool(w, offsets, segmentCount, 0)
	t.rotateAxes(length)
}

func (t *momentsTile) swapBuffers() {
	t.means, t.variances, t.nextMeans, t.nextVariances = t.nextMeans, t.nextVariances, t.means, t.variances
}

// rotateAxes moves the first axis of nextMeans and nextVariances, which has rowCount indices, to the end. The result is
// in means and variances.
func (t *momentsTile) rotateAxes(rowCount int) {
	laneCount, transpose := t.sampleCount/rowCount, host.Level.CopyRoutines(8).Transpose
	if rowCount == 1 || laneCount == 1 {
		t.swapBuffers()
		return
	}
	transpose(t.means, 8*rowCount, t.nextMeans, 8*laneCount, rowCount, laneCount)
	if t.hasVariances {
		transpose(t.variances, 8*rowCount, t.nextVariances, 8*laneCount, rowCount, laneCount)
	}
}

func (j *momentsJob) runTile(t momentsTile, start, extent []int) {
	first, shape := make([]int, len(start)), make([]int, len(start))
	for axis, w := range j.windows {
		first[axis], shape[axis] = host.GetSourceRange(w.Mode, start[axis]-w.Size/2, extent[axis]+w.Size-1, j.src.Shape[axis])
	}
	raw := host.DenseAt(t.nextMeans, j.src.DType, shape)
	host.CopyWrapped(raw, j.src, first, 0)
	t.sampleCount = len(loadFloat64s(t.means, t.nextMeans, raw))
	if w := j.windows[0]; len(start) == 1 && extent[0]%(segmentCount*w.Size) == 0 && first[0] == start[0]-w.Size/2 &&
		shape[0] == extent[0]+w.Size-1 && shape[0] < j.src.Shape[0] {
		t.poolSegments(w, extent[0]/segmentCount)
		j.writeResult(&t, start, extent)
		return
	}
	for axis, w := range j.windows {
		if w.Size == 1 && (t.hasVariances || axis < len(start)-1) {
			t.swapBuffers()
		} else {
			laneCount, offsets := t.sampleCount/shape[axis], t.offsets[:extent[axis]+w.Size-1]
			locateWindows(offsets, w, start[axis], j.src.Shape[axis], first[axis], shape[axis], 8*laneCount)
			t.pool(w, offsets, laneCount, j.Cval)
		}
		t.rotateAxes(extent[axis])
	}
	j.writeResult(&t, start, extent)
}

func (j *momentsJob) writeResult(t *momentsTile, start, extent []int) {
	r := j.Threshold
	if r == nil {
		t.store(j.dst, start, extent)
		return
	}
	loadFloat64s(t.nextVariances, t.nextMeans, j.src.Region(start, extent))
	coefficients := [...]float64{r.Mean, r.Product, r.Deviation, r.Constant, moments.TieTolerance}
	host.Level.MomentRoutines().ApplyThreshold(t.nextMeans, t.nextVariances, t.means, t.variances, &coefficients,
		t.sampleCount)
	host.CopyTile(j.dst[0].Region(start, extent), host.DenseAt(t.nextMeans, array.Bool, extent))
}

// store writes the means to dst[0] and the variances to dst[1], in the region at start.
func (t *momentsTile) store(dst []array.View, start, extent []int) {
	for i, result := range [...]*byte{t.means, t.variances} {
		if dtype := dst[i].DType; dtype != array.Float64 {
			host.Level.Conversion(dtype, array.Float64).Store(t.nextMeans, dtype.Size(), result, 8, t.sampleCount)
			result = t.nextMeans
		}
		host.CopyTile(dst[i].Region(start, extent), host.DenseAt(result, dst[i].DType, extent))
	}
}

// loadFloat64s converts tile to row-major float64 in dst. buffer must be as large as dst, and a contiguous tile may
// start at buffer.
func loadFloat64s(dst, buffer *byte, tile array.View) []float64 {
	from, dtype, n := (*byte)(tile.Data), tile.DType, tile.Size()
	if dtype == array.Float64 {
		host.CopyTile(host.DenseAt(dst, dtype, tile.Shape), tile)
		return host.SliceAt[float64](dst, n)
	}
	if !tile.IsDense() {
		from = buffer
		host.CopyTile(host.DenseAt(buffer, dtype, tile.Shape), tile)
	}
	host.Level.Conversion(dtype, array.Float64).Load(dst, 8, from, dtype.Size(), n)
	return host.SliceAt[float64](dst, n)
}
