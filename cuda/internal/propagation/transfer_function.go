package propagation

import (
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op/propagation"
)

// tabulateKernel tabulates a transfer function, or the impulse response whose FFT it is.
var tabulateKernel = launch.NewKernel[realVariant, tabulateArgs](sources, "tabulate_transfer")

type tabulateArgs struct {
	Dst                unsafe.Pointer
	Form               propagation.TransferForm
	Size               [2]int
	Distance, Carrier  float64
	Step, MaxOffset    [2]float64
	Area               float64
	Pitch, FillsMirror int
}

// maxBatchPlanes is the maximum number of fields that a batch sums, or computes from one. Each may hold two layers.
const maxBatchPlanes = 8

type transferPlane struct {
	Distance, Carrier                        float64
	DistanceHigh, DistanceLow, CarrierSingle float32
	Layer                                    int32
}

// transferBatch holds the transfer functions that one launch applies.
type transferBatch struct {
	Table                       unsafe.Pointer
	TableStrides, MirrorLengths [2]int
	Steps                       [2]float64
	Gain                        float64
	Count                       int
	Planes                      [2 * maxBatchPlanes]transferPlane
}

// newTransferBatch describes transfers and their layers, which may be nil. It does not set the table.
func newTransferBatch(
	grid propagation.Grid, transfers []propagation.TransferFunction, layers []propagation.Layer,
) transferBatch {
	batch := transferBatch{Steps: transfers[0].Step, Gain: 1 / float64(grid.SampleCount()), Count: len(transfers)}
	for i, t := range transfers {
		high := float32(t.Distance)
		batch.Planes[i] = transferPlane{
			Distance: t.Distance, Carrier: t.Carrier,
			DistanceHigh: high, DistanceLow: float32(t.Distance - float64(high)), CarrierSingle: float32(t.Carrier),
		}
	}
	for i, l := range layers {
		batch.Planes[i].Layer = int32(l.Index)
	}
	return batch
}

// getMaxBatchSize returns the maximum number of transfers that share a batch over fieldCount fields.
func (g *deviceGrid) getMaxBatchSize(transfers []propagation.TransferFunction, fieldCount int) int {
	return propagation.CountMaxFused(transfers, min(max(g.getMaxGridCount()/fieldCount, 1), maxBatchPlanes))
}

// forEachBatch groups the transfer functions of r into batches of at most maxCount, and calls runBatch with the index
// of each batch's first function. It reports the progress after each batch.
func (g *deviceGrid) forEachBatch(
	r propagation.Rendering, maxCount int, runBatch func(first int, batch *transferBatch),
) {
	for first, count := 0, 0; first < len(r.Transfers) && g.Err == nil; first += count {
		count = propagation.CountFusable(r.Transfers[first:], maxCount)
		var layers []propagation.Layer
		if r.Layers != nil {
			layers = r.Layers[first : first+count]
		}
		batch := newTransferBatch(g.Grid, r.Transfers[first:first+count], layers)
		g.WithScope(func() {
			switch t := r.Transfers[first]; t.Form {
			case propagation.PurePhase:
			case propagation.Passband:
				g.tabulatePassband(&batch, t.Band)
			default:
				batch.MirrorLengths = g.Size
				g.engine.tabulateTransfer(&batch, t)
			}
			runBatch(first, &batch)
		})
		if r.ReportProgress != nil && g.Err == nil {
			g.RecordError(r.ReportProgress(first + count))
		}
	}
}

func (g *deviceGrid) tabulatePassband(batch *transferBatch, band propagation.IndexBand) {
	length := g.Size[band.Axis]
	parts := make([]float64, 2*length)
	for i := range length {
		parts[2*i] = float64(boolToInt(band.Contains(i, length)))
	}
	batch.Table = g.UploadTable(launch.EncodeFloats(parts, g.computeDType))
	batch.MirrorLengths = [2]int{2 * g.Size[0], 2 * g.Size[1]}
	batch.TableStrides[band.Axis] = 1
}

// tabulateResponse sets the table of batch to the formula of t, without the FFT that its form may need, and returns the
// table as an array whose rows run along lineAxis. Unless fillsMirror is set, it ends at the middle of each axis.
func (g *deviceGrid) tabulateResponse(
	batch *transferBatch, t propagation.TransferFunction, lineAxis int, fillsMirror bool,
) array.View {
	const valuesPerSector = 4
	args := tabulateArgs{
		Form: t.Form, Distance: t.Distance, Carrier: t.Carrier, Area: t.Area, FillsMirror: boolToInt(fillsMirror),
	}
	for i, axis := range []int{1 - lineAxis, lineAxis} {
		args.Size[i], args.Step[i], args.MaxOffset[i] = g.Size[axis], t.Step[axis], t.MaxOffset[axis]
	}
	lineCount, length := args.Size[0]/2+1, args.Size[1]/2+1
	shape := []int{lineCount, intmath.RoundUp(length, valuesPerSector)}
	if fillsMirror {
		shape = []int{args.Size[0], args.Size[1]}
	}
	table := g.AllocateArray(g.complexDType, shape)
	args.Dst, args.Pitch = table.Data, shape[1]
	g.Launch(tabulateKernel, realVariant{g.computeDType}, g.GetPixelGrid(lineCount*length), &args)
	batch.Table, batch.TableStrides[lineAxis], batch.TableStrides[1-lineAxis] = table.Data, 1, args.Pitch
	return table
}
