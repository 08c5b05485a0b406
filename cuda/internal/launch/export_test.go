package launch

// The kernels of this package, for the external tests.
var CopyKernel, ExtremaKernel, StoreBytesKernel = copyKernel, extremaKernel, storeBytesKernel

// Their variant types.
type (
	CopyVariant    = copyVariant
	ExtremaVariant = extremaVariant
)
