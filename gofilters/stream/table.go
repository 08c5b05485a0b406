package stream

import (
	"cmp"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/internal/op"
	"gofilters/internal/op/integral"
)

// runTable computes a summed-area table. One pass sums along the axes that are not split and along one that is,
// carrying the last plane from block to block. Each further split axis needs another pass over the table.
func (b *Backend) runTable(o *integral.TableOp) error {
	// Integers are carried in the table's dtype, and floats in double precision.
	carryDType := o.Dst.DType
	if !carryDType.IsExact() {
		carryDType = op.GetIntermediateDType(array.Float64, carryDType)
	}
	outputs, inputs := o.Arrays()
	if b.fitsWhole(outputs, inputs, getTableScratch(carryDType)) {
		return b.Backend.Run(o)
	}
	table := *o.TablePlan
	if table.NeedsValueCheck && o.Src.Size() > 0 {
		low, high, err := op.FindExtrema(b, o.Src)
		if err != nil {
			return err
		}
		table.NeedsValueCheck = !table.CanHoldAllSums(o.Dst.DType, o.Src.Shape, low, high)
	}
	return b.runTableBlocks(o.Dst, o.Src, &table, carryDType, table.NeedsValueCheck && o.Src.Size() > 0)
}

// getTableScratch returns the scratch bytes for each sample of a table whose sums are carried in carryDType.
func getTableScratch(carryDType array.DType) int { return 2 * max(carryDType.Size(), 8) }

// runTableBlocks computes the table of src in blocks, with carries of carryDType. It uses a temporary file if a late
// block mayOverflow, or if partial sums would replace the input.
func (b *Backend) runTableBlocks(
	dst, src array.View, table *integral.TablePlan, carryDType array.DType, mayOverflow bool,
) error {
	outputs := []array.View{dst}
	bufferBytes := max(src.DType.Size(), carryDType.Size()) + 2*carryDType.Size() + dst.DType.Size()
	halo := op.NewHalo(src.Rank())
	for _, axis := range table.Axes {
		halo.Radius[axis] = 1 // for a carried plane, or for padding
	}
	paddedSrc := src
	paddedSrc.Shape = dst.Shape
	requirement := b.getRequirement([]array.View{dst, src}, bufferBytes, getTableScratch(carryDType))
	partition, err := b.choosePartition(paddedSrc, outputs, halo, requirement.countMaxSamples(b.Limit))
	if err != nil {
		return err
	}
	p := tablePass{
		TablePlan: table, dst: dst, src: src, carryDType: carryDType, carryAxis: -1, padding: make([]int, src.Rank()),
	}
	var remainingAxes []int
	for _, axis := range slices.Backward(table.Axes) {
		if table.Pad {
			p.padding[axis] = 1
		}
		switch {
		case !partition.isSplit(axis):
			p.unsplitAxes = slices.Insert(p.unsplitAxes, 0, axis)
		case p.carryAxis < 0:
			p.carryAxis = axis
		default:
			remainingAxes = append(remainingAxes, axis)
		}
	}
	aliasing := b.findAliasing(outputs, src)
	if mayOverflow || aliasing == Overlapping || aliasing == Identical && len(remainingAxes) > 0 {
		return b.withTemporaryFile(dst.DType, dst.Shape, func(disjoint *Backend, file array.View) error {
			if err := disjoint.runTableBlocks(file, src, table, carryDType, false); err != nil {
				return err
			}
			return disjoint.Run(op.NewCopy(dst, file))
		})
	}
	err = b.withExecutor(requirement, partition, func(e *blockExecutor) error { return p.run(e, partition) })
	for _, axis := range remainingAxes {
		if err == nil {
			p.src, p.unsplitAxes, p.carryAxis, p.padding = dst, nil, axis, make([]int, src.Rank())
			err = b.withExecutor(requirement, partition, func(e *blockExecutor) error {
				e.hasWritten = true
				return p.run(e, partition)
			})
		}
	}
	return err
}

// tablePass is one pass of a summed-area table. Its blocks are regions of the table.
type tablePass struct {
	*integral.TablePlan
	dst, src    array.View
	carryDType  array.DType
	padding     []int // the offset of the table's indices from the source's
	unsplitAxes []int // summed within each block
	carryAxis   int   // summed across blocks, or -1
}

// sumAlong writes the prefix sums of src along axes to dst, converting the dtype. With pad, it adds leading zeros.
func (p *tablePass) sumAlong(e *blockExecutor, dst, src array.View, pad bool, axes ...int) error {
	table := integral.TablePlan{Axes: axes, Pad: pad, Accumulator: p.Accumulator, NeedsValueCheck: p.NeedsValueCheck}
	return e.compute(&integral.TableOp{Dst: dst, Src: src, TablePlan: &table})
}

func (p *tablePass) run(e *blockExecutor, partition blockPartition) error {
	var buffers [4]array.View
	for i, dtype := range []array.DType{p.src.DType, p.carryDType, p.carryDType, p.dst.DType} {
		var err error
		if buffers[i], err = e.allocate(dtype, partition.getCapacity()); err != nil {
			return err
		}
	}
	axis := p.carryAxis
	var carry array.View // the last plane of the previous block
	for index, block := range partition.iterateBlocks(max(axis, 0)) {
		shape, hasCarry := block.shape(), axis >= 0 && block.start[axis] > 0
		if hasCarry { // it precedes the block's own planes
			shape[axis]++
		}
		sums := reshape(buffers[1+index%2], shape)
		own := sums
		if hasCarry {
			own = sums.Slice(axis, 1, shape[axis])
			if err := e.copy(sums.Slice(axis, 0, 1), carry); err != nil {
				return err
			}
		}
		err := p.sumWithinBlock(e, own, buffers[0], block)
		if axis >= 0 && err == nil {
			err, carry = p.sumAlong(e, sums, sums, false, axis), sums.Slice(axis, shape[axis]-1, shape[axis])
		}
		if result := reshape(buffers[3], own.Shape); own.DType != result.DType && err == nil {
			err, own = p.sumAlong(e, result, own, false), result
		}
		if err == nil {
			e.hasWritten = true
			err = e.save(p.dst, own, block.start)
		}
		if err := cmp.Or(err, e.Progress.Report(index+1, partition.countBlocks())); err != nil {
			return err
		}
	}
	return nil
}

// sumWithinBlock fills sums with the source's samples and any padding for the region r of the table, summed along the
// axes that are not split. buffer receives the source's samples.
func (p *tablePass) sumWithinBlock(e *blockExecutor, sums, buffer array.View, r region) error {
	for axis, offset := range p.padding {
		zeroCount := max(offset-r.start[axis], 0)
		r = r.withRange(axis, r.start[axis]-offset+zeroCount, r.stop[axis]-offset)
		if zeroCount > 0 {
			plane := sums.Slice(axis, 0, 1)
			if err := p.sumAlong(e, plane, plane.Slice(axis, 0, 0), true, axis); err != nil { // an empty sum is 0
				return err
			}
			if sums = sums.Slice(axis, 1, sums.Shape[axis]); sums.Size() == 0 {
				return nil
			}
		}
	}
	input := reshape(buffer, sums.Shape)
	if err := e.load(input, p.src, r); err != nil {
		return err
	}
	return p.sumAlong(e, sums, input, false, p.unsplitAxes...)
}
