// Package integral computes summed-area tables, and looks up box sums in them, on the GPU.
package integral

import (
	"embed"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/scan"
)

//go:embed *.cu *.cuh
var files embed.FS

var sources = &launch.Sources{
	Files:   files,
	Imports: []*launch.Sources{scan.Sources},
	Mirrors: map[string]launch.Mirrors{
		"integral_plane.cu": {"ROWS": tileRows, "COLUMNS": tileColumns, "RUN": laneColumns, "STAGED_ROWS": stagedRows},
		"box_sums.cu":       {"THREADS": boxSumThreads},
	},
}
