package parallel

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The pauses are near spinTimeout, so that Run finds workers running, spinning, exiting and exited.
func TestEveryTaskRunsOnceBeforeRunReturns(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for iteration := range 150 {
				runCounts := make([]int, iteration%17)
				err := Run(1+(caller+iteration)%6, len(runCounts), nil, func(tasks iter.Seq[int]) error {
					for task := range tasks {
						time.Sleep(time.Duration(task%3) * spinTimeout)
						runCounts[task]++
					}
					return nil
				})
				if err != nil || slices.ContainsFunc(runCounts, func(n int) bool { return n != 1 }) {
					t.Errorf("the tasks ran %v times, with the error %v", runCounts, err)
				}
				time.Sleep(time.Duration(iteration%4) * spinTimeout / 2)
			}
		})
	}
	callers.Wait()
}

func TestAllWorkersJoinALongRun(t *testing.T) {
	const workerCount = 5
	for iteration := range 200 {
		var started sync.WaitGroup
		started.Add(workerCount)
		err := Run(workerCount, workerCount, nil, func(iter.Seq[int]) error {
			started.Done()
			started.Wait()
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for pause := time.Now(); time.Since(pause) < spinTimeout*time.Duration(iteration)/100; {
			continue
		}
	}
}

func TestAnErrorOrPanicAbortsTheRun(t *testing.T) {
	stop := errors.New("stop")
	consumeTasks := func(tasks iter.Seq[int]) error {
		for task := range tasks {
			if task == 1<<20 {
				panic("test panic")
			}
		}
		return nil
	}
	if err := Run(1, 1<<60, func(int) error { return stop }, consumeTasks); !errors.Is(err, stop) {
		t.Errorf("a failing poll gave %v", err)
	}
	if err := Run(3, 1<<60, nil, consumeTasks); err == nil || !strings.Contains(err.Error(), "test panic") {
		t.Errorf("a panic gave %v", err)
	}
}
