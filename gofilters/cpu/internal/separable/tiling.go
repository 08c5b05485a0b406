package separable

import (
	"math"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/intmath"
	"gofilters/internal/op/separable"
)

// The cost model estimates the cycles that one core spends on a 64-byte vector. It only needs to rank tilings.
const (
	cyclesPerTap          = 0.4
	cyclesPerUnalignedTap = 1 // along a row that is not deinterleaved
	cyclesToRead          = 4
	cyclesToSharePages    = 8   // workers that write adjacent tiles fault in the same pages
	cyclesToSplitPages    = 8   // a tile narrower than the array writes to pages that have left the cache
	cyclesPerRow          = 300 // loop overhead, and the latency of starting a new memory stream
	cyclesToTranspose     = 10
	cyclesPerRun          = 150 // for each contiguous run of a transposed array
	cyclesPerTile         = 4000
	cyclesPerWorker       = 60000 // less work does not amortise waking a thread

	maxCyclesPerTile = 1e8 // Poll is called between tiles

	maxSlabBytes      = 256 << 20 // also bounds the slabs of Backend.InFileOrder
	privateCacheBytes = 384 << 10 // a lower bound on the size of a core's private cache
)

// chooseTiles returns the tiling with the lowest estimated duration, and the number of workers for it.
func (j *filterJob) chooseTiles(executor host.Executor) (host.TileGrid, int) {
	shape, workerCount, memoryLimit := j.Dst.Shape, executor.MaxWorkers(), executor.MemoryLimit
	untiled := host.TileGrid{Shape: shape, TileShape: slices.Clone(shape)}
	if pass := findPass(&j.Terms[0], 0); executor.InFileOrder {
		thickness := max(maxSlabBytes/(j.Dst.Bytes()/shape[0]), 1)
		if pass != nil {
			thickness = max(thickness, 4*pass.Width())
		}
		untiled.TileShape[0] = min(shape[0], thickness)
	}
	cycles, scratchBytes := j.estimateCost(untiled)
	workerCount = max(1, min(workerCount, int(cycles/cyclesPerWorker)))
	if workerCount == 1 && scratchBytes < privateCacheBytes && cycles < maxCyclesPerTile && memoryLimit == 0 {
		return untiled, 1
	}
	scratchLimit := float64(max(j.Dst.Size()*j.ComputeDType.Size(), workerCount*privateCacheBytes))
	if memoryLimit > 0 {
		scratchLimit = min(scratchLimit, float64(memoryLimit)/2)
	}
	estimateDuration := func(g host.TileGrid) float64 {
		cycles, scratchBytes := j.estimateCost(g)
		tileCount := g.Count()
		tilesPerWorker := float64(intmath.CeilDiv(tileCount, workerCount))
		if workerCount > 1 {
			tilesPerWorker += 0.25 // cores differ in speed, and small tiles balance the load
		}
		if intmath.CeilDiv(shape[0], g.TileShape[0]) < workerCount {
			cycles += cyclesToSharePages * float64(j.Dst.Bytes()) / 64
		}
		if array.Product(g.TileShape[1:]) < array.Product(shape[1:]) {
			cycles += cyclesToSplitPages * float64(j.Dst.Bytes()) / 64
		}
		latencyPenalty := max(1, cycles/float64(tileCount)/maxCyclesPerTile)
		memoryPenalty := max(1, scratchBytes*float64(min(tileCount, workerCount))/scratchLimit)
		return cycles / float64(tileCount) * tilesPerWorker * memoryPenalty * memoryPenalty * latencyPenalty
	}
	// Greedy search: halve the side that gives the lowest duration, until that exceeds the best duration by 20%.
	current := host.TileGrid{Shape: shape, TileShape: slices.Clone(untiled.TileShape)}
	best, bestDuration := untiled, estimateDuration(untiled)
	for {
		chosenAxis, chosenDuration := -1, math.Inf(1)
		for axis, side := range current.TileShape[:j.rowAxis+1] {
			if current.TileShape[axis] = j.halveSide(axis, side); current.TileShape[axis] < side {
				if d := estimateDuration(current); d < chosenDuration {
					chosenAxis, chosenDuration = axis, d
				}
			}
			current.TileShape[axis] = side
		}
		if chosenAxis < 0 || chosenDuration > 1.2*bestDuration {
			return best, workerCount
		}
		current.TileShape[chosenAxis] = j.halveSide(chosenAxis, current.TileShape[chosenAxis])
		if chosenDuration < bestDuration {
			best, bestDuration = host.TileGrid{Shape: shape, TileShape: slices.Clone(current.TileShape)}, chosenDuration
		}
	}
}

// halveSide returns about half of side, rounded up to whole vectors on the row axis and to whole groups on other axes.
func (j *filterJob) halveSide(axis, side int) int {
	granularity := 1
	if axis == j.rowAxis {
		granularity = 64
	} else if side > 2*groupSize {
		granularity = groupSize
	}
	return min(side, intmath.CeilDiv(side, 2*granularity)*granularity)
}

// estimateCost returns the total cycles of all tiles of g, and the scratch bytes of one tile.
func (j *filterJob) estimateCost(g host.TileGrid) (cycles, scratchBytes float64) {
	size := float64(j.ComputeDType.Size())
	getMeanSide := func(axis int) float64 {
		return float64(g.Shape[axis]) / float64(intmath.CeilDiv(g.Shape[axis], g.TileShape[axis]))
	}
	tileBytes := size * float64(array.Product(g.TileShape))
	cyclesPerVector := cyclesPerTile * 64 / tileBytes
	for i := range j.Terms {
		// Splitting an axis makes the inner stages compute its halo redundantly.
		redundancy, sliceBytes, termScratch := 1.0, tileBytes, 0.0
		for axis, side := range g.TileShape[:j.rowAxis] {
			sliceBytes /= float64(side)
			pass := findPass(&j.Terms[i], axis)
			if pass == nil {
				continue
			}
			extent := j.Terms[i].Src.Shape[axis]
			ringBytes := sliceBytes * float64(countRingSlots(pass, extent)+groupSize)
			loadCount, tapCount := float64(len(pass.Taps))/groupSize+2, float64(len(pass.Taps))
			if pass.MeanWidth > 0 {
				ringBytes, loadCount, tapCount = ringBytes*radix/(radix-1), 6, estimateMeanTaps(pass)
			}
			cyclesPerVector += redundancy * (tapCount*cyclesPerTap + loadCount*estimateMissCycles(ringBytes))
			redundancy *= min(getMeanSide(axis)+float64(pass.Width()-1), float64(extent)) / getMeanSide(axis)
			termScratch += ringBytes
		}
		lineBytes, rowCycles := sliceBytes, cyclesToRead+cyclesPerRow*64/(getMeanSide(j.rowAxis)*float64(j.channelCount)*size)
		if pass := findPass(&j.Terms[i], j.rowAxis); pass != nil {
			haloFactor := 1 + float64(pass.Width()-1)/getMeanSide(j.rowAxis)
			chunkBytes := float64(max(host.ChunkBytes, 4*pass.Width()*j.channelCount*int(size)))
			lineBytes = min(lineBytes, chunkBytes) * haloFactor * float64(2+countTiers(pass.MeanWidth))
			tapCycles := float64(cyclesPerUnalignedTap)
			if j.usesRowBatch(pass, g.TileShape) {
				tapCycles, termScratch = cyclesPerTap, termScratch+float64(3*g.TileShape[j.rowAxis]*host.PadPitch(batchColumnBytes))
			} else if j.usesPolyphase(pass, g.TileShape[j.rowAxis]) {
				tapCycles = cyclesPerTap
			}
			rowCycles += (float64(len(pass.Taps))+haloFactor*estimateMeanTaps(pass))*tapCycles + (haloFactor-1)*cyclesToRead
		}
		cyclesPerVector += redundancy * (rowCycles + 4*estimateMissCycles(2*lineBytes))
		scratchBytes += termScratch + 2*lineBytes
	}
	if j.Dst.Rank() == 1 && (len(j.Terms) > 1 || j.Dst.DType != j.ComputeDType) { // the buffers hold the whole row
		scratchBytes += 2 * tileBytes
		cyclesPerVector += float64(len(j.Terms)) * 4 * estimateMissCycles(2*tileBytes)
	}
	cycles = cyclesPerVector * float64(j.Dst.Size()) * size / 64
	if j.transposesSource {
		transposeCycles, copyBytes := estimateTransposeCost(g, j.Terms[0].Src, j.Terms[0].Passes)
		cycles, scratchBytes = cycles+transposeCycles, scratchBytes+copyBytes
	}
	if j.transposesResult {
		transposeCycles, copyBytes := estimateTransposeCost(g, j.Dst, nil)
		cycles, scratchBytes = cycles+transposeCycles, scratchBytes+copyBytes
	}
	return cycles, scratchBytes
}

// estimateTransposeCost is estimateCost for making a row-major copy of each tile of v, with the halos of passes.
func estimateTransposeCost(g host.TileGrid, v array.View, passes []separable.Pass) (cycles, copyBytes float64) {
	side := slices.Clone(g.TileShape)
	for _, p := range passes {
		side[p.Axis] = min(side[p.Axis]+p.Width()-1, v.Shape[p.Axis])
	}
	runBytes := v.DType.Size()
	for _, axis := range slices.Backward(v.MemoryOrder()) {
		if runBytes *= side[axis]; side[axis] < v.Shape[axis] {
			break
		}
	}
	copyBytes = float64(array.Product(side) * v.DType.Size())
	cyclesPerVector := cyclesToTranspose + cyclesPerRun*64/float64(runBytes) + 4*estimateMissCycles(copyBytes)
	return cyclesPerVector * copyBytes * float64(g.Count()) / 64, copyBytes
}

// estimateMeanTaps returns the approximate number of additions for each output of a mean filter, and 0 for other
// passes.
func estimateMeanTaps(pass *separable.Pass) float64 { return float64(countTiers(pass.MeanWidth) * 6) }

// estimateMissCycles returns the additional cycles of a load from a working set of workingSetBytes.
func estimateMissCycles(workingSetBytes float64) float64 {
	if workingSetBytes <= privateCacheBytes {
		return 0
	}
	return 0.6 * min(math.Log2(workingSetBytes/privateCacheBytes), 8)
}
