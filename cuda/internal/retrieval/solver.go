package retrieval

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/retrieval"
)

var (
	// amplitudeKernel converts an intensity to an amplitude.
	amplitudeKernel = launch.NewKernel[realVariant, amplitudeArgs](sources, "phase_amplitude")
	// writeResultKernel writes the phase and the intensity of a hologram.
	writeResultKernel = launch.NewKernel[realVariant, writeResultArgs](sources, "phase_write_result")
)

const (
	metricSumCount     = int(unsafe.Sizeof(retrieval.MetricSums{}) / unsafe.Sizeof(float64(0)))
	maxBatchIterations = 256
)

type solverState struct {
	Efficiency, Rescale float64
	Counter, Stopped    uint32
	IterationCount      int
	MetricSums          [maxBatchIterations][metricSumCount]float64 // each row is a retrieval.MetricSums
}

type farFieldArgs struct {
	Amplitude, Intensity, Weights, History, PartialSums, State, Beta           unsafe.Pointer
	TotalPower, InverseTargetMax, TargetSquareSum, Tolerance, Exponent, Mixing float64
	FirstIteration, FirstRecorded, LastUnfrozen, FinalIteration                int
}

type modulatorArgs struct {
	Field, Source    unsafe.Pointer
	UniformAmplitude float64
	Height, Width    int
}

type farFieldLayout struct{ Height, Width, BatchWidth int }

// countPixels returns the size of an array with this layout, including the padding of its last column batch.
func (l farFieldLayout) countPixels() int {
	return l.Height * intmath.RoundUp(l.Width, max(l.BatchWidth, 1))
}

type amplitudeArgs struct {
	Amplitude unsafe.Pointer
	Intensity launch.Image
	Scale     float64
	Layout    farFieldLayout
}

type outputImage struct {
	Data             unsafe.Pointer
	StrideY, StrideX int
}

// newOutputImage describes a 2-D array on the GPU, or a 1-D array as one row.
func newOutputImage(v array.View) outputImage {
	return outputImage{v.Data, v.Strides[0], v.Strides[v.Rank()-1]}
}

type writeResultArgs struct {
	Phase, Intensity outputImage
	Modulator        modulatorArgs
	Recorded         unsafe.Pointer
	Scale            float64
	Layout           farFieldLayout
}

// baseSolver holds what the solvers for images and for spots share.
type baseSolver struct {
	*launch.Call
	problem      *retrieval.Problem
	computeDType array.DType
	modulator    modulatorArgs
	farField     farFieldArgs
	layout       farFieldLayout // of the far field
	hostState    []solverState  // one element: the latest download of farField.State
}

// newBaseSolver allocates the modulator plane and the far field, whose metrics are reduced from partialSumCount parts.
func newBaseSolver(
	c *launch.Call, p *retrieval.Problem, source launch.Image, layout farFieldLayout, partialSumCount int,
) *baseSolver {
	s := &baseSolver{
		Call: c, problem: p, computeDType: p.ComputeDType(), layout: layout, hostState: make([]solverState, 1),
	}
	height, width, pixelCount := p.Phase.Shape[0], p.Phase.Shape[1], layout.countPixels()
	s.modulator = modulatorArgs{
		Field: s.allocateFloats(2 * height * width), UniformAmplitude: math.Sqrt(p.SourceScale), Height: height, Width: width,
	}
	if source.Data != nil {
		s.modulator.Source = s.computeAmplitude(source, p.SourceScale, farFieldLayout{Height: height, Width: width})
	}
	f := &s.farField
	*f = farFieldArgs{
		Intensity: s.allocateFloats(pixelCount), PartialSums: s.allocateFloats(partialSumCount * metricSumCount),
		State:      c.AllocateScratch(len(array.AsBytes(s.hostState))),
		TotalPower: p.TotalPower, InverseTargetMax: 1 / p.TargetMax, TargetSquareSum: p.TargetSquareSum,
		Tolerance: p.Tolerance, Exponent: p.Exponent, Mixing: p.Mixing,
		FirstRecorded: p.Iterations, LastUnfrozen: p.LastUnfrozenIteration(), FinalIteration: p.Iterations,
	}
	if p.RecordsAll() {
		f.FirstRecorded = 0
	}
	if p.Method == plan.WeightedGS {
		f.Weights = s.allocateFloats(2 * pixelCount)
	}
	if p.Method == plan.WeightedGS || p.Method == plan.RAAR {
		f.History = s.allocateFloats(2 * pixelCount)
	}
	return s
}

func (s *baseSolver) allocateFloats(count int) unsafe.Pointer {
	return s.AllocateScratch(count * s.computeDType.Size())
}

// computeAmplitude returns a new array, with the given layout, of the amplitudes of scale * intensity.
func (s *baseSolver) computeAmplitude(intensity launch.Image, scale float64, layout farFieldLayout) unsafe.Pointer {
	args := amplitudeArgs{
		Amplitude: s.allocateFloats(layout.countPixels()), Intensity: intensity, Scale: scale, Layout: layout,
	}
	s.Launch(amplitudeKernel, realVariant{s.computeDType}, s.GetPixelGrid(layout.Height*layout.Width), &args)
	return args.Amplitude
}

// solve runs the problem on solver, whose iterations each cost as much as pixelsPerIteration pixel updates, and sets
// its Outcome. The host synchronises once per pixelsPerBatch pixel updates, to read the metric sums and call Poll.
func (s *baseSolver) solve(solver retrieval.Solver, pixelsPerIteration int) {
	const pixelsPerBatch = 1 << 31 // tens of milliseconds
	if s.Err != nil {
		return
	}
	outcome, err := s.problem.Solve(solver, min(intmath.CeilDiv(pixelsPerBatch, pixelsPerIteration), maxBatchIterations))
	if s.RecordError(err); s.Err == nil {
		s.problem.Outcome = outcome
	}
}

// downloadMetricSums waits for a batch of up to iterationCount iterations, and returns the sums of those that ran.
func (s *baseSolver) downloadMetricSums(iterationCount int) ([]retrieval.MetricSums, error) {
	state := &s.hostState[0]
	byteCount := int(unsafe.Offsetof(state.MetricSums)) + len(array.AsBytes(state.MetricSums[:iterationCount]))
	if s.DownloadSync(array.AsBytes(s.hostState)[:byteCount], s.farField.State); s.Err != nil {
		return nil, s.Err
	}
	return unsafe.Slice((*retrieval.MetricSums)(unsafe.Pointer(&state.MetricSums)), state.IterationCount), nil
}

// writeHologram writes the recorded iteration to the problem's Hologram.
func (s *baseSolver) writeHologram() {
	s.WithScope(func() {
		h := s.problem.Hologram
		phase, intensity := s.EnsureOnDevice(h.Phase), s.EnsureOnDevice(h.Intensity)
		grid := s.GetPixelGrid(max(h.Phase.Size(), h.Intensity.Size()))
		s.Launch(writeResultKernel, realVariant{s.computeDType}, grid, &writeResultArgs{
			Phase: newOutputImage(phase), Intensity: newOutputImage(intensity), Modulator: s.modulator,
			Recorded: s.farField.Intensity, Scale: 1 / s.problem.TotalPower, Layout: s.layout,
		})
		if h.Phase.Device == array.Host {
			s.Transfer(h.Phase, phase)
		}
		if h.Intensity.Device == array.Host {
			s.Transfer(h.Intensity, intensity)
		}
	})
}
