// Package cufft binds NVIDIA's FFT library. Its functions need a current context.
package cufft

import (
	"fmt"
	"sync"
	"unsafe"

	"gofilters/cuda/internal/dl"
	"gofilters/cuda/internal/driver"
	"gofilters/gofilters/fault"
)

// library is one version of cuFFT.
type library struct {
	create, destroy, setAutoAllocation, makePlan, setStream, setWorkArea, executeSingle, executeDouble dl.Func
}

// The version in the soname is one below the CUDA toolkit's.
var loadForCUDA12, loadForCUDA13 = newLoader(11), newLoader(12)

func newLoader(version int) func() (*library, error) {
	return sync.OnceValues(func() (*library, error) {
		opened, err := dl.OpenToolkit("cufft", version)
		if err != nil {
			return nil, err
		}
		l := new(library)
		return l, opened.BindNames(map[string]*dl.Func{
			"cufftCreate": &l.create, "cufftDestroy": &l.destroy, "cufftSetAutoAllocation": &l.setAutoAllocation,
			"cufftMakePlanMany64": &l.makePlan, "cufftSetStream": &l.setStream, "cufftSetWorkArea": &l.setWorkArea,
			"cufftExecC2C": &l.executeSingle, "cufftExecZ2Z": &l.executeDouble,
		})
	})
}

// selectLibrary returns the newest installed version that supports capability and driverVersion, or a fault.Unavailable
// error.
func selectLibrary(capability, driverVersion int) (*library, error) {
	const minCUDA13Capability, minCUDA13Driver = 75, 13000
	extra := "cuda12"
	if capability >= minCUDA13Capability && driverVersion >= minCUDA13Driver {
		if l, err := loadForCUDA13(); err == nil {
			return l, nil
		}
		extra = "cuda13"
	}
	l, err := loadForCUDA12()
	if err != nil {
		return nil, fault.Unavailable.Errorf("cuFFT cannot be loaded (%v): install the CUDA toolkit, or gofilters with "+
			"the extra %s", err, extra)
	}
	return l, nil
}

//go:uintptrescapes
func callChecked(f *dl.Func, args ...uintptr) error {
	const allocationFailed = 2
	switch status := int32(f.Call(args...)); status {
	case 0:
		return nil
	case allocationFailed:
		return fault.Memory.Errorf("the GPU is out of memory (%s)", f.Name)
	default:
		return fmt.Errorf("%s: cuFFT error %d", f.Name, status)
	}
}

// Problem is a batch of contiguous, complex 2-D arrays.
type Problem struct {
	BatchSize, Height, Width int
	IsDouble                 bool
}

// Plan transforms one Problem. It is not safe for concurrent use.
type Plan struct {
	// WorkBytes is the size of the work area that Execute needs.
	WorkBytes int
	*library
	handle  int32
	execute *dl.Func
}

// NewPlan plans problem, which takes milliseconds. capability and driverVersion are as for nvrtc.Select. It returns a
// fault.Unavailable error if cuFFT cannot be loaded.
func NewPlan(problem Problem, capability, driverVersion int) (*Plan, error) {
	l, err := selectLibrary(capability, driverVersion)
	if err != nil {
		return nil, err
	}
	const complexToComplex, doubleToDouble = 0x29, 0x69
	p, transformType := &Plan{library: l, execute: &l.executeSingle}, complexToComplex
	if problem.IsDouble {
		p.execute, transformType = &l.executeDouble, doubleToDouble
	}
	shape := []int{problem.Height, problem.Width}
	if min(problem.Height, problem.Width) == 1 {
		shape = []int{problem.Height * problem.Width}
	}
	if err := callChecked(&l.create, uintptr(unsafe.Pointer(&p.handle))); err != nil {
		return nil, err
	}
	err = callChecked(&l.setAutoAllocation, uintptr(p.handle), 0)
	if err == nil {
		err = callChecked(&l.makePlan, uintptr(p.handle), uintptr(len(shape)), uintptr(unsafe.Pointer(&shape[0])),
			0, 1, 0, 0, 1, 0, uintptr(transformType), uintptr(problem.BatchSize), uintptr(unsafe.Pointer(&p.WorkBytes)))
	}
	if err != nil {
		p.Destroy()
		return nil, err
	}
	return p, nil
}

// Execute enqueues an unnormalised in-place transform of data on s. workArea must hold WorkBytes bytes.
func (p *Plan) Execute(data, workArea unsafe.Pointer, inverse bool, s driver.Stream) error {
	direction := -1
	if inverse {
		direction = 1
	}
	if err := callChecked(&p.setStream, uintptr(p.handle), uintptr(s)); err != nil {
		return err
	}
	if p.WorkBytes > 0 {
		if err := callChecked(&p.setWorkArea, uintptr(p.handle), uintptr(workArea)); err != nil {
			return err
		}
	}
	return callChecked(p.execute, uintptr(p.handle), uintptr(data), uintptr(data), uintptr(direction))
}

// Destroy frees the plan. Its transforms must have completed.
func (p *Plan) Destroy() { p.destroy.Call(uintptr(p.handle)) }
