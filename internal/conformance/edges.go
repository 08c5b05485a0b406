package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/border"
	"gofilters/internal/op/edges"
)

func init() { suites["Edges"] = testEdges }

// frameGradient is the reference gradient of one frame.
type frameGradient struct {
	height, width     int
	gx, gy, magnitude []float64
}

func computeReferenceGradient(channels []float64, height, width int, g plan.ImageGradient) frameGradient {
	smoothing := map[int][]float64{3: {1, 2, 1}, 5: {1, 4, 6, 4, 1}, 7: {1, 6, 15, 20, 15, 6, 1}}[*g.Aperture]
	difference := map[int][]float64{3: {-1, 0, 1}, 5: {-1, -2, 0, 2, 1}, 7: {-1, -4, -5, 0, 5, 4, 1}}[*g.Aperture]
	n, radius := height*width, *g.Aperture/2
	p := frameGradient{height, width, make([]float64, n), make([]float64, n), make([]float64, n)}
	for k := range channels {
		var gx, gy float64
		for j := range smoothing {
			for i := range smoothing {
				value, y := g.Cval, border.MapIndex(*g.Mode, k%n/width+j-radius, height)
				x := border.MapIndex(*g.Mode, k%width+i-radius, width)
				if y != border.Outside && x != border.Outside {
					value = channels[k/n*n+y*width+x]
				}
				gx, gy = gx+smoothing[j]*difference[i]*value, gy+difference[j]*smoothing[i]*value
			}
		}
		m := math.Abs(gx) + math.Abs(gy)
		if g.Norm == plan.L2 {
			m = math.Sqrt(gx*gx + gy*gy)
		}
		if m > p.magnitude[k%n] {
			p.gx[k%n], p.gy[k%n], p.magnitude[k%n] = gx, gy, m
		}
	}
	return p
}

func (p frameGradient) getMagnitude(y, x int) float64 {
	if y < 0 || y >= p.height || x < 0 || x >= p.width {
		return 0
	}
	return p.magnitude[y*p.width+x]
}

// suppressNonMaxima returns the magnitudes that are maxima along their gradient, and 0 elsewhere.
func (p frameGradient) suppressNonMaxima(method plan.CannyMethod) []float64 {
	suppressed := make([]float64, len(p.magnitude))
	for k, m := range p.magnitude {
		y, x, absX, absY, slopeSign := k/p.width, k%p.width, math.Abs(p.gx[k]), math.Abs(p.gy[k]), 1
		if p.gx[k]*p.gy[k] < 0 {
			slopeSign = -1
		}
		exceedsNeighbor := func(side int) bool {
			axial := p.getMagnitude(y, x+side*slopeSign)
			if absY > absX {
				axial = p.getMagnitude(y+side, x)
			}
			return m >= axial+min(absX, absY)/max(absX, absY)*(p.getMagnitude(y+side, x+side*slopeSign)-axial)
		}
		var keep bool
		switch {
		case method == plan.ScikitImage:
			keep = y > 0 && y < p.height-1 && x > 0 && x < p.width-1 && exceedsNeighbor(-1) && exceedsNeighbor(1)
		case 32768*absY < 13573*absX:
			keep = m > p.getMagnitude(y, x-1) && m >= p.getMagnitude(y, x+1)
		case 32768*absY > 79109*absX:
			keep = m > p.getMagnitude(y-1, x) && m >= p.getMagnitude(y+1, x)
		default:
			keep = m > p.getMagnitude(y-1, x-slopeSign) && m > p.getMagnitude(y+1, x+slopeSign)
		}
		if keep {
			suppressed[k] = m
		}
	}
	return suppressed
}

func computeReferenceHysteresis(magnitude []float64, width int, low, high float64) []float64 {
	edgeMap := make([]float64, len(magnitude))
	var floodFill func(y, x int)
	floodFill = func(y, x int) {
		if k := y*width + x; x >= 0 && x < width && y >= 0 && k < len(edgeMap) && edgeMap[k] == 0 && magnitude[k] > low {
			edgeMap[k] = 1
			for neighbour := range 9 {
				floodFill(y+neighbour/3-1, x+neighbour%3-1)
			}
		}
	}
	for k, m := range magnitude {
		if m > high {
			floodFill(k/width, k%width)
		}
	}
	return edgeMap
}

func testEdges(t *testing.T, b plan.Backend) {
	// Few combinations, since each is a kernel to compile. All their sums are exact in the compute dtype.
	for seed, c := range []struct {
		dtype    array.DType
		aperture int
		norm     plan.GradientNorm
		method   plan.CannyMethod
	}{
		{array.Uint8, 3, plan.L1, plan.OpenCV}, {array.Uint8, 5, plan.L1, plan.OpenCV},
		{array.Float32, 7, plan.L1, plan.OpenCV}, {array.Float64, 7, plan.L2, plan.OpenCV},
		{array.Float32, 3, plan.L2, plan.ScikitImage}, {array.Float64, 5, plan.L1, plan.ScikitImage},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(4, uint64(seed)))
			for range 12 {
				g := plan.ImageGradient{
					Aperture: &c.aperture, Norm: c.norm, Sigma: new(0.0), Mode: new(plan.Nearest),
					Cval: 9, Colour: plan.Colour{Axis: new(1)},
				}
				if c.method == plan.OpenCV {
					*g.Mode = choose(rng, plan.Nearest, plan.Mode(rng.IntN(5)))
				}
				shape := []int{
					1 + rng.IntN(2), choose(rng, 1, 1, 3), choose(rng, 1, 3, 33, 140), choose(rng, 1, 5, 64, 1+rng.IntN(260)),
				}
				checkEdges(t, b, rng, newTestArray(rng, c.dtype, shape), plan.Canny{ImageGradient: g, Method: c.method})
			}
		})
	}
}

// checkEdges runs the detector and each of its stages on noise, whose axes are frame, channel, y and x.
func checkEdges(t *testing.T, b plan.Backend, rng *rand.Rand, src testArray, c plan.Canny) {
	frames, height, width := src.Shape[0], src.Shape[2], src.Shape[3]
	shape, working := []int{frames, height, width}, src.DType.ComputeDType()
	run := func(job *edges.PipelineOp, err error) {
		t.Helper()
		if err == nil {
			err = b.Run(job)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	gain := map[int]float64{3: 4, 5: 48, 7: 640}[*c.Aperture]
	low, high := 40*gain+0.3, 150*gain+0.3
	c.Low, c.High = &low, &high
	values := src.fillRandomBytes(rng)
	var magnitudes, angles, allSuppressed, edgeMap []float64
	for frame := range frames {
		channels := values[frame*len(values)/frames : (frame+1)*len(values)/frames]
		p := computeReferenceGradient(channels, height, width, c.ImageGradient)
		for k := range p.gx {
			angles = append(angles, math.Atan2(p.gy[k], p.gx[k]))
		}
		suppressed := p.suppressNonMaxima(c.Method)
		magnitudes, allSuppressed = append(magnitudes, p.magnitude...), append(allSuppressed, suppressed...)
		edgeMap = append(edgeMap, computeReferenceHysteresis(suppressed, width, low, high)...)
	}
	dst := newTestArray(rng, array.Bool, shape)
	run(edges.NewCannyOp(c, dst.View, src.View))
	dst.expectValues(t, edgeMap, 0)

	magnitude, angle := newTestArray(rng, working, shape), newTestArray(rng, working, shape)
	run(edges.NewGradientOp(c.ImageGradient, magnitude.View, angle.View, src.View))
	if c.Method == plan.OpenCV {
		suppressed := newTestArray(rng, working, shape)
		run(edges.NewSuppressionOp(suppressed.View, magnitude.View, angle.View))
		run(edges.NewHysteresisOp(dst.View, suppressed.View, low, high))
		suppressed.expectValues(t, allSuppressed, 0)
		dst.expectValues(t, edgeMap, 0)
	}
	magnitude.expectValues(t, magnitudes, 0)
	angle.expectValues(t, angles, 6*edges.GetEpsilon(working))
}

// fillRandomBytes fills an array with integers in [0, 256), and returns them.
func (s testArray) fillRandomBytes(rng *rand.Rand) []float64 {
	s.visitSamples(func(_ int, p unsafe.Pointer) { codecs[s.DType].set(p, float64(rng.IntN(256))) })
	return s.readValues()
}
