// Package hostmem allocates scratch memory on the host.
//
// Go terminates the process when its heap cannot grow, so large blocks come from mmap, whose failure is recoverable.
package hostmem

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"gofilters/gofilters/fault"
)

const (
	// Alignment divides the address of every block: a cache line, and the widest SIMD vector.
	Alignment = 64

	maxSizeClass = 24 // blocks of up to 2^maxSizeClass bytes come from the Go heap and are pooled
)

// Budget limits the scratch memory that the goroutines of one call allocate together.
type Budget struct {
	Limit int // in bytes; 0 for none
	used  atomic.Int64
}

// Scratch holds one goroutine's blocks until Release.
type Scratch struct {
	Budget *Budget
	blocks *block
	bytes  int
}

type block struct {
	data        *byte
	sizeClass   int
	mappedBytes int // bytes, for a block from Map
	next        *block
}

var pools [maxSizeClass + 1]sync.Pool

// CheckHeadroom is called whenever this package allocates more address space, and its error fails that allocation.
// Replace it only before the first allocation.
var CheckHeadroom = func() error { return nil }

// growthLock prevents concurrent allocations from all relying on the same headroom.
var growthLock sync.Mutex

// Get returns size bytes with undefined contents, which must not hold Go pointers. It returns a fault.Memory error if
// they exceed the budget or cannot be allocated.
func (s *Scratch) Get(size int) (*byte, error) {
	s.bytes += size
	if used := int(s.Budget.used.Add(int64(size))); s.Budget.Limit > 0 && used > s.Budget.Limit {
		return nil, fault.Memory.Errorf("the call needs at least %d bytes of scratch memory, above memory_limit=%d",
			used, s.Budget.Limit)
	}
	b, err := newBlock(size)
	if err != nil {
		return nil, err
	}
	b.next, s.blocks = s.blocks, b
	return b.data, nil
}

func newBlock(size int) (*block, error) {
	sizeClass := bits.Len(uint(max(size, Alignment) - 1))
	if sizeClass > maxSizeClass {
		data, err := Map(size)
		return &block{data: (*byte)(data), mappedBytes: size}, err
	}
	if b, ok := pools[sizeClass].Get().(*block); ok {
		return b, nil
	}
	growthLock.Lock()
	defer growthLock.Unlock()
	if err := CheckHeadroom(); err != nil {
		return nil, err
	}
	data := make([]byte, 1<<sizeClass+Alignment)
	return &block{data: &data[-uintptr(unsafe.Pointer(&data[0]))%Alignment], sizeClass: sizeClass}, nil
}

// Release frees every block. The Scratch can be used again.
func (s *Scratch) Release() {
	s.Budget.used.Add(-int64(s.bytes))
	s.bytes = 0
	for s.blocks != nil {
		b := s.blocks
		s.blocks, b.next = b.next, nil
		if b.mappedBytes > 0 {
			Unmap(unsafe.Pointer(b.data), b.mappedBytes)
		} else {
			pools[b.sizeClass].Put(b)
		}
	}
}
