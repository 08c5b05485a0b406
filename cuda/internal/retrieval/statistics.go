package retrieval

import (
	"gofilters/cuda/internal/launch"
	"gofilters/internal/op/retrieval"
)

var statisticsKernel = launch.NewKernel[launch.NoVariant, launch.ReductionArgs](sources, "image_statistics")

// computeStatistics returns the statistics of each of images, and waits for the stream. An image without data counts as
// ones.
func computeStatistics(c *launch.Call, images ...launch.ReductionArgs) []retrieval.ImageStatistics {
	statistics := make([]retrieval.ImageStatistics, len(images))
	for i, partials := range c.ReduceImages[retrieval.ImageStatistics](statisticsKernel, images...) {
		if partials == nil {
			statistics[i] = retrieval.NewUniformStatistics([]int{images[i].Height, images[i].Width})
		}
		for _, partial := range partials {
			statistics[i].Add(partial)
		}
	}
	return statistics
}
