package launch

import (
	"math"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
)

var extremaKernel = NewKernel[extremaVariant, extremaArgs](SharedSources, "extrema")

const extremaThreads = 256

type extremaVariant struct{ In array.DType }

type extremaArgs struct {
	Src, Ranges unsafe.Pointer
	Size        int
	Infinity    float64
}

// RunExtrema runs o. It waits for the stream.
func RunExtrema(e Executor, o *op.Extrema) error {
	var low, high float64
	err := e.Run(func(c *Call) { low, high, _ = c.FindExtrema(c.StageInput(o.Src)) })
	if err == nil {
		o.Include(low, high)
	}
	return err
}

// FindExtrema returns the minimum and the maximum finite sample of the real array src, which is on the GPU, or +Inf and
// -Inf if there is none. It waits for the stream, and returns c.Err.
func (c *Call) FindExtrema(src array.View) (low, high float64, err error) {
	const minSamplesPerThread = 8
	blockCount := min(intmath.CeilDiv(src.Size(), extremaThreads*minSamplesPerThread), 4*c.MultiprocessorCount)
	ranges := make([][2]float64, blockCount*extremaThreads/WarpSize)
	c.WithScope(func() {
		deviceRanges := c.AllocateScratch(len(array.AsBytes(ranges)))
		src := c.EnsureDense(src.Transpose(src.MemoryOrder()))
		args := extremaArgs{Src: src.Data, Ranges: deviceRanges, Size: src.Size(), Infinity: math.Inf(1)}
		c.Launch(extremaKernel, extremaVariant{In: src.DType}, Grid{Blocks: blockCount, Threads: extremaThreads}, &args)
		c.DownloadSync(array.AsBytes(ranges), deviceRanges)
	})
	low, high = math.Inf(1), math.Inf(-1)
	for _, r := range ranges {
		low, high = min(low, r[0]), max(high, r[1])
	}
	return low, high, c.Err
}
