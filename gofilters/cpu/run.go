package cpu

import (
	"gofilters/gofilters/cpu/internal/edges"
	"gofilters/gofilters/cpu/internal/fft"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/integral"
	"gofilters/gofilters/cpu/internal/moments"
	"gofilters/gofilters/cpu/internal/propagation"
	"gofilters/gofilters/cpu/internal/recursive"
	"gofilters/gofilters/cpu/internal/retrieval"
	"gofilters/gofilters/cpu/internal/separable"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/internal/op"
	edgesop "gofilters/internal/op/edges"
	integralop "gofilters/internal/op/integral"
	momentsop "gofilters/internal/op/moments"
	propagationop "gofilters/internal/op/propagation"
	recursiveop "gofilters/internal/op/recursive"
	retrievalop "gofilters/internal/op/retrieval"
	separableop "gofilters/internal/op/separable"
)

// Run implements plan.Backend.
func (b Backend) Run(operation plan.Operation) error {
	executor := host.Executor(b)
	switch o := operation.(type) {
	case *op.Copy:
		return executor.Copy(o.Dst, o.Src)
	case *op.Extrema:
		return host.RunExtrema(executor, o)
	case *op.FFT:
		return fft.Run(executor, o)
	case *separableop.FilterOp:
		return separable.ApplyFilter(executor, o.Dst, o.Src, o.Filter)
	case *recursiveop.FilterOp:
		return recursive.RunFilter(executor, o)
	case *integralop.TableOp:
		return integral.RunTable(executor, o)
	case *integralop.BoxSumOp:
		return integral.RunBoxSum(executor, o)
	case *momentsop.LocalOp:
		return moments.RunLocal(executor, o)
	case *edgesop.PipelineOp:
		return edges.RunPipeline(executor, o)
	case *retrievalop.PhaseOp:
		return retrieval.RunPhase(executor, o)
	case *retrievalop.SpotOp:
		return retrieval.RunSpot(executor, o)
	case *retrievalop.QuantizeOp:
		return retrieval.RunQuantize(executor, o)
	case *propagationop.PropagateOp:
		return propagation.RunPropagate(executor, o)
	case *propagationop.DepthOp:
		return propagation.RunDepth(executor, o)
	case *propagationop.EncodeOp:
		return propagation.RunEncode(executor, o)
	default:
		return fault.Type.Errorf("the CPU back end does not implement %T", operation)
	}
}
