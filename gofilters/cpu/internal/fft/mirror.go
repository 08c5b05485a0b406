package fft

// MirrorRange pairs Count elements of a spectrum, ascending from First, with those of the opposite frequencies, which
// descend from Mirror. For a frequency that is its own opposite, Count is 1 and Mirror equals First.
type MirrorRange struct{ First, Mirror, Count int }

// findMirrorRanges returns ranges that cover each element of a spectrum once.
func findMirrorRanges(frequencies []int) (ranges []MirrorRange) {
	n := len(frequencies)
	elementOf := make([]int, n)
	for i, frequency := range frequencies {
		elementOf[frequency] = i
	}
	var last *MirrorRange
	for i, frequency := range frequencies {
		switch mirror := elementOf[(n-frequency)%n]; {
		case mirror < i:
		case mirror > i && last != nil && last.First+last.Count == i && last.Mirror-last.Count == mirror:
			last.Count++
		default:
			ranges = append(ranges, MirrorRange{i, mirror, 1})
			last = &ranges[len(ranges)-1]
		}
	}
	return ranges
}
