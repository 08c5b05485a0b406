package edges

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/edges"
)

// LinkEdges marks the candidates of each tile, runs hysteresis within each band of rows and then across the band
// boundaries, and writes the result.
func (s *stages) LinkEdges(dst, src, mask edges.Frames, d *edges.Detector) {
	const minWidth = 12 // the overhead of a row, in pixels
	if height, width := dst.Shape[2], dst.Shape[3]; d.Suppression == edges.NoSuppression &&
		width < min(height/2, minWidth) && mask.Data == nil { // this rule is invariant under transposition
		dst, src = dst.Transpose([]int{0, 1, 3, 2}), src.Transpose([]int{0, 1, 3, 2})
	}
	bands := frameTiling{dst.Shape[0], dst.Shape[2], dst.Shape[3], chooseBandHeight(dst.Shape[3]), dst.Shape[3]}
	p := newBitPlanes(&s.workspace.Scratch, bands, &s.err)
	s.scanTiles(src, &d.Sobel, selectLaneDType(&d.Sobel), func(scanner *sobelScanner, t frameTile) {
		markCandidates(p, scanner, t, d)
		if mask.Data != nil {
			clearMasked(p, &mask, t, d.Radius)
		}
	})
	s.forEachTile(bands, func(t frameTile) {
		f := p.newFloodFill(t.frame, t.top, t.bottom)
		f.seed(f.start, f.stop)
		f.processStack(math.MaxInt)
	})
	if bands.tileHeight < bands.height {
		s.fillAcrossBands(p, bands)
	}
	s.forEachTile(bands, func(t frameTile) { p.writeBytes(matrixAt(&dst, t.frame, 0, t.top, 0), t) })
}

// chooseBandHeight balances the number of band boundaries against the duration of one task.
func chooseBandHeight(width int) int { return min(max((1<<23)/width, 1), max(128, (1<<13)/width)) }

func (s *stages) forEachTile(tiling frameTiling, visit func(t frameTile)) {
	s.runParallel(tiling.pixelCount()/4, tiling.tileCount(), func(_ *hostmem.Scratch, tasks iter.Seq[int]) error {
		for task := range tasks {
			visit(tiling.locateTile(task))
		}
		return nil
	})
}

// fillAcrossBands completes the hysteresis of each frame on one goroutine. An edge can span the whole frame, so the
// fill runs in bounded iterations, between which Poll can interrupt the call.
func (s *stages) fillAcrossBands(p *bitPlanes, bands frameTiling) {
	const wordsPerIteration = 1 << 22
	fills := make([]*floodFill, min(bands.frameCount, 1024))
	for first := 0; first < bands.frameCount; first += len(fills) {
		clear(fills)
		group := fills[:min(len(fills), bands.frameCount-first)]
		for hasPending := true; hasPending && s.err == nil; {
			s.runParallel(bands.pixelCount()/32, len(group), func(_ *hostmem.Scratch, tasks iter.Seq[int]) error {
				for i := range tasks {
					if group[i] == nil {
						group[i] = new(p.newFloodFill(first+i, 0, bands.height))
						for y := bands.tileHeight; y < bands.height; y += bands.tileHeight {
							group[i].seed(p.locateRow(first+i, y-1), p.locateRow(first+i, y+1))
						}
					}
					group[i].processStack(wordsPerIteration)
				}
				return nil
			})
			hasPending = s.err == nil && slices.ContainsFunc(group, func(f *floodFill) bool { return f.stackSize > 0 })
		}
	}
}

func markCandidates(p *bitPlanes, s *sobelScanner, t frameTile, d *edges.Detector) {
	thresholds := d.Thresholds
	if d.FrameThresholds.Data != nil {
		thresholds = *host.SampleAt[[2]float64]((*byte)(d.FrameThresholds.Data), t.frame*d.FrameThresholds.Strides[0])
	}
	s.setSample(s.constants, 1, thresholds[0])
	s.setSample(s.constants, 2, thresholds[1])
	n, height, width, rowCount := t.right-t.left, s.src.Shape[2], s.src.Shape[3], s.rowsPerLine(t)
	above, row, below := s.channelGradient, s.channelGradient, s.channelGradient
	if d.Suppression != edges.NoSuppression {
		s.seek(frameTile{t.frame, t.top - 1, t.bottom + 1, t.left, t.right})
		if row = s.computeNextLine(); s.stride == 0 {
			below = s.computeNextLine()
		}
	}
	for top := t.top; top < t.bottom; top += rowCount {
		switch {
		case d.Suppression == edges.NoSuppression:
			s.loadRows(row.magnitude, matrixAt(s.src, t.frame, 0, top, t.left), rowCount, n)
		case s.stride > 0:
			above, row, below = row, row.advance(s.stride), row.advance(2*s.stride)
		default:
			above, row, below = row, below, s.computeNextLine()
		}
		first, candidateBits := p.locateRow(t.frame, top)+t.left/wordBits, s.bits
		if s.stride == 0 {
			candidateBits = [2]*byte{(*byte)(unsafe.Pointer(&p.weak[first])), (*byte)(unsafe.Pointer(&p.strong[first]))}
		}
		s.lines = simd.EdgeLines{
			candidateBits[0], candidateBits[1], host.At(s.constants, s.size), row.magnitude, above.magnitude, below.magnitude,
			row.gx, row.gy,
		}
		s.routines.MarkCandidates(&s.lines, s.computeLineLength(rowCount, n)*s.size, int(d.Suppression))
		if s.stride > 0 {
			p.unpack(first, candidateBits, s.stride/s.size, rowCount)
		}
		if t.right == width {
			p.clearPadding(p.locateRow(t.frame, top), rowCount)
		}
		for y := top; d.Suppression == edges.InterpolatedSuppression && y < top+rowCount; y++ {
			clearBorder(p, p.locateRow(t.frame, y), t, y == 0 || y == height-1, width)
		}
	}
}

// clearBorder removes the candidates of t on the image border from the row at word index start.
func clearBorder(p *bitPlanes, start int, t frameTile, isBorderRow bool, width int) {
	for x := t.left; isBorderRow && x < t.right; x += wordBits {
		p.clearPixels(start+x/wordBits, math.MaxUint64)
	}
	if t.left == 0 {
		p.clearPixels(start, 1)
	}
	if t.right == width {
		p.clearPixels(start+(width-1)/wordBits, 1<<((width-1)%wordBits))
	}
}

func clearMasked(p *bitPlanes, mask *edges.Frames, t frameTile, radius int) {
	for y := t.top; y < t.bottom; y++ {
		for left := t.left; left < t.right; left += wordBits {
			i := p.locateRow(t.frame, y) + left/wordBits
			for remaining := p.weak[i] | p.strong[i]; remaining != 0; remaining &= remaining - 1 {
				if !isWindowValid(mask, t.frame, y, left+bits.TrailingZeros64(remaining), radius) {
					p.clearPixels(i, remaining&-remaining)
				}
			}
		}
	}
}

// isWindowValid reports whether mask is true at all pixels of frame within radius of (y, x).
func isWindowValid(mask *edges.Frames, frame, y, x, radius int) bool {
	left, right := max(x-radius, 0), min(x+radius+1, mask.Shape[3])
	for row := max(y-radius, 0); row < min(y+radius+1, mask.Shape[2]); row++ {
		first := pixelAt(mask, frame, 0, row, left)
		for i := range right - left {
			if *host.At(first, i*mask.Strides[3]) == 0 {
				return false
			}
		}
	}
	return true
}

// writeBytes writes the strong bits of the band t to dst, one byte for each pixel.
func (p *bitPlanes) writeBytes(dst host.Matrix, t frameTile) {
	words, pitch, width, rowCount := p.strong[p.locateRow(t.frame, t.top):], p.pitch, p.width, t.bottom-t.top
	if dst.Step != 1 || width < 8 {
		for y := range rowCount {
			for x := 0; x < width; x += wordBits {
				scatterBits(host.At(dst.Data, y*dst.Pitch+x*dst.Step), dst.Step, words[y*pitch+x/wordBits], min(width-x, wordBits))
			}
		}
		return
	}
	lines, alignedWidth := new(simd.EdgeLines), width-width%wordBits
	for y := range rowCount {
		to, row := host.At(dst.Data, y*dst.Pitch), words[y*pitch:]
		if alignedWidth > 0 {
			lines[0], lines[1] = to, (*byte)(unsafe.Pointer(&row[0]))
			host.Level.ByteRoutines().ExpandBits(lines, alignedWidth, 0)
		}
		for next := alignedWidth; next < width; next += 8 {
			// Broadcast 8 bits to 8 bytes, keep bit k in byte k, and carry it to the byte's top bit with an addition.
			const ones = 0x0101_0101_0101_0101
			x := min(next, width-8) // the last eight may overlap the previous ones
			selectedBits := extractWord(row, uint(x)) & 0xff * ones & 0x8040_2010_0804_0201
			binary.LittleEndian.PutUint64(unsafe.Slice(host.At(to, x), 8), (selectedBits+0x7f*ones)>>7&ones)
		}
	}
}

// scatterBits writes the lowest n bits of pixels as bytes that are step bytes apart.
func scatterBits(dst *byte, step int, pixels uint64, n int) {
	for offset := 0; n > 0; n-- {
		*(*byte)(unsafe.Add(unsafe.Pointer(dst), offset)) = byte(pixels & 1)
		offset, pixels = offset+step, pixels>>1
	}
}
