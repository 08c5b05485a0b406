package auto_test

import (
	"errors"
	"testing"

	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/auto"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/gofilters/stream"
)

// fakeBackend counts its operations instead of running them.
type fakeBackend struct {
	runCount int
	err      error
}

func (f *fakeBackend) Run(plan.Operation) error {
	f.runCount++
	return f.err
}

// newView returns an array without memory.
func newView(dtype array.DType, shape ...int) array.View {
	return array.Dense(nil, dtype, array.Host, shape...)
}

// newDisjointView returns an array without memory that overlaps none from newView.
func newDisjointView(dtype array.DType, shape ...int) array.View {
	return array.Dense(nil, dtype, array.CUDA(0), shape...)
}

func newSmoothingCall(side int, sigma float64) func(plan.Backend) error {
	return func(b plan.Backend) error {
		image := newView(array.Float32, side, side)
		return gofilters.GaussianFilter(b, image, image, plan.Gaussian{Sigma: plan.All(sigma)})
	}
}

// Each expected device holds for every instruction set and thread count here.
func TestDeviceSelection(t *testing.T) {
	const side = 8192
	image, field := newView(array.Float32, side, side), newView(array.Complex64, side, side)
	space := plan.FreeSpace{Wavelength: plan.All(532e-9), Pitch: plan.All(8e-6)}
	for name, c := range map[string]struct {
		call       func(plan.Backend) error
		expectsGPU bool
	}{
		"small filter": {newSmoothingCall(64, 10), false},
		"wide filter":  {newSmoothingCall(side, 50), true},
		"copy":         {func(b plan.Backend) error { return gofilters.Copy(b, image, image) }, false},
		"summed-area table": {func(b plan.Backend) error {
			return gofilters.IntegralImage(b, newView(array.Float64, side, side), image, plan.Integral{})
		}, false},
		"phase quantisation": {func(b plan.Backend) error {
			return gofilters.ToSLM(b, newDisjointView(array.Uint8, side, side), image, plan.Modulator{Bits: 8})
		}, false},
		"local statistics": {func(b plan.Backend) error {
			return gofilters.LocalThreshold(b, newDisjointView(array.Bool, side, side), image, plan.LocalThreshold{R: new(1.0)})
		}, true},
		"propagation": {func(b plan.Backend) error {
			return gofilters.Propagate(b, field, field, plan.Propagation{FreeSpace: space, Distance: plan.All(0.1)})
		}, true},
		"phase retrieval": {func(b plan.Backend) error {
			hologram := plan.Hologram{Phase: image, Intensity: image}
			_, err := gofilters.PhaseHologram(b, hologram, image, plan.DefaultPhaseSearch())
			return err
		}, true},
	} {
		for _, threads := range []int{1, 16} {
			host, gpu, isOpened := &fakeBackend{}, &fakeBackend{}, false
			err := c.call(&auto.Backend{CPU: host, Threads: threads, OpenGPU: func() (plan.Backend, error) {
				isOpened = true
				return gpu, nil
			}})
			usedGPU := gpu.runCount > 0
			if err != nil || host.runCount+gpu.runCount != 1 || usedGPU != c.expectsGPU || isOpened != c.expectsGPU {
				t.Errorf("%s with %d threads ran %d times on the CPU and %d on the GPU, with error %v",
					name, threads, host.runCount, gpu.runCount, err)
			}
		}
	}
}

func TestManyThreadsKeepAnOperationOnTheCPU(t *testing.T) {
	host := &fakeBackend{}
	err := newSmoothingCall(8192, 50)(&auto.Backend{CPU: host, Threads: 1 << 20})
	if err != nil || host.runCount != 1 {
		t.Errorf("the CPU ran %d operations, with error %v", host.runCount, err)
	}
}

func TestFallbackToTheCPU(t *testing.T) {
	interrupt, unfinished := errors.New("interrupt"), errors.Join(fault.Memory, stream.ErrUnfinished)
	for name, c := range map[string]struct{ openErr, runErr, expectedErr error }{
		"no GPU":                {openErr: fault.Unavailable},
		"no compiler":           {runErr: fault.Unavailable},
		"out of memory":         {runErr: fault.Memory},
		"partly written output": {runErr: unfinished, expectedErr: unfinished},
		"interrupt":             {runErr: interrupt, expectedErr: interrupt},
	} {
		host := &fakeBackend{}
		openGPU := func() (plan.Backend, error) { return &fakeBackend{err: c.runErr}, c.openErr }
		err := newSmoothingCall(8192, 50)(&auto.Backend{CPU: host, Threads: 1, OpenGPU: openGPU})
		if !errors.Is(err, c.expectedErr) || (host.runCount == 1) != (c.expectedErr == nil) {
			t.Errorf("%s: the CPU ran %d operations, with error %v", name, host.runCount, err)
		}
	}
}
