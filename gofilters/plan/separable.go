package plan

// Gaussian describes a sampled Gaussian kernel along each filtered axis. Smoothing kernels are those of scipy.ndimage.
// A derivative of order n is exact for polynomials of degree n, and its radius is at least n/2, rounded up.
type Gaussian struct {
	Domain
	Sigma    PerAxis[float64] // the standard deviation, in the units of Spacing; 0 for no smoothing
	Order    PerAxis[int]     // the derivative, for each unit of Spacing; 0 by default
	Truncate *float64         // the kernel's radius in standard deviations; 4 if nil
	Radius   PerAxis[*int]    // the kernel's radius in samples, which overrides Truncate where it is not nil
	Spacing  PerAxis[float64] // the distance between samples; 1 by default
	OmitNaN  bool             // average over the finite samples only
}

// DiscreteGaussian describes Lindeberg's discrete analogue of the Gaussian, exp(-t) I_n(t), truncated as in ITK. Its
// default Mode is Nearest.
type DiscreteGaussian struct {
	Domain
	Variance  PerAxis[float64] // in the units of Spacing, squared
	Order     PerAxis[int]     // central differences applied to the kernel, for each unit of Spacing
	Spacing   PerAxis[float64] // the distance between samples; 1 by default
	MaxError  PerAxis[float64] // the fraction of the kernel's weight that may be truncated; 0.01 by default
	MaxRadius *int             // ITK's MaximumKernelWidth: limits the radius, but never below 2; nil for no limit
}

// Laplacian describes the sum of the second differences 1 -2 1 along the domain's axes.
type Laplacian struct {
	Domain
	Spacing PerAxis[float64] // the distance between samples; 1 by default
}

// Uniform describes the mean over a rectangular window.
type Uniform struct {
	Domain
	Size    PerAxis[int] // the window's side; 3 by default; 0 or 1 skips the axis
	Origin  PerAxis[int] // the window's shift towards lower indices
	OmitNaN bool         // average over the finite samples only
}

// Kernel describes explicit weights along one axis.
type Kernel struct {
	Weights   []float64
	Imaginary []float64 // the weights' imaginary parts; nil for real weights
	Axis      int
	Origin    int // the kernel's shift towards lower indices in a correlation, or higher indices in a convolution
	Mode      Mode
	Cval      complex128
}
