package main

import (
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// pollInterval is the minimum time between two runs of Python's signal handlers.
const pollInterval = 50 * time.Millisecond

var (
	loadTime     = time.Now()
	mainThreadID = os.Getpid()
	nextPollTime atomic.Int64 // in nanoseconds since loadTime
)

// pollSignals is the plan.Poll of the back ends. Python defers a signal's handler until the main thread next runs
// Python code, so on that thread pollSignals runs the pending handlers. It returns the exception that one raises, such
// as KeyboardInterrupt.
func pollSignals() error {
	elapsed := time.Since(loadTime)
	if elapsed < time.Duration(nextPollTime.Load()) || unix.Gettid() != mainThreadID {
		return nil
	}
	nextPollTime.Store(int64(elapsed + pollInterval))
	return runSignalHandlers()
}
