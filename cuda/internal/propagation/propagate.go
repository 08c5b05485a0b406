package propagation

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/propagation"
)

// padKernel converts fields to zero-padded complex grids.
var padKernel = launch.NewKernel[realVariant, padArgs](sources, "pad_fields")

type padArgs struct {
	Dst           unsafe.Pointer
	Src           launch.FieldRows
	Height, Width int
}

// RunPropagate runs o.
func RunPropagate(e launch.Executor, o *propagation.PropagateOp) error {
	return e.Run(func(c *launch.Call) {
		dst, src := c.StageDisjoint(o.Dst, o.Src)
		c.WithContiguousOutput(dst, func(dst array.View) { propagateFields(c, dst, src, o.Plan) })
	})
}

// propagateFields applies plan p to arrays on the GPU. dst must be dense and aligned.
func propagateFields(c *launch.Call, dst, src array.View, p *propagation.Plan) {
	fieldCount, planeCount := optics.CountFields(src), len(p.Transfers[0])
	g := newDeviceGrid(c, p.Grid, dst.DType, fieldCount*planeCount)
	if src.DType != dst.DType || !launch.IsDenseAndAligned(src) {
		converted := c.AllocateArray(dst.DType, src.Shape)
		g.padFields(converted.Data, src, p.Grid.Field)
		src = converted
	}
	if c.Err != nil {
		return
	}
	planes := array.Dense(dst.Data, dst.DType, c.Device, planeCount, fieldCount, p.Grid.Field[0], p.Grid.Field[1])
	src = array.Dense(src.Data, src.DType, c.Device, planes.Shape[1:]...)
	fieldsPerChannel := fieldCount / len(p.Transfers)
	batchSize := max(g.getMaxGridCount()/min(planeCount, maxBatchPlanes), 1)
	for channel, transfers := range p.Transfers {
		for first, end := channel*fieldsPerChannel, (channel+1)*fieldsPerChannel; first < end; first += batchSize {
			stop := min(first+batchSize, end)
			c.WithScope(func() {
				g.engine.propagateToPlanes(planes.Slice(1, first, stop), src.Slice(0, first, stop), transfers)
			})
		}
	}
}

// deviceGrid is an FFT grid during one call.
type deviceGrid struct {
	*launch.Call
	propagation.Grid
	complexDType, computeDType array.DType
	engine                     engine
}

// engine implements propagation on a deviceGrid. It allocates its own scratch memory.
type engine interface {
	// propagateToPlanes propagates the dense fields src (field, y, x) to dst (plane, field, y, x), with one plane for each
	// of transfers. Each plane must be dense. With one plane, dst may be src.
	propagateToPlanes(dst, src array.View, transfers []propagation.TransferFunction)
	// tabulateTransfer sets the table of batch to the even transfer function t.
	tabulateTransfer(batch *transferBatch, t propagation.TransferFunction)
	// sumLayers renders the layers of scene without occlusion, into the dense field dst.
	sumLayers(dst array.View, scene deviceScene, rendering propagation.Rendering)
}

// newDeviceGrid selects the engine for transformCount transforms of the given complex dtype.
func newDeviceGrid(c *launch.Call, grid propagation.Grid, dtype array.DType, transformCount int) *deviceGrid {
	g := &deviceGrid{Call: c, Grid: grid, complexDType: dtype, computeDType: dtype.Real()}
	g.engine = cufftEngine{g}
	if variants := g.getTunedVariants(transformCount); variants != nil {
		g.engine = fusedEngine{g, variants}
	}
	return g
}

// getMaxGridCount returns the maximum number of grids that one batch should hold in memory.
func (g *deviceGrid) getMaxGridCount() int {
	const maxSamplesPerBatch = 1 << 26
	return max(maxSamplesPerBatch/g.SampleCount(), 1)
}

func (g *deviceGrid) allocateComplex(count int) unsafe.Pointer {
	return g.AllocateScratch(count * g.complexDType.Size())
}

// padFields converts the fields src, of any dtype and layout on the GPU, to dense complex grids of the given size.
func (g *deviceGrid) padFields(dst unsafe.Pointer, src array.View, size [2]int) {
	args := padArgs{Dst: dst, Src: g.DescribeFieldRows(src), Height: size[0], Width: size[1]}
	g.Launch(padKernel, realVariant{g.computeDType}, g.GetPixelGrid(args.Src.FieldCount*size[0]*size[1]), &args)
}
