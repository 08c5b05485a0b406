package launch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"gofilters/cuda/internal/driver"
	"gofilters/gofilters/fault"
	"gofilters/internal/intmath"
)

// Executor runs calls on one stream of a GPU. cuda.Backend documents its settings.
type Executor struct {
	*GPU
	Stream      driver.Stream
	Threads     int
	MemoryLimit int
	Poll        func() error
}

// Call is the state of one operation while its work is being enqueued. Once Err is set, its methods do nothing, so
// launch code needs to check Err only before it uses a result on the host.
type Call struct {
	Executor
	Err error // the first error

	allocations    []allocation
	allocatedBytes int
	downloads      []pendingCopy // to host outputs, from their staging arrays
	backups        []pendingCopy // to inputs that an output overlaps, from their copies
}

// Run calls enqueue with the GPU's context current, downloads the host outputs, and frees the scratch memory. It
// returns the call's first error.
func (e Executor) Run(enqueue func(c *Call)) error {
	return e.context.Do(func() error {
		c := &Call{Executor: e}
		c.WithScope(func() {
			enqueue(c)
			c.restoreInputsAfterError()
			for _, download := range c.downloads {
				c.Transfer(download.dst, download.src)
			}
		})
		return c.Err
	})
}

// SynchronizeStream waits for the work on e.Stream. It returns a fault.Unavailable error during a graph capture.
func (e Executor) SynchronizeStream() error { return e.context.Do(e.synchronizeUnlessCapturing) }

// RecordError sets c.Err to err, unless it is already set.
func (c *Call) RecordError(err error) { c.Err = cmp.Or(c.Err, err) }

func (e Executor) pollCaller() error {
	if e.Poll == nil {
		return nil
	}
	return e.Poll()
}

// waitForStream returns when the enqueued work has completed, or when Poll fails.
func (c *Call) waitForStream() {
	const spinDuration, pollInterval = 20 * time.Millisecond, 100 * time.Microsecond
	end, err := driver.NewEvent()
	if c.RecordError(err); err != nil {
		return
	}
	defer func() { c.RecordError(end.Destroy()) }()
	c.RecordError(end.Record(c.Stream))
	for start, isComplete := time.Now(), false; !isComplete && c.Err == nil; {
		if time.Since(start) > spinDuration {
			_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(pollInterval))), nil) // time.Sleep would take a millisecond
		}
		isComplete, err = end.IsComplete()
		c.RecordError(cmp.Or(err, c.pollCaller()))
	}
}

// Grid is a launch configuration.
type Grid = driver.Grid

// NewLinearGrid returns the smallest grid of blocks of blockSize threads that has at least threadCount threads.
func NewLinearGrid(threadCount, blockSize int) Grid {
	return Grid{Blocks: intmath.CeilDiv(threadCount, blockSize), Threads: blockSize}
}

// isLaunchBlocking reports whether to synchronise after each launch, which attributes a fault to its kernel.
var isLaunchBlocking = sync.OnceValue(func() bool { return os.Getenv("GOFILTERS_LAUNCH_BLOCKING") == "1" })

// Launch calls Poll and enqueues variant v of kernel k, which it compiles if necessary. It records a fault.Value error
// if grid has more than 2^31 - 1 blocks.
func (c *Call) Launch[Variant comparable, Args any](k *Kernel[Variant, Args], v Variant, grid Grid, args *Args) {
	function := c.prepareLaunch(k, v, grid)
	if c.Err != nil {
		return
	}
	err := function.Launch(grid, c.Stream, unsafe.Pointer(args))
	if err == nil && isLaunchBlocking() && !c.Stream.IsCapturing() {
		err = c.Stream.Synchronize()
	}
	c.recordKernelError(k, v, err)
}

// ErrCooperativeLaunch means that the driver rejected a cooperative launch, as on a GPU that is shared through MPS.
var ErrCooperativeLaunch = errors.New("the cooperative launch was rejected")

// LaunchCooperative is Launch for a kernel with grid-wide barriers. If the driver rejects the launch, it records an
// error that wraps ErrCooperativeLaunch.
func (c *Call) LaunchCooperative[Variant comparable, Args any](
	k *Kernel[Variant, Args], v Variant, grid Grid, args *Args,
) {
	function := c.prepareLaunch(k, v, grid)
	if c.Err != nil {
		return
	}
	if err := function.LaunchCooperative(grid, c.Stream, unsafe.Pointer(args)); err != nil {
		c.RecordError(errors.Join(ErrCooperativeLaunch, err))
	}
}

// CountResidentBlocks returns how many blocks of grid can be resident on the whole GPU for variant v of kernel k, or 0
// after an error.
func (c *Call) CountResidentBlocks[Variant comparable, Args any](k *Kernel[Variant, Args], v Variant, grid Grid) int {
	function, err := c.getFunction(k, v)
	if c.recordKernelError(k, v, err); err != nil {
		return 0
	}
	blocksPerMultiprocessor, err := function.GetMaxActiveBlocks(grid)
	c.RecordError(err)
	return blocksPerMultiprocessor * c.MultiprocessorCount
}

func (c *Call) prepareLaunch[Variant comparable, Args any](
	k *Kernel[Variant, Args], v Variant, grid Grid,
) driver.Kernel {
	if grid.Blocks > math.MaxInt32 {
		c.RecordError(fault.Value.Errorf("the array is too large for one GPU launch: it needs %d blocks", grid.Blocks))
	}
	if c.Err == nil {
		c.RecordError(c.pollCaller())
	}
	if c.Err != nil {
		return 0
	}
	function, err := c.getFunction(k, v)
	c.recordKernelError(k, v, err)
	return function
}

func (c *Call) recordKernelError[Variant comparable, Args any](k *Kernel[Variant, Args], v Variant, err error) {
	if err != nil && !errors.Is(err, fault.Unavailable) {
		err = fmt.Errorf("kernel %s%+v: %w", k.name, v, err)
	}
	c.RecordError(err)
}
