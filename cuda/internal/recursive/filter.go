package recursive

import (
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op"
	"gofilters/internal/op/recursive"
)

// RunFilter runs o. Filters with a short impulse response process the last two axes in one launch. Any other axis takes
// one launch if a block can hold whole lines or the halo, and otherwise three.
func RunFilter(e launch.Executor, o *recursive.FilterOp) error {
	computeDType := o.ComputeDType(o.Dst.DType, o.Src.DType)
	return e.Run(func(c *launch.Call) {
		dst, src, cvals := o.GetRealViews(c.StageOutput(o.Dst), c.StageInput(o.Src))
		if c.Err != nil {
			return
		}
		passes, halo := o.Passes, getPlaneHalo(c.GPU, o.IIRPlan, src.Shape, computeDType)
		if halo > 0 {
			passes, cvals = passes[1:], cvals[1:]
		}
		sequence := op.PassSequence{
			PassCount: len(passes), IntermediateDType: computeDType, IsOutOfPlace: halo > 0 || len(passes) > 1,
		}
		sequence.RunPass = func(index int, dst, src array.View) error {
			if index == 0 && halo > 0 {
				filterPlanes(c, dst, src, o.Passes[1], o.Passes[0], computeDType, halo)
			} else {
				c.WithScope(func() { filterLines(c, dst, src, passes[index], computeDType, cvals[index]) })
			}
			return c.Err
		}
		c.RecordError(sequence.Run(launch.Workspace{Call: c}, dst, src))
	})
}
