package retrieval

import (
	"math"
	"sync"

	"gofilters/cuda/internal/fft"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
)

// tuningProblem determines the radices and the block dimensions of fusedKernel.
type tuningProblem struct {
	height, width  int
	computeDType   array.DType
	maxSharedBytes int
}

var tunedVariants sync.Map // tuningProblem to fusedVariant

// getTunedVariant returns the cached result of p.tuneVariant, and false if fusedKernel does not support p.
func getTunedVariant(p tuningProblem) (fusedVariant, bool) {
	v, ok := tunedVariants.Load(p)
	if !ok {
		v, _ = tunedVariants.LoadOrStore(p, p.tuneVariant())
	}
	return v.(fusedVariant), v != fusedVariant{}
}

// tuneVariant returns the zero variant if none supports p. It follows what was fastest on an H200: 512 threads per
// multiprocessor with 128 registers each, and four lines per block, so that a tile of the field is one cache line.
func (p tuningProblem) tuneVariant() fusedVariant {
	const (
		minLength, maxLength       = 32, 8192
		residentThreads            = 512
		staticSharedBytes          = 3 << 10
		maxSlotBytes, maxRadix     = 256, 20
		minThreads, defaultThreads = 32, 64
	)
	longSide := max(p.height, p.width)
	if min(p.height, p.width) < minLength || longSide > maxLength {
		return fusedVariant{}
	}
	maxSlots, threadCount := maxSlotBytes/p.computeDType.Complex().Size(), defaultThreads
	if longSide <= 8*minThreads {
		threadCount = minThreads
	}
	for ; threadCount <= residentThreads/2; threadCount *= 2 {
		// A smaller radix keeps all the threads of a short line busy.
		radixLimit := min(max(2*intmath.CeilDiv(longSide, threadCount)-1, 13), maxRadix, maxSlots)
		getCost := func(stages []int) float64 { return estimateCost(stages, threadCount, maxSlots) }
		v := fusedVariant{
			Real: p.computeDType, Threads: threadCount,
			RadicesY: fft.FactorLength(p.height, radixLimit, p.computeDType, getCost),
			RadicesX: fft.FactorLength(p.width, radixLimit, p.computeDType, getCost),
		}
		if v.RadicesY == 0 || v.RadicesX == 0 {
			continue
		}
		for _, v.SharesTwiddles = range []bool{true, false} {
			for v.Lines = 4; v.Lines >= 2; v.Lines /= 2 {
				v.MinBlocks = min(residentThreads/(v.Lines*threadCount), p.maxSharedBytes/(v.getSharedBytes()+staticSharedBytes))
				if v.MinBlocks > 0 {
					return v
				}
			}
		}
	}
	return fusedVariant{}
}

// estimateCost estimates the instructions per sample if threadCount threads share a line. It returns +Inf if a thread
// would hold more than maxSlots values.
func estimateCost(stages []int, threadCount, maxSlots int) (cost float64) {
	const exchangeAndTwiddleCost = 10
	length := array.Product(stages)
	for _, radix := range stages {
		slotCount, instructionCount := fft.CountStageSlots(length, radix, threadCount), float64(exchangeAndTwiddleCost)
		if slotCount > maxSlots && !fft.IsLargePrime(radix) {
			return math.Inf(1)
		}
		for prime := 2; radix > 1; prime++ {
			for ; radix%prime == 0; radix /= prime {
				instructionCount += 1.2 * float64(prime)
			}
		}
		// Idle threads cost little, but the busiest thread determines the latency.
		cost += instructionCount * (0.75 + 0.25*float64(slotCount*threadCount)/float64(length))
	}
	return cost
}
