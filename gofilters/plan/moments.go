package plan

// Local describes a window around each sample.
type Local struct {
	Domain
	Size PerAxis[int] // the window's side; 3 by default; 0 or 1 skips the axis
}

// ThresholdMethod is a formula for a threshold, from a window's mean m and standard deviation s.
type ThresholdMethod uint8

// The methods.
const (
	Sauvola       ThresholdMethod = iota // m (1 + K (s/R - 1))
	Niblack                              // m - K s
	MeanThreshold                        // m
)

// LocalThreshold describes the comparison of each sample with a threshold from its window.
type LocalThreshold struct {
	Local
	Method ThresholdMethod
	K      *float64 // 0.2 if nil
	R      *float64 // the dynamic range of s; if nil, half the range of a dtype of 8 or 16 bits, or 1 for floats
	Offset float64  // subtracted from the threshold
}
