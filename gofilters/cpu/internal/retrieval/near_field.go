package retrieval

import (
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op/retrieval"
)

// nearField holds the source amplitude and the recorded phase in the modulator plane, as row batches of real vectors.
type nearField[F simd.Float] struct {
	*fft.Driver
	width, pitch     int            // the modulator's column count, and the vectors in a row batch
	amplitude, phase vectorArray[F] // a uniform amplitude is a single vector
	isUniform        bool
}

func newNearField[F simd.Float](driver *fft.Driver, problem *retrieval.Problem) (n *nearField[F], err error) {
	height, width := problem.Phase.Shape[0], problem.Phase.Shape[1]
	n = &nearField[F]{Driver: driver, width: width, pitch: driver.RoundUpToLanes(width), isUniform: problem.Source == nil}
	if n.phase, err = newVectorArray[F](driver.Scratch, driver.CountBatches(height)*n.pitch); err != nil {
		return nil, err
	}
	clear(n.phase[(driver.CountBatches(height)-1)*n.pitch*driver.LaneCount:])
	if n.isUniform {
		n.amplitude = make([]F, driver.LaneCount)
		for lane := range n.amplitude {
			n.amplitude[lane] = F(math.Sqrt(problem.SourceScale))
		}
		return n, nil
	}
	if n.amplitude, err = newVectorArray[F](driver.Scratch, driver.CountBatches(height)*n.pitch); err != nil {
		return nil, err
	}
	clear(n.amplitude[(driver.CountBatches(height)-1)*n.pitch*driver.LaneCount:])
	return n, forEachRow(driver, *problem.Source, func(y int, row []float64) {
		amplitude := n.viewRow(n.amplitude, y)
		for x, intensity := range row {
			amplitude[x*driver.LaneCount] = F(retrieval.ComputeAmplitude(intensity, problem.SourceScale))
		}
	})
}

// viewRow returns the floats of batches from the first sample of row y on. Its samples are one vector apart.
func (n *nearField[F]) viewRow(batches vectorArray[F], y int) []F {
	return batches[y/n.LaneCount*n.pitch*n.LaneCount+y%n.LaneCount:]
}

// applySource replaces the amplitude of batch by the source amplitude. If recordsResult is set, it also stores the
// phase.
func (n *nearField[F]) applySource(batch *byte, rowBatch int, recordsResult bool) {
	field, amplitude := simd.ComplexOperand(batch), simd.FixedOperand(n.amplitude.at(0))
	if recordsResult {
		simd.ComputePhase.Select(host.Level, n.ComputeDType)(n.width, simd.RealOperand(n.phase.at(rowBatch*n.pitch)), field)
	}
	if !n.isUniform {
		amplitude = simd.RealOperand(n.amplitude.at(rowBatch * n.pitch))
	}
	simd.ImposeAmplitude.Select(host.Level, n.ComputeDType)(n.width, field, field, amplitude)
}

func (n *nearField[F]) writePhase(phase array.View) error {
	return n.ForEachBatch(n.CountBatches(phase.Shape[0]), func(w *fft.Worker, rowBatch int) {
		w.StoreRows(phase, rowBatch, n.phase.at(rowBatch*n.pitch))
	})
}
