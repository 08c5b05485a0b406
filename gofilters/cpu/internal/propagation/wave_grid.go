package propagation

import (
	"iter"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/propagation"
)

// waveGrid applies transfer functions to the column batches of a spectrum.
//
// Phases reach millions of turns, so they are computed in float64 and reduced modulo one turn before the conversion to
// the compute dtype.
type waveGrid struct {
	*fft.Driver
	height, width int // of the fields
	// squares holds the squared frequency or position of each element, along y and along x.
	squares [2][]float64
	// upperHalf holds the upper half of an even transfer function, transformed along x only.
	upperHalf    fft.Field
	buffers      []waveBuffers
	zeros        simd.Operand
	gain         simd.Operand // normalises a transform followed by its inverse
	storeFloat64 simd.Convert
}

// waveBuffers is the scratch of one worker.
type waveBuffers struct {
	response     *byte // a column batch
	dispersion   *byte // a float64 for each sample of a column batch
	float64Block *byte // a block of float64 elements
	phasors      *byte // two blocks
	scalars      *byte // up to eight float64 values
}

// blockLength is the number of elements that pass through several formulas while they are in the L1 cache.
const blockLength = 48

func newWaveGrid(
	executor host.Executor, s *hostmem.Scratch, computeDType array.DType, grid propagation.Grid,
) (*waveGrid, error) {
	driver, err := fft.NewDriver(executor, s, computeDType, grid.Size[0], grid.Size[1])
	if err != nil {
		return nil, err
	}
	g := &waveGrid{
		Driver: driver, height: grid.Field[0], width: grid.Field[1], buffers: make([]waveBuffers, len(driver.Workers)),
		zeros:        simd.FixedOperand(&make([]byte, fft.ElementBytes)[0]),
		gain:         simd.FixedOperand(simd.NewScalars(computeDType, 1/float64(grid.SampleCount()))),
		storeFloat64: host.Level.Conversion(computeDType, array.Float64).Store,
	}
	for axis, size := range grid.Size {
		if g.squares[axis], err = host.AllocateSlice[float64](s, g.RoundUpToLanes(size)); err != nil {
			return nil, err
		}
	}
	batchBytes := g.RoundUpToLanes(max(grid.Size[0], grid.Size[1])) * fft.ElementBytes
	blockBytes := blockLength * fft.ElementBytes
	for i := range g.buffers {
		data, err := s.Get(2*batchBytes + 4*blockBytes + simd.VectorBytes)
		if err != nil {
			return nil, err
		}
		blocks := host.At(data, 2*batchBytes)
		g.buffers[i] = waveBuffers{
			data, host.At(data, batchBytes), blocks, host.At(blocks, 2*blockBytes), host.At(blocks, 4*blockBytes),
		}
	}
	return g, nil
}

func newScalarOperand(values []float64) simd.Operand {
	return simd.Operand{Data: host.GetAddress(values), Step: array.Float64.Size()}
}

// prepareTransfer computes the tables for t, and for the transfer functions that can be fused with it.
func (g *waveGrid) prepareTransfer(t *propagation.TransferFunction) error {
	switch t.Form {
	case propagation.Passband:
	case propagation.PurePhase:
		for axis, axisPlan := range []*fft.Plan{g.PlanY, g.PlanX} {
			clear(g.squares[axis])
			for i, frequency := range axisPlan.Frequencies {
				g.squares[axis][i] = computeSquaredSine(frequency, axisPlan.Length, t.Step[axis])
			}
		}
	default:
		return g.tabulateUpperHalf(t)
	}
	return nil
}

// prepareColumnBatch computes the buffers of w for columnBatch. prepareTransfer must have been called with t.
func (g *waveGrid) prepareColumnBatch(w *fft.Worker, t *propagation.TransferFunction, columnBatch int) {
	buffers := &g.buffers[w.Index]
	switch t.Form {
	case propagation.Passband:
		g.fillPassband(buffers.response, t.Band, columnBatch)
	case propagation.PurePhase:
		squaresX := host.GetAddress(g.squares[1][columnBatch*g.LaneCount:])
		step := float64LaneBytes(g.LaneCount)
		for _, m := range g.PlanY.MirrorRanges {
			for half := 0; half < step; half += simd.VectorBytes {
				simd.ComputeDispersion.Select(host.Level, array.Float64)(m.Count,
					simd.Operand{Data: host.At(buffers.dispersion, m.First*step+half), Step: step},
					simd.FixedOperand(host.At(squaresX, half)), newScalarOperand(g.squares[0][m.First:]))
			}
		}
	default:
		g.GatherColumns(w.Buffer, g.upperHalf, columnBatch)
		expandEvenSpectrum(buffers.response, w.Buffer, g.PlanY, t.IsSpatial[0], w.FFTScratch)
	}
}

// elementRange is count consecutive elements of a column batch, ascending if step is 1 and descending if it is -1.
type elementRange struct{ first, count, step int }

func (s elementRange) operand(batch *byte) simd.Operand {
	return simd.Operand{Data: fft.At(batch, s.first), Step: s.step * fft.ElementBytes}
}

// addFiltered sets the column batch dst to total + src * t. total may be nil, for zero.
func (g *waveGrid) addFiltered(w *fft.Worker, dst, total, src *byte, t *propagation.TransferFunction) {
	buffers, addProduct := &g.buffers[w.Index], simd.AddProduct.Select(host.Level, g.ComputeDType)
	add := func(s elementRange, factors *byte) {
		totals := g.zeros
		if total != nil {
			totals = s.operand(total)
		}
		addProduct(s.count, s.operand(dst), totals, s.operand(src), simd.ComplexOperand(factors), g.gain)
	}
	if t.Form != propagation.PurePhase {
		add(elementRange{0, g.PlanY.Length, 1}, buffers.response)
		return
	}
	for s := range g.iteratePhasorRanges(buffers, t) {
		add(s, buffers.phasors)
	}
}

// addLayerPair adds the column batch src, which holds two layers, to the two sums of a paired propagation.Rendering.
func (g *waveGrid) addLayerPair(w *fft.Worker, re, im, src *byte, pair []propagation.TransferFunction) {
	buffers, add := &g.buffers[w.Index], simd.AddLayerPair.Select(host.Level, g.ComputeDType)
	factors := simd.ComplexOperand(buffers.phasors)
	secondFactors := simd.ComplexOperand(fft.At(buffers.phasors, blockLength))
	for s := range g.iteratePhasorRanges(buffers, &pair[0], &pair[1]) {
		add(s.count, s.operand(re), s.operand(im), s.operand(src), factors, secondFactors, g.gain)
	}
}

// iteratePhasorRanges yields the ranges of a column batch, with the values of one or two PurePhase transfer functions
// in buffers.phasors. Opposite frequencies share the values.
func (g *waveGrid) iteratePhasorRanges(
	buffers *waveBuffers, transfers ...*propagation.TransferFunction,
) iter.Seq[elementRange] {
	return func(yield func(elementRange) bool) {
		for _, m := range g.PlanY.MirrorRanges {
			for offset := 0; offset < m.Count; offset += blockLength {
				ascending := elementRange{m.First + offset, min(blockLength, m.Count-offset), 1}
				for i, t := range transfers {
					g.fillPhasors(fft.At(buffers.phasors, i*blockLength), buffers, t, ascending)
				}
				if !yield(ascending) || m.Mirror != m.First && !yield(elementRange{m.Mirror - offset, ascending.count, -1}) {
					return
				}
			}
		}
	}
}

func (g *waveGrid) fillPhasors(dst *byte, buffers *waveBuffers, t *propagation.TransferFunction, s elementRange) {
	*(*[2]float64)(unsafe.Pointer(buffers.scalars)) = [2]float64{t.Distance, t.Carrier}
	step := float64LaneBytes(g.LaneCount)
	simd.ComputePhaseLag.Select(host.Level, array.Float64)(s.count*step/simd.VectorBytes,
		simd.RealOperand(buffers.float64Block), simd.RealOperand(host.At(buffers.dispersion, s.first*step)),
		simd.FixedOperand(buffers.scalars))
	turns := fft.At(buffers.float64Block, blockLength) // after the float64 phases
	g.storeFloat64(turns, g.ComputeDType.Size(), buffers.float64Block, array.Float64.Size(), s.count*g.LaneCount)
	simd.ComputePhasor.Select(host.Level, g.ComputeDType)(s.count, simd.ComplexOperand(dst), simd.RealOperand(turns))
}

// tabulateUpperHalf fills g.upperHalf.
func (g *waveGrid) tabulateUpperHalf(t *propagation.TransferFunction) (err error) {
	if g.upperHalf.Data == nil {
		if g.upperHalf, err = g.NewField(g.PlanY.Length/2 + 1); err != nil {
			return err
		}
	}
	for axis, squares := range g.squares {
		for i := range squares {
			x := float64(i) * t.Step[axis]
			squares[i] = x * x
		}
	}
	evaluator := newTransferEvaluator(g.Driver, t)
	return g.ForEachBatch(g.CountBatches(g.upperHalf.RowCount), func(w *fft.Worker, rowBatch int) {
		float64Block := g.buffers[w.Index].float64Block
		squaresY := simd.FixedOperand(host.GetAddress(g.squares[0][rowBatch*g.LaneCount:]))
		for first, end := 0, g.PlanX.Length/2+1; first < end; first += blockLength {
			evaluator.evaluate(fft.At(w.Batch, first), float64Block, min(blockLength, end-first), squaresY,
				newScalarOperand(g.squares[1][first:]))
		}
		expandEvenSpectrum(g.upperHalf.RowBatch(rowBatch), w.Batch, g.PlanX, t.IsSpatial[1], w.FFTScratch)
	})
}

// expandEvenSpectrum writes the spectrum of an even function to dst, given its first half as positions if isSpatial is
// set, and otherwise as frequencies.
func expandEvenSpectrum(dst, half *byte, axisPlan *fft.Plan, isSpatial bool, scratch *byte) {
	for i, index := range axisPlan.Frequencies {
		if isSpatial {
			index = i
		}
		*fft.ElementAt(dst, i) = *fft.ElementAt(half, foldIndex(index, axisPlan.Length))
	}
	if isSpatial {
		axisPlan.Forward(dst, scratch)
	}
}

// fillPassband writes the response of band for columnBatch.
func (g *waveGrid) fillPassband(batch *byte, band propagation.IndexBand, columnBatch int) {
	var gains [simd.VectorBytes / 4]float64
	for lane := range min(g.LaneCount, g.PlanX.Length-columnBatch*g.LaneCount) {
		if band.Axis == 0 || band.Contains(g.PlanX.Frequencies[columnBatch*g.LaneCount+lane], g.PlanX.Length) {
			gains[lane] = 1
		}
	}
	var passbandElement [2][simd.VectorBytes]byte
	g.storeFloat64(&passbandElement[0][0], g.ComputeDType.Size(), host.GetAddress(gains[:]), array.Float64.Size(),
		g.LaneCount)
	fft.Clear(batch, 0, g.PlanY.Length)
	for i, frequency := range g.PlanY.Frequencies {
		if band.Axis == 1 || band.Contains(frequency, g.PlanY.Length) {
			*fft.ElementAt(batch, i) = passbandElement
		}
	}
}
