package optics

// RandomPhase is an infinite sequence of random phases, from the counter-based generator SplitMix64. An entry depends
// on its index alone, and the CUDA implementation gives bitwise identical values.
type RandomPhase uint64

// NewRandomPhase returns the independent sequence with the given index for seed.
func NewRandomPhase(seed uint64, index int) RandomPhase {
	return RandomPhase(RandomPhase(RandomPhase(seed).computeBits(0)).computeBits(index))
}

// GetTurns returns the entry at index, in turns in [0, 1). It has 24 bits, so float32 represents it exactly.
func (r RandomPhase) GetTurns(index int) float32 {
	return float32(int32(r.computeBits(index)>>40)) * 0x1p-24
}

func (r RandomPhase) computeBits(index int) uint64 {
	z := uint64(r) + uint64(index+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
