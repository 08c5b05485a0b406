package edges

import (
	"slices"
	"unsafe"

	"gofilters/cuda/internal/launch"
	cudaseparable "gofilters/cuda/internal/separable"
	"gofilters/gofilters/array"
	"gofilters/internal/op"
	"gofilters/internal/op/edges"
	"gofilters/internal/op/separable"
)

// threadsPerBlock is the block size of the kernels that are launched on a linear grid.
const threadsPerBlock = 256

// RunPipeline runs o.
func RunPipeline(e launch.Executor, o *edges.PipelineOp) error {
	return e.Run(func(c *launch.Call) {
		outputs, inputs := slices.Clone(o.Outputs), slices.Clone(o.Inputs)
		for i, v := range outputs {
			outputs[i] = c.StageOutput(v)
		}
		for i, v := range inputs {
			inputs[i] = c.StageInput(v)
		}
		if c.Err == nil {
			o.RunStages(stages{c}, outputs, inputs)
		}
	})
}

// stages implements edges.Stages. No stage waits for the GPU.
type stages struct{ *launch.Call }

func (s stages) AllocateTemporary(dtype array.DType, shape []int) array.View {
	return s.AllocateArray(dtype, shape)
}

func (s stages) Copy(dst, src array.View) {
	switch {
	case s.Err != nil:
	case src.Device == array.Host && src.IsDense() && dst.IsDense():
		s.UploadBytes(dst.Data, unsafe.Slice((*byte)(src.Data), src.Bytes()))
	default:
		s.RecordError(launch.RunCopy(s.Executor, op.NewCopy(dst, src)))
	}
}

func (s stages) Filter(dst, src array.View, f *separable.Filter) {
	if s.Err == nil {
		s.RecordError(cudaseparable.RunFilter(s.Executor, separable.NewFilterOp(dst, src, f)))
	}
}

// frameArgs mirrors Frames in edge_input.cuh.
type frameArgs struct {
	Data   unsafe.Pointer
	Stride [4]int
}

func newFrameArgs(v edges.Frames) frameArgs {
	f := frameArgs{Data: v.Data}
	copy(f.Stride[:], v.Strides)
	return f
}

type edgeInput struct {
	Src, Mask                               frameArgs
	FrameCount, ChannelCount, Height, Width int
	Cval, RoundingBias                      float64
	Mode                                    int
}

func newEdgeInput(src, mask edges.Frames, g *edges.Sobel) edgeInput {
	return edgeInput{
		Src: newFrameArgs(src), Mask: newFrameArgs(mask),
		FrameCount: src.Shape[0], ChannelCount: src.Shape[1], Height: src.Shape[2], Width: src.Shape[3],
		Cval: g.Cval, RoundingBias: g.RoundingBias, Mode: int(g.Mode),
	}
}
