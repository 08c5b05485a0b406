package propagation

import (
	"math"
	"slices"
	"sync"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/propagation"
)

var encodeRoutines = [...]*simd.Routines[func(iterationCount int, dst, src, columns, row, parameters simd.Operand)]{
	plan.EncodePhase: &simd.EncodePhase, plan.EncodeDoublePhase: &simd.EncodeDoublePhase,
	plan.EncodeAmplitude: &simd.EncodeAmplitude, plan.EncodeReal: &simd.EncodeReal,
	plan.EncodeImaginary: &simd.EncodeImaginary, plan.EncodeBurckhardt: &simd.EncodeBurckhardt,
	plan.EncodeInterference: &simd.EncodeInterference, plan.EncodeBinary: &simd.EncodeBinary,
}

// RunEncode runs o.
func RunEncode(executor host.Executor, o *propagation.EncodeOp) error {
	dst, src, c := o.Dst, o.Src, o.EncodePlan
	return executor.WithWorkspace(func(w *host.Workspace) (err error) {
		if unfiltered := src; c.BandFilter == nil {
			src, err = w.CopyIfOverlapping(dst, src)
		} else if src, err = w.AllocateTemporary(c.ComputeDType.Complex(), src.Shape); err == nil {
			err = propagate(executor, w.Scratch.Budget, src, unfiltered, c.BandFilter)
		}
		e := encoder{w, *c, simd.VectorBytes / c.ComputeDType.Size()}
		if err == nil && e.Peak == 0 {
			err = e.findPeak(src)
		}
		switch {
		case err != nil:
			return err
		case c.DiffusesError:
			return e.dither(dst, src)
		}
		return e.encodeField(dst, src, c.OutputScale)
	}, dst, src)
}

type encoder struct {
	*host.Workspace
	propagation.EncodePlan
	laneCount int
}

func (e *encoder) dither(dst, src array.View) error {
	levels, err := e.AllocateTemporary(e.ComputeDType, src.Shape)
	if err == nil {
		err = e.encodeField(levels, src, 1)
	}
	if err != nil {
		return err
	}
	return host.SelectByDType(e.ComputeDType, diffuseErrors[float32], diffuseErrors[float64])(e.Workspace, dst, levels,
		e.OutputScale)
}

// loadChunk converts the samples of field in [first, stop), or the first chunk of them, to complex vectors at the start
// of buffer.
func (e *encoder) loadChunk(buffer, field *byte, dtype array.DType, first, stop int) (n, vectorCount int) {
	n = min(stop-first, host.ChunkBytes/e.ComputeDType.Size())
	fft.LoadComplexVectors(buffer, host.At(buffer, 2*host.ChunkBytes), e.ComputeDType, host.At(field, first*dtype.Size()),
		dtype, n)
	return n, intmath.CeilDiv(n, e.laneCount)
}

// findPeak sets e.Peak to the maximum magnitude of src. If the squared magnitudes overflow or underflow the compute
// dtype, it repeats the reduction on the scaled field.
func (e *encoder) findPeak(src array.View) error {
	minSquare, scale := host.SelectByDType(e.ComputeDType, 0x1p-100, 0x1p-800), 1.0
	square, err := e.findMaxSquare(src, scale)
	if err == nil && (square < minSquare || math.IsInf(square, 1)) {
		if scale = host.SelectByDType(e.ComputeDType, 0x1p96, 0x1p768); square > 1 {
			scale = 1 / scale
		}
		square, err = e.findMaxSquare(src, scale)
	}
	e.Peak = math.Sqrt(square) / scale
	return err
}

func (e *encoder) findMaxSquare(src array.View, scale float64) (maxSquare float64, err error) {
	var mutex sync.Mutex
	updateMax := simd.UpdateMaxSquaredMagnitude.Select(host.Level, e.ComputeDType)
	factor := simd.FixedOperand(simd.NewScalars(e.ComputeDType, scale))
	host.OrderAxesByFirst(&src)
	err = e.ForEachDenseTile(nil, []array.View{src}, func(t host.DenseTile) {
		var maxima [simd.VectorBytes]byte
		for first := 0; first < t.SampleCount; {
			n, vectorCount := e.loadChunk(t.Buffer, t.Src[0], src.DType, first, t.SampleCount)
			updateMax(vectorCount, simd.FixedOperand(&maxima[0]), simd.ComplexOperand(t.Buffer), factor)
			first += n
		}
		host.LoadChunk(t.Buffer, &maxima[0], e.ComputeDType, 0, e.laneCount)
		mutex.Lock()
		defer mutex.Unlock()
		maxSquare = max(maxSquare, slices.Max(host.SliceAt[float64](t.Buffer, e.laneCount)))
	})
	return maxSquare, err
}

func (e *encoder) encodeField(dst, src array.View, scale float64) error {
	height, width := src.Shape[src.Rank()-2], src.Shape[src.Rank()-1]
	isShiftInvariant := e.Carrier == [2]float64{} && e.Formula != plan.EncodeDoublePhase
	if isShiftInvariant {
		height, width = 1, 1
		host.OrderAxesByFirst(&src, &dst)
	}
	last, size := src.Rank()-1, dst.DType.Size()
	rows, err := e.tabulateCarrier(0, height, 1)
	if err != nil {
		return err
	}
	columns, err := e.tabulateCarrier(1, intmath.CeilDiv(width, e.laneCount), e.laneCount)
	if err != nil {
		return err
	}
	if isShiftInvariant {
		rows.Step, columns.Step = 0, 0
	}
	parameters := simd.FixedOperand(simd.NewScalars(e.ComputeDType, 1/max(e.Peak, e.MinPeak()), scale, e.WrapLimit,
		e.Threshold))
	encode := encodeRoutines[e.Formula].Select(host.Level, e.ComputeDType)
	store := host.Level.Conversion(dst.DType, e.ComputeDType).Store
	return e.ForEachDenseTile(&dst, []array.View{src}, func(t host.DenseTile) {
		length, pattern := t.Extent[last], host.At(t.Buffer, 2*host.ChunkBytes)
		if isShiftInvariant {
			length = t.SampleCount
		}
		for row := range t.SampleCount / length {
			y := t.Start[max(last-1, 0)] + row%t.Extent[max(last-1, 0)]
			for x := 0; x < length; {
				first := row*length + x
				n, vectorCount := e.loadChunk(t.Buffer, t.Src[0], src.DType, first, (row+1)*length)
				columnCarrier := simd.Operand{
					Data: host.At(columns.Data, (t.Start[last]+x)/e.laneCount*columns.Step), Step: columns.Step,
				}
				encode(vectorCount, simd.RealOperand(pattern), simd.ComplexOperand(t.Buffer), columnCarrier,
					simd.FixedOperand(host.At(rows.Data, y*rows.Step)), parameters)
				store(host.At(t.Dst, first*size), size, pattern, e.ComputeDType.Size(), n)
				x += n
			}
		}
	})
}

// tabulateCarrier returns the carrier wave along axis. Each iteration of the operand holds indicesPerIteration cosines,
// sines and alternating signs.
func (e *encoder) tabulateCarrier(axis, iterationCount, indicesPerIteration int) (simd.Operand, error) {
	values, err := host.AllocateSlice[float64](&e.Scratch, 3*iterationCount*indicesPerIteration)
	if err != nil {
		return simd.Operand{}, err
	}
	for i := range iterationCount * indicesPerIteration {
		entry, turns := values[i/indicesPerIteration*3*indicesPerIteration+i%indicesPerIteration:], float64(i)*e.Carrier[axis]
		entry[indicesPerIteration], entry[0] = math.Sincos(2 * math.Pi * (turns - math.Round(turns)))
		entry[2*indicesPerIteration] = float64(1 - 2*(i%2))
	}
	table, err := host.ConvertToScratch(&e.Scratch, values, e.ComputeDType)
	return simd.Operand{Data: table, Step: 3 * indicesPerIteration * e.ComputeDType.Size()}, err
}
