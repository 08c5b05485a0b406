package retrieval

import (
	"cmp"
	"math"
	"math/cmplx"
	"unsafe"

	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/retrieval"
)

// RunSpot runs o with direct sums over its spots, and sets its Outcome on success.
func RunSpot(executor host.Executor, o *retrieval.SpotOp) error {
	return executor.WithWorkspace(func(w *host.Workspace) error {
		source, err := computeStatistics(w, o.Source, o.Phase.Shape, true)
		if err := cmp.Or(err, o.Resolve(source)); err != nil {
			return err
		}
		// A worker's buffers hold a row batch or a vector for each spot, plus the excess outputs of the last matrix product.
		batchLength := max(o.Phase.Shape[1], len(o.Ramps)) + simd.ComplexProductOutputs
		sampleCount := o.Phase.Size() * intmath.CeilDiv(len(o.Ramps), 8)
		driver, err := fft.NewWorkerPool(executor, &w.Scratch, o.ComputeDType(), sampleCount, batchLength)
		if err != nil {
			return err
		}
		outcome, err := host.SelectByDType(o.ComputeDType(), solveSpots[float32], solveSpots[float64])(driver, o)
		if err == nil {
			o.Outcome = outcome
		}
		return err
	}, o.Phase, o.Intensity)
}

// spotSolver computes the forward and the inverse sum of an iteration as matrix products, one row batch at a time, so
// the modulator's field is never stored.
type spotSolver[F simd.Float] struct {
	*fft.Driver
	job                      *retrieval.SpotOp
	spotCount, rowBatchCount int
	near                     *nearField[F]
	far                      *farField[F]

	rampsY vectorArray[F] // for each row batch and spot, the complex vector of the phase ramp along y
	// The phase ramps along x as scalars of simd.MultiplyComplexMatrix, whose outputs are columns for rampsX and spots
	// for conjugateRampsX.
	rampsX, conjugateRampsX [][simd.ComplexProductOutputs][2]F
	partialFields           [][2]F         // the contribution of each row batch to each spot's field
	coefficients            [][2]F         // of the next iteration
	spotFields              vectorArray[F] // the far field
}

func solveSpots[F simd.Float](driver *fft.Driver, o *retrieval.SpotOp) (*plan.Outcome, error) {
	spotCount, rowBatchCount, width := len(o.Ramps), driver.CountBatches(o.Phase.Shape[0]), o.Phase.Shape[1]
	s := &spotSolver[F]{
		Driver: driver, job: o, spotCount: spotCount, rowBatchCount: rowBatchCount, coefficients: make([][2]F, spotCount),
	}
	var errs [7]error
	s.near, errs[0] = newNearField[F](driver, &o.Problem)
	s.far, errs[1] = newFarField[F](driver.Scratch, &o.Problem, 1, driver.CountBatches(spotCount))
	s.rampsY, errs[2] = newVectorArray[F](driver.Scratch, 2*rowBatchCount*spotCount)
	s.rampsX, errs[3] = host.AllocateSlice[[simd.ComplexProductOutputs][2]F](driver.Scratch,
		intmath.CeilDiv(width, simd.ComplexProductOutputs)*spotCount)
	s.conjugateRampsX, errs[4] = host.AllocateSlice[[simd.ComplexProductOutputs][2]F](driver.Scratch,
		intmath.CeilDiv(spotCount, simd.ComplexProductOutputs)*width)
	s.partialFields, errs[5] = host.AllocateSlice[[2]F](driver.Scratch, rowBatchCount*spotCount)
	s.spotFields, errs[6] = newVectorArray[F](driver.Scratch, 2*driver.CountBatches(spotCount))
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if err := s.tabulateRamps(); err != nil {
		return nil, err
	}
	return o.Solve(s, 1)
}

// tabulateRamps computes the phase ramps and the target amplitudes. Rows and columns beyond the modulator are zero.
func (s *spotSolver[F]) tabulateRamps() error {
	height, width := s.job.Phase.Shape[0], s.job.Phase.Shape[1]
	clear(s.rampsY)
	clear(s.rampsX)
	clear(s.conjugateRampsX)
	return s.ForEachBatch(s.spotCount, func(_ *fft.Worker, n int) {
		s.far.amplitude[n] = F(s.job.Amplitudes[n])
		for y := range height {
			sin, cos := math.Sincos(2 * math.Pi * s.job.Ramps[n][0].ComputeTurns(y, height))
			offset := (y/s.LaneCount*s.spotCount+n)*2*s.LaneCount + y%s.LaneCount
			s.rampsY[offset], s.rampsY[offset+s.LaneCount] = F(cos), F(sin)
		}
		for x := range width {
			sin, cos := math.Sincos(2 * math.Pi * s.job.Ramps[n][1].ComputeTurns(x, width))
			s.rampsX[x/simd.ComplexProductOutputs*s.spotCount+n][x%simd.ComplexProductOutputs] = [2]F{F(cos), F(sin)}
			s.conjugateRampsX[n/simd.ComplexProductOutputs*width+x][n%simd.ComplexProductOutputs] = [2]F{F(cos), F(-sin)}
		}
	})
}

// locateSpot returns the index of spot's real part in a complex array of the far field. The imaginary part is one
// vector later.
func (s *spotSolver[F]) locateSpot(spot int) int {
	return spot/s.LaneCount*2*s.LaneCount + spot%s.LaneCount
}

func (s *spotSolver[F]) Initialize(random optics.RandomPhase) error {
	s.far.reset()
	clear(s.far.weights)
	clear(s.far.savedField)
	for n, c := range s.job.ComputeInitialCoefficients(random) {
		s.coefficients[n] = [2]F{F(real(c)), F(imag(c))}
		i := s.locateSpot(n)
		s.far.weights[i], s.far.weights[i+s.LaneCount] = F(cmplx.Abs(c)), F(s.job.GetInitialStep())
		s.far.savedField[i], s.far.savedField[i+s.LaneCount] = F(real(c)), F(imag(c))
	}
	return nil
}

func (s *spotSolver[F]) Iterate(iteration, _ int) ([]retrieval.MetricSums, error) {
	recordsResult := s.job.Records(iteration)
	err := s.ForEachBatch(s.rowBatchCount, func(w *fft.Worker, rowBatch int) {
		s.processRowBatch(w, rowBatch, recordsResult)
	})
	if err != nil {
		return nil, err
	}
	clear(s.spotFields)
	for n := range s.spotCount {
		var re, im float64
		for rowBatch := range s.rowBatchCount {
			partial := s.partialFields[rowBatch*s.spotCount+n]
			re, im = re+float64(partial[0]), im+float64(partial[1])
		}
		s.spotFields[s.locateSpot(n)], s.spotFields[s.locateSpot(n)+s.LaneCount] = F(re), F(im)
	}
	s.far.beginIteration(iteration+1, recordsResult, 0)
	s.far.applyConstraint(s.spotFields.at(0), 0, s.Workers[0].Buffer)
	for n := 0; n < s.spotCount && iteration < s.job.Iterations; n++ {
		s.coefficients[n] = [2]F{s.spotFields[s.locateSpot(n)], s.spotFields[s.locateSpot(n)+s.LaneCount]}
	}
	return []retrieval.MetricSums{s.far.endIteration()}, nil
}

// processRowBatch computes one row batch of the hologram, and its contribution to each spot's field.
func (s *spotSolver[F]) processRowBatch(w *fft.Worker, rowBatch int, recordsResult bool) {
	multiplyMatrix, width := simd.MultiplyComplexMatrix.Select(host.Level, s.ComputeDType), s.near.width
	ramps := s.rampsY.at(2 * rowBatch * s.spotCount)
	coefficients := simd.Operand{Data: (*byte)(unsafe.Pointer(&s.coefficients[0])), Step: 2 * s.ComputeDType.Size()}
	simd.MultiplyByScalars.Select(host.Level, s.ComputeDType)(s.spotCount, simd.ComplexOperand(w.Buffer),
		simd.ComplexOperand(ramps), coefficients)
	for x := 0; x < width; x += simd.ComplexProductOutputs {
		multiplyMatrix(fft.At(w.Batch, x), w.Buffer,
			(*byte)(unsafe.Pointer(&s.rampsX[x/simd.ComplexProductOutputs*s.spotCount])), s.spotCount)
	}
	s.near.applySource(w.Batch, rowBatch, recordsResult)
	for n := 0; n < s.spotCount; n += simd.ComplexProductOutputs {
		multiplyMatrix(fft.At(w.Buffer, n), w.Batch,
			(*byte)(unsafe.Pointer(&s.conjugateRampsX[n/simd.ComplexProductOutputs*width])), width)
	}
	rowSums, y := viewVectorArray[F](w.Buffer, 2*s.spotCount), viewVectorArray[F](ramps, 2*s.spotCount)
	for n := range s.spotCount {
		var re, im F
		for i, laneCount := 2*n*s.LaneCount, s.LaneCount; i < (2*n+1)*laneCount; i++ {
			re = re + rowSums[i]*y[i] + rowSums[i+laneCount]*y[i+laneCount]
			im = im + rowSums[i+laneCount]*y[i] - rowSums[i]*y[i+laneCount]
		}
		s.partialFields[rowBatch*s.spotCount+n] = [2]F{re, im}
	}
}

func (s *spotSolver[F]) WriteResult() ([]complex128, error) {
	dst, c := s.job.Intensity, make([]complex128, s.spotCount)
	for n, parts := range s.coefficients {
		*(*F)(unsafe.Add(dst.Data, n*dst.Strides[0])) = s.far.intensity[n]
		c[n] = complex(float64(parts[0]), float64(parts[1]))
	}
	return s.job.ConvertToGains(c), s.near.writePhase(s.job.Phase)
}
