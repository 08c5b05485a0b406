package recursive

import (
	"slices"
	"testing"

	"gofilters/cuda/internal/launch/launchtest"
	"gofilters/cuda/internal/scan"
	"gofilters/gofilters/array"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/recursive"
)

// designFilter returns a causal filter whose state has the given order.
func designFilter(t *testing.T, order int) *recursive.StateSpaceFilter {
	sections := slices.Repeat([]plan.Section{{B: []float64{0.5}, A: []float64{1, -0.5}}}, order)
	p, err := recursive.DesignCascade(plan.Recursive{Sections: sections, Direction: plan.Forward}, []int{100})
	if err != nil {
		t.Fatal(err)
	}
	return p.Passes[0].StateSpaceFilter
}

func TestKernelsCompile(t *testing.T) {
	const u8, f16, f32, f64 = array.Uint8, array.Float16, array.Float32, array.Float64
	newLines := func(computeDType array.DType, order int, isInline bool) stateSpaceVariant {
		f := designFilter(t, order)
		values := listLineTables(f, f.GetBlockTransition(100, scan.ChunkLength, plan.Reflect))
		return stateSpaceVariant{computeDType, order, isInline, len(values)}
	}
	newPlane := func(computeDType array.DType, order int) stateSpaceVariant {
		f := designFilter(t, order)
		return stateSpaceVariant{computeDType, order, true, len(listPlaneTables(f, f))}
	}
	transition := designFilter(t, 4).GetBlockTransition(100, scan.ChunkLength, plan.Reflect)
	launchtest.CheckSources(t, sources,
		launchtest.NewSamples(linesKernel,
			linesVariant{
				scan.Variant{In: u8, Out: f32, Group: 32, Contiguous: true}, newLines(f32, 1, true), sourceWholeLines, 512, 2,
			},
			linesVariant{scan.Variant{In: f32, Out: u8, Group: 1}, newLines(f32, 2, true), sourceHalo, 512, 2},
			linesVariant{scan.Variant{In: f64, Out: f64, Group: 4}, newLines(f64, 4, true), sourceZeroState, 512, 2},
			linesVariant{scan.Variant{In: f16, Out: f64, Group: 1}, newLines(f64, 16, false), sourceCarried, 128, 1}),
		launchtest.NewSamples(carryKernel, stateSpaceVariant{f32, 4, true, len(listTransition(transition))}),
		launchtest.NewSamples(planeKernel,
			planeVariant{f32, f32, newPlane(f32, 1), 1, 4}, planeVariant{u8, f64, newPlane(f64, 2), 2, 1}),
	)
}
