package retrieval

import (
	"math"
	"slices"
	"unsafe"

	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/retrieval"
)

// vectorArray is an array of SIMD vectors, viewed as floats.
type vectorArray[F simd.Float] []F

func newVectorArray[F simd.Float](s *hostmem.Scratch, vectorCount int) (vectorArray[F], error) {
	return host.AllocateSlice[F](s, vectorCount*countLanes[F]())
}

func viewVectorArray[F simd.Float](data *byte, vectorCount int) vectorArray[F] {
	return unsafe.Slice((*F)(unsafe.Pointer(data)), vectorCount*countLanes[F]())
}

func countLanes[F simd.Float]() int { return simd.VectorBytes / int(unsafe.Sizeof(F(0))) }

// at returns the address of the vector at index vector.
func (a vectorArray[F]) at(vector int) *byte {
	return (*byte)(unsafe.Pointer(&a[vector*countLanes[F]()]))
}

// farField measures the line batches of a far field and applies the method's constraint to them. Its arrays store the
// batches consecutively.
type farField[F simd.Float] struct {
	*retrieval.Problem
	batchLength int // in elements

	amplitude, intensity vectorArray[F]
	weights              vectorArray[F] // a vector of weights, then a vector of their step sizes, for each element
	isZeroRun            []bool         // for each weightRunLength elements, whether the target has no positive value
	savedField           vectorArray[F] // complex: the previous field of RAAR, or the field whose phase is frozen
	batchSums            []retrieval.MetricSums

	previousSums                 retrieval.MetricSums // of the last completed iteration
	iteration                    int
	recordsResult                bool
	metricScalars, updateScalars simd.Operand // the scalars of simd.AccumulateMetrics, and of the method's routine
}

// metricVectorCount is the number of fields in retrieval.MetricSums, each of which is accumulated in a vector.
const metricVectorCount = 7

func newFarField[F simd.Float](
	s *hostmem.Scratch, problem *retrieval.Problem, batchCount, batchLength int,
) (*farField[F], error) {
	f := &farField[F]{Problem: problem, batchLength: batchLength, batchSums: make([]retrieval.MetricSums, batchCount)}
	vectorsPerElement := map[*vectorArray[F]]int{&f.amplitude: 1, &f.intensity: 1}
	switch problem.Method {
	case plan.WeightedGS:
		vectorsPerElement[&f.weights], vectorsPerElement[&f.savedField] = 2, 2
		f.isZeroRun = make([]bool, batchCount*intmath.CeilDiv(batchLength, weightRunLength))
	case plan.RAAR:
		vectorsPerElement[&f.savedField] = 2
	}
	for vectors, count := range vectorsPerElement {
		var err error
		if *vectors, err = newVectorArray[F](s, count*batchCount*batchLength); err != nil {
			return nil, err
		}
	}
	clear(f.amplitude[(batchCount-1)*batchLength*countLanes[F]():]) // the lanes beyond the last column stay zero
	return f, nil
}

func (f *farField[F]) reset() {
	f.previousSums = retrieval.MetricSums{SignalPower: f.TotalPower, WeightSquareSum: f.TotalPower}
}

// beginIteration sets the parameters of iteration.
func (f *farField[F]) beginIteration(iteration int, recordsResult bool, beta float64) {
	newScalars := func(values ...float64) simd.Operand {
		return simd.FixedOperand(simd.NewScalars(f.ComputeDType(), values...))
	}
	f.iteration, f.recordsResult = iteration, recordsResult
	f.metricScalars = newScalars(f.previousSums.SignalPower/f.TotalPower, 1/f.TargetMax)
	switch f.Method {
	case plan.WeightedGS:
		efficiency := max(f.previousSums.SignalPower/f.TotalPower, retrieval.MinAmplitude)
		maxStep := float64(retrieval.MaxStep)
		if iteration == 1 {
			efficiency, maxStep = 1, 1
		}
		f.updateScalars = newScalars(math.Sqrt(f.TotalPower/f.previousSums.WeightSquareSum), -f.Exponent/2, 1/efficiency,
			maxStep)
	case plan.RAAR:
		f.updateScalars = newScalars(beta)
	case plan.MRAF:
		f.updateScalars = newScalars(f.Mixing)
	}
}

// endIteration returns the metric sums of the iteration. It adds the batches in index order, so that the result is
// independent of scheduling.
func (f *farField[F]) endIteration() retrieval.MetricSums {
	f.previousSums = retrieval.EmptyMetricSums
	for _, sums := range f.batchSums {
		f.previousSums.Add(sums)
	}
	if f.iteration == 0 {
		f.previousSums.WeightSquareSum = f.TotalPower
	}
	return f.previousSums
}

// applyConstraint measures batch and replaces it by the constrained far field. buffer must hold metricVectorCount
// vectors.
func (f *farField[F]) applyConstraint(batch *byte, batchIndex int, buffer *byte) {
	first, computeDType, laneCount := batchIndex*f.batchLength, f.ComputeDType(), countLanes[F]()
	field, amplitude := simd.ComplexOperand(batch), simd.RealOperand(f.amplitude.at(first))
	sums := viewVectorArray[F](buffer, metricVectorCount)
	clear(sums)
	for lane := range laneCount {
		sums[laneCount+lane] = F(retrieval.EmptyMetricSums.MinRatio)
	}
	simd.AccumulateMetrics.Select(host.Level, computeDType)(f.batchLength, field, amplitude, f.metricScalars,
		simd.FixedOperand(buffer))
	if f.recordsResult {
		simd.ComputeIntensity.Select(host.Level, computeDType)(f.batchLength, simd.RealOperand(f.intensity.at(first)), field,
			simd.FixedOperand(simd.NewScalars(computeDType, 1/f.TotalPower)))
	}
	switch f.Method {
	case plan.WeightedGS:
		f.updateWeights(batch, batchIndex, simd.FixedOperand(buffer))
	case plan.RAAR:
		if f.iteration == 0 {
			f.saveField(batch, first, f.batchLength)
		}
		simd.UpdateRAAR.Select(host.Level, computeDType)(f.batchLength, field, simd.ComplexOperand(f.savedField.at(2*first)),
			amplitude, f.updateScalars)
	case plan.MRAF:
		simd.UpdateMRAF.Select(host.Level, computeDType)(f.batchLength, field, amplitude, f.updateScalars)
	default:
		simd.ImposeAmplitude.Select(host.Level, computeDType)(f.batchLength, field, field, amplitude)
	}
	total := retrieval.EmptyMetricSums
	for lane := range laneCount {
		getSum := func(vector int) float64 { return float64(sums[vector*laneCount+lane]) }
		total.Add(retrieval.MetricSums{
			SignalPower: getSum(0), MinRatio: getSum(1), MaxRatio: getSum(2), ResidualSquareSum: getSum(3),
			ResidualTargetSum: getSum(4), Twilight: getSum(5), WeightSquareSum: getSum(6),
		})
	}
	f.batchSums[batchIndex] = total
}

func (f *farField[F]) saveField(batch *byte, first, elementCount int) {
	copy(unsafe.Slice(f.savedField.at(2*first), elementCount*fft.ElementBytes),
		unsafe.Slice(batch, elementCount*fft.ElementBytes))
}

// weightRunLength is the number of elements that weighted GS processes at a time. It skips the runs in which the target
// is zero, which are usually the majority.
const weightRunLength = 32

func (f *farField[F]) updateWeights(batch *byte, batchIndex int, sums simd.Operand) {
	runCount, computeDType := intmath.CeilDiv(f.batchLength, weightRunLength), f.ComputeDType()
	for run := range runCount {
		start, isZeroRun := run*weightRunLength, &f.isZeroRun[batchIndex*runCount+run]
		first, n := batchIndex*f.batchLength+start, min(weightRunLength, f.batchLength-start)
		field, amplitude := simd.ComplexOperand(fft.At(batch, start)), simd.RealOperand(f.amplitude.at(first))
		if f.iteration == 0 {
			*isZeroRun = !slices.ContainsFunc(viewVectorArray[F](amplitude.Data, n), func(a F) bool { return a > 0 })
		}
		if *isZeroRun {
			fft.Clear(field.Data, 0, n)
			continue
		}
		weights, phase := simd.ComplexOperand(f.weights.at(2*first)), field
		if f.iteration == 0 {
			simd.InitializeWeights.Select(host.Level, computeDType)(n, weights, amplitude)
		} else {
			simd.UpdateWeights.Select(host.Level, computeDType)(n, weights, field, amplitude, f.updateScalars, sums)
		}
		switch {
		case f.iteration == f.LastUnfrozenIteration():
			f.saveField(field.Data, first, n)
		case f.iteration > f.LastUnfrozenIteration():
			phase = simd.ComplexOperand(f.savedField.at(2 * first))
		}
		simd.ImposeAmplitude.Select(host.Level, computeDType)(n, field, phase, weights)
	}
}
