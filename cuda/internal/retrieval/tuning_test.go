package retrieval

import (
	"testing"

	"gofilters/gofilters/array"
)

func TestCommonModulatorShapesHaveFusedVariants(t *testing.T) {
	for _, shape := range [][2]int{
		{256, 256}, {512, 512}, {600, 792}, {1024, 1024}, {1080, 1920}, {1152, 1920}, {1200, 1920}, {2048, 2048},
		{2160, 3840}, {2464, 4160}, {4096, 4096}, {1024, 1272}, {2048, 2448}, {1009, 1013}, {1726, 1847},
	} {
		for _, computeDType := range []array.DType{array.Float32, array.Float64} {
			v := tuningProblem{shape[0], shape[1], computeDType, 227 << 10}.tuneVariant()
			isSupported := shape[1] <= 4096 || computeDType == array.Float32
			if isSupported && v.RadicesY.Length() != shape[0] {
				t.Errorf("%v in %v has the variant %+v", shape, computeDType, v)
			}
		}
	}
}
