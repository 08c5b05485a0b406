package propagation

import (
	"math"
	"slices"
	"sync"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
)

// fusedVariants holds the variants of the fused kernels for one grid.
type fusedVariants struct {
	rows, columns, multiPlaneColumns, layerRows fusedVariant
	layerColumns                                [2]fusedVariant // for single layers, and for pairs
}

// maxBlocksPerRowGroup is the number of blocks among which the layers of the same rows are divided. With one block, the
// last wave leaves most of the GPU idle.
const maxBlocksPerRowGroup = 2

// tuningProblem determines a fusedVariants.
type tuningProblem struct {
	size           [2]int
	isPadded       [2]bool
	computeDType   array.DType
	maxSharedBytes int
}

var tunedVariants sync.Map // tuningProblem to *fusedVariants

// getTunedVariants returns the variants for transformCount transforms on g, or nil if they should use cuFFT.
func (g *deviceGrid) getTunedVariants(transformCount int) *fusedVariants {
	if transformCount*g.SampleCount() < fft.MinFusedSamples {
		return nil
	}
	isPadded := [2]bool{g.Size[0] >= 2*g.Field[0], g.Size[1] >= 2*g.Field[1]}
	p := tuningProblem{g.Size, isPadded, g.computeDType, g.MaxSharedBytes}
	variants, ok := tunedVariants.Load(p)
	if !ok {
		variants, _ = tunedVariants.LoadOrStore(p, p.tuneVariants())
	}
	return variants.(*fusedVariants)
}

// registerBudget counts the floats that a kernel keeps in registers in addition to the transform's: per sample of the
// field, per frequency of the spectrum, and per thread.
type registerBudget struct{ perSample, perFrequency, perThread int }

// tuneVariants returns nil if one of the kernels has no variant for p.
func (p tuningProblem) tuneVariants() *fusedVariants {
	const y, x = 0, 1
	ok := true
	tuneKernel := func(axis int, budget registerBudget) (v fusedVariant) {
		if ok {
			v, ok = p.tuneAxis(axis, budget)
		}
		return v
	}
	variants := &fusedVariants{
		layerRows:         tuneKernel(x, registerBudget{perSample: 2, perThread: 16}),
		rows:              tuneKernel(x, registerBudget{perThread: 20}),
		columns:           tuneKernel(y, registerBudget{perThread: 20}),
		multiPlaneColumns: tuneKernel(y, registerBudget{perFrequency: 2, perThread: 8}),
		layerColumns: [2]fusedVariant{
			tuneKernel(y, registerBudget{perFrequency: 4}), tuneKernel(y, registerBudget{perFrequency: 6}),
		},
	}
	if !ok {
		return nil
	}
	return variants
}

func (p tuningProblem) tuneAxis(axis int, budget registerBudget) (fusedVariant, bool) {
	const minLength, maxLength, minBlockThreads, maxLines, maxRadix = 32, 8192, 128, 16, 24
	const registerFileSize, minRegisters = 1 << 16, 64
	length, rowCount := p.size[axis], p.size[0]
	if length < minLength || length > maxLength {
		return fusedVariant{}, false
	}
	if p.isPadded[0] {
		rowCount /= 2
	}
	radices := fft.FactorLength(length, maxRadix, p.computeDType, budget.estimateCost)
	stages := radices.Stages()
	stagedLength := array.Product(stages)
	if radices == 0 || stagedLength > maxLength {
		return fusedVariant{}, false
	}
	v := fusedVariant{
		Real: p.computeDType, Radices: radices, Lines: 2,
		TiledRows: intmath.RoundUp(rowCount, tileSide), Padded: p.isPadded[axis],
	}
	samplesPerThread := 16 // if the radices allow it
	if budget.perFrequency > 0 {
		samplesPerThread = 12
	}
	for _, radix := range stages {
		v.Threads = max(v.Threads, intmath.CeilDiv(stagedLength/radix, max(samplesPerThread/radix, 1)))
	}
	for v.Lines*v.Threads < minBlockThreads && v.Lines < maxLines {
		v.Lines *= 2
	}
	slotCount := radices.CountSlots(v.Threads)
	frequencyCount := fft.CountStageSlots(stagedLength, stages[len(stages)-1], v.Threads)
	extraFloats := budget.perSample*slotCount/(1+boolToInt(v.Padded)) + budget.perFrequency*frequencyCount
	if radices.UsesBluestein() { // the line fills half of the slots
		extraFloats = (budget.perSample + budget.perFrequency) * (slotCount/2 + 1)
	}
	floatCount := 2*max(slotCount, slices.Max(stages)) + extraFloats + budget.perThread
	registerCount := max(floatCount*p.computeDType.Size()/4&^7, minRegisters) // rounded down: a few spills cost little
	countResidentBlocks := func() int {
		registersPerBlock := intmath.RoundUp(v.Lines*v.Threads, launch.WarpSize) * registerCount
		return min(registerFileSize/registersPerBlock, p.maxSharedBytes/v.getSharedBytes(true))
	}
	// A compute-bound kernel gains more from a second resident block than from accessing whole memory sectors.
	for v.Lines > 1 && countResidentBlocks() < 1+boolToInt(budget.perFrequency > 0) {
		v.Lines /= 2
	}
	v.MinBlocks = countResidentBlocks()
	return v, v.MinBlocks > 0
}

// estimateCost requires descending radices. It prefers few stages, then a last stage that keeps most threads busy, and
// then few registers.
func (b registerBudget) estimateCost(stages []int) float64 {
	const maxCheapRadix, minLastRadix = 16, 8
	smallRadices := slices.DeleteFunc(slices.Clone(stages), fft.IsLargePrime)
	if !slices.IsSortedFunc(smallRadices, func(a, b int) int { return b - a }) {
		return math.Inf(1)
	}
	first, last := stages[0], stages[len(stages)-1]
	return float64(200*len(stages) + 20*max(first-maxCheapRadix, 0) + 20*max(minLastRadix-last, 0) +
		2*first + min(b.perFrequency, 4)*last)
}
