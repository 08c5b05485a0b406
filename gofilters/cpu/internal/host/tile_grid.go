package host

import (
	"slices"

	"gofilters/internal/intmath"
)

// TileGrid partitions an array of the given Shape into tiles, which are truncated at the end of each axis.
type TileGrid struct {
	Shape, TileShape []int
}

// Count returns the number of tiles.
func (g TileGrid) Count() int {
	count := 1
	for axis, n := range g.Shape {
		count *= intmath.CeilDiv(n, g.TileShape[axis])
	}
	return count
}

// LocateTile returns the origin and the shape of the tile at index, in row-major order.
func (g TileGrid) LocateTile(index int) (start, extent []int) {
	rank := len(g.Shape)
	storage := make([]int, 2*rank)
	start, extent = storage[:rank:rank], storage[rank:]
	for axis := rank - 1; axis >= 0; axis-- {
		axisTileCount := intmath.CeilDiv(g.Shape[axis], g.TileShape[axis])
		start[axis] = index % axisTileCount * g.TileShape[axis]
		extent[axis] = min(g.TileShape[axis], g.Shape[axis]-start[axis])
		index /= axisTileCount
	}
	return start, extent
}

// GetTileForTask returns the tile index of task when axis 0 varies fastest. Concurrent tasks then write to distant
// parts of the destination, and do not contend for the same page faults.
func (g TileGrid) GetTileForTask(task int) int {
	axisTileCount := intmath.CeilDiv(g.Shape[0], g.TileShape[0])
	return task%axisTileCount*(g.Count()/axisTileCount) + task/axisTileCount
}

// Grow enlarges the tiles until their contiguous runs have at least runLength samples. axes lists the axes from the
// slowest to the fastest.
func (g TileGrid) Grow(axes []int, runLength int) {
	for _, axis := range slices.Backward(axes) {
		g.TileShape[axis] = max(g.TileShape[axis], min(g.Shape[axis], runLength))
		if runLength = intmath.CeilDiv(runLength, g.TileShape[axis]); g.TileShape[axis] < g.Shape[axis] {
			return
		}
	}
}
