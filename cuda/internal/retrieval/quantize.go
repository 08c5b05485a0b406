package retrieval

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op/retrieval"
)

// quantizeKernel converts phases to drive levels. Its Real must represent the phases exactly.
var quantizeKernel = launch.NewKernel[realVariant, quantizeArgs](sources, "phase_quantize")

type quantizeArgs struct {
	Dst        launch.OutputArray
	Phase      launch.FieldRows
	Correction launch.Image
	Table      unsafe.Pointer
	LevelCount int
}

// RunQuantize runs o.
func RunQuantize(e launch.Executor, o *retrieval.QuantizeOp) error {
	return e.Run(func(c *launch.Call) {
		args := quantizeArgs{
			Phase: c.DescribeFieldRows(c.StageInput(o.Src)), Correction: c.StageImage(o.Correction), LevelCount: o.LevelCount,
		}
		if o.LookupTable != nil {
			args.Table = c.UploadTable(array.AsBytes(o.LookupTable))
		}
		v := realVariant{array.Float64}
		if o.Src.DType == array.Float32 {
			v.Real = array.Float32
		}
		c.WithContiguousOutput(c.StageOutput(o.Dst), func(dst array.View) {
			args.Dst = launch.NewOutputArray(dst)
			c.Launch(quantizeKernel, v, c.GetPixelGrid(dst.Size()), &args)
		})
	})
}
