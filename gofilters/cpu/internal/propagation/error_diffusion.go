package propagation

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
)

// diffuseErrors dithers the contiguous array levels to 0 and onValue by Floyd-Steinberg error diffusion, and overwrites
// levels with the errors. The CUDA implementation is encode_diffusion.cu.
func diffuseErrors[F simd.Float](w *host.Workspace, dst, levels array.View, onValue float64) error {
	const samplesPerPoll = 1 << 22
	height, width, size := levels.Shape[levels.Rank()-2], levels.Shape[levels.Rank()-1], levels.DType.Size()
	samples := host.SliceAt[F]((*byte)(levels.Data), levels.Size())
	store := host.Level.Conversion(dst.DType, levels.DType).Store
	for first, rowsPerPoll := 0, intmath.CeilDiv(samplesPerPoll, width); first < height; first += rowsPerPoll {
		err := w.ParallelFor(levels.Size(), optics.CountFields(dst), 2*width*size, func(field int, buffer *byte) {
			out, output := optics.GetField(dst, field), host.SliceAt[F](buffer, width)
			zeros := host.SliceAt[F](buffer, 2*width)[width:]
			clear(zeros)
			for y := first; y < min(first+rowsPerPoll, height); y++ {
				above := zeros
				if y > 0 {
					above = samples[(field*height+y-1)*width:][:width]
				}
				diffuseRow(output, samples[(field*height+y)*width:][:width], above, F(onValue))
				store(host.At((*byte)(out.Data), y*out.Strides[0]), out.Strides[1], buffer, size, width)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func diffuseRow[F simd.Float](output, row, above []F, onValue F) {
	var left, aboveLeft F
	for x, level := range row {
		level += (aboveLeft + 5*above[x]) / 16
		if aboveLeft = above[x]; x+1 < len(above) {
			level += 3.0 / 16 * above[x+1]
		}
		level += 7.0 / 16 * left
		bit := 0
		if level > 0.5 {
			bit = 1
		}
		left, output[x] = level-F(bit), F(bit)*onValue
		if level != level {
			left, output[x] = 0, level
		}
		row[x] = left
	}
}
