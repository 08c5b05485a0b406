// Package nvrtc compiles CUDA C++ with NVIDIA's run-time compiler, which needs no GPU.
package nvrtc

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"gofilters/cuda/internal/dl"
	"gofilters/gofilters/fault"
)

// File is a source file.
type File struct{ Name, Text string }

// Program is a kernel to compile. The first file is the source, and the rest are headers.
type Program struct {
	Name    string // of the entry point
	Files   []File
	Options []string
}

// Compiler is one major version of NVRTC.
type Compiler struct {
	// Major is the major version of its CUDA toolkit.
	Major        int
	capabilities []int32

	createProgram, destroyProgram, compileProgram, getLogSize, getLog, getCubinSize, getCubin, getErrorString dl.Func
}

// majorVersions lists the versions in order of preference. Only 12 compiles for compute capabilities below 7.5.
var majorVersions = []int{13, 12}

var loaders = map[int]func() (*Compiler, error){}

func init() {
	for _, major := range majorVersions {
		loaders[major] = sync.OnceValues(func() (*Compiler, error) { return loadCompiler(major) })
	}
}

func loadCompiler(major int) (*Compiler, error) {
	library, err := dl.OpenToolkit("nvrtc", major)
	if err != nil {
		return nil, err
	}
	c := &Compiler{Major: major}
	var getCapabilityCount, getCapabilities dl.Func
	err = library.BindNames(map[string]*dl.Func{
		"nvrtcCreateProgram": &c.createProgram, "nvrtcDestroyProgram": &c.destroyProgram,
		"nvrtcCompileProgram": &c.compileProgram, "nvrtcGetErrorString": &c.getErrorString,
		"nvrtcGetProgramLogSize": &c.getLogSize, "nvrtcGetProgramLog": &c.getLog,
		"nvrtcGetCUBINSize": &c.getCubinSize, "nvrtcGetCUBIN": &c.getCubin,
		"nvrtcGetNumSupportedArchs": &getCapabilityCount, "nvrtcGetSupportedArchs": &getCapabilities,
	})
	if err != nil {
		return nil, err
	}
	var count int32
	if err := c.checkStatus(getCapabilityCount.Call(uintptr(unsafe.Pointer(&count)))); err != nil {
		return nil, err
	}
	c.capabilities = make([]int32, count)
	return c, c.checkStatus(getCapabilities.Call(uintptr(unsafe.Pointer(&c.capabilities[0]))))
}

// Select returns the newest installed compiler that supports capability and driverVersion, or a fault.Unavailable
// error. capability is 90 for compute capability 9.0, and driverVersion is 13000 for a driver of CUDA 13.0. Either may
// be 0 to accept any.
func Select(capability, driverVersion int) (*Compiler, error) {
	var reasons []string
	for _, major := range majorVersions {
		if driverVersion != 0 && major > driverVersion/1000 {
			reasons = append(reasons, fmt.Sprintf("version %d needs a newer driver", major))
			continue
		}
		switch c, err := loaders[major](); {
		case err != nil:
			reasons = append(reasons, err.Error())
		case capability != 0 && !slices.Contains(c.capabilities, int32(capability)):
			reasons = append(reasons, fmt.Sprintf("the installed version %d does not support compute capability %d.%d",
				major, capability/10, capability%10))
		default:
			return c, nil
		}
	}
	return nil, fault.Unavailable.Errorf("no suitable NVRTC, the CUDA compiler library, can be loaded (%s): install "+
		"the CUDA toolkit, or gofilters with the extra cuda13 if nvidia-smi shows CUDA 13 and the GPU is a T4 or newer, "+
		"and otherwise with cuda12", strings.Join(reasons, "; "))
}

func (c *Compiler) checkStatus(status uintptr) error {
	if int32(status) == 0 {
		return nil
	}
	return fmt.Errorf("NVRTC: %s", dl.GoString(c.getErrorString.Call(status)))
}

// Compile returns the cubin of p for a compute capability, such as 90 for 9.0. If compilation fails, the error contains
// the compiler's log.
func (c *Compiler) Compile(p Program, capability int) ([]byte, error) {
	var names, texts, options []unsafe.Pointer
	for _, f := range p.Files {
		names, texts = append(names, dl.CString(f.Name)), append(texts, dl.CString(f.Text))
	}
	for _, option := range append(slices.Clip(p.Options), fmt.Sprint("--gpu-architecture=sm_", capability)) {
		options = append(options, dl.CString(option))
	}
	var program uintptr
	if err := c.checkStatus(c.createProgram.Call(uintptr(unsafe.Pointer(&program)), uintptr(texts[0]), uintptr(names[0]),
		uintptr(len(texts)-1), uintptr(unsafe.Pointer(&texts[1])), uintptr(unsafe.Pointer(&names[1])))); err != nil {
		return nil, err
	}
	defer func() { c.destroyProgram.Call(uintptr(unsafe.Pointer(&program))) }()
	status := c.compileProgram.Call(program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])))
	runtime.KeepAlive(texts)
	if err := c.checkStatus(status); err != nil {
		log, _ := c.readBuffer(program, &c.getLogSize, &c.getLog) // the status is the error to report
		return nil, fmt.Errorf("compiling %s %v: %w\n%s", p.Name, p.Options, err, log)
	}
	return c.readBuffer(program, &c.getCubinSize, &c.getCubin)
}

func (c *Compiler) readBuffer(program uintptr, getSize, get *dl.Func) ([]byte, error) {
	var size int
	if err := c.checkStatus(getSize.Call(program, uintptr(unsafe.Pointer(&size)))); err != nil {
		return nil, err
	}
	data := make([]byte, size+1)
	return data[:size], c.checkStatus(get.Call(program, uintptr(unsafe.Pointer(&data[0]))))
}
