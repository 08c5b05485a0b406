package launch

import (
	"slices"
	"unsafe"

	"gofilters/gofilters/fault"
)

// A stream that is being captured into a CUDA graph records its work, and runs it at each replay. That work must not
// refer to host memory, and the host cannot wait for it.

// rejectCapture returns a fault.Unavailable error if the stream is being captured, and leaves the capture valid.
// action is the step of the call that a graph cannot contain.
func (e Executor) rejectCapture(action string) error {
	if !e.Stream.IsCapturing() {
		return nil
	}
	return fault.Unavailable.Errorf("this call must %s, so it cannot be captured in a CUDA graph", action)
}

func (e Executor) synchronizeUnlessCapturing() error {
	if err := e.rejectCapture("synchronize with the GPU"); err != nil {
		return err
	}
	return e.Stream.Synchronize()
}

// UploadBytes enqueues a copy of a small, non-empty table to dst. The table may be freed when it returns.
func (c *Call) UploadBytes(dst unsafe.Pointer, table []byte) {
	switch {
	case c.Err != nil:
	case c.Stream.IsCapturing():
		c.uploadInArguments(dst, table)
	default:
		c.RecordError(c.Stream.Upload(dst, unsafe.Pointer(&table[0]), len(table)))
	}
}

var storeBytesKernel = NewKernel[NoVariant, storeBytesArgs](SharedSources, "store_bytes")

const maxStoredBytes = 4000 // per launch

type storeBytesArgs struct {
	Dst   unsafe.Pointer
	Count int
	Bytes [maxStoredBytes]byte
}

// uploadInArguments implements UploadBytes with kernel arguments, which a graph copies.
func (c *Call) uploadInArguments(dst unsafe.Pointer, table []byte) {
	const threadCount = 256
	for part := range slices.Chunk(table, maxStoredBytes) {
		args := storeBytesArgs{Dst: dst, Count: len(part)}
		copy(args.Bytes[:], part)
		c.Launch(storeBytesKernel, NoVariant{}, Grid{Blocks: 1, Threads: threadCount}, &args)
		dst = unsafe.Add(dst, len(part))
	}
}
