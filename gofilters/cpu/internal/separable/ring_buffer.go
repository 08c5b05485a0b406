package separable

import (
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/hostmem"
)

// ringBuffer caches the slices of the most recent consecutive keys.
type ringBuffer struct {
	data  *byte
	pitch int
	keys  []int // key+1 for each slot; 0 if it is empty
}

func newRingBuffer(scratch *hostmem.Scratch, slotCount, sliceBytes int) (ringBuffer, error) {
	// A pitch of an odd number of cache lines distributes the slots over all cache sets.
	pitch := host.AlignUp(sliceBytes) | hostmem.Alignment
	data, err := scratch.Get(slotCount * pitch)
	return ringBuffer{data, pitch, make([]int, slotCount)}, err
}

// claimSlot returns the memory for key, which must be >= 0, and whether it already holds that key's slice.
func (r *ringBuffer) claimSlot(key int) (slice *byte, isCached bool) {
	i := key % len(r.keys)
	isCached, r.keys[i] = r.keys[i] == key+1, key+1
	return host.At(r.data, i*r.pitch), isCached
}

func (r *ringBuffer) clear() { clear(r.keys) }
