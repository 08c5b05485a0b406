package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/propagation"
)

func init() { suites["DepthHologram"] = testDepthHologram }

func testDepthHologram(t *testing.T, b plan.Backend) {
	rng := rand.New(rand.NewPCG(6, 2))
	for trial := range 36 {
		space, critical := drawFreeSpace(rng)
		channels, shape := 1+rng.IntN(2), drawFieldShape(rng)
		space.Wavelength = plan.Each([]float64{greenWavelength, 450e-9}[:channels]...)
		h := plan.DepthHologram{
			FreeSpace: space, Near: new(0.1 * critical), Far: new(choose(rng, 0.4, 3) * critical), Shape: shape,
			Layers: new(choose(rng, 1, 3, 11)), Phase: plan.ScenePhase(rng.IntN(3)), Seed: rng.Uint64(),
			Occlusion: rng.IntN(3) == 0, SRGB: rng.IntN(2) == 0, Only: choose(rng, nil, nil, nil, nil, []int{0}, []int{}),
		}
		if trial%6 == 0 { // layers that can be paired
			h.Phase, h.Occlusion, h.Only, h.Layers, h.Far = plan.FlatPhase, false, nil, new(7+trial/2), new(0.2*critical)
		}
		size := choose(rng, shape, shape, []int{1 + rng.IntN(80), 1 + rng.IntN(80)})
		image := newTestArray(rng, choose(rng, array.Uint8, array.Uint16), []int{size[0], size[1], channels})
		depth := newTestArray(rng, choose(rng, array.Float32, array.Float64), size)
		dst := newTestArray(rng, choose(rng, array.Complex64, array.Complex128), append([]int{channels}, shape...))
		image.randomize(rng)
		depth.visitSamples(func(i int, p unsafe.Pointer) { // a slope, so that each layer covers only some rows
			fraction := 0.8*float64(i)/float64(depth.Size()) + 0.3*rng.Float64()
			codecs[depth.DType].set(p, choose(rng, fraction, fraction, fraction, fraction, math.NaN(), math.Inf(1))**h.Far)
		})
		s, err := propagation.NewDepthOp(h, dst.View, image.View, depth.View)
		if err == nil {
			err = b.Run(s)
		}
		if err != nil {
			t.Fatal(err)
		}
		expected, maxAmplitude := computeReferenceDepthHologram(t, s, image.readValues(), depth.readValues())
		dst.expectField(t, expected, maxAmplitude)
	}
}

// computeReferenceDepthHologram also returns the maximum amplitude in the scene.
func computeReferenceDepthHologram(
	t *testing.T, s *propagation.DepthOp, image, depth []float64,
) (fields []complex128, maxAmplitude float64) {
	quantizer, err := s.NewDepthQuantizer([]propagation.ValueRange{{}})
	if err != nil {
		t.Fatal(err)
	}
	alongY, alongX := s.GetResamplers()[0], s.GetResamplers()[1]
	layers, channels := make([]int, alongY.DstLength*alongX.DstLength), s.Image.Shape[2]
	for i := range layers {
		layers[i] = -1
		y, x := alongY.FindNearest(i/alongX.DstLength), alongX.FindNearest(i%alongX.DstLength)
		if d := depth[y*alongX.SrcLength+x]; d-d == 0 {
			layers[i] = min(max(int(math.Round((d-quantizer.Origin)*quantizer.Scale)), 0), s.LayerCount()-1)
		}
	}
	height := int32(alongY.DstLength)
	bounds := slices.Repeat([]propagation.RowBounds{{FirstFromEnd: height, End: height}}, s.LayerCount())
	for index := range bounds {
		if !slices.Contains(layers, index) {
			bounds[index] = propagation.RowBounds{}
		}
	}
	for channel, rendering := range quantizer.BuildRenderings(bounds) {
		total := make([]complex128, len(layers))
		for step, layer := range rendering.Layers {
			field := make([]complex128, len(layers))
			if s.Occlusion {
				field, total = total, field
			}
			for i := range field {
				if layers[i] != layer.Index {
					continue
				}
				getSample := func(pixel int) float64 { return image[pixel*channels+channel] }
				amplitude, random := math.Sqrt(computeReferenceIntensity(s, i, getSample)), s.GetRandomPhase(channel)
				turns := []float32{0, random.GetTurns(layer.Index), random.GetTurns(i)}[s.Phase]
				field[i], maxAmplitude = complex(amplitude, 0)*getPhasor(float64(turns)), max(maxAmplitude, amplitude)
			}
			for i, z := range computeReferencePropagation(field, s.Grid, rendering.Transfers[step]) {
				total[i] += z
			}
		}
		fields = append(fields, total...)
	}
	return fields, maxAmplitude
}

func computeReferenceIntensity(s *propagation.DepthOp, i int, pixel func(int) float64) float64 {
	alongY, alongX := s.GetResamplers()[0], s.GetResamplers()[1]
	var sum, total float64
	alongY.VisitWeights(i/alongX.DstLength, func(y int, rowWeight float64) {
		alongX.VisitWeights(i%alongX.DstLength, func(x int, weight float64) {
			value := pixel(y*alongX.SrcLength+x) / s.WhiteLevel
			if s.SRGB && value > 0.04045 {
				value = math.Pow((value+0.055)/1.055, 2.4)
			} else if s.SRGB {
				value /= 12.92
			}
			sum, total = sum+rowWeight*weight*value, total+rowWeight*weight
		})
	})
	return sum / total
}
