package separable

import (
	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op/separable"
)

// RunFilter runs o. Each term is a sequence of launches, each of which applies one or two axis passes.
func RunFilter(e launch.Executor, o *separable.FilterOp) error {
	return e.Run(func(c *launch.Call) {
		dst, src := c.StageDisjoint(o.Dst, o.Src)
		if c.Err != nil {
			return
		}
		for _, job := range o.BuildJobs(dst, src) {
			if isCrossStencil(&job) {
				c.WithScope(func() { launchCrossStencil(c, &job) })
			} else {
				runJobInSlabs(c, &job)
			}
		}
	})
}

// runJobInSlabs splits a job that needs several temporaries along axis 0, so that together they are no larger than the
// array.
func runJobInSlabs(c *launch.Call, j *separable.Job) {
	temporaryCount := 0
	for i := range j.Terms {
		temporaryCount = max(temporaryCount, min(len(groupPasses(j, &j.Terms[i]))-1, 2))
	}
	if needsAccumulator(j) {
		temporaryCount++
	}
	if temporaryCount <= 1 {
		runJob(c, j)
		return
	}
	extent := j.Dst.Shape[0]
	for start, step := 0, max(extent/temporaryCount, 1); start < extent; start += step {
		runJob(c, j.Slice(start, min(start+step, extent)))
	}
}

// needsAccumulator reports whether the terms of j are combined in a temporary instead of j.Dst.
func needsAccumulator(j *separable.Job) bool {
	return len(j.Terms) > 1 && (j.Dst.DType != j.ComputeDType || !j.Dst.IsDense())
}

// groupPasses returns the passes of t for each launch.
func groupPasses(j *separable.Job, t *separable.Term) [][]separable.Pass {
	passes := t.Passes
	if len(passes) == 0 {
		passes = []separable.Pass{{Axis: j.Dst.Rank() - 1, Taps: []float64{1}}}
	}
	groups := make([][]separable.Pass, 0, len(passes))
	for len(passes) > 0 {
		passCount := 1
		if len(passes) >= 2 && planTile(passes[:2], t.Src.Shape, j.ComputeDType) != nil {
			passCount = 2
		}
		groups, passes = append(groups, passes[:passCount]), passes[passCount:]
	}
	return groups
}

func runJob(c *launch.Call, j *separable.Job) {
	c.WithScope(func() {
		accumulator := j.Dst
		if needsAccumulator(j) {
			accumulator = c.AllocateArray(j.ComputeDType, j.Dst.Shape)
		}
		var intermediates [2]array.View
		for i := range j.Terms {
			term := &j.Terms[i]
			g := passGroup{src: term.Src, loadTransform: term.LoadTransform, computeDType: j.ComputeDType}
			groups := groupPasses(j, term)
			for k, passes := range groups[:len(groups)-1] {
				if intermediates[k%2].Data == nil {
					intermediates[k%2] = c.AllocateArray(j.ComputeDType, j.Dst.Shape)
				}
				g.dst, g.passes = intermediates[k%2], passes
				runPassGroup(c, g)
				g.src, g.loadTransform = g.dst, separable.LoadValue
			}
			g.dst, g.passes = accumulator, groups[len(groups)-1]
			g.accumulator, g.steps = accumulator, getCombineSteps(j, i)
			if i == len(j.Terms)-1 {
				g.dst = j.Dst
			}
			runPassGroup(c, g)
		}
	})
}

func getCombineSteps(j *separable.Job, termIndex int) combineSteps {
	switch {
	case j.Combiner == separable.CombineNorm && termIndex == 0:
		return stepAbsolute
	case termIndex == 0:
		return 0
	case j.Combiner == separable.CombineNorm:
		return stepHypot
	case j.Combiner == separable.CombineRatio:
		return stepDivide
	default:
		return stepAdd
	}
}
