package main

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() { handlers["with_image_metadata"] = handleImageMetadata }

// imageMetadata holds the defaults that a Pillow or SimpleITK input supplies for other arguments.
type imageMetadata struct {
	channelAxis    int                   // the last axis of a colour image, or 0 for any other input
	defaultSpacing plan.PerAxis[float64] // in array order
	omitsChannels  bool                  // whether axes was None for a colour image
}

// handleImageMetadata runs an operation whose input is an image object. Its arguments are the channel axis or None, the
// spacing of every axis or None, and the operation with its arguments.
func handleImageMetadata(c *call) (any, error) {
	if !c.SkipNone("channel_axis") {
		c.image.channelAxis = c.ReadScalar("channel_axis", wire.Int)
	}
	c.image.defaultSpacing = c.readSpacing()
	return c.handleNextOperation()
}

// resolveDefaultAxes returns the axes for axes=None: the spatial axes of a colour image, and otherwise nil for all.
func (c *call) resolveDefaultAxes() []int {
	if c.image.omitsChannels = c.image.channelAxis > 0; c.image.omitsChannels {
		return array.Axes(c.image.channelAxis)
	}
	return nil
}

// readAxis reads one axis. In a colour image a negative axis counts from the last spatial axis, so that the default of
// -1 does not select the channels.
func (c *call) readAxis() int {
	axis := c.ReadScalar("axis", wire.Int)
	if axis < 0 && -axis <= c.image.channelAxis {
		return c.image.channelAxis + axis
	}
	return axis
}

// maxIdentityValues holds, for each per-axis argument that can filter an axis, the maximum value that does not.
var maxIdentityValues = map[string]float64{"sigma": 0, "variance": 0, "order": 0, "size": 1}

// dropChannelEntry returns v, the per-axis argument name, without any entry for a channel axis that is not filtered. It
// records an error if that entry would filter the channels.
func (c *call) dropChannelEntry(name string, v wire.Value) wire.Value {
	if !c.image.omitsChannels || !v.IsSequence() || v.Len() != c.image.channelAxis+1 {
		return v
	}
	spatialEntries, channelEntry := v.SplitLast()
	x, isNumber := channelEntry.ToFloat()
	if limit, ok := maxIdentityValues[name]; ok && (!isNumber || !(x >= 0 && x <= limit)) {
		c.SetError(fault.Value.Errorf("%s is %v along the channels of a colour image, which are filtered only if axes "+
			"lists axis %d; got %s=%v", name, channelEntry, c.image.channelAxis, name, v))
	}
	return spatialEntries
}
