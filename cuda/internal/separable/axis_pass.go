package separable

import (
	"slices"
	"unsafe"

	"gofilters/cuda/internal/launch"
	"gofilters/gofilters/array"
	"gofilters/internal/op/separable"
)

// passVariant holds the compile-time parameters of axis_pass.cuh.
type passVariant struct {
	In, Out, Compute array.DType
	LoadTransform    separable.LoadTransform
	Combine          bool // whether passArrays.Steps is applied
}

// windowForm selects how a window is summed.
type windowForm int

const (
	formTaps windowForm = iota
	formDifferences
	formMean
)

// combineSteps is a set of steps that combine a term's value x with the accumulator of the previous terms. They apply
// in the order listed.
type combineSteps int

const (
	stepAbsolute combineSteps = 1 << iota // x = |x|
	stepAdd                               // x = accumulator + x
	stepDivide                            // x = accumulator / x
	stepHypot                             // x = hypot(accumulator, x), for accumulator >= 0
)

type stridedArray struct {
	Data   unsafe.Pointer
	Stride [4]int
}

type passArrays struct {
	Src, Dst, Accumulator stridedArray
	Steps                 combineSteps
	Cval                  float64
}

// passGroup is the one or two axis passes that one launch applies.
type passGroup struct {
	dst, src      array.View
	passes        []separable.Pass
	computeDType  array.DType
	loadTransform separable.LoadTransform
	accumulator   array.View // dense, of computeDType; read by the steps that combine two terms
	steps         combineSteps
}

// axisGrouping merges an array's axes into the four of a stridedArray: axis i consists of the axes [g[i], g[i+1]).
type axisGrouping [5]int

func (g axisGrouping) getExtent(shape []int, i int) int { return array.Product(shape[g[i]:g[i+1]]) }

// mergeAxes returns v with four axes, or false if the samples of a merged axis are not evenly spaced.
func (g axisGrouping) mergeAxes(v array.View) (s stridedArray, ok bool) {
	s.Data = v.Data
	for i := range s.Stride {
		_, stride, ok := v.Flatten(g[i], g[i+1])
		if !ok {
			return s, false
		}
		s.Stride[i] = stride
	}
	return s, true
}

// runPassGroup selects and launches the kernel for g. An array whose axes cannot be merged goes through a dense copy.
func runPassGroup(c *launch.Call, g passGroup) {
	c.WithScope(func() {
		pass, rank := &g.passes[0], g.dst.Rank()
		axes := axisGrouping{0, pass.Axis, pass.Axis + 1, rank, rank}
		tile := planTile(g.passes, g.src.Shape, g.computeDType)
		if tile != nil {
			axes = tile.axes
		}
		arrays := passArrays{Steps: g.steps, Cval: pass.Cval}
		var ok bool
		if arrays.Src, ok = axes.mergeAxes(g.src); !ok {
			arrays.Src, _ = axes.mergeAxes(c.CloneDense(g.src))
		}
		if arrays.Dst, ok = axes.mergeAxes(g.dst); !ok {
			dense, writeBack := c.RedirectOutput(g.dst)
			defer writeBack()
			arrays.Dst, _ = axes.mergeAxes(dense)
		}
		if g.steps&(stepAdd|stepDivide|stepHypot) != 0 {
			arrays.Accumulator, _ = axes.mergeAxes(g.accumulator)
		}
		common := passVariant{
			In: g.src.DType, Out: g.dst.DType, Compute: g.computeDType, LoadTransform: g.loadTransform, Combine: g.steps != 0,
		}
		if tile != nil {
			launchTile(c, tile, common, arrays, g.dst.Shape, g.src.Shape)
			return
		}
		launchLines(c, common, pass, lineLayout{
			Arrays: arrays, Outer: axes.getExtent(g.dst.Shape, 0), Inner: axes.getExtent(g.dst.Shape, 2),
			SrcLength: g.src.Shape[pass.Axis], Length: g.dst.Shape[pass.Axis],
			Left: pass.Left, Width: pass.Width(), Mode: int32(pass.Mode),
		})
	})
}

func getWindowForm(p *separable.Pass) windowForm {
	switch {
	case p.MeanWidth > 0:
		return formMean
	case p.SubtractsCentre && len(p.Taps) > 1:
		return formDifferences
	default:
		return formTaps
	}
}

// buildWeights returns the weights that the kernels need for getWindowForm(p).
func buildWeights(p *separable.Pass) []float64 {
	switch {
	case p.MeanWidth > 0:
		return slices.Repeat([]float64{1 / float64(p.MeanWidth)}, p.MeanWidth)
	case p.SubtractsCentre:
		return p.ComputeDifferenceTaps()
	default:
		return p.Taps
	}
}
