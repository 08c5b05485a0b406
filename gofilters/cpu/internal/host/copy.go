package host

import (
	"iter"
	"math/bits"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/intmath"
)

// Copy copies src to dst, which may overlap it.
func (e Executor) Copy(dst, src array.View) error {
	return e.WithWorkspace(func(w *Workspace) (err error) {
		if src, err = w.CopyIfOverlapping(dst, src); err != nil {
			return err
		}
		return e.CopyDisjoint(dst, src)
	}, dst, src)
}

// CopyDisjoint copies src to dst, which must have its shape and dtype and must not overlap it. It returns the error of
// Poll or Progress.
func (e Executor) CopyDisjoint(dst, src array.View) error {
	const bytesPerWorker = 1 << 19
	if src.Bytes() < bytesPerWorker {
		CopyTile(dst, src)
		return nil
	}
	OrderAxesByFirst(&dst, &src)
	tiles := e.chooseCopyTiles(src, src.MemoryOrder())
	workerCount := min(e.MaxWorkers(), intmath.CeilDiv(src.Bytes(), bytesPerWorker))
	return e.RunParallel(workerCount, tiles.Count(), func(tasks iter.Seq[int]) error {
		for task := range tasks {
			start, extent := tiles.LocateTile(tiles.GetTileForTask(task))
			CopyTile(dst.Region(start, extent), src.Region(start, extent))
		}
		return nil
	})
}

// OrderAxesByFirst permutes the axes of views into the memory order of the first one, and merges axes where possible.
func OrderAxesByFirst(views ...*array.View) {
	if !views[0].IsDense() {
		order := views[0].MemoryOrder()
		for _, v := range views {
			*v = v.Transpose(order)
		}
	}
	array.Simplify(nil, views...)
}

// chooseCopyTiles returns tiles of v that fit the cache and have long contiguous runs, both in row-major order and in
// otherOrder.
func (e Executor) chooseCopyTiles(v array.View, otherOrder []int) TileGrid {
	const minRunLength = 16
	tileSamples := (1 << 18) / v.DType.Size()
	if e.MemoryLimit > 0 { // ForEachDenseTile buffers several tiles for each worker
		tileSamples = min(tileSamples, e.MemoryLimit/64/v.DType.Size())
	}
	g, order := TileGrid{v.Shape, slices.Repeat([]int{1}, v.Rank())}, array.Axes(v.Rank())
	runLength := max(1<<(bits.Len(uint(tileSamples/2))/2), minRunLength) // a power of two near the square root
	g.Grow(otherOrder, runLength)
	for g.Grow(order, runLength); array.Product(g.TileShape) < min(tileSamples, v.Size()); g.Grow(order, runLength) {
		runLength *= 2
	}
	return g
}

// CopyTile copies src to dst on the calling goroutine, one plane at a time.
func CopyTile(dst, src array.View) {
	OrderAxesByFirst(&dst, &src)
	size, last := src.DType.Size(), src.Rank()-1
	if pixelBytes := size * src.Shape[last]; last > 0 && dst.Strides[last] == size && src.Strides[last] == size &&
		simd.HasCopyRoutines(pixelBytes) { // copy the channels of a pixel as one sample
		size, src.Shape, src.Strides, last = pixelBytes, src.Shape[:last], src.Strides[:last], last-1
	}
	routines := Level.CopyRoutines(size)
	if last == 0 {
		routines.Copy((*byte)(dst.Data), dst.Strides[0], (*byte)(src.Data), src.Strides[0], src.Shape[0])
		return
	}
	rowAxis := src.FastestAxis()
	if rowAxis < 0 || rowAxis == last {
		rowAxis = last - 1
	}
	rowCount, columnCount := src.Shape[rowAxis], src.Shape[last]
	dstPitch, dstStep := dst.Strides[rowAxis], dst.Strides[last]
	srcPitch, srcStep := src.Strides[rowAxis], src.Strides[last]
	isTranspose := dstStep == size && srcPitch == size && srcStep != size
	var visit func(axis int, to, from *byte)
	visit = func(axis int, to, from *byte) {
		switch {
		case axis == rowAxis:
			visit(axis+1, to, from)
		case axis < last:
			for i := range src.Shape[axis] {
				visit(axis+1, At(to, i*dst.Strides[axis]), At(from, i*src.Strides[axis]))
			}
		case isTranspose:
			routines.Transpose(to, dstPitch, from, srcStep, columnCount, rowCount)
		default:
			ConvertMatrix(routines.Copy, Matrix{to, dstPitch, dstStep}, Matrix{from, srcPitch, srcStep}, rowCount, columnCount)
		}
	}
	visit(0, (*byte)(dst.Data), (*byte)(src.Data))
}

// Matrix is a strided 2-D array: rows are Pitch bytes apart, and the samples of a row Step bytes apart.
type Matrix struct {
	Data        *byte
	Pitch, Step int
}

// ConvertMatrix calls convert for each row, or for each column if the rows are short.
func ConvertMatrix(convert simd.Convert, dst, src Matrix, rowCount, columnCount int) {
	const minRowLength = 8 // below this the call overhead exceeds the cost of strided access
	if columnCount < min(rowCount, minRowLength) {
		rowCount, columnCount = columnCount, rowCount
		dst.Pitch, dst.Step, src.Pitch, src.Step = dst.Step, dst.Pitch, src.Step, src.Pitch
	}
	for row := range rowCount {
		convert(At(dst.Data, row*dst.Pitch), dst.Step, At(src.Data, row*src.Pitch), src.Step, columnCount)
	}
}
