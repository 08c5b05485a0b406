package simd

import (
	"unsafe"

	"gofilters/internal/intmath"
)

//go:generate go run -C gen . -family copy -pkg simd -out ../copy_gen_amd64.s -stubs ../copy_gen_amd64.go

// blockBytes is the output size of one shuffle, and the width of the blocks in a strip transposition.
const blockBytes = 16

type stripTranspose func(dst *byte, dstPitch int, src *byte, srcPitch, blockCount int)

func init() {
	for i, strips := range [][2]stripTranspose{
		{transpose8By16AVX2, transpose8By32AVX2}, {transpose16By8AVX2, transpose16By16AVX2},
		{transpose32By4AVX2, transpose32By8AVX2}, {transpose64By2AVX2, transpose64By4AVX2},
	} {
		size := 1 << i
		copySamples := newGatherCopy(copyRoutines[Portable][size].Copy, size)
		transpose := newInterleaveTranspose(newLineTranspose(copySamples, size), size)
		for heightShift, transposeStrip := range strips {
			transpose = newStripTranspose(transpose, transposeStrip, blockBytes<<heightShift/size, size)
		}
		copyRoutines[AVX2][size], copyRoutines[AVX512][size] = CopyRoutines{copySamples, transpose},
			CopyRoutines{copySamples, transpose}
	}
}

// shuffle assembles an output block from several input blocks. It holds a VPSHUFB mask for each input.
type shuffle [][blockBytes]byte

// newShuffle builds a shuffle of inputCount inputs. locateSource maps each output byte index to an input and a byte
// offset in it.
func newShuffle(inputCount int, locateSource func(index int) (input, offset int)) shuffle {
	const zeroMask = 0x80
	s := make(shuffle, inputCount)
	for index := range blockBytes {
		for input := range s {
			s[input][index] = zeroMask
		}
		input, offset := locateSource(index)
		s[input][index] = byte(offset)
	}
	return s
}

// apply writes blockCount output blocks. The inputs of one output block are inputStride bytes apart.
func (s shuffle) apply(dst *byte, dstStep int, src *byte, srcStep, inputStride, blockCount int) {
	shuffleAVX2(dst, dstStep, src, srcStep, inputStride, &s[0], len(s), blockCount)
}

// newGatherCopy returns a copy routine that gathers samples with shuffles if srcStep is less than blockBytes and dst is
// contiguous, and otherwise uses fallback.
func newGatherCopy(fallback Convert, size int) Convert {
	const maxStep, minBytes = blockBytes - 1, 4 * blockBytes
	var shuffles [2*maxStep + 1]shuffle
	laneCount := blockBytes / size
	for i := range shuffles {
		step := i - maxStep
		inputCount := intmath.CeilDiv((laneCount-1)*max(step, -step)+size, blockBytes)
		shuffles[i] = newShuffle(inputCount, func(index int) (int, int) {
			offset := index/size*step + index%size
			if step < 0 { // the inputs end with the first sample
				offset += inputCount*blockBytes - size
			}
			return offset / blockBytes, offset % blockBytes
		})
	}
	return func(dst *byte, dstStep int, src *byte, step, n int) {
		if dstStep == size && step == size {
			copy(unsafe.Slice(dst, n*size), unsafe.Slice(src, n*size))
			return
		}
		if distance := max(step, -step); dstStep == size && distance >= size && distance <= maxStep && n*size >= minBytes {
			s, first := shuffles[step+maxStep], src
			if step < 0 {
				first = sample[byte](src, size-len(s)*blockBytes)
			}
			// No load may pass the last sample, so fallback copies that one.
			blockCount := ((n-1)*distance-len(s)*blockBytes)/(laneCount*distance) + 1
			s.apply(dst, blockBytes, first, laneCount*step, blockBytes, blockCount)
			dst, src, n = sample[byte](dst, blockCount*blockBytes), sample[byte](src, blockCount*laneCount*step),
				n-blockCount*laneCount
		}
		fallback(dst, dstStep, src, step, n)
	}
}

// newInterleaveTranspose returns a Transpose that uses shuffles if a column is shorter than a block and dst is
// contiguous, and otherwise uses fallback.
func newInterleaveTranspose(fallback Transpose, size int) Transpose {
	laneCount := blockBytes / size
	shuffles := make([][]shuffle, laneCount) // indexed by row count, then by output block
	for rowCount := range shuffles {
		for outputBlock := range rowCount {
			shuffles[rowCount] = append(shuffles[rowCount], newShuffle(rowCount, func(index int) (int, int) {
				i := outputBlock*laneCount + index/size
				return i % rowCount, i/rowCount*size + index%size
			}))
		}
	}
	return func(dst *byte, dstPitch int, src *byte, srcPitch, rowCount, columnCount int) {
		const maxCachedBlocks = 128 // each shuffle reads them again
		for rowCount < laneCount && dstPitch == rowCount*size && columnCount > laneCount {
			blockCount := min((columnCount-1)*size/blockBytes, maxCachedBlocks)
			for outputBlock, s := range shuffles[rowCount] {
				s.apply(sample[byte](dst, outputBlock*blockBytes), rowCount*blockBytes, src, blockBytes, srcPitch, blockCount)
			}
			dst, src, columnCount = sample[byte](dst, blockCount*rowCount*blockBytes), sample[byte](src, blockCount*blockBytes),
				columnCount-blockCount*laneCount
		}
		fallback(dst, dstPitch, src, srcPitch, rowCount, columnCount)
	}
}

// newStripTranspose returns a Transpose that covers a matrix with strips of height rows, and uses fallback for a
// smaller matrix. The last strip and the last block overlap the previous ones.
func newStripTranspose(fallback Transpose, transposeStrip stripTranspose, height, size int) Transpose {
	width := blockBytes / size
	return func(dst *byte, dstPitch int, src *byte, srcPitch, rowCount, columnCount int) {
		if rowCount < height || columnCount < width {
			fallback(dst, dstPitch, src, srcPitch, rowCount, columnCount)
			return
		}
		// Rows of dst whose pitch is a multiple of aliasingPitch map to the same cache sets, and evict each other while
		// partly written.
		const aliasingPitch, cacheWays = 512, 8
		chunkWidth := columnCount &^ (width - 1)
		if dstPitch%aliasingPitch == 0 {
			chunkWidth = min(chunkWidth, max(width, cacheWays))
		}
		for left := 0; left < columnCount; left += chunkWidth {
			blockCount := min(chunkWidth, columnCount-left+width-1) * size / blockBytes
			column := min(left, columnCount-blockCount*width)
			for top := 0; top < rowCount; top += height {
				row := min(top, rowCount-height)
				transposeStrip(sample[byte](dst, column*dstPitch+row*size), dstPitch, sample[byte](src, row*srcPitch+column*size),
					srcPitch,
					blockCount)
			}
		}
	}
}
