package main

import (
	"strconv"
	"strings"
	"unsafe"

	"gofilters/cuda"
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/auto"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/hostmem"
	"gofilters/pybind/internal/wire"
)

// deviceRequest is the device argument of a call. The zero value is None.
type deviceRequest struct {
	isExplicit bool
	isAnyGPU   bool // "cuda" without an ordinal
	device     array.Device
}

func (c *call) readDeviceRequest() deviceRequest {
	if c.SkipNone("device") {
		return deviceRequest{}
	}
	name := c.ReadScalar("device", wire.String)
	switch name {
	case "cpu":
		return deviceRequest{isExplicit: true}
	case "cuda":
		return deviceRequest{isExplicit: true, isAnyGPU: true, device: array.CUDA(0)}
	}
	digits, ok := strings.CutPrefix(name, "cuda:")
	ordinal, err := strconv.ParseUint(digits, 10, 16)
	if !ok || err != nil {
		c.SetError(fault.Value.Errorf(`device must be "cpu", "cuda", "cuda:N" or None, got %q`, name))
		return deviceRequest{}
	}
	return deviceRequest{isExplicit: true, device: array.CUDA(int(ordinal))}
}

// resolve returns the device to compute on, for arrays on arrayDevice.
func (r deviceRequest) resolve(arrayDevice array.Device) array.Device {
	if !r.isExplicit || r.isAnyGPU && arrayDevice != array.Host {
		return arrayDevice
	}
	return r.device
}

// selectBackend returns the back end for the resolved device. For host arrays without an explicit device, that back end
// selects the CPU or the first GPU for each operation.
func (c *call) selectBackend(device array.Device) (plan.Backend, error) {
	switch {
	case c.external != nil && c.external.haloQuery != nil:
		return c.external.haloQuery, nil
	case device != array.Host:
		return c.newGPUBackend(device)
	case c.deviceRequest.isExplicit:
		return c.newCPUBackend(), nil
	}
	openGPU := func() (plan.Backend, error) { return c.newGPUBackend(array.CUDA(0)) }
	c.auto = auto.Backend{CPU: c.newCPUBackend(), Threads: c.cpu.Threads, OpenGPU: openGPU}
	return &c.auto, nil
}

// openGPU returns the back end of device with the call's settings, and with its stream if device holds the arrays.
func (c *call) openGPU(device array.Device) (cuda.Backend, error) {
	gpu, err := cuda.Open(device.Ordinal())
	gpu.Threads, gpu.MemoryLimit, gpu.Poll = c.cpu.Threads, c.cpu.MemoryLimit, c.cpu.Poll
	if device == c.arrayDevice {
		gpu.Stream = c.stream
	}
	return gpu, err
}

// runOnHostCopies replaces the operands, which are on a GPU, with host copies, calls compute, and uploads the outputs.
func (c *call) runOnHostCopies(compute func() error) error {
	gpu, err := c.openGPU(c.arrayDevice)
	if err != nil {
		return err
	}
	scratch := hostmem.Scratch{Budget: new(hostmem.Budget)}
	defer scratch.Release()
	originals := make([]array.View, len(c.operands))
	for i, o := range c.operands {
		data, err := scratch.Get(o.Bytes())
		if err != nil {
			return err
		}
		originals[i], *o.View = *o.View, array.Dense(unsafe.Pointer(data), o.DType, array.Host, o.Shape...)
		if !o.isOutput {
			if err := gofilters.Copy(gpu, *o.View, originals[i]); err != nil {
				return err
			}
		}
	}
	err = compute()
	for i, o := range c.operands {
		if o.isOutput && err == nil {
			err = gofilters.Copy(gpu, originals[i], *o.View)
		}
	}
	return err
}
