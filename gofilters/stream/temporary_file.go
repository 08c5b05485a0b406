package stream

import (
	"cmp"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
)

// withTemporaryFile calls f with a host array that is mapped from a temporary file, and a copy of b whose Aliasing is
// Disjoint. It returns a fault.Memory error if the file cannot be created.
func (b *Backend) withTemporaryFile(
	dtype array.DType, shape []int, f func(disjoint *Backend, file array.View) error,
) error {
	size := array.Product(shape) * dtype.Size()
	wrapError := func(err error) error {
		return fault.Memory.Errorf("the call needs a temporary file of %d bytes in %s (set TMPDIR to move it): %v",
			size, os.TempDir(), err)
	}
	file, err := os.CreateTemp("", "gofilters-")
	if err != nil {
		return wrapError(err)
	}
	defer func() { _ = file.Close() }()
	if err := cmp.Or(os.Remove(file.Name()), unix.Fallocate(int(file.Fd()), 0, 0, int64(size))); err != nil {
		return wrapError(err)
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return wrapError(err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	disjoint := *b
	disjoint.Aliasing, disjoint.temporaryFile = Disjoint, unsafe.Pointer(&mapped[0])
	return f(&disjoint, array.Dense(disjoint.temporaryFile, dtype, array.Host, shape...))
}
