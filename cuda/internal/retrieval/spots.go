package retrieval

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/retrieval"
)

var (
	// spotTablesKernel tabulates the phase ramps of the spots.
	spotTablesKernel = launch.NewKernel[realVariant, spotArgs](sources, "spot_tables")
	// spotIterationKernel computes the modulator's field and its contributions to the spots.
	spotIterationKernel = launch.NewKernel[realVariant, spotArgs](sources, "spot_iteration")
	// spotTensorCoreKernel is spotIterationKernel on tensor cores.
	spotTensorCoreKernel = launch.NewKernel[spotTensorCoreVariant, spotArgs](sources, "spot_tensor_core")
	// spotUpdateKernel computes the next coefficients of the spots.
	spotUpdateKernel = launch.NewKernel[realVariant, spotArgs](sources, "spot_update")
)

const (
	spotTileSide, spotGroupSize                                = 32, 8
	spotTablesThreads, spotIterationThreads, spotUpdateThreads = 256, 128, 512
	minTensorCoreCapability                                    = 75
)

type spotTensorCoreVariant struct {
	Real      array.DType // must be array.Float32
	HasSource bool        // whether the source amplitude is not uniform
}

type rampTable struct {
	Full, Half        unsafe.Pointer
	Pitch, GroupCount int
}

type spotArgs struct {
	AlongY, AlongX, Weighted, Transposed rampTable
	Ramps, Coefficients, PartialFields   unsafe.Pointer
	Modulator                            modulatorArgs
	FarField                             farFieldArgs
	MaxAmplitude, InitialStep            float64
	SpotCount, TileCount, Iteration      int
}

// RunSpots runs o. It returns when the search has ended, even if the arrays are on the GPU.
func RunSpots(e launch.Executor, o *retrieval.SpotOp) error {
	return e.Run(func(c *launch.Call) {
		source := c.StageImage(o.Source)
		statistics := computeStatistics(c, launch.NewReductionArgs(source, o.Phase.Shape))[0]
		if c.RecordError(o.Resolve(statistics)); c.Err != nil {
			return
		}
		spotCount := len(o.Ramps)
		s := &spotSolver{
			baseSolver: newBaseSolver(c, &o.Problem, source, farFieldLayout{Height: 1, Width: spotCount}, spotCount),
			operation:  o,
		}
		s.buildTables(math.Sqrt(statistics.Max * o.SourceScale))
		s.solve(s, o.Phase.Size()*intmath.CeilDiv(spotCount, 32))
	})
}

// spotSolver implements retrieval.Solver. Its iteration k is a launch over the modulator, followed by an update of the
// spots that is iteration k + 1 of the far field.
type spotSolver struct {
	*baseSolver
	operation *retrieval.SpotOp
	args      spotArgs
}

// usesTensorCores reports whether the iterations that are not recorded run on tensor cores.
func (s *spotSolver) usesTensorCores() bool {
	return s.computeDType == array.Float32 && s.Capability >= minTensorCoreCapability
}

// buildTables sets s.args and fills its ramp tables. maxAmplitude is the maximum of the source amplitude.
func (s *spotSolver) buildTables(maxAmplitude float64) {
	const blockSide = 2 * spotTileSide
	spotCount := len(s.operation.Ramps)
	paddedCount := intmath.RoundUp(spotCount, spotGroupSize)
	allocateTable := func(extent int, hasFullPrecision bool) rampTable {
		t := rampTable{Pitch: intmath.RoundUp(extent, blockSide), GroupCount: paddedCount / spotGroupSize}
		if hasFullPrecision {
			t.Full = s.allocateFloats(2 * paddedCount * t.Pitch)
		}
		if s.usesTensorCores() {
			t.Half = s.allocateFloats(paddedCount * t.Pitch)
		}
		return t
	}
	s.farField.Amplitude = s.UploadTable(launch.EncodeFloats(s.operation.Amplitudes, s.computeDType))
	s.farField.FinalIteration++
	a := &s.args
	*a = spotArgs{
		AlongY: allocateTable(s.modulator.Height, true), AlongX: allocateTable(s.modulator.Width, true),
		Weighted: allocateTable(s.modulator.Height, true), Transposed: allocateTable(s.modulator.Width, false),
		Ramps: s.UploadTable(array.AsBytes(s.operation.Ramps)), Coefficients: s.allocateFloats(2 * spotCount),
		Modulator: s.modulator, FarField: s.farField,
		MaxAmplitude: maxAmplitude, InitialStep: s.operation.GetInitialStep(), SpotCount: spotCount,
	}
	a.TileCount = a.AlongY.Pitch / spotTileSide * (a.AlongX.Pitch / spotTileSide)
	a.PartialFields = s.allocateFloats(2 * paddedCount * a.TileCount)
	grid := launch.Grid{Blocks: paddedCount, Threads: spotTablesThreads}
	s.Launch(spotTablesKernel, realVariant{s.computeDType}, grid, a)
}

func (s *spotSolver) updateSpots(iteration int) {
	s.args.Iteration = iteration
	grid := launch.Grid{Blocks: s.args.SpotCount, Threads: spotUpdateThreads}
	s.Launch(spotUpdateKernel, realVariant{s.computeDType}, grid, &s.args)
}

func (s *spotSolver) Initialize(random optics.RandomPhase) error {
	coefficients := s.operation.ComputeInitialCoefficients(random)
	parts := unsafe.Slice((*float64)(unsafe.Pointer(&coefficients[0])), 2*len(coefficients))
	s.UploadBytes(s.args.Coefficients, launch.EncodeFloats(parts, s.computeDType))
	s.updateSpots(0)
	return s.Err
}

func (s *spotSolver) Iterate(first, last int) ([]retrieval.MetricSums, error) {
	s.args.FarField.FirstIteration = first + 1
	grid := launch.NewLinearGrid(s.args.TileCount*launch.WarpSize, spotIterationThreads)
	for iteration := first; iteration <= last; iteration++ {
		s.args.Iteration = iteration
		if s.usesTensorCores() && !s.operation.Records(iteration) {
			s.Launch(spotTensorCoreKernel, spotTensorCoreVariant{s.computeDType, s.operation.Source != nil}, grid, &s.args)
		} else {
			s.Launch(spotIterationKernel, realVariant{s.computeDType}, grid, &s.args)
		}
		s.updateSpots(iteration + 1)
	}
	return s.downloadMetricSums(last + 1 - first)
}

func (s *spotSolver) WriteResult() ([]complex128, error) {
	s.writeHologram()
	coefficients := make([]complex128, s.args.SpotCount)
	if s.computeDType == array.Float64 {
		s.DownloadSync(array.AsBytes(coefficients), s.args.Coefficients)
		return s.operation.ConvertToGains(coefficients), s.Err
	}
	single := make([]complex64, len(coefficients))
	s.DownloadSync(array.AsBytes(single), s.args.Coefficients)
	for i, z := range single {
		coefficients[i] = complex128(z)
	}
	return s.operation.ConvertToGains(coefficients), s.Err
}
