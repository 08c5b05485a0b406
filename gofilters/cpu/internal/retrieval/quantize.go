package retrieval

import (
	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op/retrieval"
)

// RunQuantize runs o.
func RunQuantize(executor host.Executor, o *retrieval.QuantizeOp) error {
	dst, phase, q := o.Dst, o.Src, o.PhaseQuantizer
	sources := []array.View{phase}
	if c := q.Correction; c != nil {
		broadcast := *c
		broadcast.Shape, broadcast.Strides = phase.Shape, append(make([]int, phase.Rank()-c.Rank()), c.Strides...)
		sources = append(sources, broadcast)
	} else {
		host.OrderAxesByFirst(&sources[0], &dst)
	}
	return executor.WithWorkspace(func(w *host.Workspace) error {
		return w.ForEachDenseTile(&dst, sources, func(t host.DenseTile) { quantizeTile(t, dst.DType.Size(), phase.DType, q) })
	}, append(sources, dst)...)
}

// quantizeTile writes levels of size bytes. float32 and float64 phases without a correction are read in place.
func quantizeTile(t host.DenseTile, size int, dtype array.DType, q *retrieval.PhaseQuantizer) {
	buffer := host.At(t.Buffer, host.ChunkBytes)
	for first := 0; first < t.SampleCount; first += host.Float64sPerChunk {
		phases, computeDType := host.At(t.Src[0], first*dtype.Size()), dtype
		n := min(host.Float64sPerChunk, t.SampleCount-first)
		if q.Correction != nil || (dtype != array.Float32 && dtype != array.Float64) {
			phases, computeDType = t.Buffer, array.Float64
			host.LoadChunk(phases, t.Src[0], dtype, first, t.SampleCount)
		}
		if q.Correction != nil {
			_, vectorCount := host.LoadChunk(buffer, t.Src[1], q.Correction.DType, first, t.SampleCount)
			host.Level.Arithmetic(computeDType).Add(phases, phases, buffer, vectorCount*simd.VectorBytes)
		}
		quantize, levels := simd.QuantizePhases.Select(host.Level, computeDType), host.At(t.Dst, first*size)
		if q.LookupTable == nil {
			quantize(levels, size, phases, n, float64(q.LevelCount))
			continue
		}
		quantize(buffer, 4, phases, n, float64(q.LevelCount))
		steps := host.SliceAt[uint32](buffer, n)
		for i, step := range steps {
			steps[i] = uint32(q.LookupTable[step])
		}
		host.Level.CopyRoutines(size).Copy(levels, size, buffer, 4, n) // little-endian truncation
	}
}
