package separable

import (
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op/separable"
)

// minVectorAxisLength is the length below which an axis fills SIMD vectors too poorly to be the row axis.
const minVectorAxisLength = 24

// filterJob is a job whose axes are in the order of the pipeline's stages, outermost first.
type filterJob struct {
	separable.Job
	*simd.Arithmetic
	rowAxis      int // the axis along which SIMD vectors run
	channelCount int // the length of the unfiltered axis that follows rowAxis and shares its vectors, or 1
	// hasChannels is true if unfiltered axes followed rowAxis in the original job. Whether they still do depends on the
	// layout.
	hasChannels bool
	// If an array's rows are not along its fastest axis, each of its tiles is staged in a row-major copy.
	transposesSource, transposesResult bool
	isCross                            bool // whether the two passes of the only term are added instead of composed
}

func newFilterJob(job separable.Job) *filterJob {
	j := &filterJob{
		Job: job, Arithmetic: host.Level.Arithmetic(job.ComputeDType), rowAxis: job.Dst.Rank() - 1, channelCount: 1,
	}
	j.chooseAxisOrder()
	for i := range j.Terms { // the pipeline runs the innermost axis first
		slices.SortFunc(j.Terms[i].Passes, func(a, b separable.Pass) int { return b.Axis - a.Axis })
		j.Terms[i].PropagateCval()
	}
	j.mergeCrossTerms()
	j.transposesSource, j.transposesResult = j.isTransposed(j.Terms[0].Src), j.isTransposed(j.Dst)
	return j
}

// chooseAxisOrder moves the row axis to the end, unless only a short channel axis follows it.
func (j *filterJob) chooseAxisOrder() {
	const minRowLength, minBatchLength = 40, 256
	shape, filtered, last := j.Dst.Shape, j.GetFilteredAxes(), j.rowAxis
	batchAxis := -1 // the unfiltered axis that is the best row axis
	for axis, n := range shape {
		isChannel := axis == last && axis > 0 && n < minVectorAxisLength && !filtered[axis-1]
		if !filtered[axis] && !isChannel && (batchAxis < 0 || n >= min(shape[batchAxis], minVectorAxisLength)) {
			batchAxis = axis
		}
	}
	axis, channelCount := j.findRowFilterAxis(filtered), 1
	if axis < 0 {
		axis = batchAxis
	}
	j.hasChannels = !filtered[last] && !slices.Contains(filtered[axis+1:], true)
	if axis == last-1 && j.hasChannels {
		channelCount = shape[last]
	}
	isMeanFilter := func(t separable.Term) bool {
		pass := findPass(&t, axis)
		return pass != nil && pass.MeanWidth > 0
	}
	switch isLargeBatch := batchAxis >= 0 && shape[batchAxis] >= minBatchLength; {
	case isLargeBatch && shape[axis]*channelCount < minRowLength && !slices.ContainsFunc(j.Terms, isMeanFilter):
		j.moveAxesToEnd(axis, batchAxis) // a FIR filter rounds identically across rows and along them
	case channelCount > 1:
		j.rowAxis, j.channelCount = axis, channelCount
	case axis < last:
		j.moveAxesToEnd(axis)
	}
}

func (j *filterJob) moveAxesToEnd(axes ...int) {
	order := slices.DeleteFunc(array.Axes(j.Dst.Rank()), func(axis int) bool { return slices.Contains(axes, axis) })
	j.Transpose(append(order, axes...))
}

// findRowFilterAxis returns the axis that is filtered along rows, or -1 if all axes are filtered across rows. The
// choice affects rounding, so adjacent unfiltered axes count as one, whether or not the layout allowed merging them.
func (j *filterJob) findRowFilterAxis(filtered []bool) int {
	innermost, laneCount := -1, 1
	for axis, n := range slices.Backward(j.Dst.Shape) {
		switch {
		case !filtered[axis]:
			if laneCount *= n; laneCount >= minVectorAxisLength {
				return -1
			}
		case innermost < 0 && laneCount*n >= minVectorAxisLength, n >= minVectorAxisLength:
			return axis
		default:
			innermost, laneCount = max(innermost, axis), 1
		}
	}
	return innermost
}

// isTransposed reports whether the rows of v are not along its fastest axis, or have no uniform stride.
func (j *filterJob) isTransposed(v array.View) bool {
	last := v.Rank() - 1
	if fastest := v.FastestAxis(); fastest >= 0 && fastest != last {
		return true
	}
	_, _, isUniform := v.Flatten(j.rowAxis, last+1)
	return !isUniform
}
