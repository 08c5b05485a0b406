package launch

import (
	"embed"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/border"
)

//go:embed *.cu *.cuh
var files embed.FS

// SharedSources holds the headers that every kernel may include, and the kernels of this package.
var SharedSources = &Sources{Files: files, Mirrors: map[string]Mirrors{
	"sample.cuh": {
		"BOOL": array.Bool, "INT8": array.Int8, "UINT8": array.Uint8, "INT16": array.Int16, "UINT16": array.Uint16,
		"INT32": array.Int32, "UINT32": array.Uint32, "INT64": array.Int64, "UINT64": array.Uint64,
		"FLOAT16": array.Float16, "FLOAT32": array.Float32, "FLOAT64": array.Float64,
	},
	"border.cuh": {
		"REFLECT": plan.Reflect, "CONSTANT": plan.Constant, "NEAREST": plan.Nearest, "MIRROR": plan.Mirror,
		"WRAP": plan.Wrap, "OUTSIDE": border.Outside,
	},
	"pixels.cuh": {"PIXEL_THREADS": pixelThreads, "PIXEL_BATCH": pixelBatch},
	"extrema.cu": {"THREADS": extremaThreads},
	"copy.cu":    {"THREADS": copyThreads, "BATCH_SIZE": copyBatchSize},
}}
