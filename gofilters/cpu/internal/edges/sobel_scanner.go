package edges

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/border"
	"gofilters/internal/op/edges"
)

// gradientLines is the gradient of one line. magnitude extends one sample beyond each end.
type gradientLines struct{ gx, gy, magnitude *byte }

// advance returns the lines starting offset bytes later.
func (g gradientLines) advance(offset int) gradientLines {
	return gradientLines{host.At(g.gx, offset), host.At(g.gy, offset), host.At(g.magnitude, offset)}
}

// sobelScanner computes the gradient of a tile from top to bottom, one line at a time. A line is one row of the tile
// or, if the rows are short, all its rows packed together with their halos, which amortises the calls of the SIMD
// routines.
type sobelScanner struct {
	*edges.Sobel
	src        *edges.Frames
	laneDType  array.DType
	size       int // of laneDType
	routines   *simd.EdgeRoutines
	load, copy simd.Convert // from the source, and between lines
	lines      simd.EdgeLines

	pitch                 int   // between lines
	stride                int   // between the rows of a packed line; 0 if rows are not packed
	windows               *byte // for each channel, a ring buffer of the rows under the kernel
	smoothed, differenced *byte
	channelGradient       gradientLines
	recent                [3]gradientLines // a ring buffer of results
	constants             *byte            // RoundingBias, the two thresholds, Cval and 0
	bits                  [2]*byte         // the weak and the strong candidates of packed rows

	frame, left, right int
	rowCount           int // in a line
	y, oldest          int // the next row, and the ring buffer index of its window's first row
}

// selectLaneDType returns the narrowest dtype that holds the gradient g.
func selectLaneDType(g *edges.Sobel) array.DType {
	if g.IsUint8 && g.Radius < 3 {
		return array.Int16
	}
	return g.ComputeDType
}

// Indices into sobelScanner.constants.
const cvalIndex, zeroIndex = 3, 4

// computePackedWidth returns the number of samples that a row of width pixels occupies in a packed line.
func computePackedWidth(width int, g *edges.Sobel) int { return width + 2*(g.Radius+1) }

// newSobelScanner returns a scanner for tiles of up to columnCount columns. It packs up to packedRowCount rows into a
// line, or none if that is 0.
func newSobelScanner(
	scratch *hostmem.Scratch, src *edges.Frames, g *edges.Sobel, laneDType array.DType, columnCount, packedRowCount int,
) (*sobelScanner, error) {
	const margin, fixedLineCount = hostmem.Alignment, 17
	s := &sobelScanner{
		Sobel: g, src: src, laneDType: laneDType, size: laneDType.Size(), routines: host.Level.EdgeRoutines(laneDType),
	}
	windowLineCount := 2*g.Radius + 1
	if packedRowCount > 0 {
		width := computePackedWidth(src.Shape[3], g)
		s.stride, columnCount, windowLineCount = width*s.size, (packedRowCount+2+2*g.Radius)*width+wordBits, 1
	}
	s.pitch = intmath.RoundUp(columnCount, wordBits)*s.size + 3*margin
	byteCount := (fixedLineCount + src.Shape[1]*windowLineCount) * s.pitch
	next, err := scratch.Get(byteCount + margin)
	if err != nil {
		return nil, err
	}
	clear(unsafe.Slice(next, byteCount)) // vectors extend into the margins, where stale subnormal numbers would be slow
	allocateLine := func() *byte {
		next = host.At(next, s.pitch)
		return host.At(next, margin-s.pitch)
	}
	s.constants, s.smoothed, s.differenced = allocateLine(), allocateLine(), allocateLine()
	s.channelGradient = gradientLines{allocateLine(), allocateLine(), allocateLine()}
	for i := range s.recent {
		s.recent[i] = gradientLines{allocateLine(), allocateLine(), allocateLine()}
	}
	s.bits, s.windows = [2]*byte{allocateLine(), allocateLine()}, allocateLine()
	s.setSample(s.constants, 0, g.RoundingBias)
	s.setSample(s.constants, cvalIndex, g.Cval)
	s.load, s.copy = s.widen, host.Level.CopyRoutines(s.size).Copy
	if laneDType != array.Int16 {
		s.load = host.Level.Conversion(src.DType, laneDType).Load
	}
	return s, nil
}

// setSample stores value at index i of line.
func (s *sobelScanner) setSample(line *byte, i int, value float64) {
	switch s.laneDType {
	case array.Int16:
		*host.SampleAt[int16](line, 2*i) = int16(min(value, 1<<15-1))
	case array.Float32:
		*host.SampleAt[float32](line, 4*i) = float32(value)
	default:
		*host.SampleAt[float64](line, 8*i) = value
	}
}

// widen is the simd.Convert from uint8 to int16.
func (s *sobelScanner) widen(dst *byte, dstStep int, src *byte, step, n int) {
	const blockLength = 32
	vectorizedCount := 0
	if safeCount := n - min(step-1, 1); step >= 1 && step <= 4 && safeCount >= blockLength && dstStep == 2 {
		// The routine also reads the padding after each sample, which the last sample lacks.
		widen := host.Level.ByteRoutines().WidenBytes
		s.lines[0], s.lines[1] = dst, src
		widen(&s.lines, 2*(safeCount-safeCount%blockLength), step-1)
		s.lines[0], s.lines[1] = host.At(dst, 2*(safeCount-blockLength)), host.At(src, step*(safeCount-blockLength))
		widen(&s.lines, 2*blockLength, step-1)
		vectorizedCount = safeCount
	}
	for i := vectorizedCount; i < n; i++ {
		*host.SampleAt[int16](dst, i*dstStep) = int16(*host.At(src, i*step))
	}
}

// seek positions the scanner at the top of t.
func (s *sobelScanner) seek(t frameTile) {
	s.frame, s.y, s.left, s.right, s.rowCount, s.oldest = t.frame, t.top, t.left, t.right, s.rowsPerLine(t), 0
	for channel := 0; channel < s.src.Shape[1] && s.stride == 0; channel++ {
		for k := range 2 * s.Radius {
			s.loadExtendedRows(s.locateWindowRow(channel, k), channel, t.top-s.Radius+k, 1)
		}
	}
}

func (s *sobelScanner) rowsPerLine(t frameTile) int {
	if s.stride > 0 {
		return t.bottom - t.top
	}
	return 1
}

// lineLength returns the number of samples from the first pixel of a line to its last.
func (s *sobelScanner) lineLength() int { return s.computeLineLength(s.rowCount, s.right-s.left) }

func (s *sobelScanner) computeLineLength(rowCount, columnCount int) int {
	if rowCount == 1 {
		return columnCount
	}
	return (rowCount-1)*s.stride/s.size + columnCount
}

// locateWindowRow returns row k of the window of channel.
func (s *sobelScanner) locateWindowRow(channel, k int) *byte {
	if s.stride > 0 {
		return host.At(s.windows, channel*s.pitch+k*s.stride)
	}
	side := 2*s.Radius + 1
	if k += s.oldest; k >= side {
		k -= side
	}
	return host.At(s.windows, (channel*side+k)*s.pitch)
}

// fillWindow loads the rows that the next line's window is missing.
func (s *sobelScanner) fillWindow(channel int) {
	if s.stride > 0 {
		s.loadExtendedRows(s.locateWindowRow(channel, 0), channel, s.y-s.Radius, s.rowCount+2*s.Radius)
	} else {
		s.loadExtendedRows(s.locateWindowRow(channel, 2*s.Radius), channel, s.y+s.Radius, 1)
	}
}

// loadExtendedRows converts rowCount rows of the extended image, from row top on, with the halo that the kernel and
// non-maximum suppression need.
func (s *sobelScanner) loadExtendedRows(line *byte, channel, top, rowCount int) {
	for y := top; y < top+rowCount; {
		rowRun := border.FindRun(s.Mode, y, top+rowCount, s.src.Shape[2])
		for x, stop := s.left-s.Radius-1, s.right+s.Radius+1; x < stop; {
			columnRun, to := border.FindRun(s.Mode, x, stop, s.src.Shape[3]), host.At(line, (y-top)*s.stride+(x-s.left)*s.size)
			if rowRun.Index == border.Outside || columnRun.Index == border.Outside {
				s.fillConstant(to, cvalIndex, rowRun.Count, columnRun.Count)
			} else {
				from := matrixAt(s.src, s.frame, channel, rowRun.Index, columnRun.Index)
				s.loadRows(to, host.Matrix{Data: from.Data, Pitch: rowRun.Step * from.Pitch, Step: columnRun.Step * from.Step},
					rowRun.Count, columnRun.Count)
			}
			x += columnRun.Count
		}
		y += rowRun.Count
	}
}

// loadRows converts src into the line at first. It may overwrite s.smoothed.
func (s *sobelScanner) loadRows(first *byte, src host.Matrix, rowCount, columnCount int) {
	switch {
	case rowCount == 1:
		s.load(first, s.size, src.Data, src.Step, columnCount)
	case src.Pitch == columnCount*src.Step && s.src.DType != s.laneDType: // one long run is converted with vectors
		s.load(s.smoothed, s.size, src.Data, src.Step, rowCount*columnCount)
		host.ConvertMatrix(s.copy, s.viewMatrix(first),
			host.Matrix{Data: s.smoothed, Pitch: columnCount * s.size, Step: s.size}, rowCount, columnCount)
	default:
		host.ConvertMatrix(s.load, s.viewMatrix(first), src, rowCount, columnCount)
	}
}

// viewMatrix returns the rows of line.
func (s *sobelScanner) viewMatrix(line *byte) host.Matrix {
	return host.Matrix{Data: line, Pitch: s.stride, Step: s.size}
}

// fillConstant fills rowCount x columnCount samples of a line with s.constants[constant].
func (s *sobelScanner) fillConstant(first *byte, constant, rowCount, columnCount int) {
	switch value := host.At(s.constants, constant*s.size); s.size {
	case 2:
		fillMatrix(first, s.stride, *host.SampleAt[uint16](value, 0), rowCount, columnCount)
	case 4:
		fillMatrix(first, s.stride, *host.SampleAt[uint32](value, 0), rowCount, columnCount)
	default:
		fillMatrix(first, s.stride, *host.SampleAt[uint64](value, 0), rowCount, columnCount)
	}
}

func fillMatrix[T any](first *byte, pitch int, value T, rowCount, columnCount int) {
	for row := range rowCount {
		host.Fill(host.SliceAt[T](host.At(first, row*pitch), columnCount), value)
	}
}

// computeNextLine returns the gradient of the next line, which stays valid during the next two calls. The magnitude is
// 0 outside the image.
func (s *sobelScanner) computeNextLine() gradientLines {
	s.recent[0], s.recent[1], s.recent[2] = s.recent[1], s.recent[2], s.recent[0]
	result, n := s.recent[2], s.right-s.left
	for channel := range s.src.Shape[1] {
		s.fillWindow(channel)
		if channel == 0 {
			s.differentiate(result, channel)
			continue
		}
		s.differentiate(s.channelGradient, channel)
		s.setLines(0, result)
		s.setLines(3, s.channelGradient)
		s.routines.SelectMaxChannel(&s.lines, (s.lineLength()+1)*s.size+hostmem.Alignment, 0)
	}
	if s.y < 0 {
		clear(unsafe.Slice(host.At(result.magnitude, -s.size), (n+2)*s.size))
	}
	if s.y+s.rowCount > s.src.Shape[2] {
		clear(unsafe.Slice(host.At(result.magnitude, (s.rowCount-1)*s.stride-s.size), (n+2)*s.size))
	}
	if s.left == 0 {
		s.fillConstant(host.At(result.magnitude, -s.size), zeroIndex, s.rowCount, 1)
	}
	if s.right == s.src.Shape[3] {
		s.fillConstant(host.At(result.magnitude, n*s.size), zeroIndex, s.rowCount, 1)
	}
	s.advanceRow()
	return result
}

func (s *sobelScanner) advanceRow() {
	if s.y, s.oldest = s.y+1, s.oldest+1; s.oldest > 2*s.Radius {
		s.oldest = 0
	}
}

// setLines stores the three lines of g in s.lines, from index first on. The routines start one vector early, in the
// margin, to stay aligned.
func (s *sobelScanner) setLines(first int, g gradientLines) {
	g = g.advance(-hostmem.Alignment)
	s.lines[first], s.lines[first+1], s.lines[first+2] = g.gx, g.gy, g.magnitude
}

func (s *sobelScanner) differentiate(result gradientLines, channel int) {
	const margin = hostmem.Alignment
	smoothed, differenced := host.At(s.smoothed, -margin), host.At(s.differenced, -margin)
	byteCount := margin + (s.lineLength()+1)*s.size
	s.lines[0], s.lines[1] = smoothed, differenced
	for k := range 2*s.Radius + 1 {
		s.lines[2+k] = host.At(s.locateWindowRow(channel, k), -margin)
	}
	s.routines.SobelVertical(&s.lines, byteCount+s.Radius*s.size, s.Radius-1)
	s.setLines(0, result)
	s.lines[3], s.lines[4], s.lines[5] = smoothed, differenced, s.constants
	variant := 2 * (s.Radius - 1)
	if s.IsEuclidean {
		variant++
	}
	s.routines.SobelHorizontal(&s.lines, byteCount, variant)
}
