package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/separable"
)

func init() {
	suites["FilterRandom"] = testRandomFilters
	suites["FilterEveryLength"] = testEveryLength
	suites["FilterCrossStencils"] = testCrossStencils
	suites["FilterWideKernels"] = testWideKernels
}

func drawPass(rng *rand.Rand, axis, width int, isMean bool) separable.Pass {
	p := separable.Pass{Axis: axis, Left: rng.IntN(width), Mode: plan.Mode(rng.IntN(5))}
	if isMean {
		p.MeanWidth = width
		return p
	}
	for range width {
		p.Taps = append(p.Taps, (rng.Float64()*3-1)/float64(width))
	}
	if rng.IntN(2) == 0 {
		for k := range width / 2 {
			p.Taps[k] = p.Taps[width-1-k]
		}
	}
	return p
}

func drawFilter(rng *rand.Rand, rank int) *separable.Filter {
	f := &separable.Filter{Cval: complex(choose(rng, 0, 0, 7.5), 0), OmitNaN: rng.IntN(8) == 0}
	f.IsNorm = !f.OmitNaN && rng.IntN(8) == 0
	axes, terms := rng.Perm(rank)[:1+rng.IntN(rank)], choose(rng, 1, 1, 1, 2, 3)
	if f.OmitNaN {
		terms = 1
	}
	for range terms {
		var term []separable.Pass
		for _, axis := range axes {
			p := drawPass(rng, axis, choose(rng, 1, 2, 3, 5, 9, 17, 40), false)
			switch kind := rng.IntN(8); {
			case kind < 2 || f.OmitNaN:
				p = drawPass(rng, axis, choose(rng, separable.MinMeanWidth, 32, 75), true)
			case kind == 2:
				p.SubtractsCentre = true
			case kind == 3:
				p.SubtractsCentre, p.Taps[len(p.Taps)/2] = true, 0
				for k := range len(p.Taps) / 2 {
					p.Taps[k] = -p.Taps[len(p.Taps)-1-k]
				}
			}
			term = append(term, p)
		}
		f.Terms = append(f.Terms, term)
	}
	return f
}

func testRandomFilters(t *testing.T, b plan.Backend) {
	t.Parallel()
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 2))
			in, out := array.Float32, array.Float32
			if rng.IntN(2) == 0 {
				in, out = array.DType(rng.IntN(len(codecs))), array.DType(rng.IntN(len(codecs)))
			}
			shape := drawShape(rng)
			checkFilter(t, b, rng, drawFilter(rng, len(shape)), shape, in, out)
		})
	}
}

func testEveryLength(t *testing.T, b plan.Backend) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 3))
	for n := 1; n <= 200; n++ {
		dtype := choose(rng, array.Uint8, array.Float32, array.Float64)
		f := &separable.Filter{Terms: [][]separable.Pass{{drawPass(rng, 0, 7, false), drawPass(rng, 1, 7, false)}}}
		checkFilter(t, b, rng, f, choose(rng, []int{n, 137}, []int{137, n}), dtype, dtype)
	}
}

// testCrossStencils sums filters of three taps along different axes, as a Laplacian does.
func testCrossStencils(t *testing.T, b plan.Backend) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		shape, f := drawShape(rng), &separable.Filter{Cval: 7.5}
		for _, axis := range rng.Perm(len(shape))[:min(2+rng.IntN(3), len(shape))] {
			pass := drawPass(rng, axis, 3, false)
			pass.Left = 1
			f.Terms = append(f.Terms, []separable.Pass{pass})
		}
		checkFilter(t, b, rng, f, shape, choose(rng, array.Uint8, array.Float32), choose(rng, array.Float32, array.Float64))
	}
}

func testWideKernels(t *testing.T, b plan.Backend) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(4, 4))
	for _, shape := range [][]int{{20011}, {3, 5003}, {2503, 3}, {1201, 35}} {
		for _, width := range []int{64, 65, 255, 256, 257, 700, 2049, 9001} {
			for _, isMean := range []bool{false, true} {
				pass := drawPass(rng, slices.Index(shape, slices.Max(shape)), width, isMean)
				pass.SubtractsCentre = !isMean && rng.IntN(3) == 0
				dtype := choose(rng, array.Float32, array.Float64)
				if !testing.Short() || width < 1000 {
					checkFilter(t, b, rng, &separable.Filter{Terms: [][]separable.Pass{{pass}}}, shape, dtype, dtype)
				}
			}
		}
	}
}

func checkFilter(t *testing.T, b plan.Backend, rng *rand.Rand, f *separable.Filter, shape []int, in, out array.DType) {
	t.Helper()
	src, dst := newTestArray(rng, in, shape), newTestArray(rng, out, shape)
	if in == out && rng.IntN(5) == 0 {
		dst = src
	}
	values := src.randomize(rng)
	if !in.IsExact() && (f.OmitNaN || rng.IntN(3) == 0) {
		nanIndex := rng.IntN(len(values))
		src.visitSamples(func(i int, p unsafe.Pointer) {
			if i == nanIndex || f.OmitNaN && i%7 == 0 {
				values[i] = math.NaN()
				codecs[in].set(p, values[i])
			}
		})
	}
	defer func() {
		if t.Failed() {
			t.Logf("%v %v (strides %v) to %v (strides %v), %.300s", in, shape, src.Strides, out, dst.Strides,
				fmt.Sprintf("%+.2v", *f))
		}
	}()
	if err := b.Run(separable.NewFilterOp(dst.View, src.View, f)); err != nil {
		t.Fatal(err)
	}
	precision := 1e-5
	if in.ComputeDType() == array.Float64 || out.ComputeDType() == array.Float64 {
		precision = 1e-12
	}
	dst.expectValues(t, computeReferenceFilter(f, values, shape), precision*1000*boundGain(f))
}

// boundGain bounds the factor by which the filter can amplify a sample.
func boundGain(f *separable.Filter) float64 {
	total := 0.0
	for _, term := range f.Terms {
		product := 1.0
		for _, p := range term {
			sum := 0.0
			for _, tap := range p.Taps {
				sum += math.Abs(tap)
			}
			product *= max(sum, 1)
		}
		total += product
	}
	return total
}

func computeReferenceFilter(f *separable.Filter, values []float64, shape []int) []float64 {
	apply := func(term []separable.Pass, read func(float64) float64) []float64 {
		// By linearity, padding with cval equals the constant cval plus an array padded with 0.
		result, cval := make([]float64, len(values)), read(real(f.Cval))
		for i, x := range values {
			result[i] = read(x) - cval
		}
		for _, p := range term {
			result = correlateAlongAxis(p, result, shape)
			p.Axis, p.Mode = 0, plan.Nearest
			cval = correlateAlongAxis(p, []float64{cval}, []int{1})[0]
		}
		for i := range result {
			result[i] += cval
		}
		return result
	}
	total := make([]float64, len(values))
	if f.OmitNaN {
		finite := func(x, otherwise float64) float64 {
			if math.IsNaN(x) {
				return 0
			}
			return otherwise
		}
		counts := apply(f.Terms[0], func(x float64) float64 { return finite(x, 1) })
		for i, sum := range apply(f.Terms[0], func(x float64) float64 { return finite(x, x) }) {
			total[i] = sum / counts[i]
		}
		return total
	}
	for _, term := range f.Terms {
		for i, x := range apply(term, func(x float64) float64 { return x }) {
			if f.IsNorm {
				total[i] = math.Sqrt(total[i]*total[i] + x*x)
			} else {
				total[i] += x
			}
		}
	}
	return total
}

func correlateAlongAxis(p separable.Pass, values []float64, shape []int) []float64 {
	n, inner := shape[p.Axis], array.Product(shape[p.Axis+1:])
	taps := p.Taps
	if p.MeanWidth > 0 {
		taps = slices.Repeat([]float64{1 / float64(p.MeanWidth)}, p.MeanWidth)
	}
	result, line := make([]float64, len(values)), make([]float64, n+len(taps)-1)
	for l := range len(values) / n {
		first := l/inner*n*inner + l%inner
		for i := range line {
			line[i] = 0
			if index, inside := mapBorderIndex(i-p.Left, n, p.Mode); inside {
				line[i] = values[first+index*inner]
			}
		}
		for i := range n {
			sum, centre := 0.0, 0.0
			if p.SubtractsCentre {
				centre = line[i+len(taps)/2]
			}
			for k, tap := range taps {
				sum += tap * (line[i+k] - centre)
			}
			result[first+i*inner] = sum
		}
	}
	return result
}

// mapBorderIndex returns the index of the sample at position i, by mapping it across one border at a time.
func mapBorderIndex(i, n int, mode plan.Mode) (index int, inside bool) {
	for i < 0 || i >= n {
		below, above := 0, n-1
		switch {
		case mode == plan.Constant:
			return 0, false
		case mode == plan.Reflect:
			below, above = -1-i, 2*n-1-i
		case mode == plan.Mirror && n > 1:
			below, above = -i, 2*n-2-i
		case mode == plan.Wrap:
			below, above = i+n, i-n
		}
		if i < 0 {
			i = below
		} else {
			i = above
		}
	}
	return i, true
}
