package edges

import (
	"iter"
	"math"
	"sync"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/edges"
)

func viewThresholds(thresholds array.View) [][2]float64 {
	return unsafe.Slice((*[2]float64)(thresholds.Data), thresholds.Shape[0])
}

func (s *stages) EstimateThresholds(
	thresholds array.View, src, mask edges.Frames, g *edges.Sobel, maxSegmentCount int,
) {
	sampler := edges.ThresholdSampler{Height: src.Shape[2], Width: src.Shape[3], Limit: maxSegmentCount}
	maxSampleCount := sampler.SegmentCount() * edges.SegmentWidth
	widen := host.Level.Conversion(g.ComputeDType, array.Float64).Load
	const costInPixels = 16
	s.runParallel(costInPixels*maxSampleCount*src.Shape[0], src.Shape[0],
		func(scratch *hostmem.Scratch, frames iter.Seq[int]) error {
			scanner, err := newSobelScanner(scratch, &src, g, g.ComputeDType, edges.SegmentWidth, 0)
			buffer := host.TryAllocateSlice[float64](scratch, maxSampleCount, &err)
			if err != nil {
				return err
			}
			for frame := range frames {
				magnitudes := buffer[:0]
				for i := range sampler.SegmentCount() {
					y, left := sampler.LocateSegment(i)
					segment := buffer[len(magnitudes):][:min(edges.SegmentWidth, sampler.Width-left)]
					scanner.seek(frameTile{frame, y, y + 1, left, left + len(segment)})
					widen(host.GetAddress(segment), 8, scanner.computeNextLine().magnitude, scanner.size, len(segment))
					for x, m := range segment {
						if m-m == 0 && (mask.Data == nil || isWindowValid(&mask, frame, y, left+x, g.Radius)) {
							magnitudes = append(magnitudes, m)
						}
					}
				}
				viewThresholds(thresholds)[frame] = edges.EstimateThresholds(magnitudes, g.ComputeDType)
			}
			return nil
		})
}

func (s *stages) SelectQuantiles(thresholds array.View, magnitude edges.Frames, q edges.Quantiles) {
	selectQuantiles := host.SelectByDType(magnitude.DType, selectFrameQuantiles[uint32, float32],
		selectFrameQuantiles[uint64, float64])
	frameCount, pixelCount := magnitude.Shape[0], magnitude.Shape[2]*magnitude.Shape[3]
	if pixelCount > quantileChunkLength {
		for frame := 0; frame < frameCount && s.err == nil; frame++ {
			data := pixelAt(&magnitude, frame, 0, 0, 0)
			viewThresholds(thresholds)[frame], s.err = selectQuantiles(s.workspace.Executor, data, pixelCount, q)
		}
		return
	}
	s.runParallel(frameCount*pixelCount, frameCount, func(_ *hostmem.Scratch, tasks iter.Seq[int]) (err error) {
		for frame := range tasks {
			data := pixelAt(&magnitude, frame, 0, 0, 0)
			viewThresholds(thresholds)[frame], err = selectQuantiles(host.Executor{Threads: 1}, data, pixelCount, q)
			if err != nil {
				break
			}
		}
		return err
	})
}

const (
	quantileChunkLength = 1 << 19
	digitBits           = 11
)

// digitCounts holds, for each of the two quantiles, a histogram of the next digit of the keys that share its prefix.
type digitCounts [2][1 << digitBits]int

// selectFrameQuantiles is a radix selection among n magnitudes. They are not negative, so their bit patterns of type K
// sort in the same order.
func selectFrameQuantiles[K uint32 | uint64, F float32 | float64](
	executor host.Executor, data *byte, n int, q edges.Quantiles,
) (thresholds [2]float64, err error) {
	keys, bitCount := unsafe.Slice(host.SampleAt[K](data, 0), n), 8*int(unsafe.Sizeof(K(0)))
	var prefixes [2]K
	var ranks [2]int
	for remainingBits := bitCount - 1; remainingBits > 0; remainingBits -= digitBits {
		shift := max(remainingBits-digitBits, 0)
		var counts digitCounts
		var mutex sync.Mutex
		err = executor.RunParallel(executor.MaxWorkers(), intmath.CeilDiv(n, quantileChunkLength),
			func(tasks iter.Seq[int]) error {
				var localCounts digitCounts
				for task := range tasks {
					countDigits[K, F](&localCounts, keys[task*quantileChunkLength:min(n, (task+1)*quantileChunkLength)], prefixes,
						remainingBits, shift)
				}
				mutex.Lock()
				defer mutex.Unlock()
				for digit := range localCounts[0] {
					counts[0][digit], counts[1][digit] = counts[0][digit]+localCounts[0][digit], counts[1][digit]+localCounts[1][digit]
				}
				return nil
			})
		if err != nil {
			return thresholds, err
		}
		if prefixes[0] == prefixes[1] {
			counts[1] = counts[0]
		}
		for i := range prefixes {
			if remainingBits == bitCount-1 {
				ranks[i] = computeQuantileRank(&counts[i], q.Fractions[i], q.IsInclusive)
			}
			digit := 0
			for ; digit < 1<<(remainingBits-shift)-1 && ranks[i] >= counts[i][digit]; digit++ {
				ranks[i] -= counts[i][digit]
			}
			prefixes[i] |= K(digit) << shift
		}
	}
	for i, key := range prefixes {
		if q.IsInclusive && key > 0 {
			key--
		}
		thresholds[i] = float64(*(*F)(unsafe.Pointer(&key)))
	}
	return thresholds, nil
}

// countDigits adds keys to counts. It skips the second histogram while both prefixes are equal.
func countDigits[K uint32 | uint64, F float32 | float64](
	counts *digitCounts, keys []K, prefixes [2]K, remainingBits, shift int,
) {
	infinity, keyRange := F(math.Inf(1)), K(1)<<remainingBits
	for _, key := range keys {
		switch {
		case key > *(*K)(unsafe.Pointer(&infinity)):
		case key-prefixes[0] < keyRange:
			counts[0][(key-prefixes[0])>>(shift&63)%(1<<digitBits)]++
		case key-prefixes[1] < keyRange:
			counts[1][(key-prefixes[1])>>(shift&63)%(1<<digitBits)]++
		}
	}
}

func computeQuantileRank(counts *[1 << digitBits]int, fraction float64, roundUp bool) int {
	total := 0
	for _, count := range counts {
		total += count
	}
	if roundUp {
		return int(math.Ceil(fraction * float64(total-1)))
	}
	return int(fraction * float64(total-1))
}
