package separable

import (
	"slices"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
	"gofilters/internal/op/border"
	"gofilters/internal/op/separable"
)

const (
	// Unaligned loads along a row cross cache lines, which halves their throughput. After a polyphase decomposition by
	// 4, outputs 4i to 4i+3 are a FIR4 and share each load. Shorter rows and kernels than these do not amortise the
	// shuffles.
	minPolyphaseBytes, minPolyphaseTaps = 512, 7

	// minPrefetchDistance is the distance in bytes at which the prefetches of short rows complete in time.
	minPrefetchDistance = 2048

	// maxBorderCopies is the number of border samples up to which single copies are faster than reading runs.
	maxBorderCopies = 32
)

// rowStage reads the tile's part of a source row, with its borders, and filters along it.
type rowStage struct {
	axisRange
	*filterJob
	channelStride    int
	pixelBytes       int // the bytes in all channels of one position
	prefetchDistance int // in bytes

	load                     simd.Convert
	transform                simd.Pointwise // nil to load values unchanged
	halvesSamples            bool
	isContiguousComputeDType bool

	chunkLength    int          // the positions filtered at a time
	line           *byte        // a chunk with its halo
	borders        []borderCopy // not nil if line is a whole row, whose borders are copied within it
	tiers          []rowSum     // for a mean filter: the sums that precede finalSum
	finalSum       rowSum
	components     *byte // the four polyphase components of line, then those of the result; nil if unused
	componentPitch int
}

// borderCopy holds two sample indices in rowStage.line.
type borderCopy struct{ dstIndex, srcIndex int32 }

// rowSum holds the arguments of one call of a simd.FIR.
type rowSum struct {
	dst        *byte
	rows       []*byte
	weights    *byte
	extraBytes int // beyond the end of the chunk
}

// init prepares the stage for reading. A stage with a pass also needs allocate, or a rowBatch.
func (r *rowStage) init(j *filterJob, term *separable.Term, src array.View, s axisRange) {
	size := j.ComputeDType.Size()
	*r = rowStage{
		axisRange: s, filterJob: j, pixelBytes: j.channelCount * size,
		load: host.Level.Conversion(src.DType, j.ComputeDType).Load, halvesSamples: needsPrescaling(term),
	}
	r.channelStride = src.Strides[src.Rank()-1]
	r.isContiguousComputeDType = src.DType == j.ComputeDType && r.channelStride == size && s.stride == r.pixelBytes
	switch term.LoadTransform {
	case separable.LoadFiniteValue:
		r.transform = j.ZeroNonFinite
	case separable.LoadFiniteMask:
		r.transform = j.IndicateFinite
	}
}

func (r *rowStage) allocate(src array.View, scratch *hostmem.Scratch) (err error) {
	j, s := r.filterJob, r.axisRange
	width := s.pass.Width()
	r.chunkLength = min(s.count, intmath.RoundUp(max(host.ChunkBytes/r.pixelBytes, 4*width), 64))
	r.prefetchDistance = r.chunkLength * s.stride
	if j.rowAxis > 0 && s.count < s.extent {
		r.prefetchDistance = src.Strides[j.rowAxis-1]
	} else if r.prefetchDistance > 0 {
		r.prefetchDistance = max(r.prefetchDistance, minPrefetchDistance)
	}
	lineBytes := (r.chunkLength + width - 1) * r.pixelBytes
	if r.line, err = scratch.Get(lineBytes + simd.InterleaveBlockBytes); err != nil {
		return err
	}
	if j.usesPolyphase(s.pass, s.count) {
		r.componentPitch = host.AlignUp(lineBytes/groupSize) + hostmem.Alignment
		if r.components, err = scratch.Get(2 * groupSize * r.componentPitch); err != nil {
			return err
		}
	} else if r.chunkLength == s.extent && (width-1)*j.channelCount <= maxBorderCopies {
		r.planBorders()
	}
	switch {
	case s.pass.MeanWidth > 0:
		return r.planMean(scratch)
	case r.components == nil:
		r.finalSum.rows = appendStrided(nil, r.line, r.pixelBytes, width)
	default:
		r.finalSum.rows = make([]*byte, width+groupSize-1)
		for k := range r.finalSum.rows {
			r.finalSum.rows[k] = r.locateComponent(k)
		}
	}
	r.finalSum.weights, err = host.ConvertToScratch(scratch, s.firWeights, j.ComputeDType)
	return err
}

// locateComponent returns the address of the samples at position, position+4, ... of the line.
func (r *rowStage) locateComponent(position int) *byte {
	return host.At(r.components, position%groupSize*r.componentPitch+position/groupSize*r.pixelBytes)
}

// isReadIdentity reports whether reading the source is a plain copy.
func (r *rowStage) isReadIdentity() bool {
	return r.isContiguousComputeDType && r.transform == nil && !r.halvesSamples
}

// planBorders lists the copies that extend a whole row, and writes constant borders once.
func (r *rowStage) planBorders() {
	halo := r.pass.Width() - 1
	r.borders = make([]borderCopy, 0, halo*r.channelCount)
	for i := range halo {
		if i >= r.pass.Left {
			i += r.extent
		}
		index := border.MapIndex(r.pass.Mode, i-r.pass.Left, r.extent)
		if index == border.Outside {
			host.FillConstant(host.At(r.line, i*r.pixelBytes), r.pass.Cval, r.ComputeDType, r.channelCount)
			continue
		}
		for c := range r.channelCount {
			r.borders = append(r.borders, borderCopy{int32(i*r.channelCount + c), int32((index+r.pass.Left)*r.channelCount + c)})
		}
	}
}

func copyBorders[T uint32 | uint64](line *byte, borders []borderCopy) {
	base, size := unsafe.Pointer(line), int(unsafe.Sizeof(T(0)))
	for _, b := range borders {
		*(*T)(unsafe.Add(base, int(b.dstIndex)*size)) = *(*T)(unsafe.Add(base, int(b.srcIndex)*size))
	}
}

// usesPolyphase reports whether rows of length samples are deinterleaved. That changes the rounding only of a mean
// filter, for which the choice is therefore independent of the tile and the layout.
func (j *filterJob) usesPolyphase(pass *separable.Pass, length int) bool {
	if pass.MeanWidth > 0 {
		length = j.Dst.Shape[j.rowAxis]
	}
	return !j.hasChannels && pass.Width() >= minPolyphaseTaps && length*j.ComputeDType.Size() >= minPolyphaseBytes &&
		(!pass.SubtractsCentre || isEven(pass) || isOdd(pass))
}

// appendStrided appends n addresses to rows, from first on and step bytes apart.
func appendStrided(rows []*byte, first *byte, step, n int) []*byte {
	rows = slices.Grow(rows, n)
	for k := range n {
		rows = append(rows, host.At(first, k*step))
	}
	return rows
}

// filterRow writes the filtered row to contiguous memory at dst. src is the row's sample 0.
func (r *rowStage) filterRow(src, dst *byte) {
	if r.pass == nil {
		r.readRun(src, border.Run{Index: r.start, Step: 1, Count: r.count}, dst)
		return
	}
	if r.borders != nil {
		r.readWholeRow(src)
		r.filterLine(dst, r.count*r.pixelBytes, src, r.prefetchDistance)
		return
	}
	for offset := 0; offset < r.count; offset += r.chunkLength {
		first, n := r.start+offset, min(r.chunkLength, r.count-offset)
		out, byteCount, prefetchOffset := host.At(dst, offset*r.pixelBytes), n*r.pixelBytes, first*r.stride+r.prefetchDistance
		if r.components != nil {
			r.deinterleave(src, first-r.pass.Left, n+r.pass.Width()-1)
			r.filterComponents(out, byteCount, src, prefetchOffset)
			continue
		}
		r.readRange(src, first-r.pass.Left, n+r.pass.Width()-1)
		r.filterLine(out, byteCount, src, prefetchOffset)
	}
}

func (r *rowStage) filterLine(dst *byte, byteCount int, prefetch *byte, prefetchOffset int) {
	if r.tiers != nil {
		r.sumTiers(byteCount, prefetch, prefetchOffset)
	}
	r.fir(dst, &r.finalSum.rows[0], r.finalSum.weights, len(r.finalSum.rows), 0, byteCount, prefetch, prefetchOffset)
}

func (r *rowStage) sumTiers(byteCount int, prefetch *byte, prefetchOffset int) {
	for i := range r.tiers {
		t := &r.tiers[i]
		r.FIR(t.dst, &t.rows[0], t.weights, len(t.rows), 0, byteCount+t.extraBytes, prefetch, prefetchOffset)
	}
}

// deinterleave splits requestedCount positions of the extended row, from first on, into the polyphase components. Whole
// blocks inside the row are read in place.
func (r *rowStage) deinterleave(src *byte, first, requestedCount int) {
	blockLength := simd.InterleaveBlockBytes / r.pixelBytes
	n := intmath.RoundUp(requestedCount, blockLength)
	begin, end := 0, 0
	if r.isContiguousComputeDType && r.transform == nil {
		begin = min(intmath.RoundUp(max(-first, 0), blockLength), n)
		end = max(min((r.extent-first)/blockLength*blockLength, n), begin)
	}
	if deinterleave := r.Deinterleave; begin < end {
		if r.halvesSamples {
			deinterleave = r.DeinterleaveAndHalve
		}
		deinterleave(host.At(src, (first+begin)*r.pixelBytes), host.At(r.components, begin*r.pixelBytes/groupSize),
			r.componentPitch, (end-begin)*r.pixelBytes)
	}
	for _, part := range [2][2]int{{0, begin}, {end, n}} {
		if count := part[1] - part[0]; count > 0 {
			r.readRange(src, first+part[0], min(count, requestedCount-part[0]))
			r.Deinterleave(r.line, host.At(r.components, part[0]*r.pixelBytes/groupSize), r.componentPitch, count*r.pixelBytes)
		}
	}
}

func (r *rowStage) filterComponents(dst *byte, byteCount int, prefetch *byte, prefetchOffset int) {
	tapCount, results := len(r.finalSum.rows)-(groupSize-1), host.At(r.components, groupSize*r.componentPitch)
	componentBytes := (byteCount/groupSize + r.pixelBytes - 1) & -r.pixelBytes
	r.sumTiers(componentBytes, prefetch, prefetchOffset)
	r.fir4(results, r.componentPitch, 0, &r.finalSum.rows[0], r.finalSum.weights, tapCount, 0, componentBytes, prefetch,
		prefetchOffset)
	alignedBytes := byteCount &^ (simd.InterleaveBlockBytes - 1)
	r.Interleave(dst, results, r.componentPitch, alignedBytes)
	if alignedBytes < byteCount {
		r.Interleave(r.line, host.At(results, alignedBytes/groupSize), r.componentPitch, simd.InterleaveBlockBytes)
		copy(unsafe.Slice(host.At(dst, alignedBytes), byteCount-alignedBytes),
			unsafe.Slice(r.line, simd.InterleaveBlockBytes))
	}
}

// readWholeRow converts the whole extended row into the line.
func (r *rowStage) readWholeRow(src *byte) {
	if dst, byteCount := host.At(r.line, r.pass.Left*r.pixelBytes), r.extent*r.pixelBytes; r.isReadIdentity() {
		copy(unsafe.Slice(dst, byteCount), unsafe.Slice(src, byteCount))
	} else {
		r.readRun(src, border.Run{Step: 1, Count: r.extent}, dst)
	}
	if r.ComputeDType == array.Float32 {
		copyBorders[uint32](r.line, r.borders)
	} else {
		copyBorders[uint64](r.line, r.borders)
	}
}

// readRange converts n positions of the extended row, from first on, into the line.
func (r *rowStage) readRange(src *byte, first, n int) {
	for offset := 0; offset < n; {
		run := border.FindRun(r.pass.Mode, first+offset, first+n, r.extent)
		r.readRun(src, run, host.At(r.line, offset*r.pixelBytes))
		offset += run.Count
	}
}

func (r *rowStage) readRun(src *byte, run border.Run, dst *byte) {
	if run.Index == border.Outside {
		host.FillConstant(dst, r.pass.Cval, r.ComputeDType, run.Count*r.channelCount)
		return
	}
	from, step := host.At(src, run.Index*r.stride), run.Step*r.stride
	size, byteCount := r.ComputeDType.Size(), run.Count*r.pixelBytes
	switch {
	case r.isContiguousComputeDType && run.Step == 1 && r.halvesSamples && r.transform == nil:
		r.Halve(dst, from, from, byteCount)
		return
	case r.isContiguousComputeDType && run.Step == 1:
		copy(unsafe.Slice(dst, byteCount), unsafe.Slice(from, byteCount))
	case r.channelCount == 1:
		r.load(dst, size, from, step, run.Count)
	case step == r.channelCount*r.channelStride:
		r.load(dst, size, from, r.channelStride, run.Count*r.channelCount)
	default:
		for channel := range r.channelCount {
			r.load(host.At(dst, channel*size), r.pixelBytes, host.At(from, channel*r.channelStride), step, run.Count)
		}
	}
	if r.transform != nil {
		r.transform(dst, dst, dst, byteCount)
	}
	if r.halvesSamples {
		r.Halve(dst, dst, dst, byteCount)
	}
}
