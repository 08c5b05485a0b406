package main

import "slices"

// interleaveHalves returns a formula for AVX2 that performs each operation on both halves of a vector in turn. The two
// dependency chains then hide each other's latency, and share the constants. It returns nil if the register pressure is
// too high, as in a butterfly, or if the formula has an accumulator.
func (f *formula) interleaveHalves() *formula {
	const maxLiveCount = 9 // a few spills cost less than the stalls
	if f.usesStride || f.countMaxLive() > maxLiveCount ||
		slices.ContainsFunc(f.operands, func(s *stridedOperand) bool { return s.isAccumulator }) {
		return nil
	}
	interleaved, halves := *f, make([][2]value, len(f.nodes))
	interleaved.nodes = nil
	for i, n := range f.nodes {
		if n.isBroadcast() {
			broadcast := interleaved.push(n)
			halves[i] = [2]value{broadcast, broadcast}
			continue
		}
		for half := range halves[i] {
			halfNode := n
			halfNode.half, halfNode.args = half, make([]value, len(n.args))
			for k, arg := range n.args {
				halfNode.args[k] = halves[arg][half]
			}
			halves[i][half] = interleaved.push(halfNode)
		}
	}
	return &interleaved
}

// countMaxLive returns the maximum number of computed values that are live at once.
func (f *formula) countMaxLive() (maxCount int) {
	live := map[value]bool{}
	for i, n := range slices.Backward(f.nodes) {
		delete(live, value(i))
		for _, arg := range n.args {
			if !f.nodes[arg].isBroadcast() {
				live[arg] = true
			}
		}
		maxCount = max(maxCount, len(live))
	}
	return maxCount
}
