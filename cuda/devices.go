package cuda

import (
	"unsafe"

	"gofilters/cuda/internal/dl"
	"gofilters/cuda/internal/driver"
	"gofilters/cuda/internal/launch"
	"gofilters/cuda/internal/nvrtc"
	"gofilters/gofilters/array"
)

// Info describes a GPU.
type Info struct {
	Device     array.Device
	Name       string
	Memory     int // in bytes
	Capability int // 90 for compute capability 9.0
	Driver     int // the newest CUDA version that the driver supports; 13000 for 13.0
}

// AddLibraryDirectory adds a directory that is searched for NVRTC and cuFFT before the system loader's path. Call it
// before any other function.
func AddLibraryDirectory(directory string) { dl.Directories = append(dl.Directories, directory) }

// Count returns the number of GPUs, or a fault.Unavailable error if the driver cannot be loaded.
func Count() (int, error) { return launch.CountGPUs() }

// Probe runs a kernel on the GPU with the given ordinal and returns its properties, or a fault.Unavailable error that
// says why it cannot be used. It retains no context, and so no GPU memory. A success is cached.
func Probe(ordinal int) (Info, error) {
	info, err := launch.ProbeGPU(ordinal)
	return Info(info), err
}

// CheckCompiler returns a fault.Unavailable error if kernels that are not in the cache cannot be compiled.
func CheckCompiler() error {
	_, err := nvrtc.Select(0, 0)
	return err
}

// CacheDir returns the directory of the kernel cache, or "" if the user has no cache directory. It may be deleted at
// any time.
func CacheDir() string { return launch.GetCacheDirectory() }

// DeviceOf returns the GPU that holds data, or an error if data is not a CUDA address. For the nil address of an empty
// array it returns the first GPU.
func DeviceOf(data unsafe.Pointer) (array.Device, error) {
	if err := driver.Load(); err != nil || data == nil {
		return array.CUDA(0), err
	}
	ordinal, err := driver.GetPointerOrdinal(data)
	return array.CUDA(ordinal), err
}
