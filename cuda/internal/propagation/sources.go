// Package propagation runs free-space propagation, depth holograms and the encoding of fields on the GPU.
package propagation

import (
	"embed"
	"reflect"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/propagation"
)

//go:embed *.cu *.cuh
var files embed.FS

var sources = &launch.Sources{Files: files, Imports: []*launch.Sources{fft.Sources}, Mirrors: map[string]launch.Mirrors{
	"fused_fft.cuh": {"TILE_SIDE": tileSide},
	"tabulate_transfer.cu": {
		"BAND_LIMITED_PHASE": propagation.BandLimitedPhase, "LINE_IMPULSE": propagation.LineImpulse,
		"POINT_IMPULSE": propagation.PointImpulse,
	},
	"value_range.cu": {"ValueRange": reflect.TypeFor[partialRange]()},
	"scene_layers.cu": {
		"BAND": layersBlockRows, "THREADS": layersBlockColumns, "RowBounds": reflect.TypeFor[propagation.RowBounds](),
	},
	"scene_field.cu": {"FLAT_PHASE": plan.FlatPhase, "LAYER_PHASE": plan.LayerPhase, "PIXEL_PHASE": plan.PixelPhase},
	"encode_formula.cu": {
		"PHASE": plan.EncodePhase, "DOUBLE_PHASE": plan.EncodeDoublePhase, "AMPLITUDE": plan.EncodeAmplitude,
		"REAL_PART": plan.EncodeReal, "IMAGINARY_PART": plan.EncodeImaginary, "BURCKHARDT": plan.EncodeBurckhardt,
		"INTERFERENCE": plan.EncodeInterference, "BINARY": plan.EncodeBinary,
	},
	"encode_diffusion.cu": {"ROWS": diffusionRows},
}}

// realVariant is the variant of a kernel that depends only on the real compute dtype.
type realVariant struct{ Real array.DType }

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
