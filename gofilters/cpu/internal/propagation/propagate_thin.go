package propagation

import (
	"slices"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/propagation"
)

// isThin reports whether the fields are periodic, with too few long lines to fill the SIMD lanes or to occupy the
// workers.
func isThin(w *propagation.Plan, computeDType array.DType) bool {
	const minLength = 512
	size, laneCount := w.Grid.Size, simd.VectorBytes/computeDType.Size()
	lineCount, length := min(size[0], size[1]), max(size[0], size[1])
	if size != w.Grid.Field || w.Transfers[0][0].Form == propagation.Passband || length < minLength {
		return false
	}
	if lineCount > 2 && lineCount*length <= maxBatchedSamples { // these gain more from a batchPropagator
		return false
	}
	if fft.CountUsableLanes(length, laneCount) < laneCount && !fft.UsesBluestein(length) {
		// An fft.Line would leave lanes unused.
		return lineCount <= laneCount/2
	}
	return lineCount < 3*laneCount
}

// thinPropagator is a fieldPropagator whose lanes run along the long axis of a field. For a 1-D field,
// generalPropagator uses one lane and is up to 3 times slower than scipy.fft.
type thinPropagator struct {
	*fft.Driver
	linePool           *fft.Driver // at most one worker for each line, with scratch for longPlan
	order              []int       // the field's axes, with the long axis last
	shortPlan          *fft.Plan
	longPlan           *fft.Line
	blockLength        int       // the number of elements of each line that are loaded at a time
	spectrum, filtered fft.Field // a row batch for each line; they alias if there is one plane
	squaredSines       []float64 // for each lane of a line's spectrum
	step               float64   // the frequency step of squaredSines
}

func newThinPropagator(
	executor host.Executor, s *hostmem.Scratch, computeDType array.DType, w *propagation.Plan,
) (*thinPropagator, error) {
	const blockSamples, minBlockSamples = 4096, 128
	p := &thinPropagator{order: []int{0, 1}}
	if w.Grid.Size[0] > w.Grid.Size[1] {
		p.order = []int{1, 0}
	}
	lineCount, length := w.Grid.Size[p.order[0]], w.Grid.Size[p.order[1]]
	samplesPerLine := intmath.RoundUp(blockSamples/lineCount, minBlockSamples)
	batchLength := max(lineCount*samplesPerLine*array.Complex128.Size()/fft.ElementBytes, 2*blockLength)
	var err error
	if p.Driver, err = fft.NewWorkerPool(executor, s, computeDType, lineCount*length, batchLength); err != nil {
		return nil, err
	}
	if p.longPlan, err = fft.NewLine(s, length, computeDType, host.Level); err != nil {
		return nil, err
	}
	p.shortPlan, p.blockLength = fft.GetPlan(lineCount, computeDType, host.Level), samplesPerLine/p.LaneCount
	for i := range p.Workers {
		p.Workers[i].FFTScratch = host.TryAllocateBytes(s, p.shortPlan.ScratchBytes, &err)
	}
	linePool := *p.Driver
	linePool.Workers = slices.Clone(p.Workers[:min(len(p.Workers), lineCount)])
	for i := range linePool.Workers {
		linePool.Workers[i].FFTScratch = host.TryAllocateBytes(s, p.longPlan.ScratchBytes, &err)
	}
	p.linePool = &linePool
	allocateLines := func() fft.Field {
		pitch := (p.longPlan.Capacity | 1) * fft.ElementBytes // an odd pitch distributes the lines over the cache sets
		data := host.TryAllocateBytes(s, lineCount*pitch, &err)
		return fft.Field{Data: data, RowCount: lineCount * p.LaneCount, Pitch: pitch}
	}
	p.spectrum = allocateLines()
	p.squaredSines = host.TryAllocateSlice[float64](s, p.longPlan.SpectrumLength*p.LaneCount, &err)
	if p.filtered = p.spectrum; len(w.Transfers[0]) > 1 {
		p.filtered = allocateLines()
	}
	return p, err
}

func (p *thinPropagator) propagateField(
	src array.View, transfers []propagation.TransferFunction, dst func(plane int) array.View,
) error {
	err := p.forEachBlock(src, p.loadBlock)
	for plane := 0; plane < len(transfers) && err == nil; plane++ {
		if err = p.applyTransfer(&transfers[plane], plane == 0); err == nil {
			err = p.forEachBlock(dst(plane), p.storeBlock)
		}
	}
	return err
}

// forEachBlock calls visit in parallel for each block of v's lines, with the index of its first element.
func (p *thinPropagator) forEachBlock(v array.View, visit func(w *fft.Worker, block array.View, first int)) error {
	v, sampleCount := v.Transpose(p.order), p.blockLength*p.longPlan.UsedLanes
	return p.ForEachBatch(intmath.CeilDiv(v.Shape[1], sampleCount), func(w *fft.Worker, i int) {
		visit(w, v.Slice(1, i*sampleCount, min((i+1)*sampleCount, v.Shape[1])), i*p.blockLength)
	})
}

// viewStaging returns a view of w.Buffer with one sample in each used lane, and block with the same shape.
func (p *thinPropagator) viewStaging(w *fft.Worker, block array.View) (staged, reshaped array.View) {
	lineCount, usedLanes := block.Shape[0], p.longPlan.UsedLanes
	staged = host.DenseAt(w.Buffer, block.DType, []int{lineCount, p.blockLength * p.LaneCount})
	if usedLanes < p.LaneCount {
		staged = host.DenseAt(w.Buffer, block.DType, []int{lineCount, p.blockLength, p.LaneCount})
		block.Shape = []int{lineCount, block.Shape[1] / usedLanes, usedLanes}
		block.Strides = []int{block.Strides[0], usedLanes * block.Strides[1], block.Strides[1]}
	}
	staged.Shape = block.Shape
	return staged, block
}

func (p *thinPropagator) loadBlock(w *fft.Worker, block array.View, first int) {
	sampleCount := block.Shape[1] * p.LaneCount / p.longPlan.UsedLanes
	if hasUnusedLanes := p.longPlan.UsedLanes < p.LaneCount; hasUnusedLanes || block.Strides[1] != block.DType.Size() {
		staged, reshaped := p.viewStaging(w, block)
		if hasUnusedLanes { // stale subnormal numbers in the unused lanes would be slow
			clear(unsafe.Slice(w.Buffer, block.Shape[0]*staged.Strides[0]))
		}
		host.CopyTile(staged, reshaped)
		block = staged
	}
	for line := range block.Shape[0] {
		fft.LoadComplexVectors(fft.At(p.spectrum.RowBatch(line), first), w.Batch, p.ComputeDType,
			host.At((*byte)(block.Data), line*block.Strides[0]), block.DType, sampleCount)
	}
	p.transformShortAxis(w, p.spectrum, first, p.CountBatches(sampleCount), p.shortPlan.Forward)
}

func (p *thinPropagator) storeBlock(w *fft.Worker, block array.View, first int) {
	elementCount := intmath.CeilDiv(block.Shape[1], p.longPlan.UsedLanes)
	p.transformShortAxis(w, p.filtered, first, elementCount, p.shortPlan.Inverse)
	staged, reshaped := p.viewStaging(w, block)
	interleave := simd.InterleaveComplex.Select(host.Level, p.ComputeDType)
	for line := range block.Shape[0] {
		interleave(host.At(w.Buffer, line*staged.Strides[0]), fft.At(p.filtered.RowBatch(line), first), elementCount)
	}
	host.CopyTile(reshaped, staged)
}

// transformShortAxis transforms across the lines of f, at elementCount elements from index first on.
func (p *thinPropagator) transformShortAxis(
	w *fft.Worker, f fft.Field, first, elementCount int, transform func(_, _ *byte),
) {
	for i := first; i < first+elementCount && p.shortPlan.Length > 1; i++ {
		fft.CopyElements(w.Batch, fft.ElementBytes, fft.At(f.Data, i), f.Pitch, p.shortPlan.Length)
		transform(w.Batch, w.FFTScratch)
		fft.CopyElements(fft.At(f.Data, i), f.Pitch, w.Batch, fft.ElementBytes, p.shortPlan.Length)
	}
}

func (p *thinPropagator) tabulateSines(step float64) {
	frequencies := make([]int, p.LaneCount)
	for element := range p.longPlan.SpectrumLength {
		p.longPlan.FillFrequencies(element, frequencies)
		for lane, frequency := range frequencies {
			p.squaredSines[element*p.LaneCount+lane] = computeSquaredSine(frequency, p.longPlan.Length, step)
		}
	}
	p.step = step
}

// applyTransfer is generalPropagator.applyTransfer along the long axis.
func (p *thinPropagator) applyTransfer(t *propagation.TransferFunction, needsForward bool) error {
	if step := t.Step[p.order[1]]; step != p.step {
		p.tabulateSines(step)
	}
	evaluator, multiply := newTransferEvaluator(p.Driver, t), simd.AddProduct.Select(host.Level, p.ComputeDType)
	zeros := simd.FixedOperand(&make([]byte, fft.ElementBytes)[0])
	gain := simd.FixedOperand(simd.NewScalars(p.ComputeDType, 1/float64(p.shortPlan.Length*p.longPlan.Length)))
	return p.linePool.ForEachBatch(p.shortPlan.Length, func(w *fft.Worker, line int) {
		spectrum, filtered := p.spectrum.RowBatch(line), p.filtered.RowBatch(line)
		if needsForward {
			p.longPlan.Forward(spectrum, w.FFTScratch)
		}
		sine := []float64{computeSquaredSine(p.shortPlan.Frequencies[line], p.shortPlan.Length, t.Step[p.order[0]])}
		for first := 0; first < p.longPlan.SpectrumLength; first += blockLength {
			n := min(blockLength, p.longPlan.SpectrumLength-first)
			squaredSines := simd.Operand{
				Data: host.GetAddress(p.squaredSines[first*p.LaneCount:]), Step: float64LaneBytes(p.LaneCount),
			}
			evaluator.evaluate(w.Batch, w.Buffer, n, squaredSines, simd.FixedOperand(host.GetAddress(sine)))
			multiply(n, simd.ComplexOperand(fft.At(filtered, first)), zeros, simd.ComplexOperand(fft.At(spectrum, first)),
				simd.ComplexOperand(w.Batch), gain)
		}
		p.longPlan.Inverse(filtered, w.FFTScratch)
	})
}
