package edges

import (
	"math/bits"

	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
)

const wordBits = 64

// bitPlanes holds one bit for each pixel. Each row begins and ends with a zero word, so that every word has two
// neighbours, unless the row is shorter than one word.
type bitPlanes struct {
	weak, strong []uint64 // a floodFill moves candidates from weak to strong
	// stack holds the indices of the words whose strong bits have not been propagated, and isStacked marks them. Each
	// floodFill uses the part of both that corresponds to its own words.
	stack                []int
	isStacked            []bool
	height, width, pitch int
	margin               int // the number of zero words at each end of a row
}

func newBitPlanes(scratch *hostmem.Scratch, t frameTiling, firstError *error) *bitPlanes {
	p := &bitPlanes{height: t.height, width: t.width, margin: min(t.width/wordBits, 1)}
	p.pitch = intmath.CeilDiv(t.width, wordBits) + 2*p.margin
	wordCount := t.frameCount*t.height*p.pitch + 1 // extractWord reads one extra word
	p.weak, p.strong = host.TryAllocateSlice[uint64](scratch, wordCount, firstError),
		host.TryAllocateSlice[uint64](scratch, wordCount, firstError)
	p.stack, p.isStacked = host.TryAllocateSlice[int](scratch, wordCount, firstError),
		host.TryAllocateSlice[bool](scratch, wordCount, firstError)
	return p
}

// locateRow returns the index of the word that holds the first pixel of row y.
func (p *bitPlanes) locateRow(frame, y int) int { return (frame*p.height+y)*p.pitch + p.margin }

func (p *bitPlanes) clearPixels(i int, pixels uint64) {
	p.weak[i] &^= pixels
	p.strong[i] &^= pixels
}

// unpack fills rowCount rows, from word index start on, with the weak and the strong bits in packed, whose rows are
// stride bits apart. The caller must then call clearPadding.
func (p *bitPlanes) unpack(start int, packed [2]*byte, stride, rowCount int) {
	for i, plane := range [][]uint64{p.weak, p.strong} {
		words, pitch := host.SliceAt[uint64](packed[i], rowCount*stride/wordBits+2), p.pitch
		for word := range p.pitch - 2*p.margin {
			for row := range rowCount {
				plane[start+row*pitch+word] = extractWord(words, uint(row*stride+word*wordBits))
			}
		}
	}
}

// extractWord returns the 64 bits of words from index bit on. It always reads two words.
func extractWord(words []uint64, bit uint) uint64 {
	return words[bit/wordBits]>>(bit%wordBits) | words[bit/wordBits+1]<<1<<(^bit%wordBits)
}

// clearPadding zeroes the bits outside the image in rowCount rows, from word index start on.
func (p *bitPlanes) clearPadding(start, rowCount int) {
	const allBits = ^uint64(0)
	clear(p.isStacked[start-p.margin:][:rowCount*p.pitch])
	for i := start; i < start+rowCount*p.pitch; i += p.pitch {
		if p.margin > 0 {
			p.clearPixels(i-1, allBits)
			p.clearPixels(i+p.pitch-2, allBits)
		}
		p.clearPixels(i+p.width/wordBits, allBits<<(p.width%wordBits))
	}
}

// floodFill performs hysteresis on a range of rows, one word at a time: it promotes the weak pixels that are connected
// to a strong pixel. It visits each word at most once for each of its runs of pixels.
type floodFill struct {
	bitPlanes
	start, stop int // the word range of its rows
	stackSize   int
}

func (p *bitPlanes) newFloodFill(frame, top, bottom int) floodFill {
	return floodFill{bitPlanes: *p, start: p.locateRow(frame, top) - p.margin, stop: p.locateRow(frame, bottom) - p.margin}
}

// seed promotes the weak pixels of the words in [start, stop) that are adjacent to a strong pixel.
func (f *floodFill) seed(start, stop int) {
	for i := start; i < stop-f.margin; i++ {
		weak := f.weak[i]
		if weak == 0 {
			continue
		}
		up, down := i-f.pitch, i+f.pitch
		if up < f.start {
			up = i
		}
		if down >= f.stop {
			down = i
		}
		neighbourhood := dilateBits(f.strong[up] | f.strong[i] | f.strong[down])
		if f.margin > 0 {
			neighbourhood |= (f.strong[up-1]|f.strong[i-1]|f.strong[down-1])>>63 |
				(f.strong[up+1]|f.strong[i+1]|f.strong[down+1])<<63
		}
		if connected := weak & neighbourhood; connected != 0 {
			f.promote(i, connected)
		}
	}
}

// promote makes the weak pixels of word i that are in pixels strong, with the rest of their runs.
func (f *floodFill) promote(i int, pixels uint64) {
	weak := f.weak[i]
	pixels = fillRuns(pixels, weak)
	f.weak[i], f.strong[i] = weak^pixels, f.strong[i]|pixels
	if !f.isStacked[i] {
		f.isStacked[i], f.stack[f.start+f.stackSize] = true, i
		f.stackSize++
	}
}

// fillRuns returns the runs of ones in runs that contain a bit of seeds.
func fillRuns(seeds, runs uint64) uint64 {
	seeds |= runs &^ (runs + seeds) // the carry propagates to the top of each run
	if runs&^seeds&(seeds>>1) != 0 {
		seeds, runs = bits.Reverse64(seeds), bits.Reverse64(runs)
		seeds = bits.Reverse64(seeds | runs&^(runs+seeds))
	}
	return seeds
}

// processStack propagates from the stacked words until the stack is empty or it has visited about maxVisits words.
func (f *floodFill) processStack(maxVisits int) {
	for ; f.stackSize > 0 && maxVisits > 0; maxVisits-- {
		f.stackSize--
		i := f.stack[f.start+f.stackSize]
		f.isStacked[i] = false
		strong := f.strong[i]
		f.propagateHorizontally(i, strong)
		maxVisits -= f.propagateVertically(i, strong, -f.pitch) + f.propagateVertically(i, strong, f.pitch)
	}
}

// propagateVertically promotes pixels in the words at i+step, i+2*step, ... while they are connected, so that a
// near-vertical edge does not use the stack. It returns the number of words visited.
func (f *floodFill) propagateVertically(i int, pixels uint64, step int) int {
	weak, strong, start, stop := f.weak, f.strong, f.start, f.stop
	for visitCount := 0; ; visitCount++ {
		if i += step; i < start || i >= stop {
			return visitCount
		}
		connected := weak[i] & dilateBits(pixels)
		if connected == 0 {
			return visitCount
		}
		// If the pixels repeat whole runs of the previous row, they have no new neighbours there.
		if connected != pixels || dilateBits(connected)&weak[i] != connected {
			connected = fillRuns(connected, weak[i])
			if previousRow := weak[i-step] & dilateBits(connected); previousRow != 0 {
				f.promote(i-step, previousRow)
			}
		}
		pixels = connected
		weak[i], strong[i] = weak[i]^pixels, strong[i]|pixels
		f.propagateHorizontally(i, pixels)
	}
}

func dilateBits(pixels uint64) uint64 { return pixels | pixels<<1 | pixels>>1 }

// propagateHorizontally propagates the first and the last bit of pixels, in word i, to the words on its left and right.
func (f *floodFill) propagateHorizontally(i int, pixels uint64) {
	if pixels&(1|1<<63) != 0 && f.margin > 0 {
		f.propagateToAdjacentWords(i, pixels)
	}
}

func (f *floodFill) propagateToAdjacentWords(i int, pixels uint64) {
	for row := i - f.pitch; row <= i+f.pitch; row += f.pitch {
		if row < f.start || row >= f.stop {
			continue
		}
		if connected := f.weak[row-1] & (pixels << 63); connected != 0 {
			f.promote(row-1, connected)
		}
		if connected := f.weak[row+1] & (pixels >> 63); connected != 0 {
			f.promote(row+1, connected)
		}
	}
}
