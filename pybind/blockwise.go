package main

import (
	"cmp"
	"math"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/gofilters/stream"
	"gofilters/internal/op"
	"gofilters/internal/op/integral"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["with_external_arrays"] = handleExternalArrays
	handlers["query_halo"] = handleHaloQuery
}

// externalArrays is the state of a call whose arrays are in files, or in the chunks of another scheduler.
type externalArrays struct {
	transferRegion callback
	progress       plan.Progress
	aliasing       stream.Aliasing
	stores         []stream.Store
	haloQuery      *haloQuery // if set, the back end of the call
}

// handleExternalArrays runs an operation whose arrays may be stores. Its arguments are the callback that reads and
// writes the stores, a progress callback, a stream.Aliasing, and the operation with its arguments.
func handleExternalArrays(c *call) (any, error) {
	c.external = &externalArrays{transferRegion: c.readCallback("stores"), progress: c.readProgress()}
	c.external.aliasing = stream.Aliasing(c.ReadScalar("aliasing", wire.Int))
	c.cpu.Progress, c.cpu.InFileOrder = c.external.progress, true
	return c.handleNextOperation()
}

// handleHaloQuery validates the operation that follows, whose arrays are placeholder stores, and returns its haloQuery.
func handleHaloQuery(c *call) (any, error) {
	c.external = &externalArrays{haloQuery: new(haloQuery)}
	_, err := c.handleNextOperation()
	return c.external.haloQuery, err
}

// haloQuery is a back end that records the halo of the last operation instead of running it. Its fields stay nil if no
// operation runs, as for an empty result.
type haloQuery struct {
	Radius     []int   `json:"radius"`
	IsPeriodic []bool  `json:"is_periodic"`
	ArrayAxes  [][]int `json:"array_axes"`
	SummedAxes []int   `json:"summed_axes"` // of a summed-area table, which has carries instead of a halo
}

// Run implements plan.Backend. It returns a fault.Type error for an operation that cannot run in blocks.
func (q *haloQuery) Run(operation plan.Operation) error {
	switch o := operation.(type) {
	case op.Blockwise:
		halo := o.Halo()
		q.Radius, q.IsPeriodic, q.ArrayAxes = halo.Radius, halo.IsPeriodic, halo.ArrayAxes
	case *integral.TableOp:
		q.SummedAxes = o.Axes
	default:
		return fault.Type.Errorf("%T cannot run in blocks", operation)
	}
	return nil
}

// pythonStore is a stream.Store that Python reads and writes, such as a Zarr array or an HDF5 dataset.
type pythonStore struct {
	transferRegion callback
	key            int
	chunkShape     []int
}

func (s pythonStore) Chunks() []int { return s.chunkShape }

func (s pythonStore) Read(dst array.View, start []int) error { return s.transfer(false, dst, start) }

func (s pythonStore) Write(src array.View, start []int) error { return s.transfer(true, src, start) }

func (s pythonStore) transfer(isWrite bool, buffer array.View, start []int) error {
	_, err := s.transferRegion([]any{s.key, isWrite, start, uintptr(buffer.Data), buffer.Shape, buffer.Strides})
	return err
}

// mayNeedBlocks is a cheap check that lets most calls skip the blockwise back end.
func (c *call) mayNeedBlocks() bool {
	const maxWholeSampleCount = 1 << 22 // without a memory limit, a host array up to this size is never split
	if len(c.operands) == 0 || c.operands[0].Rank() == 0 {
		return false
	}
	return c.external != nil || c.cpu.MemoryLimit > 0 ||
		c.arrayDevice == array.Host && c.operands[0].Size() > maxWholeSampleCount
}

// newBlockwiseBackend wraps b, with a limit in bytes. withLimit returns b with another limit on its scratch memory.
func (c *call) newBlockwiseBackend(b plan.Backend, limit int, withLimit func(int) plan.Backend) *stream.Backend {
	blockwise := &stream.Backend{Backend: b, Limit: limit, Within: withLimit, CPU: c.cpu}
	blockwise.CPU.Progress = nil
	if e := c.external; e != nil {
		blockwise.Stores, blockwise.Aliasing, blockwise.Progress = e.stores, e.aliasing, e.progress
	}
	return blockwise
}

// newCPUBackend returns the CPU back end with the call's settings, wrapped for blockwise execution if necessary.
func (c *call) newCPUBackend() plan.Backend {
	if !c.mayNeedBlocks() {
		return &c.cpu
	}
	limit := cmp.Or(c.cpu.MemoryLimit, getHostMemoryBytes()/2)
	const bytesPerThread = 2 << 20 // of buffers whose size is independent of the array's
	backend := c.cpu
	backend.Threads = min(backend.Workers(), max(limit/bytesPerThread, 1))
	return c.newBlockwiseBackend(backend, limit, func(limit int) plan.Backend {
		limited := backend
		limited.MemoryLimit, limited.Progress, limited.InFileOrder = limit, nil, false
		return limited
	})
}

// newGPUBackend returns the back end of device with the call's settings, wrapped for blockwise execution if necessary.
func (c *call) newGPUBackend(device array.Device) (plan.Backend, error) {
	gpu, err := c.openGPU(device)
	if err != nil || !c.mayNeedBlocks() {
		return gpu, err
	}
	availableBytes, err := gpu.Available()
	limit := min(availableBytes/8*7, cmp.Or(gpu.MemoryLimit, math.MaxInt))
	blockwise := c.newBlockwiseBackend(gpu, limit, func(limit int) plan.Backend {
		limited := gpu
		limited.MemoryLimit = limit
		limited.Threads = (c.cpu.Workers() + 1) / 2 // one block's upload overlaps another's download
		return limited
	})
	blockwise.GPU = gpu
	return blockwise, err
}

// getHostMemoryBytes returns the size of the machine's memory, or the container's limit if that is lower.
var getHostMemoryBytes = sync.OnceValue(func() int {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for an invalid address
	totalBytes := int(info.Totalram) * int(info.Unit)
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // absent, or "max", if there is no limit
	if limit, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return min(totalBytes, limit)
	}
	return totalBytes
})
