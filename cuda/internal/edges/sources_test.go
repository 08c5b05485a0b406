package edges

import (
	"testing"

	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/gofilters/array"
	"gofilters/internal/op/edges"
)

func TestKernelsCompile(t *testing.T) {
	fromUint8 := sobelVariant{In: array.Uint8, Compute: array.Float32, Radius: 1}
	single := sobelVariant{In: array.Float16, Compute: array.Float32, Radius: 2, IsEuclidean: true}
	double := sobelVariant{In: array.Int32, Compute: array.Float64, Radius: 3, IsEuclidean: true}
	launchtest.CheckSources(t, sources,
		launchtest.NewSamples(markKernel,
			markVariant{sobelVariant: fromUint8, Aligned: true, UsesHalf2: true, NodeBytes: 4},
			markVariant{sobelVariant: fromUint8, UsesHalf2: true, Multichannel: true, NodeBytes: 4},
			markVariant{
				sobelVariant: single, Aligned: true, NodeBytes: 4, SuppressionRule: edges.InterpolatedSuppression, Masked: true,
			},
			markVariant{sobelVariant: double, NodeBytes: 8},
			markVariant{sobelVariant: fromUint8, NodeBytes: 4, SuppressionRule: edges.NoSuppression}),
		launchtest.NewSamples(linkKernel, forestVariant{4}, forestVariant{8}),
		launchtest.NewSamples(writeKernel, writeVariant{NodeBytes: 4, Aligned: true}, writeVariant{NodeBytes: 8}),
		launchtest.NewSamples(gradientKernel, scannerVariant{sobelVariant: single}),
		launchtest.NewSamples(pixelsKernel,
			pixelsVariant{array.Uint8, array.Float32, stageApplyMask},
			pixelsVariant{array.Int32, array.Float64, stageNormalizeBlur},
			pixelsVariant{array.Float32, array.Float32, stageSuppress}),
		launchtest.NewSamples(sampleKernel, fromUint8),
		launchtest.NewSamples(thresholdsKernel, thresholdsVariant{array.Float32}),
		launchtest.NewSamples(quantileKernel, quantileVariant{array.Uint32}, quantileVariant{array.Uint64}),
	)
}
