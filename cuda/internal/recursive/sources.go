// Package recursive runs IIR filters on the GPU.
package recursive

import (
	"embed"

	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/scan"
	"gofilters/internal/op/recursive"
)

//go:embed *.cu *.cuh
var files embed.FS

var sources = &launch.Sources{
	Files:   files,
	Imports: []*launch.Sources{scan.Sources},
	Mirrors: map[string]launch.Mirrors{
		"state_space.cuh": {"CHUNK": recursive.ChunkLength},
		"recursive_lines.cu": {
			"WHOLE_LINES": sourceWholeLines, "HALO": sourceHalo, "ZERO_STATE": sourceZeroState, "CARRIED": sourceCarried,
		},
		"recursive_carry.cu": {"THREADS": carryThreads},
		"recursive_plane.cu": {"COLUMNS": planeColumns},
	},
}
