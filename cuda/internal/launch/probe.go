package launch

import (
	"bytes"
	"cmp"
	"sync"

	"gofilters/cuda/internal/nvrtc"
	"gofilters/gofilters/fault"
)

// probedGPUs holds the Info of each ordinal that has passed ProbeGPU.
var probedGPUs sync.Map

// ProbeGPU runs a kernel on the GPU with the given ordinal and returns its properties, or a fault.Unavailable error. It
// retains no context, and so no GPU memory. A success is cached.
func ProbeGPU(ordinal int) (Info, error) {
	if info, ok := probedGPUs.Load(ordinal); ok {
		return info.(Info), nil
	}
	g, err := queryGPU(ordinal)
	if err != nil {
		return Info{}, err
	}
	if err := g.runProbeKernel(); err != nil {
		return Info{}, fault.Unavailable.Errorf("%v (%s) cannot be used: %v", g.Device, g.Name, err)
	}
	probedGPUs.Store(ordinal, g.Info)
	return g.Info, nil
}

func (g *GPU) runProbeKernel() (err error) {
	if _, err := nvrtc.Select(g.Capability, g.Driver); err != nil { // the kernel below may come from the cache
		return err
	}
	if err := g.acquireContext(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, g.releaseContext()) }()
	expected := []byte("gofilters")
	actual := make([]byte, len(expected))
	return Executor{GPU: g}.Run(func(c *Call) {
		data := c.AllocateZeroed(len(expected))
		c.uploadInArguments(data, expected)
		if c.DownloadSync(actual, data); !bytes.Equal(actual, expected) {
			c.RecordError(fault.Unavailable.Errorf("a test kernel wrote %q instead of %q", actual, expected))
		}
	})
}
