package integral

import (
	"math"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op/integral"
)

var boxSumKernel = launch.NewKernel[boxSumVariant, boxSumArgs](sources, "box_sums")

const boxSumThreads = 256

type boxSumVariant struct {
	Entry, Accumulator, Start, Stop array.DType
	Rank                            int
}

type boxCorners struct {
	Data                  unsafe.Pointer
	BoxStride, AxisStride int
}

type boxSumArgs struct {
	Table, Dst, FirstInvalid          unsafe.Pointer
	Start, Stop                       boxCorners
	BoxCount, DstStride, CornerOffset int
	Axes                              [integral.MaxBoxRank]struct{ Extent, Stride int } `cuda:"buffer"`
}

// RunBoxSum runs o. It waits for the stream, to set o.InvalidIndex.
func RunBoxSum(e launch.Executor, o *integral.BoxSumOp) error {
	const noInvalidBox = math.MaxInt64
	firstInvalid := []int64{noInvalidBox}
	err := e.Run(func(c *launch.Call) {
		stageCorners := func(v array.View) boxCorners {
			v = c.StageInput(v)
			return boxCorners{Data: v.Data, BoxStride: v.Strides[0], AxisStride: v.Strides[1]}
		}
		dst, table := c.StageOutput(o.Dst), stageUnlessEmpty(c, o.Table)
		args := boxSumArgs{
			Table: table.Data, Dst: dst.Data, FirstInvalid: c.UploadTable(array.AsBytes(firstInvalid)),
			Start: stageCorners(o.Start), Stop: stageCorners(o.Stop),
			BoxCount: dst.Shape[0], DstStride: dst.Strides[0], CornerOffset: o.CornerOffset(),
		}
		for axis, extent := range o.ImageShape() {
			args.Axes[axis].Extent, args.Axes[axis].Stride = extent, table.Strides[axis]
		}
		v := boxSumVariant{
			Entry: table.DType, Accumulator: integral.GetAccumulatorDType(table.DType),
			Start: o.Start.DType, Stop: o.Stop.DType, Rank: table.Rank(),
		}
		c.Launch(boxSumKernel, v, launch.NewLinearGrid(args.BoxCount, boxSumThreads), &args)
		c.DownloadSync(array.AsBytes(firstInvalid), args.FirstInvalid)
	})
	if o.InvalidIndex = int(firstInvalid[0]); firstInvalid[0] == noInvalidBox {
		o.InvalidIndex = -1
	}
	return err
}
