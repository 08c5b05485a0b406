package propagation

import (
	"unsafe"

	"gofilters/cuda/internal/fft"
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/propagation"
)

var (
	// forwardRowsKernel transforms the rows of fields into tiles, and inverseRowsKernel inverts that.
	forwardRowsKernel = launch.NewKernel[fusedVariant, fusedArgs](sources, "forward_rows")
	inverseRowsKernel = launch.NewKernel[fusedVariant, fusedArgs](sources, "inverse_rows")
	// filterColumnsKernel applies transfer functions to the columns of tiled fields.
	filterColumnsKernel = launch.NewKernel[filterColumnsVariant, fusedArgs](sources, "filter_columns")
	// layerRowsKernel transforms the rows of a scene's layers into tiles.
	layerRowsKernel = launch.NewKernel[layerRowsVariant, fusedArgs](sources, "layer_rows")
	// layerColumnsKernel sums the propagated spectra of tiled layers.
	layerColumnsKernel = launch.NewKernel[layerColumnsVariant, fusedArgs](sources, "layer_columns")
	// evenFFTKernel transforms the lines of an even-symmetric table.
	evenFFTKernel = launch.NewKernel[lineFFTVariant, evenFFTArgs](sources, "even_fft")
)

const tileSide = 4

// lineFFTVariant holds the compile-time parameters of a kernel's LineFft.
type lineFFTVariant struct {
	Real           array.DType
	Radices        fft.Radices
	Lines, Threads int // lines per block, and threads per line
	MinBlocks      int // that must fit on a multiprocessor
}

// getSharedBytes returns the size of the exchange buffer, plus that of the twiddle factors if withTwiddles is set.
func (v lineFFTVariant) getSharedBytes(withTwiddles bool) int {
	valueCount := v.Lines * v.Radices.ExchangeSize()
	if withTwiddles {
		valueCount += v.Radices.TwiddleCount()
	}
	return valueCount * v.Real.Complex().Size()
}

// getGrid returns the grid for lineCount lines in each of fieldCount fields. withTwiddles is as for getSharedBytes.
func (v lineFFTVariant) getGrid(lineCount, fieldCount int, withTwiddles bool) launch.Grid {
	return launch.Grid{
		Blocks: fieldCount * intmath.CeilDiv(lineCount, v.Lines), Threads: v.Lines * v.Threads,
		SharedBytes: v.getSharedBytes(withTwiddles),
	}
}

// fusedVariant holds the compile-time parameters of fused_fft.cuh.
type fusedVariant struct {
	lineFFTVariant
	TiledRows int  // the rows of a tiled field
	Padded    bool // whether the second half of each line is padding
}

type filterColumnsVariant struct {
	fusedVariant
	MultiplePlanes bool
}

type layerRowsVariant struct {
	fusedVariant
	IsPaired bool
}

type layerColumnsVariant struct {
	fusedVariant
	IsPaired, Tabulated bool
}

type layerSlot struct{ Layer, PairedLayer, FirstRow, RowCount int32 }

type fusedArgs struct {
	Dst, Src, Factors, Layers, Accumulator                    unsafe.Pointer
	FieldCount, PlaneStride, TiledSize                        int
	Height, Width, GridWidth                                  int32
	IsFirstBatch, IsLastBatch, BlocksPerRowGroup, MergesParts int32
	Transfers                                                 transferBatch
	LayerSlots                                                [maxBatchPlanes]layerSlot
}

type evenFFTArgs struct {
	Dst, Src, Factors                      unsafe.Pointer
	LineCount, DstPitch, SrcPitch, SrcStep int32
}

// fusedEngine is the engine whose kernels do their own transforms. It stores only fields that are transformed along x,
// without their padding rows.
type fusedEngine struct {
	*deviceGrid
	*fusedVariants
}

func (e fusedEngine) newArgs(fieldCount int) fusedArgs {
	return fusedArgs{
		FieldCount: fieldCount, TiledSize: e.rows.TiledRows * intmath.RoundUp(e.Size[1], tileSide),
		Height: int32(e.Field[0]), Width: int32(e.Field[1]), GridWidth: int32(e.Size[1]),
	}
}

// withFactors returns a copy of args that has the factor table of v.
func (e fusedEngine) withFactors(args fusedArgs, v fusedVariant) *fusedArgs {
	args.Factors = fft.GetFactorTable(e.Call, v.Radices, e.computeDType)
	return &args
}

func (e fusedEngine) launchRows(k *launch.Kernel[fusedVariant, fusedArgs], fieldCount int, args fusedArgs) {
	e.Launch(k, e.rows, e.rows.getGrid(e.Field[0], fieldCount, false), e.withFactors(args, e.rows))
}

func (e fusedEngine) propagateToPlanes(dst, src array.View, transfers []propagation.TransferFunction) {
	fieldCount := src.Shape[0]
	args, maxBatchSize := e.newArgs(fieldCount), e.getMaxBatchSize(transfers, fieldCount)
	rowSpectra := e.allocateComplex(fieldCount * args.TiledSize)
	filtered := rowSpectra
	if len(transfers) > 1 {
		filtered = e.allocateComplex(maxBatchSize * fieldCount * args.TiledSize)
	}
	columns := filterColumnsVariant{e.columns, false}
	if maxBatchSize > 1 {
		columns = filterColumnsVariant{e.multiPlaneColumns, true}
	}
	args.Dst, args.Src = rowSpectra, src.Data
	e.launchRows(forwardRowsKernel, fieldCount, args)
	e.forEachBatch(propagation.Rendering{Transfers: transfers}, maxBatchSize, func(first int, batch *transferBatch) {
		args.Dst, args.Src, args.Transfers = filtered, rowSpectra, *batch
		e.Launch(filterColumnsKernel, columns, columns.getGrid(e.Size[1], fieldCount, false),
			e.withFactors(args, columns.fusedVariant))
		args.Dst, args.Src = dst.Slice(0, first, first+1).Data, filtered
		args.PlaneStride = dst.Strides[0] / e.complexDType.Size()
		e.launchRows(inverseRowsKernel, batch.Count*fieldCount, args)
	})
}

func (e fusedEngine) sumLayers(dst array.View, scene deviceScene, r propagation.Rendering) {
	sumCount := r.SumCount() // also the number of layers in a slot
	args, maxSlots := e.newArgs(1), max(e.getMaxBatchSize(r.Transfers, 1), sumCount)
	rows, columns := e.layerRows, e.layerColumns[sumCount-1]
	tiled := e.allocateComplex(maxSlots * args.TiledSize)
	valuesPerColumn := columns.Threads * columns.Radices.CountSlots(columns.Threads)
	args.Dst, args.Layers = tiled, scene.layers
	args.Accumulator = e.allocateComplex(sumCount * intmath.RoundUp(e.Size[1], columns.Lines) * valuesPerColumn)
	e.forEachBatch(r, maxSlots*sumCount, func(first int, batch *transferBatch) {
		args.Src, args.Transfers, args.FieldCount = scene.field, *batch, batch.Count/sumCount
		for i := range args.FieldCount {
			layers := r.Layers[first+i*sumCount:][:sumCount]
			merged := propagation.MergeLayers(layers)
			args.LayerSlots[i] = layerSlot{
				Layer: int32(merged.Index), PairedLayer: int32(layers[sumCount-1].Index),
				FirstRow: int32(merged.FirstRow), RowCount: int32(merged.EndRow - merged.FirstRow),
			}
		}
		blocksPerRowGroup := min(maxBlocksPerRowGroup, args.FieldCount)
		args.BlocksPerRowGroup = int32(blocksPerRowGroup)
		e.Launch(layerRowsKernel, layerRowsVariant{rows, r.IsPaired}, rows.getGrid(e.Field[0], blocksPerRowGroup, true),
			e.withFactors(args, rows))
		args.Src = tiled
		args.IsFirstBatch = int32(boolToInt(first == 0))
		args.IsLastBatch = int32(boolToInt(first+batch.Count == len(r.Layers)))
		e.Launch(layerColumnsKernel, layerColumnsVariant{columns, r.IsPaired, batch.Table != nil},
			columns.getGrid(e.Size[1], 1, true), e.withFactors(args, columns))
	})
	args.Dst, args.FieldCount, args.MergesParts = dst.Data, 1, int32(sumCount-1)
	e.launchRows(inverseRowsKernel, sumCount, args)
}

// tabulateTransfer computes a quarter of the grid. Where possible, it stores the table column by column.
func (e fusedEngine) tabulateTransfer(batch *transferBatch, t propagation.TransferFunction) {
	lineAxis := boolToInt(t.IsSpatial[1])
	table := e.tabulateResponse(batch, t, lineAxis, false)
	pitch := int32(table.Shape[1])
	if t.IsSpatial[lineAxis] {
		e.transformEvenLines(lineAxis, evenFFTArgs{
			Dst: table.Data, Src: table.Data, LineCount: int32(table.Shape[0]), DstPitch: pitch, SrcPitch: pitch, SrcStep: 1,
		})
	}
	if t.Form == propagation.PointImpulse {
		lineCount, length := e.Size[1]/2+1, e.Size[0]/2+1
		batch.Table, batch.TableStrides = e.allocateComplex(lineCount*length), [2]int{1, length}
		e.transformEvenLines(0, evenFFTArgs{
			Dst: batch.Table, Src: table.Data, LineCount: int32(lineCount), DstPitch: int32(length), SrcPitch: 1, SrcStep: pitch,
		})
	}
}

func (e fusedEngine) transformEvenLines(axis int, args evenFFTArgs) {
	v := [2]fusedVariant{e.columns, e.rows}[axis].lineFFTVariant
	args.Factors = fft.GetFactorTable(e.Call, v.Radices, e.computeDType)
	e.Launch(evenFFTKernel, v, v.getGrid(int(args.LineCount), 1, false), &args)
}
