package moments

import (
	"slices"
	"testing"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/cputest"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/plan"
	"gofilters/internal/op/moments"
)

func TestTiledAndAxisPassMomentsAreBitwiseIdentical(t *testing.T) {
	shape := []int{37, 3, 90, 141}
	src := array.Of(cputest.GenerateNoise(array.Product(shape)), shape...)
	for mode := plan.Reflect; mode <= plan.Wrap; mode++ {
		local := plan.Local{Mode: plan.All(mode), Cval: 2, Size: plan.Each(40, 1, 6, 21)}
		m, err := moments.DesignStatistics(local, src)
		if err != nil {
			t.Fatal(err)
		}
		computeMoments := func(run func(j *momentsJob, w *host.Workspace) error) []float64 {
			values := make([]float64, 2*src.Size())
			dst := []array.View{array.Of(values[:src.Size()], shape...), array.Of(values[src.Size():], shape...)}
			job := &momentsJob{m, dst, src, m.Windows}
			if err := (host.Executor{}).WithWorkspace(func(w *host.Workspace) error { return run(job, w) }); err != nil {
				t.Fatal(err)
			}
			return values
		}
		tiled := computeMoments(func(j *momentsJob, w *host.Workspace) error {
			return j.forEachTile(w, j.chooseTiles(), j.runTile)
		})
		if !slices.Equal(tiled, computeMoments((*momentsJob).runAxisPasses)) {
			t.Errorf("the tiled and the axis-pass results differ for mode=%v", mode)
		}
	}
}
