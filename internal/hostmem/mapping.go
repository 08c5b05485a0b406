package hostmem

import (
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"gofilters/gofilters/fault"
)

// The kernel zeroes each page of a new mapping, which takes as long as filtering it. So up to maxIdleBytes of released
// mappings are cached for idleTimeout, for the next call in a loop.
const (
	hugePage     = 2 << 20
	idleTimeout  = time.Second
	maxIdleBytes = 1 << 30
)

type mapping struct {
	data  unsafe.Pointer
	bytes int
}

var idle struct {
	sync.Mutex
	mappings []*mapping // oldest first
	bytes    int
}

func getMappedSize(size int) int { return (size + hugePage - 1) &^ (hugePage - 1) }

// Map returns size bytes with undefined contents, outside Go's heap, or a fault.Memory error.
func Map(size int) (unsafe.Pointer, error) {
	bytes := getMappedSize(size)
	if m := removeIdle(func(m *mapping) bool { return m.bytes == bytes }); m != nil {
		return m.data, nil
	}
	growthLock.Lock()
	defer growthLock.Unlock()
	data, err := mapAnonymous(bytes, 0)
	if err == nil {
		if err = CheckHeadroom(); err != nil {
			(&mapping{data, bytes}).free()
		}
	}
	if err != nil {
		return nil, fault.Memory.Errorf("cannot allocate %d bytes of host memory: %v", size, err)
	}
	_ = unix.Madvise(unsafe.Slice((*byte)(data), bytes), unix.MADV_HUGEPAGE) // a hint, for a faster first touch
	return data, nil
}

// mapAnonymous maps private memory with the additional flags. If that fails it frees the idle mappings, and retries.
func mapAnonymous(bytes, flags int) (unsafe.Pointer, error) {
	const access = unix.PROT_READ | unix.PROT_WRITE
	flags |= unix.MAP_PRIVATE | unix.MAP_ANON
	if data, err := unix.MmapPtr(-1, 0, nil, uintptr(bytes), access, flags); err == nil {
		return data, nil
	}
	Trim()
	return unix.MmapPtr(-1, 0, nil, uintptr(bytes), access, flags)
}

// CanMap reports whether the process can map the given number of bytes.
func CanMap(bytes int) bool {
	data, err := mapAnonymous(bytes, unix.MAP_NORESERVE)
	if err == nil {
		(&mapping{data, bytes}).free()
	}
	return err == nil
}

// Unmap releases the size bytes at data, which come from Map. They return to the system within idleTimeout.
func Unmap(data unsafe.Pointer, size int) {
	m := &mapping{data, getMappedSize(size)}
	idle.Lock()
	defer idle.Unlock()
	if idle.bytes+m.bytes > maxIdleBytes {
		m.free()
		return
	}
	idle.mappings, idle.bytes = append(idle.mappings, m), idle.bytes+m.bytes
	time.AfterFunc(idleTimeout, func() { removeIdle(func(other *mapping) bool { return other == m }).free() })
}

// Trim returns the idle mappings to the system now.
func Trim() {
	for m := removeIdle(matchAny); m != nil; m = removeIdle(matchAny) {
		m.free()
	}
}

func matchAny(*mapping) bool { return true }

// removeIdle removes and returns the oldest idle mapping for which matches is true, or returns nil.
func removeIdle(matches func(*mapping) bool) *mapping {
	idle.Lock()
	defer idle.Unlock()
	i := slices.IndexFunc(idle.mappings, matches)
	if i < 0 {
		return nil
	}
	m := idle.mappings[i]
	idle.mappings, idle.bytes = slices.Delete(idle.mappings, i, i+1), idle.bytes-m.bytes
	return m
}

func (m *mapping) free() {
	if m != nil {
		_ = unix.MunmapPtr(m.data, uintptr(m.bytes)) // fails only for a range that was never mapped
	}
}
