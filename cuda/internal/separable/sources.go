// Package separable runs FIR filters that are sums of separable terms on the GPU.
package separable

import (
	"embed"

	"gofilters/cuda/internal/launch"
	"gofilters/internal/op/separable"
)

//go:embed *.cu *.cuh
var files embed.FS

var sources = &launch.Sources{Files: files, Mirrors: map[string]launch.Mirrors{
	"axis_pass.cuh": {
		"LOAD_VALUE": separable.LoadValue, "LOAD_FINITE_VALUE": separable.LoadFiniteValue,
		"LOAD_FINITE_MASK": separable.LoadFiniteMask,
		"TAPS":             formTaps, "DIFFERENCES": formDifferences, "MEAN": formMean,
		"ABSOLUTE": stepAbsolute, "ADD": stepAdd, "DIVIDE": stepDivide, "HYPOT": stepHypot,
	},
	"lines.cuh": {"CHUNK": chunkLength},
	"taps.cu":   {"MAX_WEIGHT_BYTES": maxInlineWeightBytes},
	"short_axis.cu": {
		"THREADS": shortAxisThreads, "THREADS * OUTPUTS_PER_THREAD": shortAxisOutputsPerBlock,
		"MAX_LENGTH": chunkLength, "MAX_TAPS": shortAxisMaxTaps,
	},
	"cross_stencil.cu": {"THREADS": crossThreads, "THREADS * OUTPUTS_PER_THREAD": crossOutputsPerBlock},
}}
