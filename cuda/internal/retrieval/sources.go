// Package retrieval runs iterative phase retrieval and phase quantisation on the GPU.
package retrieval

import (
	"embed"
	"reflect"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/retrieval"
)

//go:embed *.cu *.cuh
var files embed.FS

var sources = &launch.Sources{Files: files, Imports: []*launch.Sources{fft.Sources}, Mirrors: map[string]launch.Mirrors{
	"retrieval.cuh": {
		"GS": plan.GS, "RAAR": plan.RAAR, "WEIGHTED_GS": plan.WeightedGS, "MRAF": plan.MRAF,
		"TWILIGHT_DARK": retrieval.TwilightDark, "TWILIGHT_LIGHT": retrieval.TwilightLight,
		"MIN_AMPLITUDE": retrieval.MinAmplitude, "PHASE_EPSILON": retrieval.PhaseEpsilon,
		"MAX_RATIO": retrieval.MaxRatio, "MIN_WEIGHT": retrieval.MinWeight, "FREE_AMPLITUDE": retrieval.FreeAmplitude,
		"STEP_DECREASE": retrieval.StepDecrease, "STEP_INCREASE": retrieval.StepIncrease,
		"MIN_STEP": retrieval.MinStep, "MAX_STEP": retrieval.MaxStep,
		"SolverState": reflect.TypeFor[solverState](), "HostMetricSums": reflect.TypeFor[retrieval.MetricSums](),
	},
	"image_statistics.cu": {"ImageStatistics": reflect.TypeFor[retrieval.ImageStatistics]()},
	"spots.cuh": {
		"TILE": spotTileSide, "GROUP": spotGroupSize, "PhaseRamp": reflect.TypeFor[retrieval.PhaseRamp](),
		"TABLES_THREADS": spotTablesThreads, "ITERATION_THREADS": spotIterationThreads, "UPDATE_THREADS": spotUpdateThreads,
	},
}}

// realVariant is the variant of a kernel that depends only on the real compute dtype.
type realVariant struct{ Real array.DType }
