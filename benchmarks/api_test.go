// Package benchmarks times the Go API on both back ends: go test ./benchmarks -bench .
package benchmarks

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"gofilters/cuda"
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/plan"
)

// workload is a call on arrays of one shape. It reads the first, and writes the others.
type workload struct {
	name   string
	dtypes []array.DType
	call   func(b plan.Backend, v []array.View) error
}

func newFilterWorkload[Options any](
	name string, in, out array.DType, f func(plan.Backend, array.View, array.View, Options) error, options Options,
) workload {
	return workload{name, []array.DType{in, out}, func(b plan.Backend, v []array.View) error {
		return f(b, v[1], v[0], options)
	}}
}

func listWorkloads() []workload {
	const u8, f32, c64 = array.Uint8, array.Float32, array.Complex64
	space := plan.FreeSpace{Wavelength: plan.All(532e-9), Pitch: plan.All(8e-6), Periodic: true}
	search := plan.DefaultPhaseSearch()
	search.Method = plan.GS
	return []workload{
		newFilterWorkload("gaussian", f32, f32, gofilters.GaussianFilter, plan.Gaussian{Sigma: plan.All(2.0)}),
		newFilterWorkload("mean", f32, f32, gofilters.UniformFilter, plan.Uniform{Size: plan.All(31)}),
		newFilterWorkload("spline", f32, f32, gofilters.SplineFilter, plan.Spline{Order: 3, Mode: plan.Mirror}),
		newFilterWorkload("table", u8, array.Uint32, gofilters.IntegralImage, plan.Integral{}),
		newFilterWorkload("canny", u8, array.Bool, gofilters.Canny, plan.Canny{Low: new(50.0), High: new(150.0)}),
		newFilterWorkload("propagate", c64, c64, gofilters.Propagate,
			plan.Propagation{FreeSpace: space, Distance: plan.All(0.01)}),
		{"gs", []array.DType{u8, f32, f32}, func(b plan.Backend, v []array.View) error {
			_, err := gofilters.PhaseHologram(b, plan.Hologram{Phase: v[1], Intensity: v[2]}, v[0], search)
			return err
		}},
	}
}

// newNoise returns bytes from the whole range, or floats from 0 to 1.
func newNoise(dtype array.DType, shape []int) array.View {
	rng, v := rand.New(rand.NewPCG(1, 1)), array.Dense(nil, dtype, array.Host, shape...)
	floats, bytes := make([]float32, v.Bytes()/4+1), make([]byte, v.Bytes())
	for i := range bytes {
		floats[i/4], bytes[i] = rng.Float32(), byte(rng.Uint32())
	}
	if v.Data = array.Of(floats, len(floats)).Data; dtype.IsExact() {
		v.Data = array.Of(bytes, len(bytes)).Data
	}
	return v
}

// timeWorkloads times each workload on arrays that upload has copied to the device of backend.
func timeWorkloads(
	b *testing.B, backend plan.Backend, upload func(*testing.B, array.View) array.View, synchronize func() error,
) {
	for _, w := range listWorkloads() {
		for _, shape := range [][]int{{32, 32}, {1024, 1024}, {1009, 1272}, {4096, 4096}} {
			b.Run(fmt.Sprintf("%s/%dx%d", w.name, shape[0], shape[1]), func(b *testing.B) {
				views := make([]array.View, len(w.dtypes))
				for i, dtype := range w.dtypes {
					views[i] = upload(b, newNoise(dtype, shape))
				}
				run := func() {
					if err := cmp.Or(w.call(backend, views), synchronize()); err != nil {
						b.Fatal(err)
					}
				}
				for run(); b.Loop(); {
					run()
				}
			})
		}
	}
}

func BenchmarkCPU(b *testing.B) {
	timeWorkloads(b, cpu.Backend{}, func(_ *testing.B, v array.View) array.View { return v }, func() error { return nil })
}

func BenchmarkGPU(b *testing.B) {
	gpu, err := cuda.Open(0)
	if err != nil {
		b.Skip("no GPU:", err)
	}
	upload := func(b *testing.B, v array.View) array.View {
		onGPU, err := gpu.Alloc(v.DType, v.Shape...)
		if err == nil {
			b.Cleanup(func() { _ = gpu.Free(onGPU.Data) })
			err = gofilters.Copy(gpu, onGPU, v)
		}
		if err != nil {
			b.Fatal(err)
		}
		return onGPU
	}
	timeWorkloads(b, gpu, upload, gpu.Wait)
}
