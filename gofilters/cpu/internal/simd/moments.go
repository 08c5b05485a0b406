package simd

import (
	"math"
	"unsafe"
)

// WindowMoments pools float64 means and variances over windows of size rows. Window w < windowCount consists of the
// rows at offsets[w:w+size], and fills row w of each destination. windowCount must be at most size, so every window
// contains row size-1, from which the deviations are measured. Offsets into variances are ANDed with varianceMask: with
// 0, all use the same row. reciprocal is 1/size.
type WindowMoments func(dstMeans, dstVariances *byte, pitch int, means, variances *byte,
	varianceMask int, offsets *int, size, windowCount, byteCount int, reciprocal float64)

// MomentRoutines holds the routines for local statistics.
type MomentRoutines struct {
	PoolWindows WindowMoments
	// ApplyThreshold sets each of n bools to whether value - (m*(c[0] + c[1]*s) + c[2]*s + c[3]) > c[4] * (|m| + s),
	// where c is coefficients, m the mean and s the standard deviation. The capacity of each array must be a multiple
	// of 8 items.
	ApplyThreshold func(dst, values, means, variances *byte, termCount *[5]float64, n int)
}

var momentRoutines = [AVX512 + 1]MomentRoutines{{portableWindowMoments, portableApplyThreshold}}

// MomentRoutines returns the routines of level l.
func (l Level) MomentRoutines() MomentRoutines { return momentRoutines[l] }

// portableWindowMoments must round exactly as the assembly does, because the AVX levels also use it for very short
// rows.
func portableWindowMoments(dstMeans, dstVariances *byte, pitch int, means, variances *byte,
	varianceMask int, offsets *int, size, windowCount, byteCount int, reciprocal float64,
) {
	rows := unsafe.Slice(offsets, size+windowCount-1)
	for lane := 0; lane < byteCount; lane += 8 {
		pivot := *sample[float64](means, rows[size-1]+lane)
		var sum, squares float64
		add := func(offset int) {
			deviation := *sample[float64](means, offset+lane) - pivot
			sum += deviation
			squares += math.FMA(deviation, deviation, *sample[float64](variances, offset&varianceMask+lane))
		}
		for w := size - 1; w >= 0; w-- {
			if add(rows[w]); w < windowCount {
				*sample[float64](dstMeans, w*pitch+lane), *sample[float64](dstVariances, w*pitch+lane) = sum, squares
			}
		}
		sum, squares = 0, 0
		for w := range windowCount {
			if w > 0 {
				add(rows[size-1+w])
			}
			mean, variance := sample[float64](dstMeans, w*pitch+lane), sample[float64](dstVariances, w*pitch+lane)
			shift := multiplyUnfused(*mean+sum, reciprocal)
			*mean, *variance = pivot+shift, max(math.FMA(-shift, shift, (*variance+squares)*reciprocal), 0)
		}
	}
}

func portableApplyThreshold(dst, values, means, variances *byte, coefficients *[5]float64, n int) {
	c := coefficients
	for i, x := range viewSamples[float64](values, n) {
		m, s := *sample[float64](means, 8*i), math.Sqrt(*sample[float64](variances, 8*i))
		*sample[bool](dst, i) = x-(m*(c[0]+c[1]*s)+c[2]*s+c[3]) > c[4]*(math.Abs(m)+s)
	}
}
