package integral

import (
	"sync"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/internal/intmath"
	"gofilters/internal/op/integral"
)

// cornersPerTask is the number of corners that are located before their entries are loaded, so that the cache misses
// overlap.
const cornersPerTask = 1 << integral.MaxBoxRank

// absentOffset is added to the offset of a corner whose entry counts as zero: one before the start of the table, or one
// of an empty box.
const absentOffset = -1 << 58

// RunBoxSum runs boxes, and sets its InvalidIndex.
func RunBoxSum(executor host.Executor, boxes *integral.BoxSumOp) error {
	dst := boxes.Dst
	var mutex sync.Mutex
	count, rank := dst.Shape[0], boxes.Table.Rank()
	firstInvalid, boxesPerTask := count, cornersPerTask>>rank
	sum, shape := boxSumRoutines[boxes.Table.DType], boxes.ImageShape()
	err := executor.WithWorkspace(func(w *host.Workspace) error {
		const listBytes, samplesPerCorner = 8 * cornersPerTask, 8
		return w.ParallelFor(samplesPerCorner*count<<rank, intmath.CeilDiv(count, boxesPerTask), 2*listBytes,
			func(task int, buffer *byte) {
				start, scratch := task*boxesPerTask, host.At(buffer, listBytes)
				n := min(boxesPerTask, count-start)
				corners := host.SliceAt[int](buffer, n<<rank)
				if validCount := locateCorners(corners, host.SliceAt[int](scratch, 2*n), boxes, shape, start); validCount < n {
					mutex.Lock()
					defer mutex.Unlock()
					firstInvalid = min(firstInvalid, start+validCount)
					return
				}
				sum(dst.Slice(0, start, start+n), boxes.Table.Data, corners, scratch)
			})
	}, dst, boxes.Table, boxes.Start, boxes.Stop)
	if firstInvalid == count {
		firstInvalid = -1
	}
	boxes.InvalidIndex = firstInvalid
	return err
}

// locateCorners fills corners with the table offsets of len(buffer)/2 boxes from index start on: corner 0 of every box,
// then corner 1, and so on. The corners are in Gray code order, so that their signs alternate. It returns the number of
// boxes before the first invalid one.
func locateCorners(corners, buffer []int, boxes *integral.BoxSumOp, shape []int, start int) (validCount int) {
	n, shift := len(buffer)/2, boxes.CornerOffset()
	validCount = n
	for axis, stride := range boxes.Table.Strides {
		lows, highs := buffer[:n], buffer[n:]
		if axis == 0 {
			highs, lows = corners[:n], corners[n:2*n]
		}
		readCoordinates(lows, &boxes.Start, start, axis)
		readCoordinates(highs, &boxes.Stop, start, axis)
		validCount = min(validCount, convertToOffsets(lows, highs, shape[axis], shift, stride))
		for corner, cornerCount := 0, 1<<axis; axis > 0 && corner < cornerCount; corner++ {
			highCorners, lowCorners := corners[corner*n:][:n], corners[(2*cornerCount-1-corner)*n:][:n]
			for i, offset := range highCorners {
				highCorners[i], lowCorners[i] = offset+highs[i], offset+lows[i]
			}
		}
	}
	return validCount
}

// convertToOffsets replaces the coordinates along one axis by byte offsets, and returns the number of pairs before the
// first invalid one.
func convertToOffsets(lows, highs []int, extent, shift, stride int) int {
	highs = highs[:len(lows)]
	for i, low := range lows {
		high := highs[i]
		if uint(high) > uint(extent) || uint(low) > uint(high) {
			return i
		}
		emptyMask, zeroMask := (high-low-1)>>63, (low-1)>>63 // masks avoid unpredictable branches
		lows[i], highs[i] = (low+shift)*stride+absentOffset&(emptyMask|zeroMask), (high+shift)*stride+absentOffset&emptyMask
	}
	return len(lows)
}

var boxSumRoutines = [...]func(dst array.View, table unsafe.Pointer, corners []int, buffer *byte){
	array.Int8: sumBoxes[uint8, uint8], array.Uint8: sumBoxes[uint8, uint8],
	array.Int16: sumBoxes[uint16, uint16], array.Uint16: sumBoxes[uint16, uint16],
	array.Int32: sumBoxes[uint32, uint32], array.Uint32: sumBoxes[uint32, uint32],
	array.Int64: sumBoxes[uint64, uint64], array.Uint64: sumBoxes[uint64, uint64],
	array.Float32: sumBoxes[float32, float64], array.Float64: sumBoxes[float64, float64],
	array.Float16: func(dst array.View, table unsafe.Pointer, corners []int, buffer *byte) {
		entries := host.SliceAt[float64](buffer, len(corners))
		for i, half := range gatherEntries[array.Half, array.Half](table, corners, (*byte)(unsafe.Pointer(&corners[0]))) {
			entries[i] = float64(half.Float32())
		}
		for box, sum := range computeAlternatingSums(entries, dst.Shape[0]) {
			*(*array.Half)(unsafe.Add(dst.Data, box*dst.Strides[0])) = array.ToHalf(sum)
		}
	},
}

type tableEntry interface {
	uint8 | ~uint16 | uint32 | uint64 | float32 | float64
}

func sumBoxes[T, Total tableEntry](dst array.View, table unsafe.Pointer, corners []int, buffer *byte) {
	to, stride := dst.Data, dst.Strides[0]
	for box, sum := range computeAlternatingSums(gatherEntries[T, Total](table, corners, buffer), dst.Shape[0]) {
		*(*T)(unsafe.Add(to, box*stride)) = T(sum)
	}
}

// zeroEntry is loaded for an absent corner.
var zeroEntry uint64

// gatherEntries returns the table entries at corners, stored in buffer, which may alias corners. The load loop does
// nothing else, so that many cache misses are in flight at once.
func gatherEntries[T, Total tableEntry](table unsafe.Pointer, corners []int, buffer *byte) []Total {
	zeroOffset := int(uintptr(unsafe.Pointer(&zeroEntry)) - uintptr(table))
	for i, offset := range corners {
		corners[i] = offset + (zeroOffset-offset)&((offset-absentOffset/2)>>63)
	}
	entries := host.SliceAt[Total](buffer, len(corners))
	for i, offset := range corners {
		entries[i] = Total(*(*T)(unsafe.Add(table, offset)))
	}
	return entries
}

// computeAlternatingSums returns, for each of n boxes, entry 0 - entry 1 + entry 2 - ...
func computeAlternatingSums[Total tableEntry](entries []Total, n int) []Total {
	sums := entries[len(entries)-n:]
	for first := len(entries) - 2*n; first >= 0; first -= n {
		for i, entry := range entries[first:][:len(sums)] {
			sums[i] = entry - sums[i]
		}
	}
	return sums
}

// readCoordinates reads the coordinates along axis of len(dst) boxes from index box on, in any integer dtype. A value
// above the range of int becomes negative.
func readCoordinates(dst []int, corners *array.View, box, axis int) {
	first := host.At((*byte)(corners.Data), box*corners.Strides[0]+axis*corners.Strides[1])
	coordinateReaders[corners.DType](dst, first, corners.Strides[0])
}

var coordinateReaders = [...]func(dst []int, src *byte, stride int){
	array.Int8: readInts[int8], array.Uint8: readInts[uint8], array.Int16: readInts[int16], array.Uint16: readInts[uint16],
	array.Int32: readInts[int32], array.Uint32: readInts[uint32], array.Int64: readInts[int], array.Uint64: readInts[int],
}

func readInts[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int](dst []int, src *byte, stride int) {
	for i := range dst {
		dst[i] = int(*(*T)(unsafe.Pointer(host.At(src, i*stride))))
	}
}
