package plan

// FreeSpace describes the light, and the sampling of the planes that it propagates between. Lengths are in metres.
type FreeSpace struct {
	Wavelength PerAxis[float64] // in the medium: one, or one for each channel
	Pitch      PerAxis[float64] // between samples: one, or (y, x)
	// Periodic makes the field periodic. Otherwise it is zero outside the array, and light that leaves the array is
	// lost.
	Periodic bool
}

// Propagation describes the propagation of fields along the optical axis.
type Propagation struct {
	FreeSpace
	// Distance is signed. A list adds a first axis to the result.
	Distance PerAxis[float64]
}

// ScenePhase is the initial phase of the light that a scene emits.
type ScenePhase int

// The choices of phase.
const (
	FlatPhase  ScenePhase = iota // zero
	LayerPhase                   // one random value for each layer
	PixelPhase                   // one random value for each pixel
)

// DepthHologram describes the hologram of an image of intensities and its depths.
type DepthHologram struct {
	FreeSpace
	// Near and Far are the distances of the first and last layers. They default to the range of the depths.
	Near, Far *float64
	// DepthMax makes the depths a map in which 0 is Far and DepthMax is Near. Integers are always such a map, and it
	// defaults to 255 for uint8. Without it, depths are distances.
	DepthMax *float64
	Layers   *int  // 256 by default
	Only     []int // the layers to render, where 0 is the nearest; nil for all
	Phase    ScenePhase
	Seed     uint64
	// Occlusion makes each layer block the light from the layers behind it.
	Occlusion bool
	// SRGB marks an image with the sRGB transfer curve, with white at 1 or at the maximum of uint8 or uint16.
	SRGB bool
	// Shape is the hologram's (height, width), to which the scene is resampled; nil for the image's.
	Shape    []int
	Progress Progress // counts the non-empty layers, in all channels
}
