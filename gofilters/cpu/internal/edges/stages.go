// Package edges runs the stages of Canny edge detection on the CPU.
package edges

import (
	"cmp"
	"iter"
	"math"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/separable"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op"
	"gofilters/internal/op/edges"
	separableop "gofilters/internal/op/separable"
)

// RunPipeline runs the stages of o, and returns the first error.
func RunPipeline(executor host.Executor, o *edges.PipelineOp) error {
	if err := cmp.Or(host.CheckOnHost(o.Outputs...), host.CheckOnHost(o.Inputs...)); err != nil {
		return err
	}
	s := new(stages)
	s.workspace.Initialize(executor)
	defer s.workspace.Scratch.Release()
	o.RunStages(s, o.Outputs, o.Inputs)
	return s.err
}

// stages implements edges.Stages.
type stages struct {
	workspace host.Workspace
	err       error
}

func (s *stages) AllocateTemporary(dtype array.DType, shape []int) array.View {
	if s.err != nil {
		return array.Dense(nil, dtype, array.Host, shape...)
	}
	v, err := s.workspace.AllocateTemporary(dtype, shape)
	s.err = err
	return v
}

func (s *stages) Copy(dst, src array.View) {
	if s.err == nil {
		s.err = s.workspace.Copy(dst, src)
	}
}

func (s *stages) Filter(dst, src array.View, f *separableop.Filter) {
	if s.err == nil {
		s.err = separable.ApplyFilter(s.workspace.Executor, dst, src, f)
	}
}

// ensureRowMajor returns v, or a row-major copy if v is large and each sample of a row is in a different cache line.
func (s *stages) ensureRowMajor(v edges.Frames) edges.Frames {
	const maxCachedBytes, minRowLength = 1 << 15, 16
	if max(v.Strides[3], -v.Strides[3]) < hostmem.Alignment || v.Bytes() <= maxCachedBytes || v.Shape[3] < minRowLength ||
		s.workspace.MemoryLimit > 0 && v.Bytes() > s.workspace.MemoryLimit/4 {
		return v
	}
	if s.err == nil {
		v, s.err = op.Clone(&s.workspace, v)
	}
	return v
}

// runParallel runs taskCount tasks that cover pixelCount pixels in total, on a proportional number of workers. Each
// worker has its own scratch.
func (s *stages) runParallel(pixelCount, taskCount int, work func(*hostmem.Scratch, iter.Seq[int]) error) {
	const pixelsPerWorker = 1 << 16
	if s.err != nil {
		return
	}
	workerCount := min(s.workspace.MaxWorkers(), intmath.CeilDiv(pixelCount, pixelsPerWorker))
	s.err = s.workspace.RunParallel(workerCount, taskCount, func(tasks iter.Seq[int]) error {
		scratch := hostmem.Scratch{Budget: s.workspace.Scratch.Budget}
		defer scratch.Release()
		return work(&scratch, tasks)
	})
}

// frameTile is a rectangle in one frame.
type frameTile struct{ frame, top, bottom, left, right int }

// frameTiling partitions frames into tiles whose rows fit the L1 cache.
type frameTiling struct{ frameCount, height, width, tileHeight, tileWidth int }

func newFrameTiling(v edges.Frames, laneDType array.DType) frameTiling {
	const lineBytes, tileHeight = 4096, 64
	width := v.Shape[3]
	tileWidth := intmath.RoundUp(intmath.CeilDiv(width, intmath.CeilDiv(width*laneDType.Size(), lineBytes)), wordBits)
	return frameTiling{v.Shape[0], v.Shape[2], width, tileHeight, tileWidth}
}

func (t frameTiling) pixelCount() int { return t.frameCount * t.height * t.width }

func (t frameTiling) tileCount() int {
	return t.frameCount * intmath.CeilDiv(t.height, t.tileHeight) * intmath.CeilDiv(t.width, t.tileWidth)
}

func (t frameTiling) locateTile(index int) frameTile {
	tilesPerRow, tilesPerColumn := intmath.CeilDiv(t.width, t.tileWidth), intmath.CeilDiv(t.height, t.tileHeight)
	top, left := index/tilesPerRow%tilesPerColumn*t.tileHeight, index%tilesPerRow*t.tileWidth
	return frameTile{
		index / tilesPerRow / tilesPerColumn, top, min(top+t.tileHeight, t.height), left, min(left+t.tileWidth, t.width),
	}
}

// pixelAt returns the address of a sample.
func pixelAt(v *edges.Frames, frame, channel, y, x int) *byte {
	return host.At((*byte)(v.Data), frame*v.Strides[0]+channel*v.Strides[1]+y*v.Strides[2]+x*v.Strides[3])
}

// matrixAt returns the matrix whose first sample is at (frame, channel, y, x).
func matrixAt(v *edges.Frames, frame, channel, y, x int) host.Matrix {
	return host.Matrix{Data: pixelAt(v, frame, channel, y, x), Pitch: v.Strides[2], Step: v.Strides[3]}
}

// forEachTileRow calls visit for each row of each tile and channel of v, with a buffer for n samples of v's dtype.
func (s *stages) forEachTileRow(v edges.Frames, visit func(buffer *byte, frame, channel, y, x, n int)) {
	tiling := newFrameTiling(v, v.DType)
	s.runParallel(tiling.pixelCount(), tiling.tileCount(), func(scratch *hostmem.Scratch, tasks iter.Seq[int]) error {
		buffer, err := scratch.Get(tiling.tileWidth * v.DType.Size())
		if err != nil {
			return err
		}
		for task := range tasks {
			t := tiling.locateTile(task)
			for channel := range v.Shape[1] {
				for y := t.top; y < t.bottom; y++ {
					visit(buffer, t.frame, channel, y, t.left, t.right-t.left)
				}
			}
		}
		return nil
	})
}

func (s *stages) ApplyMask(dst, src, mask edges.Frames) {
	host.SelectByDType(dst.DType, applyMask[float32], applyMask[float64])(s, dst, src, mask)
}

func applyMask[F float32 | float64](s *stages, dst, src, mask edges.Frames) {
	load := host.Level.Conversion(src.DType, dst.DType).Load
	s.forEachTileRow(dst, func(_ *byte, frame, channel, y, x, n int) {
		line, maskRow := pixelAt(&dst, frame, channel, y, x), pixelAt(&mask, frame, channel, y, x)
		load(line, dst.Strides[3], pixelAt(&src, frame, channel, y, x), src.Strides[3], n)
		samples, step := unsafe.Slice(host.SampleAt[F](line, 0), n), mask.Strides[3]
		for i := range samples {
			if *host.At(maskRow, i*step) == 0 {
				samples[i] = 0
			}
		}
	})
}

func (s *stages) NormalizeBlur(blurred, src, a, b edges.Frames, offset float64) {
	host.SelectByDType(blurred.DType, normalizeBlur[float32], normalizeBlur[float64])(s, blurred, src, a, b, offset)
}

func normalizeBlur[F float32 | float64](s *stages, blurred, src, a, b edges.Frames, offset float64) {
	load := host.Level.Conversion(src.DType, blurred.DType).Load
	flatTolerance := edges.FlatTolerance * edges.GetEpsilon(blurred.DType)
	s.forEachTileRow(blurred, func(buffer *byte, frame, channel, y, x, n int) {
		load(buffer, blurred.Strides[3], pixelAt(&src, frame, channel, y, x), src.Strides[3], n)
		line := unsafe.Slice(host.SampleAt[F](pixelAt(&blurred, frame, channel, y, x), 0), n)
		first, second := pixelAt(&a, frame, channel, y, x), pixelAt(&b, frame, channel, y, x)
		firstStep, secondStep, offset, flatTolerance := a.Strides[3], b.Strides[3], F(offset), F(flatTolerance)
		for i, original := range unsafe.Slice(host.SampleAt[F](buffer, 0), n) {
			line[i] /= offset + *host.SampleAt[F](first, i*firstStep)**host.SampleAt[F](second, i*secondStep)
			if math.Abs(float64(line[i]-original)) < math.Abs(float64(flatTolerance*original)) {
				line[i] = original
			}
		}
	})
}
