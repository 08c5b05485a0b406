// Package separable runs sums of separable FIR and mean filters on the CPU.
package separable

import (
	"cmp"
	"errors"
	"iter"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/fault"
	"gofilters/internal/hostmem"
	"gofilters/internal/op/separable"
)

// maxUntiledSamples is the array size up to which choosing tiles costs more than it can save.
const maxUntiledSamples = 4096

// ApplyFilter applies f to src. It partitions the array into tiles and filters each tile along all its axes at once
// (see pipeline), so that intermediate results stay in the cache. dst may overlap src, which is restored after a
// fault.Memory error.
func ApplyFilter(executor host.Executor, dst, src array.View, f *separable.Filter) error {
	return executor.WithWorkspace(func(w *host.Workspace) error {
		input, err := w.CopyIfOverlapping(dst, src)
		if err != nil {
			return err
		}
		jobs := f.BuildJobs(dst, input)
		for i := 0; i < len(jobs) && err == nil; i++ {
			expandMeansToTaps(&jobs[i])
			if slabs, ok := planSlabs(executor, jobs[i]); ok {
				err = slabs.run(executor, w.Scratch.Budget)
			} else {
				err = runJob(executor, newFilterJob(jobs[i]), &w.Scratch)
			}
		}
		// Restore src: a later tile may have run out of memory, or only one part of each complex sample may have been
		// written.
		if err != nil && input.Data != src.Data && (errors.Is(err, fault.Memory) || len(jobs) > 1) {
			return cmp.Or(host.Executor{Threads: executor.Threads}.CopyDisjoint(src, input), err)
		}
		return err
	}, dst, src)
}

func runJob(executor host.Executor, j *filterJob, scratch *hostmem.Scratch) error {
	j.prescaleInput()
	if j.Dst.Size() <= maxUntiledSamples {
		return j.runTile(scratch, make([]int, j.Dst.Rank()), j.Dst.Shape)
	}
	tiles, workerCount := j.chooseTiles(executor)
	budget := scratch.Budget
	return executor.RunParallel(workerCount, tiles.Count(), func(tasks iter.Seq[int]) error {
		workerScratch := hostmem.Scratch{Budget: budget}
		defer workerScratch.Release()
		for task := range tasks {
			if !executor.InFileOrder {
				task = tiles.GetTileForTask(task)
			}
			start, extent := tiles.LocateTile(task)
			if err := j.runTile(&workerScratch, start, extent); err != nil {
				return err
			}
			workerScratch.Release()
		}
		return nil
	})
}

func (j *filterJob) runTile(scratch *hostmem.Scratch, start, extent []int) (err error) {
	terms := make([]pipeline, len(j.Terms))
	var source tileSource
	for i := range terms {
		if err := source.load(j, &j.Terms[i], scratch, start, extent); err != nil {
			return err
		}
		if err := terms[i].init(j, &j.Terms[i], &source, scratch, start, extent); err != nil {
			return err
		}
	}
	tile := j.Dst.Region(start, extent)
	if !j.transposesResult {
		return writeTile(terms, tile, scratch)
	}
	dense, err := host.AllocateArray(scratch, tile.DType, extent)
	if err == nil {
		if err = writeTile(terms, dense, scratch); err == nil {
			host.CopyTile(tile, dense)
		}
	}
	return err
}
