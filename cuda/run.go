package cuda

import (
	cudaedges "gofilters/cuda/internal/edges"
	"gofilters/cuda/internal/fft"
	cudaintegral "gofilters/cuda/internal/integral"
	"gofilters/cuda/internal/launch"
	cudamoments "gofilters/cuda/internal/moments"
	cudapropagation "gofilters/cuda/internal/propagation"
	cudarecursive "gofilters/cuda/internal/recursive"
	cudaretrieval "gofilters/cuda/internal/retrieval"
	cudaseparable "gofilters/cuda/internal/separable"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	"gofilters/internal/op/edges"
	"gofilters/internal/op/integral"
	"gofilters/internal/op/moments"
	"gofilters/internal/op/propagation"
	"gofilters/internal/op/recursive"
	"gofilters/internal/op/retrieval"
	"gofilters/internal/op/separable"
)

// Run implements plan.Backend.
func (b Backend) Run(operation plan.Operation) error {
	switch e := b.newExecutor(); o := operation.(type) {
	case *op.Copy:
		return launch.RunCopy(e, o)
	case *op.Extrema:
		return launch.RunExtrema(e, o)
	case *op.FFT:
		return fft.RunFFT(e, o)
	case *separable.FilterOp:
		return cudaseparable.RunFilter(e, o)
	case *recursive.FilterOp:
		return cudarecursive.RunFilter(e, o)
	case *integral.TableOp:
		return cudaintegral.RunTable(e, o)
	case *integral.BoxSumOp:
		return cudaintegral.RunBoxSum(e, o)
	case *moments.LocalOp:
		return cudamoments.RunLocal(e, o)
	case *edges.PipelineOp:
		return cudaedges.RunPipeline(e, o)
	case *retrieval.PhaseOp:
		return cudaretrieval.RunPhase(e, o)
	case *retrieval.SpotOp:
		return cudaretrieval.RunSpots(e, o)
	case *retrieval.QuantizeOp:
		return cudaretrieval.RunQuantize(e, o)
	case *propagation.PropagateOp:
		return cudapropagation.RunPropagate(e, o)
	case *propagation.DepthOp:
		return cudapropagation.RunDepth(e, o)
	case *propagation.EncodeOp:
		return cudapropagation.RunEncode(e, o)
	default:
		return fault.Type.Errorf("the CUDA back end does not implement %T", operation)
	}
}
