package retrieval

import (
	"errors"
	"unsafe"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/retrieval"
)

var (
	// initializeKernel begins a restart.
	initializeKernel = launch.NewKernel[realVariant, initializeArgs](sources, "phase_initialize")
	// stepKernel runs half of an iteration, between two cuFFT calls.
	stepKernel = launch.NewKernel[stepVariant, stepArgs](sources, "phase_step")
	// fusedKernel runs a batch of iterations, including their transforms.
	fusedKernel = launch.NewKernel[fusedVariant, fusedArgs](sources, "phase_fused")
)

type initializeArgs struct {
	Modulator modulatorArgs
	State     unsafe.Pointer
	Phase     launch.Image
	RandomKey optics.RandomPhase
}

type stepVariant struct {
	Real   array.DType
	Method plan.Method // 0 for the modulator's constraint
}

type stepArgs struct {
	Field                    unsafe.Pointer
	Modulator                modulatorArgs
	FarField                 farFieldArgs
	Height, Width, Iteration int
}

type fusedVariant struct {
	Real               array.DType
	Method             plan.Method
	RadicesY, RadicesX fft.Radices
	Lines, Threads     int  // lines per block, and threads per line
	MinBlocks          int  // that must fit on a multiprocessor
	Padded             bool // whether the grid has padding beyond the modulator, or a partial row batch
	HasSource          bool // whether the source amplitude is not uniform
	SharesTwiddles     bool // whether the twiddle factors are copied to shared memory
}

// getSharedBytes returns the dynamic shared memory that a block needs.
func (v fusedVariant) getSharedBytes() int {
	twiddleCount := 0
	if v.SharesTwiddles {
		twiddleCount = v.RadicesX.TwiddleCount()
		if v.RadicesY.Staged() != v.RadicesX.Staged() {
			twiddleCount += v.RadicesY.TwiddleCount()
		}
	}
	exchangeSize := v.Lines * max(v.RadicesX.ExchangeSize(), v.RadicesY.ExchangeSize())
	return (intmath.RoundUp(twiddleCount, 16) + exchangeSize) * v.Real.Complex().Size()
}

type fusedArgs struct {
	Field, FactorsX, FactorsY unsafe.Pointer
	Modulator                 modulatorArgs
	FarField                  farFieldArgs
	LastIteration             int
}

// RunPhase runs o. It returns when the search has ended, even if the arrays are on the GPU. If the driver rejects the
// fused kernel's cooperative launch, it starts again with cuFFT.
func RunPhase(e launch.Executor, o *retrieval.PhaseOp) error {
	err := solvePhase(e, o, true)
	if errors.Is(err, launch.ErrCooperativeLaunch) {
		return solvePhase(e, o, false)
	}
	return err
}

func solvePhase(e launch.Executor, o *retrieval.PhaseOp, mayFuse bool) error {
	return e.Run(func(c *launch.Call) {
		target, source, start := c.StageImage(o.Target), c.StageImage(o.Source), c.StageImage(o.Start)
		statistics := computeStatistics(c, launch.NewReductionArgs(target, o.Intensity.Shape),
			launch.NewReductionArgs(source, o.Phase.Shape), launch.NewReductionArgs(start, o.Phase.Shape))
		if c.RecordError(o.Resolve(statistics[0], statistics[1], statistics[2])); c.Err != nil {
			return
		}
		height, width := o.Intensity.Shape[0], o.Intensity.Shape[1]
		s := &phaseSolver{operation: o, start: start}
		if mayFuse {
			s.fused, s.fusedGrid = planFusedKernel(c, o)
		}
		layout := farFieldLayout{Height: height, Width: width, BatchWidth: width}
		rowCount, partialSumCount := height, c.GetPixelGrid(height*width).Blocks
		if s.isFused() {
			layout.BatchWidth = s.fused.Lines
			rowCount, partialSumCount = intmath.RoundUp(o.Phase.Shape[0], s.fused.Lines), intmath.CeilDiv(width, s.fused.Lines)
		}
		s.baseSolver = newBaseSolver(c, &o.Problem, source, layout, partialSumCount)
		s.farField.Amplitude = s.computeAmplitude(target, o.TargetScale, layout)
		s.field = c.AllocateArray(s.computeDType.Complex(), []int{rowCount, width})
		s.solve(s, height*width)
	})
}

// phaseSolver implements retrieval.Solver with fusedKernel if that supports the grid, and otherwise with cuFFT.
type phaseSolver struct {
	*baseSolver
	operation *retrieval.PhaseOp
	start     launch.Image
	field     array.View
	fused     fusedVariant
	fusedGrid launch.Grid
}

func (s *phaseSolver) isFused() bool { return s.fusedGrid.Blocks > 0 }

// planFusedKernel returns the variant and the grid of fusedKernel for o. The grid has no blocks if o should use cuFFT.
func planFusedKernel(c *launch.Call, o *retrieval.PhaseOp) (v fusedVariant, grid launch.Grid) {
	height, width := o.Intensity.Shape[0], o.Intensity.Shape[1]
	if o.Target == nil { // a single transform is not worth compiling a kernel for its shape
		return v, grid
	}
	v, ok := getTunedVariant(tuningProblem{height, width, o.ComputeDType(), c.MaxSharedBytes})
	if !ok || height*width < fft.MinFusedSamples && (v.RadicesY.UsesBluestein() || v.RadicesX.UsesBluestein()) {
		return v, grid
	}
	v.Method, v.HasSource = o.Method, o.Source != nil
	v.Padded = o.Phase.Size() < height*width || height%v.Lines != 0
	grid = launch.Grid{Threads: v.Lines * v.Threads, SharedBytes: v.getSharedBytes()}
	// One extra block without a row batch, if it can be resident, finishes each iteration while the others start the next.
	rowBatchCount, columnBatchCount := intmath.CeilDiv(o.Phase.Shape[0], v.Lines), intmath.CeilDiv(width, v.Lines)
	grid.Blocks = min(c.CountResidentBlocks(fusedKernel, v, grid), max(rowBatchCount+1, columnBatchCount))
	return v, grid
}

func (s *phaseSolver) Initialize(random optics.RandomPhase) error {
	s.Launch(initializeKernel, realVariant{s.computeDType}, s.GetPixelGrid(s.modulator.Height*s.modulator.Width),
		&initializeArgs{Modulator: s.modulator, State: s.farField.State, Phase: s.start, RandomKey: random})
	return s.Err
}

func (s *phaseSolver) Iterate(first, last int) ([]retrieval.MetricSums, error) {
	s.WithScope(func() {
		s.farField.FirstIteration = first
		if s.operation.Method == plan.RAAR {
			beta := make([]float64, last+1-first)
			for i := range beta {
				beta[i] = s.operation.ComputeBeta(first + i)
			}
			s.farField.Beta = s.UploadTable(array.AsBytes(beta))
		}
		if s.isFused() {
			s.launchFusedIterations(last)
			return
		}
		for iteration := first; iteration <= last; iteration++ {
			s.launchIterationWithCuFFT(iteration)
		}
	})
	return s.downloadMetricSums(last + 1 - first)
}

func (s *phaseSolver) launchFusedIterations(last int) {
	s.LaunchCooperative(fusedKernel, s.fused, s.fusedGrid, &fusedArgs{
		Field: s.field.Data, Modulator: s.modulator, FarField: s.farField, LastIteration: last,
		FactorsX: fft.GetFactorTable(s.Call, s.fused.RadicesX, s.computeDType),
		FactorsY: fft.GetFactorTable(s.Call, s.fused.RadicesY, s.computeDType),
	})
}

func (s *phaseSolver) launchIterationWithCuFFT(iteration int) {
	height, width := s.layout.Height, s.layout.Width
	args := stepArgs{
		Field: s.field.Data, Modulator: s.modulator, FarField: s.farField, Height: height, Width: width, Iteration: iteration,
	}
	grid := s.GetPixelGrid(height * width)
	if iteration > 0 {
		fft.TransformInPlace(s.Call, s.field, true)
	}
	s.Launch(stepKernel, stepVariant{Real: s.computeDType}, grid, &args)
	fft.TransformInPlace(s.Call, s.field, false)
	s.Launch(stepKernel, stepVariant{Real: s.computeDType, Method: s.operation.Method}, grid, &args)
}

func (s *phaseSolver) WriteResult() ([]complex128, error) {
	s.writeHologram()
	return nil, s.Err
}
