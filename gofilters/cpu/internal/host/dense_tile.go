package host

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/intmath"
)

// DenseTile is the same region of up to three arrays, each in row-major memory.
type DenseTile struct {
	Start, Extent []int
	SampleCount   int
	Dst           *byte
	Src           [2]*byte
	Buffer        *byte // bufferChunkCount * ChunkBytes of scratch
}

const bufferChunkCount = 4

// ForEachDenseTile calls visit in parallel for each tile of one or two sources and of dst, which may be nil and must
// not overlap them. A tile that is not contiguous in its array is staged in a copy.
func (w *Workspace) ForEachDenseTile(dst *array.View, sources []array.View, visit func(t DenseTile)) error {
	first := sources[0]
	orderSource := first
	if dst != nil && first.IsDense() {
		orderSource = *dst
	}
	tiles := w.chooseCopyTiles(first, orderSource.MemoryOrder())
	getCopyBytes := func(v array.View) int {
		if v.IsDense() && orderSource.IsDense() {
			return 0
		}
		return AlignUp(array.Product(tiles.TileShape) * v.DType.Size())
	}
	bufferBytes := bufferChunkCount * ChunkBytes
	for _, v := range sources {
		bufferBytes += getCopyBytes(v)
	}
	if dst != nil {
		bufferBytes += getCopyBytes(*dst)
	}
	return w.ParallelFor(first.Size()/4, tiles.Count(), bufferBytes, func(task int, buffer *byte) {
		t, next := DenseTile{Buffer: buffer}, At(buffer, bufferChunkCount*ChunkBytes)
		t.Start, t.Extent = tiles.LocateTile(tiles.GetTileForTask(task))
		t.SampleCount = array.Product(t.Extent)
		for i, v := range sources {
			tile := v.Region(t.Start, t.Extent)
			if t.Src[i] = (*byte)(tile.Data); !tile.IsDense() {
				CopyTile(DenseAt(next, v.DType, t.Extent), tile)
				t.Src[i], next = next, At(next, getCopyBytes(v))
			}
		}
		if dst == nil {
			visit(t)
			return
		}
		tile := dst.Region(t.Start, t.Extent)
		if t.Dst = (*byte)(tile.Data); !tile.IsDense() {
			t.Dst = next
			defer CopyTile(tile, DenseAt(next, tile.DType, t.Extent))
		}
		visit(t)
	})
}

const float64sPerVector = simd.VectorBytes / 8

// Float64sPerChunk is the maximum number of samples that LoadChunk converts.
const Float64sPerChunk = ChunkBytes / 8

// LoadChunk converts one chunk of sampleCount contiguous samples, from index first on, to float64. It pads the last
// vector with the last sample, and returns the numbers of samples and of vectors.
func LoadChunk(dst, src *byte, dtype array.DType, first, sampleCount int) (n, vectorCount int) {
	n, size := min(Float64sPerChunk, sampleCount-first), dtype.Size()
	Level.Conversion(dtype, array.Float64).Load(dst, 8, At(src, first*size), size, n)
	vectorCount = intmath.CeilDiv(n, float64sPerVector)
	chunk := SliceAt[float64](dst, vectorCount*float64sPerVector)
	Fill(chunk[n:], chunk[n-1])
	return n, vectorCount
}

// ReadRow converts row y of the real 2-D array v to float64.
func ReadRow(row []float64, v array.View, y int) {
	Level.Conversion(v.DType, array.Float64).Load(GetAddress(row), array.Float64.Size(),
		At((*byte)(v.Data), y*v.Strides[0]), v.Strides[1], len(row))
}
