package op

import (
	"math"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
)

// Unary holds the arrays of an operation with one input and one output. Embedding it implements Arrays.
type Unary struct{ Dst, Src array.View }

// NewUnary returns the arrays that are passed to Blockwise.WithArrays.
func NewUnary(outputs, inputs []array.View) Unary { return Unary{outputs[0], inputs[0]} }

// Arrays implements plan.Operation.
func (u *Unary) Arrays() (outputs, inputs []array.View) {
	return []array.View{u.Dst}, []array.View{u.Src}
}

// Copy copies Src to Dst, which has the same shape and dtype.
type Copy struct{ Unary }

// NewCopy returns the operation that copies src to dst.
func NewCopy(dst, src array.View) *Copy { return &Copy{Unary{dst, src}} }

// EstimateCost implements plan.Operation.
func (o *Copy) EstimateCost() plan.Cost { return EstimateMemoryBoundCost(o.Dst, o.Src) }

// Halo implements Blockwise.
func (o *Copy) Halo() Halo { return NewHalo(o.Src.Rank()) }

// WithArrays implements Blockwise.
func (*Copy) WithArrays(outputs, inputs []array.View) Blockwise {
	return &Copy{NewUnary(outputs, inputs)}
}

// Extrema finds the minimum and the maximum finite sample of the real array Src. Back ends report them with Include.
type Extrema struct {
	Src    array.View
	bounds *[2]float64 // shared with the operations that WithArrays returns
}

// NewExtrema returns the operation for src.
func NewExtrema(src array.View) *Extrema {
	return &Extrema{src, &[2]float64{math.Inf(1), math.Inf(-1)}}
}

// Include extends the result to contain low and high. The pair +Inf, -Inf changes nothing.
func (o *Extrema) Include(low, high float64) {
	*o.bounds = [2]float64{min(o.bounds[0], low), max(o.bounds[1], high)}
}

// FindExtrema runs an Extrema operation for src on b. It returns +Inf and -Inf if src has no finite sample.
func FindExtrema(b plan.Backend, src array.View) (low, high float64, err error) {
	o := NewExtrema(src)
	if src.Size() > 0 {
		err = b.Run(o)
	}
	return o.bounds[0], o.bounds[1], err
}

// Arrays implements plan.Operation.
func (o *Extrema) Arrays() (outputs, inputs []array.View) { return nil, []array.View{o.Src} }

// EstimateCost implements plan.Operation.
func (o *Extrema) EstimateCost() plan.Cost {
	cost := EstimateMemoryBoundCost(o.Src)
	cost.CPUScratch, cost.GPUScratch = o.Src.DType.Size(), o.Src.DType.Size()
	return cost
}

// Halo implements Blockwise.
func (o *Extrema) Halo() Halo { return NewHalo(o.Src.Rank()) }

// WithArrays implements Blockwise.
func (o *Extrema) WithArrays(_, inputs []array.View) Blockwise { return &Extrema{inputs[0], o.bounds} }

// FFT writes the 2-D discrete Fourier transform of Src to Dst, which has the same shape and complex dtype. Neither
// direction is normalised.
type FFT struct {
	Unary
	IsInverse bool
}

// EstimateCost implements plan.Operation.
func (o *FFT) EstimateCost() plan.Cost {
	return plan.Cost{
		SamplePasses: CountReorderPasses(o.Src),
		FFT:          NewFFTCost([2]int(o.Src.Shape), 1, o.Src.DType.Real()),
	}
}
