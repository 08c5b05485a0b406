// Package retrieval runs iterative phase retrieval and phase quantisation on the CPU.
package retrieval

import (
	"cmp"
	"unsafe"

	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/retrieval"
)

// RunPhase runs o with FFTs, and sets its Outcome on success.
func RunPhase(executor host.Executor, o *retrieval.PhaseOp) error {
	return executor.WithWorkspace(func(w *host.Workspace) error {
		target, targetErr := computeStatistics(w, o.Target, o.Intensity.Shape, false)
		source, sourceErr := computeStatistics(w, o.Source, o.Phase.Shape, false)
		start, startErr := computeStatistics(w, o.Start, o.Phase.Shape, false)
		if err := cmp.Or(targetErr, sourceErr, startErr, o.Resolve(target, source, start)); err != nil {
			return err
		}
		driver, err := fft.NewDriver(executor, &w.Scratch, o.ComputeDType(), o.Intensity.Shape[0], o.Intensity.Shape[1])
		if err != nil {
			return err
		}
		outcome, err := host.SelectByDType(o.ComputeDType(), solvePhase[float32], solvePhase[float64])(driver, o)
		if err == nil {
			o.Outcome = outcome
		}
		return err
	}, o.Phase, o.Intensity)
}

// phaseSolver stores the field transformed along x only. The row pass completes the inverse FFT, applies the source
// amplitude and starts the forward FFT. The column pass completes the forward FFT, applies the far-field constraint and
// starts the inverse FFT.
type phaseSolver[F simd.Float] struct {
	*fft.Driver
	job   *retrieval.PhaseOp
	field fft.Field
	near  *nearField[F]
	far   *farField[F]
	// The far-field sample at (y, x) of the centred image is the float at index rowOffsets[y] + columnOffsets[x].
	rowOffsets, columnOffsets []int
}

func solvePhase[F simd.Float](driver *fft.Driver, o *retrieval.PhaseOp) (_ *plan.Outcome, err error) {
	s := &phaseSolver[F]{Driver: driver, job: o}
	height, width := driver.PlanY.Length, driver.PlanX.Length
	s.rowOffsets = computeFFTShiftOffsets(driver.PlanY, func(i int) int { return i * driver.LaneCount })
	s.columnOffsets = computeFFTShiftOffsets(driver.PlanX, func(i int) int {
		return i/driver.LaneCount*height*driver.LaneCount + i%driver.LaneCount
	})
	if s.field, err = driver.NewField(o.Phase.Shape[0]); err != nil {
		return nil, err
	}
	if s.near, err = newNearField[F](driver, &o.Problem); err != nil {
		return nil, err
	}
	if s.far, err = newFarField[F](driver.Scratch, &o.Problem, driver.CountBatches(width), height); err != nil {
		return nil, err
	}
	if err := s.normalizeTarget(); err != nil {
		return nil, err
	}
	return o.Solve(s, 1)
}

// computeFFTShiftOffsets maps each index of a centred spectrum to locateElement of the element that holds its
// frequency.
func computeFFTShiftOffsets(p *fft.Plan, locateElement func(element int) int) []int {
	offsets := make([]int, p.Length)
	for element, frequency := range p.Frequencies {
		offsets[(frequency+p.Length/2)%p.Length] = locateElement(element)
	}
	return offsets
}

// forEachSpectrumRow calls visit in parallel for each row of the centred image, in the storage order of the far field.
func (s *phaseSolver[F]) forEachSpectrumRow(visit func(y int, row []float64)) error {
	height := s.PlanY.Length
	return forEachRowBuffer(s.Executor, s.Scratch.Budget, s.job.Intensity.Shape, func(element int, row, _ []float64) {
		visit((s.PlanY.Frequencies[element]+height/2)%height, row)
	})
}

// normalizeTarget fills s.far.amplitude from the target intensity.
func (s *phaseSolver[F]) normalizeTarget() error {
	if s.job.Target == nil {
		clear(s.far.amplitude)
		return nil
	}
	return s.forEachSpectrumRow(func(y int, row []float64) {
		host.ReadRow(row, *s.job.Target, y)
		amplitude := s.far.amplitude[s.rowOffsets[y]:]
		for x, intensity := range row {
			amplitude[s.columnOffsets[x]] = F(retrieval.ComputeAmplitude(intensity, s.job.TargetScale))
		}
	})
}

// Initialize stores the initial phase, in turns, in s.near.phase, which iteration 0 overwrites.
func (s *phaseSolver[F]) Initialize(random optics.RandomPhase) error {
	s.far.reset()
	if s.job.Start != nil {
		return forEachRow(s.Driver, *s.job.Start, func(y int, row []float64) {
			turns := s.near.viewRow(s.near.phase, y)
			for x, phase := range row {
				turns[x*s.LaneCount] = F(retrieval.ConvertToTurns(phase))
			}
		})
	}
	return s.ForEachBatch(s.CountBatches(s.field.RowCount), func(_ *fft.Worker, rowBatch int) {
		turns, width, laneCount := s.near.viewRow(s.near.phase, rowBatch*s.LaneCount), s.near.width, s.LaneCount
		for x := range width {
			for lane := range laneCount {
				turns[x*laneCount+lane] = F(random.GetTurns((rowBatch*laneCount+lane)*width + x))
			}
		}
	})
}

func (s *phaseSolver[F]) Iterate(iteration, _ int) ([]retrieval.MetricSums, error) {
	recordsResult := s.job.Records(iteration)
	err := s.ForEachBatch(s.CountBatches(s.field.RowCount), func(w *fft.Worker, rowBatch int) {
		batch := s.field.RowBatch(rowBatch)
		if iteration == 0 {
			turns := simd.RealOperand(s.near.phase.at(rowBatch * s.near.pitch))
			simd.ComputePhasor.Select(host.Level, s.ComputeDType)(s.near.width, simd.ComplexOperand(batch), turns)
		} else {
			s.PlanX.Inverse(batch, w.FFTScratch)
		}
		s.near.applySource(batch, rowBatch, recordsResult)
		fft.Clear(batch, s.near.width, s.RoundUpToLanes(s.PlanX.Length))
		s.PlanX.Forward(batch, w.FFTScratch)
	})
	if err != nil {
		return nil, err
	}
	s.far.beginIteration(iteration, recordsResult, s.job.ComputeBeta(iteration))
	err = s.ForEachBatch(s.CountBatches(s.PlanX.Length), func(w *fft.Worker, columnBatch int) {
		s.GatherColumns(w.Batch, s.field, columnBatch)
		s.PlanY.Forward(w.Batch, w.FFTScratch)
		s.far.applyConstraint(w.Batch, columnBatch, w.Buffer)
		if iteration < s.job.Iterations {
			s.PlanY.Inverse(w.Batch, w.FFTScratch)
			s.ScatterColumns(s.field, columnBatch, w.Batch)
		}
	})
	return []retrieval.MetricSums{s.far.endIteration()}, err
}

func (s *phaseSolver[F]) WriteResult() ([]complex128, error) {
	dst := s.job.Intensity
	return nil, cmp.Or(s.near.writePhase(s.job.Phase), s.forEachSpectrumRow(func(y int, _ []float64) {
		row, intensity := unsafe.Add(dst.Data, y*dst.Strides[0]), s.far.intensity[s.rowOffsets[y]:]
		for x, offset := range s.columnOffsets {
			*(*F)(unsafe.Add(row, x*dst.Strides[1])) = intensity[offset]
		}
	}))
}
