package separable

import (
	"unsafe"

	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/border"
	"gofilters/internal/op/separable"
)

// batchColumnBytes is the maximum size of one column of a rowBatch.
const batchColumnBytes = 256

// rowBatch filters many short rows at once. It transposes them and filters across the columns, where borders are free
// and four outputs share each load. The result is bitwise identical to filtering along each row.
type rowBatch struct {
	*rowStage
	outer                   *stage // the stage of the axis that indexes the rows
	capacity                int    // the maximum number of rows
	first, end              int    // the range of rows that the tile reads
	transpose               simd.Transpose
	rows                    *byte // the input rows, and then the filtered rows
	columns, sums           *byte // their transposes
	pitch                   int   // between columns
	window                  []*byte
	weights                 *byte
	cachedSource            *byte // the source of the cached rows, at index 0
	cachedStart, cachedStop int   // the range of the cached rows
}

// usesRowBatch reports whether the rows of a tile with the shape tile are filtered in a rowBatch.
func (j *filterJob) usesRowBatch(pass *separable.Pass, tile []int) bool {
	const minRowCount, maxRowBytes, bytesPerTap = 8, 896, 56
	length := j.Dst.Shape[j.rowAxis]
	return pass != nil && pass.MeanWidth == 0 && j.channelCount == 1 && j.rowAxis > 0 &&
		tile[j.rowAxis-1] >= minRowCount && tile[j.rowAxis] == length &&
		length*j.ComputeDType.Size() <= min(bytesPerTap*len(pass.Taps), maxRowBytes)
}

func newRowBatch(r *rowStage, outer *stage, scratch *hostmem.Scratch) (*rowBatch, error) {
	size := r.ComputeDType.Size()
	b := &rowBatch{rowStage: r, outer: outer, transpose: host.Level.CopyRoutines(size).Transpose}
	b.first, b.end = outer.start, outer.start+outer.count
	if outer.pass != nil {
		count := min(outer.count+outer.pass.Width()-1, outer.extent)
		b.first = min(max(outer.start-outer.left, 0), outer.extent-count)
		b.end = b.first + count
	}
	b.capacity = intmath.CeilDiv(b.end-b.first, intmath.CeilDiv((b.end-b.first)*size, batchColumnBytes))
	b.pitch = host.PadPitch(b.capacity * size)
	matrixBytes, err := r.extent*b.pitch, error(nil)
	if b.rows, err = scratch.Get(3*matrixBytes + b.pitch); err != nil {
		return nil, err
	}
	b.columns, b.sums = host.At(b.rows, matrixBytes), host.At(b.rows, 2*matrixBytes+b.pitch)
	constant := host.At(b.columns, matrixBytes)
	host.FillConstant(constant, r.pass.Cval, r.ComputeDType, b.capacity)
	b.window = make([]*byte, r.extent+len(r.pass.Taps)-1)
	for k := range b.window {
		b.window[k] = constant
		if index := border.MapIndex(r.pass.Mode, k-r.pass.Left, r.extent); index != border.Outside {
			b.window[k] = host.At(b.columns, index*b.pitch)
		}
	}
	b.weights, err = host.ConvertToScratch(scratch, r.firWeights, r.ComputeDType)
	return b, err
}

// writeRow writes the filtered row at index to dst. src is the source at index 0 of the row axis and of the outer axis.
func (b *rowBatch) writeRow(src *byte, index int, dst *byte) {
	if src != b.cachedSource || index < b.cachedStart || index >= b.cachedStop {
		if index < b.first || index >= b.end { // the window has wrapped around
			b.first, b.end = 0, b.outer.extent
		}
		b.cachedSource, b.cachedStart = src, index-(index-b.first)%b.capacity
		b.cachedStop = min(b.cachedStart+b.capacity, b.end)
		b.filterRows(host.At(src, b.cachedStart*b.outer.stride), b.cachedStop-b.cachedStart)
	}
	byteCount := b.extent * b.pixelBytes
	copy(unsafe.Slice(dst, byteCount), unsafe.Slice(host.At(b.rows, (index-b.cachedStart)*byteCount), byteCount))
}

func (b *rowBatch) filterRows(src *byte, rowCount int) {
	n, rowBytes, tapCount := b.extent, b.extent*b.pixelBytes, len(b.pass.Taps)
	from, srcPitch := b.rows, rowBytes
	switch {
	case b.isReadIdentity():
		from, srcPitch = src, b.outer.stride
	case b.outer.stride == n*b.stride:
		b.readRun(src, border.Run{Step: 1, Count: rowCount * n}, b.rows)
	default:
		for row := range rowCount {
			b.readRun(host.At(src, row*b.outer.stride), border.Run{Step: 1, Count: n}, host.At(b.rows, row*rowBytes))
		}
	}
	b.transpose(b.columns, b.pitch, from, srcPitch, rowCount, n)
	prefetchOffset, byteCount := rowCount*b.outer.stride, rowCount*b.pixelBytes
	for x := 0; x < n; x++ {
		if b.fir4 == nil || n < groupSize {
			b.fir(host.At(b.sums, x*b.pitch), &b.window[x], b.weights, tapCount, 0, byteCount, src, prefetchOffset+x*byteCount)
			continue
		}
		x = min(x, n-groupSize) // the last group may overlap the previous one
		b.fir4(host.At(b.sums, x*b.pitch), b.pitch, 0, &b.window[x], b.weights, tapCount, 0, byteCount, src,
			prefetchOffset+x*byteCount)
		x += groupSize - 1
	}
	b.transpose(b.rows, rowBytes, b.sums, b.pitch, n, rowCount)
}
