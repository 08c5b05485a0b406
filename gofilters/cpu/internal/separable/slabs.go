package separable

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/separable"
)

// slabJob filters a volume whose kernels are wide relative to its axes. Tiles would recompute their halos many times,
// so each slab is first filtered along axis 0. The remaining passes then have no halo along that axis.
type slabJob struct {
	separable.Job
	sharedTerms []int // for each term, the first term with the same source and pass along axis 0
	thickness   int   // independent of the thread count, because it affects a mean filter's rounding
}

// planSlabs returns false if tiles are more efficient for job, or if one slice exceeds the memory budget.
func planSlabs(executor host.Executor, job separable.Job) (j slabJob, ok bool) {
	const minPassCount, minVolume, minSliceSamples, widthsPerAxis, maxRowLength = 3, 1 << 15, 256, 5, 1024
	passes, volume := job.Terms[0].Passes, 1
	if len(passes) < minPassCount {
		return j, false
	}
	for i, p := range passes {
		extent := job.Dst.Shape[p.Axis]
		if extent > widthsPerAxis*p.Width() && (i < len(passes)-1 || extent > maxRowLength) {
			// Tiles can split this axis efficiently.
			return j, false
		}
		volume *= extent
	}
	axis := passes[0].Axis
	if volume < max(minVolume, minSliceSamples*job.Dst.Shape[axis]) {
		return j, false
	}
	sliceBytes := 0
	for i, term := range job.Terms {
		if len(term.Passes) < 2 || term.Passes[0].Axis != axis {
			return j, false
		}
		j.sharedTerms = append(j.sharedTerms,
			slices.IndexFunc(job.Terms[:i+1], func(t separable.Term) bool { return hasSameFirstPass(&t, &term) }))
		if j.sharedTerms[i] == i {
			sliceBytes += job.Dst.Size() / job.Dst.Shape[axis] * job.ComputeDType.Size()
		}
	}
	capacity := min(max(job.Dst.Size()*job.ComputeDType.Size()/2, sliceBytes), maxSlabBytes)
	if executor.MemoryLimit > 0 {
		capacity = min(capacity, executor.MemoryLimit/4)
	}
	if j.Job, j.thickness = job, capacity/sliceBytes; j.thickness == 0 {
		return j, false
	}
	j.thickness = intmath.CeilDiv(job.Dst.Shape[axis], intmath.CeilDiv(job.Dst.Shape[axis], j.thickness))
	j.Transpose(slices.Insert(slices.Delete(array.Axes(job.Dst.Rank()), axis, axis+1), 0, axis))
	return j, true
}

func hasSameFirstPass(a, b *separable.Term) bool {
	p, q := &a.Passes[0], &b.Passes[0]
	return a.Src.Data == b.Src.Data && a.LoadTransform == b.LoadTransform && slices.Equal(p.Taps, q.Taps) &&
		p.Left == q.Left && p.MeanWidth == q.MeanWidth && p.SubtractsCentre == q.SubtractsCentre &&
		p.Mode == q.Mode && a.Cval == b.Cval
}

func (j *slabJob) run(executor host.Executor, budget *hostmem.Budget) (err error) {
	scratch := hostmem.Scratch{Budget: budget}
	defer scratch.Release()
	for start := 0; start < j.Dst.Shape[0] && err == nil; start += j.thickness {
		remaining := j.Slice(start, min(start+j.thickness, j.Dst.Shape[0]))
		for i := 0; i < len(remaining.Terms) && err == nil; i++ {
			term, slab := remaining.Terms[i], remaining.Terms[j.sharedTerms[i]].Src
			if j.sharedTerms[i] == i {
				if slab, err = host.AllocateArray(&scratch, j.ComputeDType, remaining.Dst.Shape); err == nil {
					err = runJob(executor, newFilterJob(newFirstPassJob(slab, term)), &scratch)
				}
			}
			remaining.Terms[i] = separable.Term{Src: slab, Passes: term.Passes[1:], Cval: term.Passes[1].Cval}
		}
		if err == nil {
			err = runJob(executor, newFilterJob(*remaining), &scratch)
		}
		scratch.Release()
	}
	return err
}

// newFirstPassJob returns the job of term's pass along axis 0, on which the source may be longer than dst.
func newFirstPassJob(dst array.View, term separable.Term) separable.Job {
	extent, keep := term.Src.Shape[0], make([]bool, dst.Rank())
	keep[0] = true
	array.Simplify(keep, &dst, &term.Src)
	term.Src.Shape, term.Passes = slices.Concat([]int{extent}, dst.Shape[1:]), term.Passes[:1]
	return separable.Job{Dst: dst, Terms: []separable.Term{term}, ComputeDType: dst.DType}
}
