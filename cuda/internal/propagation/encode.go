package propagation

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/propagation"
)

var (
	// peakKernel finds the maximum finite magnitude of fields.
	peakKernel = launch.NewKernel[realVariant, peakArgs](sources, "encode_peak")
	// formulaKernel encodes each sample.
	formulaKernel = launch.NewKernel[formulaVariant, formulaArgs](sources, "encode_formula")
	// diffusionKernel dithers levels, in blocks of diffusionRows threads.
	diffusionKernel = launch.NewKernel[realVariant, diffusionArgs](sources, "encode_diffusion")
)

const diffusionRows = 512

type peakArgs struct {
	Peak unsafe.Pointer
	Src  launch.FieldRows
}

type formulaVariant struct {
	Real       array.DType
	Formula    plan.EncodingMethod
	HasCarrier bool
}

type formulaArgs struct {
	Dst                               launch.OutputArray
	Src                               launch.FieldRows
	MeasuredPeak                      unsafe.Pointer
	Peak                              float64
	Carrier                           [2]float64
	Threshold, OutputScale, WrapLimit float64
}

type diffusionArgs struct {
	Dst           launch.OutputArray
	Levels        unsafe.Pointer
	Height, Width int
	OutputScale   float64
}

// RunEncode runs o.
func RunEncode(e launch.Executor, o *propagation.EncodeOp) error {
	return e.Run(func(c *launch.Call) {
		dst, src := c.StageDisjoint(o.Dst, o.Src)
		if o.BandFilter != nil {
			filtered := c.AllocateArray(o.ComputeDType.Complex(), src.Shape)
			c.WithScope(func() { propagateFields(c, filtered, src, o.BandFilter) })
			src = filtered
		}
		c.WithContiguousOutput(dst, func(dst array.View) { encodeFields(c, dst, c.DescribeFieldRows(src), o.EncodePlan) })
	})
}

func encodeFields(c *launch.Call, dst array.View, src launch.FieldRows, p *propagation.EncodePlan) {
	grid := c.GetPixelGrid(dst.Size())
	args := formulaArgs{
		Dst: launch.NewOutputArray(dst), Src: src, Peak: max(p.Peak, p.MinPeak()),
		Carrier: p.Carrier, Threshold: p.Threshold, OutputScale: p.OutputScale, WrapLimit: p.WrapLimit,
	}
	if p.Peak == 0 {
		args.MeasuredPeak = c.AllocateZeroed(array.Float64.Size())
		c.Launch(peakKernel, realVariant{p.ComputeDType}, grid, &peakArgs{Peak: args.MeasuredPeak, Src: src})
	}
	if p.DiffusesError {
		args.Dst, args.OutputScale = launch.NewOutputArray(c.AllocateArray(p.ComputeDType, dst.Shape)), 1
	}
	v := formulaVariant{Real: p.ComputeDType, Formula: p.Formula, HasCarrier: p.Carrier != [2]float64{}}
	c.Launch(formulaKernel, v, grid, &args)
	if p.DiffusesError {
		grid := launch.Grid{Blocks: src.FieldCount, Threads: diffusionRows}
		c.Launch(diffusionKernel, realVariant{p.ComputeDType}, grid, &diffusionArgs{
			Dst: launch.NewOutputArray(dst), Levels: args.Dst.Data, Height: src.Height, Width: src.Width,
			OutputScale: p.OutputScale,
		})
	}
}
