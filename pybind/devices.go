package main

import (
	"runtime"
	"runtime/debug"

	"gofilters/cuda"
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu"
	"gofilters/gofilters/fault"
	"gofilters/internal/hostmem"
	"gofilters/pybind/internal/wire"
)

// The commands that manage memory and devices.
func init() {
	handlers["check_settings"] = func(*call) (any, error) { return nil, nil } // handleRequest has validated them
	handlers["describe_devices"] = describeDevices
	handlers["resolve_gpu"] = resolveGPU
	handlers["get_pointer_device"] = getPointerDevice
	handlers["get_reserved_bytes"] = func(*call) (any, error) { return cuda.Reserved() }
	handlers["free_memory"] = freeMemory
	handlers["map_host_memory"] = mapHostMemory
	handlers["unmap_host_memory"] = unmapHostMemory
	handlers["allocate_gpu_memory"] = allocateGPUMemory
	handlers["free_gpu_memory"] = freeGPUMemory
	handlers["synchronize_stream"] = newSynchronizeHandler(cuda.Backend.Wait)
	handlers["synchronize_device"] = newSynchronizeHandler(cuda.Backend.WaitAll)
	handlers["transfer"] = transferArray
}

func (c *call) readDevice() array.Device { return array.Device(c.ReadScalar("device", wire.Int)) }

// finishAndOpenGPU returns the back end of device with the call's stream, unless an argument is invalid or unread.
func (c *call) finishAndOpenGPU(device array.Device) (cuda.Backend, error) {
	if err := c.Finish(); err != nil {
		return cuda.Backend{}, err
	}
	c.arrayDevice = device
	return c.openGPU(device)
}

// deviceReport is the result of describeDevices.
type deviceReport struct {
	InstructionSet string
	Threads        int
	CacheDir       string
	GPUs           []gpuReport
	Problems       []string // the reasons why GPUs are not usable
}

type gpuReport struct {
	cuda.Info
	Label string
}

func describeDevices(c *call) (any, error) {
	report := deviceReport{cpu.InstructionSet(), c.cpu.Workers(), cuda.CacheDir(), []gpuReport{}, []string{}}
	gpuCount, err := cuda.Count()
	if err != nil {
		report.Problems = append(report.Problems, err.Error())
		return report, nil
	}
	for ordinal := range gpuCount {
		if info, err := cuda.Probe(ordinal); err != nil {
			report.Problems = append(report.Problems, err.Error())
		} else {
			report.GPUs = append(report.GPUs, gpuReport{info, info.Device.String()})
		}
	}
	return report, nil
}

// resolveGPU returns the requested GPU for an array on the device that its argument names.
func resolveGPU(c *call) (any, error) {
	device := c.deviceRequest.resolve(c.readDevice())
	if device == array.Host {
		return nil, fault.Value.Errorf(`device must be "cuda" or "cuda:N", got %q`, device)
	}
	return device, nil
}

func getPointerDevice(c *call) (any, error) {
	return cuda.DeviceOf(toPointer(c.ReadScalar("address", wire.Int)))
}

func freeMemory(*call) (any, error) {
	runtime.GC() // a sync.Pool releases its items at the second collection
	debug.FreeOSMemory()
	hostmem.Trim()
	return nil, cuda.Trim()
}

func mapHostMemory(c *call) (any, error) {
	byteCount := c.ReadScalar("byte_count", wire.Int)
	if err := c.Finish(); err != nil {
		return nil, err
	}
	data, err := hostmem.Map(byteCount)
	return uintptr(data), err
}

func unmapHostMemory(c *call) (any, error) {
	address, byteCount := c.ReadScalar("address", wire.Int), c.ReadScalar("byte_count", wire.Int)
	if err := c.Finish(); err != nil {
		return nil, err
	}
	hostmem.Unmap(toPointer(address), byteCount)
	return nil, nil
}

func allocateGPUMemory(c *call) (any, error) {
	device, byteCount := c.readDevice(), c.ReadScalar("byte_count", wire.Int)
	gpu, err := c.finishAndOpenGPU(device)
	if err != nil {
		return nil, err
	}
	v, err := gpu.Alloc(array.Uint8, byteCount)
	return uintptr(v.Data), err
}

func freeGPUMemory(c *call) (any, error) {
	device, address := c.readDevice(), c.ReadScalar("address", wire.Int)
	gpu, err := c.finishAndOpenGPU(device)
	if err != nil {
		return nil, err
	}
	return nil, gpu.Free(toPointer(address))
}

func newSynchronizeHandler(synchronize func(cuda.Backend) error) handler {
	return func(c *call) (any, error) {
		gpu, err := c.finishAndOpenGPU(c.readDevice())
		if err != nil {
			return nil, err
		}
		return nil, synchronize(gpu)
	}
}

// transferArray copies an array within a GPU, or between a GPU and the host.
func transferArray(c *call) (any, error) {
	src, dst := c.readView("input"), c.readView("output")
	gpu, err := c.finishAndOpenGPU(max(src.Device, dst.Device))
	if err != nil {
		return nil, err
	}
	return nil, gofilters.Copy(gpu, *dst, *src)
}
