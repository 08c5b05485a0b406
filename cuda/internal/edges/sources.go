// Package edges runs Canny's edge detector and its stages on the GPU.
package edges

import (
	"embed"

	"gofilters/cuda/internal/launch"
	"gofilters/internal/op/edges"
)

//go:embed *.cu *.cuh
var files embed.FS

var sources = &launch.Sources{Files: files, Mirrors: map[string]launch.Mirrors{
	"edge_input.cuh":       {"BAND": bandRows},
	"gradient_scanner.cuh": {"STRIP": stripColumns, "LANE_COLUMNS": vectorWidth},
	"forest.cuh":           {"sizeof(Cell)": cellBytes},
	"edge_mark.cu": {
		"SECTOR_SUPPRESSION": edges.SectorSuppression, "INTERPOLATED_SUPPRESSION": edges.InterpolatedSuppression,
		"NO_SUPPRESSION": edges.NoSuppression, "SECTOR_SLOPE": edges.SectorSlope,
	},
	"edge_link.cu":  {"THREADS": threadsPerBlock},
	"edge_write.cu": {"THREADS": threadsPerBlock},
	"edge_pixels.cu": {
		"APPLY_MASK": stageApplyMask, "NORMALIZE_BLUR": stageNormalizeBlur, "SUPPRESS": stageSuppress,
		"THREADS": threadsPerBlock, "ROWS": rowsPerThread,
	},
	"edge_sample.cu":     {"THREADS": threadsPerBlock, "SEGMENT_WIDTH": edges.SegmentWidth},
	"edge_thresholds.cu": {"32 * WARPS": thresholdThreads},
	"edge_quantile.cu":   {"DIGIT_BITS": digitBits, "sizeof(Selection)": selectionBytes},
}}
