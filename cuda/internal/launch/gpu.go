package launch

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"gofilters/cuda/internal/driver"
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

// WarpSize is the number of threads in a warp.
const WarpSize = 32

// Info has the fields of cuda.Info, which documents them.
type Info struct {
	Device                     array.Device
	Name                       string
	Memory, Capability, Driver int
}

// GPU is the state that all calls on one GPU share.
type GPU struct {
	Info
	MultiprocessorCount int
	MaxSharedBytes      int // per block

	handle  driver.Device
	context driver.Context
	pool    driver.Pool // 0 on a GPU without memory pools
	kernels sync.Map    // variantKey to *loadedKernel
	buffers chan *pinnedBuffer
}

var opened = struct {
	sync.Mutex
	gpus map[int]*GPU
}{gpus: map[int]*GPU{}}

// CountGPUs returns the number of GPUs, or a fault.Unavailable error if the driver cannot be loaded.
func CountGPUs() (int, error) {
	if err := driver.Load(); err != nil {
		return 0, err
	}
	return driver.GetDeviceCount()
}

// OpenGPU returns the GPU with the given ordinal, or a fault.Unavailable error. The first call for an ordinal
// initialises the GPU.
func OpenGPU(ordinal int) (*GPU, error) {
	opened.Lock()
	defer opened.Unlock()
	if g, ok := opened.gpus[ordinal]; ok {
		return g, nil
	}
	g, err := queryGPU(ordinal)
	if err != nil {
		return nil, err
	}
	if err := g.acquireContext(); err != nil {
		return nil, fault.Unavailable.Errorf("%v cannot be used: %v", g.Device, err)
	}
	opened.gpus[ordinal] = g
	return g, nil
}

func queryGPU(ordinal int) (*GPU, error) {
	count, err := CountGPUs()
	if err != nil {
		return nil, err
	}
	if ordinal < 0 || ordinal >= count {
		return nil, fault.Unavailable.Errorf("there is no cuda:%d: the number of GPUs is %d", ordinal, count)
	}
	d, err := driver.GetDevice(ordinal)
	if err != nil {
		return nil, err
	}
	recordError := func(value int, queryErr error) int {
		err = cmp.Or(err, queryErr)
		return value
	}
	getAttribute := func(a driver.Attribute) int { return recordError(d.GetAttribute(a)) }
	g := &GPU{handle: d}
	g.Name, err = d.GetName()
	g.Device, g.Memory, g.Driver = array.CUDA(ordinal), recordError(d.GetTotalMemory()), recordError(driver.GetVersion())
	g.Capability = 10*getAttribute(driver.CapabilityMajor) + getAttribute(driver.CapabilityMinor)
	g.MultiprocessorCount = getAttribute(driver.MultiprocessorCount)
	g.MaxSharedBytes = getAttribute(driver.SharedMemoryOptIn)
	return g, err
}

// acquireContext retains the primary context and creates the memory pool.
func (g *GPU) acquireContext() (err error) {
	const minCapability = 60 // the kernels use float16 arithmetic and cooperative launches
	if g.Capability < minCapability {
		return fmt.Errorf("its compute capability is %d.%d, and 6.0 is required", g.Capability/10, g.Capability%10)
	}
	if g.context, err = g.handle.RetainPrimaryContext(); err != nil {
		return err
	}
	g.buffers = newBufferPool()
	return g.runSetUp(func() (err error) {
		// Allocating from the driver takes milliseconds, but other libraries in the process need GPU memory too.
		retainedBytes := g.Memory / 8
		if g.pool, err = driver.NewPool(g.Device.Ordinal(), retainedBytes); errors.Is(err, driver.ErrNotSupported) {
			return nil
		}
		return err
	})
}

// releaseContext undoes acquireContext, for a GPU that has made no transfers.
func (g *GPU) releaseContext() (err error) {
	if g.pool != 0 {
		err = g.context.Do(g.pool.Destroy)
	}
	return cmp.Or(err, g.handle.ReleasePrimaryContext())
}

// runSetUp calls f with the context current. f may create or free resources while a stream is being captured.
func (g *GPU) runSetUp(f func() error) error {
	return g.context.Do(func() error { return driver.WithRelaxedCapture(f) })
}

// SynchronizeDevice waits for the work on all streams of the GPU.
func (g *GPU) SynchronizeDevice() error { return g.context.Do(driver.Synchronize) }
