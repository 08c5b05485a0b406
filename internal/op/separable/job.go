package separable

import (
	"cmp"
	"slices"

	"gofilters/gofilters/array"
)

// LoadTransform is the function that a term applies to each sample x as it loads it.
type LoadTransform uint8

const (
	// LoadValue returns x.
	LoadValue LoadTransform = iota
	// LoadFiniteValue returns x where it is finite, and 0 elsewhere.
	LoadFiniteValue
	// LoadFiniteMask returns 1 where x is finite, and 0 elsewhere.
	LoadFiniteMask
)

// Combiner specifies how a job's result is computed from its terms.
type Combiner uint8

const (
	// CombineSum adds the terms.
	CombineSum Combiner = iota
	// CombineNorm takes the Euclidean norm of the terms.
	CombineNorm
	// CombineRatio divides the first of two terms by the second.
	CombineRatio
)

// Term is a separable filter of one real array.
type Term struct {
	Src           array.View
	LoadTransform LoadTransform
	Passes        []Pass
	Cval          float64 // the constant outside Src, after LoadTransform is applied
}

// PropagateCval sets the Cval of each pass, for a back end that runs Passes in the listed order. The constant outside a
// pass's input is filtered by the preceding passes, so the order affects only the rounding.
func (t *Term) PropagateCval() {
	cval := t.Cval
	for i := range t.Passes {
		if t.Passes[i].Cval = cval; cval != 0 {
			cval *= t.Passes[i].Gain()
		}
	}
}

// Job is a filter bound to real arrays of one shape, of the minimum rank that their layout allows. Filter.BuildJobs
// lists the passes by ascending axis.
type Job struct {
	Dst          array.View
	Terms        []Term
	Combiner     Combiner
	ComputeDType array.DType
}

// BuildJobs binds the filter to dst and src. It returns one job, or two if the real and imaginary parts of the result
// need different terms or constants.
func (f *Filter) BuildJobs(dst, src array.View) []Job {
	re, im := real(f.Cval), imag(f.Cval)
	switch {
	case f.OmitNaN && (!src.DType.IsExact() || re-re != 0):
		value, count := re, 1.0
		if re-re != 0 {
			value, count = 0, 0
		}
		terms := append(bindTerms(f.Terms, src, value), bindTerms(f.Terms, src, count)...)
		terms[0].LoadTransform, terms[1].LoadTransform = LoadFiniteValue, LoadFiniteMask
		return []Job{f.buildJob(dst, terms, CombineRatio)}
	case f.IsNorm:
		return []Job{f.buildJob(dst, bindTerms(f.Terms, src, re), CombineNorm)}
	case !dst.DType.IsComplex():
		return []Job{f.buildJob(dst, bindTerms(f.Terms, src, re), CombineSum)}
	case f.ImaginaryTerms == nil && re == im:
		return []Job{f.buildJob(dst.Parts(), bindTerms(f.Terms, src.Parts(), re), CombineSum)}
	}
	reals, imaginaries := bindTerms(f.Terms, src.Part(0), re), bindTerms(f.ImaginaryTerms, src.Part(0), re)
	if src.DType.IsComplex() {
		imaginaries = append(imaginaries, bindTerms(f.Terms, src.Part(1), im)...)
		for _, term := range bindTerms(f.ImaginaryTerms, src.Part(1), im) {
			term.Passes[0].Taps = scaleInPlace(slices.Clone(term.Passes[0].Taps), -1)
			reals = append(reals, term)
		}
	}
	return []Job{f.buildJob(dst.Part(0), reals, CombineSum), f.buildJob(dst.Part(1), imaginaries, CombineSum)}
}

func bindTerms(terms [][]Pass, src array.View, cval float64) []Term {
	bound := make([]Term, len(terms))
	for i, passes := range terms {
		bound[i] = Term{Src: src, Passes: slices.Clone(passes), Cval: cval}
	}
	return bound
}

func (f *Filter) buildJob(dst array.View, terms []Term, combiner Combiner) Job {
	j := Job{Dst: dst, Terms: terms, Combiner: combiner, ComputeDType: f.ComputeDType(dst.DType, terms[0].Src.DType)}
	views := append(make([]*array.View, 0, 4), &j.Dst)
	for i := range terms {
		t := &terms[i]
		views = append(views, &t.Src)
		t.Passes = slices.DeleteFunc(t.Passes, func(p Pass) bool { return len(p.Taps) == 1 && p.Gain() == 1 })
		slices.SortFunc(t.Passes, func(a, b Pass) int { return cmp.Compare(a.Axis, b.Axis) })
		t.PropagateCval()
	}
	j.remapAxes(array.Simplify(j.GetFilteredAxes(), views...))
	return j
}

// GetFilteredAxes reports for each axis whether any term has a pass along it.
func (j *Job) GetFilteredAxes() []bool {
	filtered := make([]bool, j.Dst.Rank())
	for _, t := range j.Terms {
		for _, p := range t.Passes {
			filtered[p.Axis] = true
		}
	}
	return filtered
}

// Transpose permutes the job's axes in place, so that its axis i is the former axis order[i]. Passes keep their order.
func (j *Job) Transpose(order []int) {
	j.Dst = j.Dst.Transpose(order)
	for i := range j.Terms {
		j.Terms[i].Src = j.Terms[i].Src.Transpose(order)
	}
	newIndices := make([]int, len(order))
	for i, axis := range order {
		newIndices[axis] = i
	}
	j.remapAxes(newIndices)
}

func (j *Job) remapAxes(axes []int) {
	for _, t := range j.Terms {
		for i := range t.Passes {
			t.Passes[i].Axis = axes[t.Passes[i].Axis]
		}
	}
}

// Slice returns the job that computes the indices [start, stop) along axis 0. If a term has a pass along that axis, its
// Src is not sliced, and so is longer than Dst. That pass must be the term's first.
func (j Job) Slice(start, stop int) *Job {
	j.Dst, j.Terms = j.Dst.Slice(0, start, stop), slices.Clone(j.Terms)
	for i := range j.Terms {
		t := &j.Terms[i]
		if len(t.Passes) == 0 || t.Passes[0].Axis != 0 {
			t.Src = t.Src.Slice(0, start, stop)
			continue
		}
		t.Passes = slices.Clone(t.Passes)
		t.Passes[0].Left -= start
	}
	return &j
}
