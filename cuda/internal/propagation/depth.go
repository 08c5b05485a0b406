package propagation

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/intmath"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/propagation"
)

var (
	// valueRangeKernel finds the range of an image's values.
	valueRangeKernel = launch.NewKernel[launch.NoVariant, launch.ReductionArgs](sources, "value_range")
	// sceneLayersKernel assigns each pixel to a layer.
	sceneLayersKernel = launch.NewKernel[launch.NoVariant, sceneLayersArgs](sources, "scene_layers")
	// sceneFieldKernel computes the field that a scene emits.
	sceneFieldKernel = launch.NewKernel[realVariant, sceneFieldArgs](sources, "scene_field")
	// layerSelectKernel copies layers to grids.
	layerSelectKernel = launch.NewKernel[realVariant, layerSelectArgs](sources, "layer_select")
)

const layersBlockRows, layersBlockColumns = 16, 256

type partialRange struct{ Low, High, NonFiniteCount float64 }

type sceneLayersArgs struct {
	Layers, RowBounds        unsafe.Pointer
	Depth                    launch.Image
	Resamplers               [2]propagation.Resampler
	Origin, Scale, LastLayer float64
}

type sceneFieldArgs struct {
	Field, Layers unsafe.Pointer
	Image         launch.Image
	Resamplers    [2]propagation.Resampler
	WhiteLevel    float64
	Phase         plan.ScenePhase
	RandomKey     optics.RandomPhase
}

type layerSelectArgs struct {
	Dst, Field, Layers                                unsafe.Pointer
	Height, Width, GridHeight, GridWidth, KeepsOthers int
	Transfers                                         transferBatch
}

// deviceScene is a scene at the hologram's resolution: an int32 layer index and a complex field value for each pixel.
type deviceScene struct{ layers, field unsafe.Pointer }

// RunDepth runs o. It waits for the stream, because the layers depend on the depths.
func RunDepth(e launch.Executor, o *propagation.DepthOp) error {
	return e.Run(func(c *launch.Call) {
		dst, image := c.StageDisjoint(o.Dst, o.Image)
		pixelCount := o.Grid.Field[0] * o.Grid.Field[1]
		scene := deviceScene{
			layers: c.AllocateScratch(pixelCount * array.Int32.Size()), field: c.AllocateScratch(pixelCount * dst.DType.Size()),
		}
		renderings := assignLayers(c, scene, image, o)
		if c.Err != nil {
			return
		}
		g := newDeviceGrid(c, o.Grid, dst.DType, len(renderings)*len(renderings[0].Layers))
		renderLayers := g.engine.sumLayers
		if o.Occlusion {
			renderLayers = g.renderWithOcclusion
		}
		c.WithContiguousOutput(dst, func(dst array.View) {
			for channel, r := range renderings {
				g.computeSceneField(scene, propagation.GetChannel(image, channel%image.Shape[2]), o, channel)
				if o.Progress != nil {
					r.ReportProgress = synchronizeProgress(c, r)
				}
				c.WithScope(func() { renderLayers(optics.GetField(dst, channel), scene, r) })
			}
		})
	})
}

// synchronizeProgress wraps r.ReportProgress so that it counts completed layers instead of enqueued ones.
func synchronizeProgress(c *launch.Call, r propagation.Rendering) func(doneCount int) error {
	const layersPerReport = 32
	reportedCount := 0
	return func(doneCount int) error {
		if doneCount < min(reportedCount+layersPerReport, len(r.Layers)) {
			return nil
		}
		reportedCount = doneCount
		if err := c.Stream.Synchronize(); err != nil {
			return err
		}
		return r.ReportProgress(doneCount)
	}
}

// assignLayers fills scene.layers, and returns the rendering of each channel.
func assignLayers(c *launch.Call, scene deviceScene, image array.View, o *propagation.DepthOp) []propagation.Rendering {
	depth := c.StageInput(o.Depth)
	ranges := findValueRanges(c, o.GetRangeInputs(image, depth))
	if c.Err != nil {
		return nil
	}
	quantizer, err := o.NewDepthQuantizer(ranges)
	if c.RecordError(err); err != nil {
		return nil
	}
	bounds := make([]propagation.RowBounds, o.LayerCount())
	args := sceneLayersArgs{
		Layers: scene.layers, RowBounds: c.AllocateZeroed(len(array.AsBytes(bounds))), Depth: launch.NewImage(depth),
		Resamplers: o.GetResamplers(), Origin: quantizer.Origin, Scale: quantizer.Scale, LastLayer: float64(len(bounds) - 1),
	}
	blockCount := intmath.CeilDiv(o.Shape[0], layersBlockRows) * intmath.CeilDiv(o.Shape[1], layersBlockColumns)
	c.Launch(sceneLayersKernel, launch.NoVariant{}, launch.Grid{Blocks: blockCount, Threads: layersBlockColumns}, &args)
	c.DownloadSync(array.AsBytes(bounds), args.RowBounds)
	return quantizer.BuildRenderings(bounds)
}

// findValueRanges returns the range of each of images, and waits for the stream.
func findValueRanges(c *launch.Call, images []array.View) []propagation.ValueRange {
	args, ranges := make([]launch.ReductionArgs, len(images)), make([]propagation.ValueRange, len(images))
	for i, v := range images {
		args[i] = launch.NewReductionArgs(launch.NewImage(v), v.Shape)
	}
	for i, partials := range c.ReduceImages[partialRange](valueRangeKernel, args...) {
		ranges[i] = propagation.NewEmptyRange()
		for _, p := range partials {
			ranges[i].Add(propagation.ValueRange{Min: p.Low, Max: p.High, HasNonFinite: p.NonFiniteCount > 0})
		}
	}
	return ranges
}

// computeSceneField fills scene.field from image, which is the given channel of the scene.
func (g *deviceGrid) computeSceneField(scene deviceScene, image array.View, o *propagation.DepthOp, channel int) {
	args := sceneFieldArgs{
		Field: scene.field, Layers: scene.layers, Image: launch.NewImage(image), Resamplers: o.GetResamplers(),
		Phase: o.Phase, RandomKey: o.GetRandomPhase(channel),
	}
	if o.SRGB {
		args.WhiteLevel = o.WhiteLevel
	}
	g.Launch(sceneFieldKernel, realVariant{g.computeDType}, g.GetPixelGrid(g.Field[0]*g.Field[1]), &args)
}

// selectLayers copies each layer of batch to a dense grid of the given size in dst. It sets the other samples to zero,
// unless keepsOthers is set.
func (g *deviceGrid) selectLayers(
	dst unsafe.Pointer, size [2]int, keepsOthers bool, scene deviceScene, batch *transferBatch,
) {
	g.Launch(layerSelectKernel, realVariant{g.computeDType}, g.GetPixelGrid(size[0]*size[1]), &layerSelectArgs{
		Dst: dst, Field: scene.field, Layers: scene.layers, Height: g.Field[0], Width: g.Field[1],
		GridHeight: size[0], GridWidth: size[1], KeepsOthers: boolToInt(keepsOthers), Transfers: *batch,
	})
}

// renderWithOcclusion renders the layers of r from far to near into the dense field dst. Each replaces the field at its
// pixels.
func (g *deviceGrid) renderWithOcclusion(dst array.View, scene deviceScene, r propagation.Rendering) {
	planes := array.Dense(dst.Data, dst.DType, dst.Device, 1, 1, g.Field[0], g.Field[1])
	fields := array.Dense(dst.Data, dst.DType, dst.Device, planes.Shape[1:]...)
	for i := 0; i < len(r.Layers) && g.Err == nil; i++ {
		transfers := r.Transfers[i : i+1]
		g.selectLayers(dst.Data, g.Field, i > 0, scene, new(newTransferBatch(g.Grid, transfers, r.Layers[i:i+1])))
		g.WithScope(func() { g.engine.propagateToPlanes(planes, fields, transfers) })
		if g.Err == nil {
			g.RecordError(r.ReportProgress(i + 1))
		}
	}
}
