package launch

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
)

const pixelThreads, pixelBatch = 256, 4

// GetPixelGrid returns the grid for a kernel that calls for_each_pixel (pixels.cuh) over pixelCount pixels.
func (g *GPU) GetPixelGrid(pixelCount int) Grid {
	const maxBlocksPerMultiprocessor = 8
	blockCount := intmath.CeilDiv(pixelCount, pixelThreads*pixelBatch)
	return Grid{Blocks: min(blockCount, maxBlocksPerMultiprocessor*g.MultiprocessorCount), Threads: pixelThreads}
}

// Image mirrors the struct in image.cuh.
type Image struct {
	Data             unsafe.Pointer
	StrideY, StrideX int
	DType            int
}

// NewImage describes a real 2-D array on the GPU.
func NewImage(v array.View) Image { return Image{v.Data, v.Strides[0], v.Strides[1], int(v.DType)} }

// StageImage stages a real 2-D input. If v is nil, it returns an Image without data.
func (c *Call) StageImage(v *array.View) Image {
	if v == nil {
		return Image{}
	}
	return NewImage(c.StageInput(*v))
}

// OutputArray mirrors the struct in output_array.cuh.
type OutputArray struct {
	Data  unsafe.Pointer
	DType int
}

// NewOutputArray describes a dense array on the GPU whose dtype is Uint8, Uint16 or the kernel's compute dtype.
func NewOutputArray(v array.View) OutputArray { return OutputArray{v.Data, int(v.DType)} }

// FieldRows mirrors the struct in field_rows.cuh.
type FieldRows struct {
	Re, Im                    Image
	FieldCount, Height, Width int
	PackedPartSize            int
}

// DescribeFieldRows describes the fields along the last two axes of v, which is on the GPU. It makes a dense copy first
// if their rows are not evenly spaced or they are transposed.
func (c *Call) DescribeFieldRows(v array.View) FieldRows {
	lastAxis := v.Rank() - 1
	if _, _, isEvenlySpaced := v.Flatten(0, lastAxis); !isEvenlySpaced || IsTransposed(v) {
		v = c.CloneDense(v)
	}
	rows := FieldRows{FieldCount: optics.CountFields(v), Height: v.Shape[lastAxis-1], Width: v.Shape[lastAxis]}
	_, rowStride, _ := v.Flatten(0, lastAxis)
	v.Strides = []int{rowStride, v.Strides[lastAxis]}
	if rows.Re = NewImage(v.Part(0)); v.DType.IsComplex() && c.Err == nil {
		rows.Im = NewImage(v.Part(1))
		if (int(uintptr(v.Data))|v.Strides[0]|v.Strides[1])%v.DType.Size() == 0 {
			rows.PackedPartSize = v.DType.Real().Size()
		}
	}
	return rows
}

// ReductionArgs is the argument of a kernel whose blocks each reduce a part of Image to one of PartialResults.
type ReductionArgs struct {
	PartialResults unsafe.Pointer
	Image          Image
	Height, Width  int
}

// NewReductionArgs describes the reduction of an image of the given 2-D shape.
func NewReductionArgs(image Image, shape []int) ReductionArgs {
	return ReductionArgs{Image: image, Height: shape[0], Width: shape[1]}
}

// ReduceImages launches k for each of images, and waits for the partial results, which are nil for an image without
// data. Partial must be listed in the Mirrors of k.
func (c *Call) ReduceImages[Partial any](k *Kernel[NoVariant, ReductionArgs], images ...ReductionArgs) [][]Partial {
	grids, blockCount := make([]Grid, len(images)), 0
	for i, args := range images {
		if args.Image.Data != nil {
			grids[i] = c.GetPixelGrid(args.Height * args.Width)
			grids[i].Blocks = min(intmath.CeilDiv(grids[i].Blocks, 2), 4*c.MultiprocessorCount)
			blockCount += grids[i].Blocks
		}
	}
	hostResults, resultsByImage := make([]Partial, blockCount), make([][]Partial, len(images))
	deviceResults, first := c.AllocateScratch(len(array.AsBytes(hostResults))), 0
	for i, args := range images {
		if grids[i].Blocks > 0 && c.Err == nil {
			args.PartialResults = unsafe.Add(deviceResults, len(array.AsBytes(hostResults[:first])))
			resultsByImage[i] = hostResults[first:][:grids[i].Blocks]
			c.Launch(k, NoVariant{}, grids[i], &args)
			first += grids[i].Blocks
		}
	}
	c.DownloadSync(array.AsBytes(hostResults), deviceResults)
	return resultsByImage
}
