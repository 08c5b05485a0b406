package plan

import (
	"gofilters/gofilters/array"
)

// CannyMethod is the library whose rules Canny follows.
type CannyMethod uint8

const (
	// OpenCV follows cv::Canny: suppression along the nearest of four directions, and magnitudes above the thresholds.
	OpenCV CannyMethod = iota
	// ScikitImage follows skimage.feature.canny: interpolated suppression, and magnitudes from the thresholds up. Its
	// defaults are a Sigma of 1, L2 and mode Constant, and the mode applies to the blur alone.
	ScikitImage
)

// Canny describes Canny's edge detector over the last two axes of an image.
type Canny struct {
	ImageGradient
	Method CannyMethod
	// Low and High are gradient magnitudes. If one is nil, Low is 0.4 times High. If both are, they are estimated for
	// each image from a sample of its magnitudes.
	Low, High *float64
	// Quantiles makes Low and High quantiles of each image's magnitudes instead.
	Quantiles bool
	// Mask, unless nil, is true where the image is valid. It has the shape of the result or of one image.
	Mask *array.View
}

// Colour specifies which axis of an image holds its channels. The zero value is for grey images, and rejects an array
// of three or more axes whose last extent is at most 4, which is probably a colour image.
type Colour struct {
	Axis *int // negative numbers count from the last
	None bool // there is no channel axis, whatever the last extent is
}

// GradientNorm is the norm that combines a gradient's two components into its magnitude.
type GradientNorm uint8

const (
	// DefaultNorm is L1, unless the operation names another.
	DefaultNorm GradientNorm = iota
	// L1 is the sum of the absolute values.
	L1
	// L2 is the Euclidean norm.
	L2
)

// ImageGradient describes the unnormalised Sobel gradient over the last two axes of an image, after an optional blur.
type ImageGradient struct {
	Aperture *int // 3, 5 or 7; 3 if nil
	Norm     GradientNorm
	Sigma    *float64 // of the Gaussian blur; 0 if nil, unless the operation names another default
	Mode     *Mode    // Nearest if nil, unless the operation names another default
	Cval     float64
	Colour   Colour
}
