package launch

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"gofilters/cuda/internal/driver"
	"gofilters/cuda/internal/nvrtc"
	"gofilters/gofilters/fault"
)

// loadedKernel is loaded by its first user. A failure is not cached, because memory may be available the next time.
type loadedKernel struct {
	mutex    sync.Mutex
	function driver.Kernel
}

type variantKey[Variant comparable, Args any] struct {
	kernel  *Kernel[Variant, Args]
	variant Variant
}

// getFunction returns variant v of kernel k from memory, from the disk cache or from the compiler.
func (g *GPU) getFunction[Variant comparable, Args any](k *Kernel[Variant, Args], v Variant) (driver.Kernel, error) {
	entry, ok := g.kernels.Load(variantKey[Variant, Args]{k, v})
	if !ok {
		entry, _ = g.kernels.LoadOrStore(variantKey[Variant, Args]{k, v}, new(loadedKernel))
	}
	loaded := entry.(*loadedKernel)
	loaded.mutex.Lock()
	defer loaded.mutex.Unlock()
	if loaded.function == 0 {
		err := g.runSetUp(func() error {
			program, err := k.BuildProgram(v)
			if err != nil {
				return err
			}
			function, err := g.loadProgram(program)
			if err == nil {
				loaded.function = function
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return loaded.function, nil
}

func (g *GPU) loadProgram(program nvrtc.Program) (driver.Kernel, error) {
	// The key omits the compiler's version, so that a cache hit need not load the compiler. A file is written only
	// after this driver version has accepted its code.
	file := cacheFile(fmt.Sprintf("%q %d %d", program, g.Capability, g.Driver))
	if cubin := file.readCubin(); cubin != nil {
		if k, err := driver.LoadKernel(cubin, program.Name, g.MaxSharedBytes); err == nil {
			return k, nil
		}
	}
	compiler, err := nvrtc.Select(g.Capability, g.Driver)
	if err != nil {
		return 0, err
	}
	cubin, err := compiler.Compile(program, g.Capability)
	if err != nil {
		return 0, err
	}
	k, err := driver.LoadKernel(cubin, program.Name, g.MaxSharedBytes)
	switch {
	case err == nil:
		_ = file.writeCubin(cubin) // without a cache, the next process compiles again
	case !errors.Is(err, fault.Memory):
		err = fault.Unavailable.Errorf("the driver, which is for CUDA %d, rejected a kernel from NVRTC %d: %v",
			g.Driver/1000, compiler.Major, err)
	}
	return k, err
}

// GetCacheDirectory returns the directory of the kernel cache, or "" if the user has no cache directory.
func GetCacheDirectory() string {
	if directory := os.Getenv("GOFILTERS_CACHE_DIR"); directory != "" {
		return directory
	}
	directory, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(directory, "gofilters")
}

// cacheFile is the key of a file that holds a SHA-256 checksum followed by a cubin.
type cacheFile string

func (f cacheFile) getName() string { return fmt.Sprintf("%x.cubin", sha256.Sum256([]byte(f))) }

// readCubin returns nil unless the checksum matches and only this user can have written the file.
func (f cacheFile) readCubin() []byte {
	if GetCacheDirectory() == "" {
		return nil
	}
	file, err := os.Open(filepath.Join(GetCacheDirectory(), f.getName()))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) != nil || int(stat.Uid) != os.Geteuid() || stat.Mode&0o022 != 0 {
		return nil
	}
	data, err := io.ReadAll(file)
	if err != nil || len(data) <= sha256.Size {
		return nil
	}
	if sum := sha256.Sum256(data[sha256.Size:]); !bytes.Equal(sum[:], data[:sha256.Size]) {
		return nil
	}
	return data[sha256.Size:]
}

// writeCubin writes a temporary file and renames it, so that no other process reads a partial file.
func (f cacheFile) writeCubin(cubin []byte) error {
	directory := GetCacheDirectory()
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(directory, "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	sum := sha256.Sum256(cubin)
	_, err = temporary.Write(append(sum[:], cubin...))
	if err := errors.Join(err, temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), filepath.Join(directory, f.getName()))
}
