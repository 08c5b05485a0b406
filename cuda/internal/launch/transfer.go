package launch

import (
	"cmp"
	"iter"
	"runtime"
	"unsafe"

	"gofilters/cuda/internal/driver"
	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
	"gofilters/internal/parallel"
)

// Host arrays are transferred in chunks through pinned buffers. One thread cannot saturate the bus, especially when it
// causes page faults, so several threads pack and unpack chunks while the GPU transfers others.
const (
	maxChunkBytes     = 2 << 20 // a huge page
	minChunkBytes     = 256 << 10
	pinnedBufferCount = 16
)

type pinnedBuffer struct {
	data       unsafe.Pointer
	uploadDone driver.Event // completes with the buffer's last upload
	// Downloads use a separate stream, so that they can overlap another call's uploads.
	downloadStream driver.Stream
}

// newBufferPool returns buffers whose memory is allocated on first use.
func newBufferPool() chan *pinnedBuffer {
	pool := make(chan *pinnedBuffer, pinnedBufferCount)
	for range pinnedBufferCount {
		pool <- new(pinnedBuffer)
	}
	return pool
}

// prepareForHost allocates the buffer's resources on first use, and otherwise waits for its last upload.
func (b *pinnedBuffer) prepareForHost() (err error) {
	if b.uploadDone == 0 {
		if b.uploadDone, err = driver.NewEvent(); err != nil {
			return err
		}
	}
	if b.downloadStream == 0 {
		if b.downloadStream, err = driver.NewStream(); err != nil {
			return err
		}
	}
	if b.data == nil {
		b.data, err = driver.AllocPinned(maxChunkBytes)
		return err
	}
	return b.uploadDone.Synchronize()
}

// Transfer copies between a host array and a gapless array on the GPU, in either direction. When it returns, the host
// array has been read or written. It records a fault.Unavailable error during a graph capture.
func (c *Call) Transfer(dst, src array.View) {
	if c.RecordError(c.rejectCapture("copy an array to or from the host")); c.Err != nil {
		return
	}
	t := transfer{stream: c.Stream.GetPortableHandle(), host: src, device: dst, copyChunk: transfer.uploadChunk}
	if dst.Device == array.Host {
		t.host, t.device, t.copyChunk = dst, src, transfer.downloadChunk
		if c.waitForStream(); c.Err != nil {
			return
		}
	}
	order := t.device.MemoryOrder()
	t.host, t.device = t.host.Transpose(order), t.device.Transpose(order)
	array.Simplify(nil, &t.host, &t.device)
	workerCount, chunkBytes := min(cmp.Or(c.Threads, runtime.GOMAXPROCS(0)), pinnedBufferCount), maxChunkBytes
	// With too few chunks, packing and transferring would not overlap.
	for chunkBytes > minChunkBytes && t.host.Bytes() < 3*workerCount*chunkBytes/2 {
		chunkBytes /= 2
	}
	sampleCount, chunkSize, misalignment := t.host.Size(), chunkBytes/t.host.DType.Size(), 0
	if sampleCount > chunkSize {
		// Chunk boundaries are aligned with huge pages, so that two threads rarely fault on the same page.
		misalignment = int(uintptr(t.host.Data)) % chunkBytes / t.host.DType.Size()
	}
	poll := func(int) error { return c.pollCaller() }
	chunkCount := intmath.CeilDiv(misalignment+sampleCount, chunkSize)
	c.RecordError(parallel.Run(workerCount, chunkCount, poll, func(chunks iter.Seq[int]) error {
		return c.context.Do(func() error {
			for chunk := range chunks {
				start, stop := max(chunk*chunkSize-misalignment, 0), min((chunk+1)*chunkSize-misalignment, sampleCount)
				if err := t.transferChunk(c.buffers, start, stop); err != nil {
					return err
				}
			}
			return nil
		})
	}))
}

type transfer struct {
	stream       driver.Stream
	host, device array.View
	copyChunk    func(t transfer, b *pinnedBuffer, start, stop int) error
}

// transferChunk transfers the samples at the row-major positions [start, stop).
func (t transfer) transferChunk(pool chan *pinnedBuffer, start, stop int) error {
	b := <-pool
	defer func() { pool <- b }()
	if err := b.prepareForHost(); err != nil {
		return err
	}
	return t.copyChunk(t, b, start, stop)
}

func (t transfer) uploadChunk(b *pinnedBuffer, start, stop int) error {
	size := t.host.DType.Size()
	array.CopyRange(t.getBufferView(b, start), t.host, start, stop)
	err := t.stream.Upload(unsafe.Add(t.device.Data, start*size), b.data, (stop-start)*size)
	return cmp.Or(err, b.uploadDone.Record(t.stream))
}

func (t transfer) downloadChunk(b *pinnedBuffer, start, stop int) error {
	size := t.host.DType.Size()
	err := b.downloadStream.Download(b.data, unsafe.Add(t.device.Data, start*size), (stop-start)*size)
	if err := cmp.Or(err, b.downloadStream.Synchronize()); err != nil {
		return err
	}
	array.CopyRange(t.host, t.getBufferView(b, start), start, stop)
	return nil
}

// getBufferView returns a host view with the layout of t.device, whose sample at position start is the first in b.
func (t transfer) getBufferView(b *pinnedBuffer, start int) array.View {
	v := t.device
	v.Data, v.Device = unsafe.Add(b.data, -start*v.DType.Size()), array.Host
	return v
}
