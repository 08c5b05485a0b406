package plan

// EncodingMethod is a method of representing a complex field on a phase-only or amplitude-only display.
type EncodingMethod int

// The methods. Below, w is a sample of the field divided by the peak magnitude, times the carrier wave, and x and y are
// its indices. Phases lie in [0, 2 pi), and other results are clipped to [0, 1].
const (
	EncodePhase        EncodingMethod = iota // arg w
	EncodeDoublePhase                        // arg w + (-1)^(x+y) acos |w|
	EncodeAmplitude                          // |w|
	EncodeReal                               // (1 + Re w) / 2
	EncodeImaginary                          // (1 + Im w) / 2
	EncodeBurckhardt                         // (sqrt(3) Re v + |Im v|) / 2, where v = w exp(-2 pi i x / 3)
	EncodeInterference                       // |1 + w|^2 / 4
	EncodeBinary                             // 1 where Re w is above the threshold
	// EncodeErrorDiffusion is EncodeReal, dithered to 0 and 1 with Floyd and Steinberg's weights.
	EncodeErrorDiffusion
	// EncodeSideband is EncodeReal of the part of the field that the carrier shifts into one half of the spectrum.
	EncodeSideband
	// EncodeOffAxisSideband is EncodeSideband with a default carrier that shifts frequency 0 to the centre of that
	// half.
	EncodeOffAxisSideband
)

// Sideband is a half of the spectrum.
type Sideband int

// The halves, by the sign of their frequencies along one axis.
const (
	PositiveY Sideband = iota
	NegativeY
	PositiveX
	NegativeX
)

// Encoding describes the conversion of fields to patterns for a display.
type Encoding struct {
	Method    EncodingMethod
	Carrier   PerAxis[float64] // in cycles per pixel: one, or (y, x)
	Sideband  Sideband
	Peak      *float64 // by default the maximum finite magnitude in the whole array
	Threshold float64
	// Bits, if set, makes the result unsigned integers. The maximum level is full amplitude, or one step below 2 pi.
	Bits *int
}
