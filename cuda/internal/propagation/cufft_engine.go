package propagation

import (
	"unsafe"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op/optics"
	"gofilters/internal/op/propagation"
)

// multiplyKernel applies transfer functions to whole spectra.
var multiplyKernel = launch.NewKernel[realVariant, multiplyArgs](sources, "multiply_spectra")

type multiplyArgs struct {
	Dst, Src                                             unsafe.Pointer
	FieldCount, Height, Width, Accumulates, IsFirstBatch int
	Transfers                                            transferBatch
}

// cufftEngine is the engine for any grid: cuFFT, with kernels before, between and after its transforms.
type cufftEngine struct{ *deviceGrid }

func (e cufftEngine) allocateGrids(count int) array.View {
	return e.AllocateArray(e.complexDType, []int{count, e.Size[0], e.Size[1]})
}

func (e cufftEngine) propagateToPlanes(dst, src array.View, transfers []propagation.TransferFunction) {
	fieldCount := src.Shape[0]
	maxBatchSize := e.getMaxBatchSize(transfers, fieldCount)
	spectra := array.Dense(dst.Data, e.complexDType, e.Device, src.Shape...)
	if e.Size != e.Field || len(transfers) > 1 {
		spectra = e.allocateGrids(fieldCount)
	}
	products := spectra
	if len(transfers) > 1 {
		products = e.allocateGrids(maxBatchSize * fieldCount)
	}
	e.padFields(spectra.Data, src, e.Size)
	fft.TransformInPlace(e.Call, spectra, false)
	e.forEachBatch(propagation.Rendering{Transfers: transfers}, maxBatchSize, func(first int, batch *transferBatch) {
		e.multiplySpectra(multiplyArgs{Dst: products.Data, Src: spectra.Data, FieldCount: fieldCount, Transfers: *batch})
		e.invertAndCrop(dst.Slice(0, first, first+batch.Count),
			array.Dense(products.Data, e.complexDType, e.Device, batch.Count, fieldCount, e.Size[0], e.Size[1]))
	})
}

func (e cufftEngine) sumLayers(dst array.View, scene deviceScene, r propagation.Rendering) {
	maxBatchSize := e.getMaxBatchSize(r.Transfers, 1)
	sum, layers := e.allocateGrids(1), e.allocateGrids(maxBatchSize)
	e.forEachBatch(r, maxBatchSize, func(first int, batch *transferBatch) {
		e.selectLayers(layers.Data, e.Size, false, scene, batch)
		fft.TransformInPlace(e.Call, layers.Slice(0, 0, batch.Count), false)
		e.multiplySpectra(multiplyArgs{
			Dst: sum.Data, Src: layers.Data, FieldCount: 1, Accumulates: 1, IsFirstBatch: boolToInt(first == 0),
			Transfers: *batch,
		})
	})
	e.invertAndCrop(dst, optics.GetField(sum, 0))
}

func (e cufftEngine) tabulateTransfer(batch *transferBatch, t propagation.TransferFunction) {
	lineAxis := boolToInt(t.IsSpatial != [2]bool{true, false})
	table := e.tabulateResponse(batch, t, lineAxis, t.Form != propagation.BandLimitedPhase)
	switch t.Form {
	case propagation.LineImpulse:
		lines := array.Dense(table.Data, e.complexDType, e.Device, table.Shape[0]/2+1, 1, table.Shape[1])
		fft.TransformInPlace(e.Call, lines, false)
	case propagation.PointImpulse:
		fft.TransformInPlace(e.Call, table, false)
	}
}

func (e cufftEngine) multiplySpectra(args multiplyArgs) {
	args.Height, args.Width = e.Size[0], e.Size[1]
	e.Launch(multiplyKernel, realVariant{e.computeDType}, e.GetPixelGrid(args.FieldCount*e.SampleCount()), &args)
}

// invertAndCrop inverse-transforms spectra in place, and crops them into dst unless they are dst.
func (e cufftEngine) invertAndCrop(dst, spectra array.View) {
	fft.TransformInPlace(e.Call, spectra, true)
	if spectra.Shape = dst.Shape; spectra.Data != dst.Data {
		e.CopyOnDevice(dst, spectra)
	}
}
