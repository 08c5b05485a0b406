package stream

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/internal/op"
)

// maxRedundancy is the redundancy factor above which an operation is decomposed into passes along single axes.
const maxRedundancy = 6

// runBlockwise runs o on the whole arrays, in blocks, or as a sequence of passes that each run in blocks.
func (b *Backend) runBlockwise(o op.Blockwise) error {
	outputs, inputs := o.Arrays()
	cost := o.EstimateCost()
	scratch := cost.CPUScratch
	if b.GPU != nil {
		scratch = cost.GPUScratch
	}
	if b.fitsWhole(outputs, inputs, scratch) {
		return b.Backend.Run(o)
	}
	halo := o.Halo()
	if !isSplittable(inputs[0].Shape, halo) && b.isAccessible(outputs, inputs) {
		return b.Backend.Run(o) // scratch is an estimate, and the back end enforces the limit
	}
	bufferBytes := 0
	for _, src := range inputs {
		bufferBytes += src.DType.Size()
	}
	for _, dst := range outputs {
		bufferBytes += 2 * dst.DType.Size()
	}
	// Transferring a block, and retaining the overlap, may need a copy of it.
	requirement := b.getRequirement(slices.Concat(outputs, inputs), bufferBytes, max(scratch, bufferBytes/3))
	p, err := b.choosePartition(inputs[0], outputs, halo, requirement.countMaxSamples(b.Limit))
	if decomposable, ok := o.(op.Decomposable); ok && (err != nil || p.redundancyFactor() > maxRedundancy) {
		if passes, intermediate := decomposable.Decompose(); len(passes) > 1 {
			return b.runPasses(passes, intermediate, outputs[0], inputs[0])
		}
	}
	if err != nil {
		return err
	}
	isOverwritten := func(src array.View) bool { return overwritesInput(p, halo, b.findAliasing(outputs, src)) }
	if len(outputs) > 0 && slices.ContainsFunc(inputs, isOverwritten) {
		return b.runOnCopies(o, func(src array.View) bool { return b.findAliasing(outputs, src) != Disjoint }, 0)
	}
	return b.withExecutor(requirement, p, func(e *blockExecutor) error { return e.runBlocks(o, halo, p) })
}

// isSplittable reports whether an array of the given shape has an axis along which halo allows more than one block.
func isSplittable(shape []int, halo op.Halo) bool {
	for axis, extent := range shape {
		if extent > 1 && halo.Radius[axis] < op.Unbounded {
			return true
		}
	}
	return false
}

// overwritesInput reports whether a block of p would overwrite samples that a later block has yet to read. The overlap
// along axis 0 is safe, since it stays in the buffer.
func overwritesInput(p blockPartition, halo op.Halo, aliasing Aliasing) bool {
	for axis, radius := range halo.Radius {
		rereads := radius > 0 && (axis > 0 || halo.IsPeriodic[0])
		if p.isSplit(axis) && (aliasing == Overlapping || aliasing == Identical && rereads) {
			return true
		}
	}
	return false
}

// runOnCopies runs o after replacing each input, from the index first on, for which needsCopy is true by a copy in a
// temporary file.
func (b *Backend) runOnCopies(o op.Blockwise, needsCopy func(array.View) bool, first int) error {
	outputs, inputs := o.Arrays()
	for i := first; i < len(inputs); i++ {
		if !needsCopy(inputs[i]) {
			continue
		}
		return b.withTemporaryFile(inputs[i].DType, inputs[i].Shape, func(disjoint *Backend, file array.View) error {
			if err := disjoint.Run(op.NewCopy(file, inputs[i])); err != nil {
				return err
			}
			replaced := slices.Replace(slices.Clone(inputs), i, i+1, file)
			return disjoint.runOnCopies(o.WithArrays(outputs, replaced), needsCopy, i+1)
		})
	}
	return b.runBlockwise(o)
}

// runPasses runs passes from src to dst, with the intermediate results in a temporary file of the given dtype.
func (b *Backend) runPasses(passes []op.Blockwise, intermediate array.DType, dst, src array.View) error {
	return b.withTemporaryFile(intermediate, src.Shape, func(disjoint *Backend, file array.View) error {
		for i, pass := range passes {
			target := file
			if i == len(passes)-1 {
				target = dst
			}
			if err := disjoint.runBlockwise(pass.WithArrays([]array.View{target}, []array.View{src})); err != nil {
				return err
			}
			src = file
		}
		return nil
	})
}
