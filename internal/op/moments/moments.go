package moments

import (
	"cmp"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
)

// Window is a window's extent along one axis. It starts Size/2 samples before the output sample.
type Window struct {
	Size int
	Mode plan.Mode
}

// Plan is the mean and the variance over a rectangular window, in float64.
//
// Back ends process one axis at a time: the variance over a window is the mean of the variances of its slices plus the
// variance of their means. They sum deviations from a value inside the window, and never subtract a sample that has
// left it. So an offset costs no accuracy, and no sample outside a window can affect its result.
type Plan struct {
	Windows   []Window // for every axis
	Cval      float64
	Threshold *Threshold // nil for the mean and the variance
}

// Threshold tests whether a sample exceeds mean * (Mean + Product * deviation) + Deviation * deviation + Constant.
type Threshold struct{ Mean, Product, Deviation, Constant float64 }

// TieTolerance times (|mean| + deviation) is the margin within which a sample counts as equal to its threshold. Without
// it, rounding would decide the many exact ties in an image of integers.
const TieTolerance = 0x1p-46

// DesignStatistics returns the plan for the mean and variance of src over the windows l. It returns a fault.Type error
// for a complex src, and a fault.Value error for an option out of range.
func DesignStatistics(l plan.Local, src array.View) (*Plan, error) {
	axes, err := op.ResolveDomain(l.Domain, src.Shape, plan.Reflect)
	if err != nil {
		return nil, err
	}
	sizes, err := op.ExpandPerAxis(l.Size, "size", len(axes), 3)
	switch {
	case err != nil:
		return nil, err
	case src.DType.IsComplex():
		return nil, fault.Type.Errorf("input must be real for local statistics, got %v", src.DType)
	case imag(l.Cval) != 0:
		return nil, fault.Value.Errorf("cval must be real, got %v", l.Cval)
	}
	m := &Plan{Windows: slices.Repeat([]Window{{Size: 1}}, src.Rank()), Cval: real(l.Cval)}
	for i, axis := range axes {
		if sizes[i] < 0 || sizes[i] > op.MaxTaps {
			return nil, fault.Value.Errorf("size must be from 0 to the limit of %d, got %d", op.MaxTaps, sizes[i])
		}
		m.Windows[axis.Index] = Window{max(sizes[i], 1), axis.Mode}
	}
	return m, nil
}

// Simplify lowers the rank of views in place, as array.Simplify does, and returns the windows of the remaining axes.
func (p *Plan) Simplify(views ...*array.View) []Window {
	keep := make([]bool, len(p.Windows))
	for axis, w := range p.Windows {
		keep[axis] = w.Size > 1
	}
	newIndices := array.Simplify(keep, views...)
	windows := slices.Repeat([]Window{{Size: 1}}, views[0].Rank())
	for axis, w := range p.Windows {
		if keep[axis] {
			windows[newIndices[axis]] = w
		}
	}
	return windows
}

// DesignThreshold returns the plan for the comparison t on src. It calls findExtrema for the range of the samples if
// the default of t.R depends on it. It fails as DesignStatistics does, or with the error of findExtrema.
func DesignThreshold(
	t plan.LocalThreshold, src array.View, findExtrema func() (low, high float64, err error),
) (*Plan, error) {
	m, err := DesignStatistics(t.Local, src)
	k := op.GetOrDefault(t.K, 0.2)
	switch {
	case err != nil:
		return nil, err
	case t.Method > plan.MeanThreshold:
		return nil, fault.Value.Errorf("method must be Sauvola, Niblack or MeanThreshold, got number %d", t.Method)
	case !op.AreFinite([]float64{k, t.Offset}):
		return nil, fault.Value.Errorf("k and offset must be finite, got %v and %v", k, t.Offset)
	case t.K != nil && t.Method == plan.MeanThreshold:
		return nil, fault.Value.Errorf(`k does not apply to method="mean", got %v`, k)
	case t.R != nil && t.Method != plan.Sauvola:
		return nil, fault.Value.Errorf(`r applies only to method="sauvola", got %v`, *t.R)
	case t.R != nil && (!(*t.R > 0) || !op.AreFinite([]float64{*t.R, k / *t.R})):
		return nil, fault.Value.Errorf("r must be finite and positive, got %v", *t.R)
	}
	m.Threshold = &Threshold{Mean: 1, Constant: -t.Offset}
	switch t.Method {
	case plan.Niblack:
		m.Threshold.Deviation = -k
	case plan.Sauvola:
		r := op.GetOrDefault(t.R, 0)
		if t.R == nil {
			r, err = getDefaultDynamicRange(src.DType, findExtrema)
		}
		m.Threshold.Mean, m.Threshold.Product = 1-k, k/r
	}
	return m, err
}

// getDefaultDynamicRange returns scikit-image's R for an image of the given dtype, or a fault.Value error if that value
// does not suit the image.
func getDefaultDynamicRange(dtype array.DType, findExtrema func() (low, high float64, err error)) (float64, error) {
	const advice = "pass r, half the distance from black to white (127.5 for 0 to 255)"
	switch {
	case dtype == array.Bool:
		return 0.5, nil
	case dtype.IsExact() && dtype.Size() <= 2:
		return float64(int(1)<<(8*dtype.Size())-1) / 2, nil
	case dtype.IsExact():
		return 0, fault.Value.Errorf("r has no default for an image of %v: %s", dtype, advice)
	}
	const overshoot = 2 // resampling and sharpening push an image in [0, 1] slightly beyond 1
	low, high, err := findExtrema()
	if low < -overshoot || high > overshoot {
		err = cmp.Or(err, fault.Value.Errorf("the default r suits floats from 0 to 1, but the image ranges from %g to %g: %s",
			low, high, advice))
	}
	return 1, err
}
