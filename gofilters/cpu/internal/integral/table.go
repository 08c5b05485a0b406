// Package integral computes summed-area tables and box sums on the CPU.
package integral

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/host"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/op"
	"gofilters/internal/op/integral"
)

// RunTable runs o.
func RunTable(executor host.Executor, o *integral.TableOp) error {
	return executor.WithWorkspace(func(w *host.Workspace) error {
		if isChannelsLastImage(o.Src, o.TablePlan) {
			return sumChannelsLast(w, o.Dst, o.Src, o.Accumulator)
		}
		return o.Run(prefixSumBackend{w}, o.Dst, o.Src)
	}, o.Dst, o.Src)
}

// prefixSumBackend implements integral.PrefixSumBackend.
type prefixSumBackend struct{ *host.Workspace }

func (w prefixSumBackend) FillZeros(dst array.View) error {
	zeros := dst
	zeros.Data, zeros.Strides = unsafe.Pointer(new(complex128)), make([]int, dst.Rank())
	return w.CopyDisjoint(dst, zeros)
}

func (w prefixSumBackend) FindExtrema(src array.View) (low, high float64, err error) {
	low, high, _, err = w.FindRange(src)
	return low, high, err
}

// isChannelsLastImage reports whether src holds images with a trailing channel axis, whose table takes a single pass.
// The choice affects rounding, so it is independent of the layout.
func isChannelsLastImage(src array.View, s *integral.TablePlan) bool {
	const maxChannelCount = 16
	return len(s.Axes) == 2 && s.UsesPlanePass(src.Shape, 1) && src.Shape[src.Rank()-1] <= maxChannelCount &&
		!s.NeedsValueCheck && !src.DType.IsComplex() && src.Size() > 0
}

func sumChannelsLast(w *host.Workspace, dst, src array.View, accumulator array.DType) (err error) {
	sum := func(_ int, dst, src array.View) error { return sumPlanes(w, dst, src, accumulator, src.Rank()-3) }
	// op.PassSequence would stage the source in the table, which is invalid if the table is padded.
	if dst.Size() != src.Size() && (!src.IsDense() || dst.Overlaps(src)) {
		if src, err = op.Clone(w, src); err != nil {
			return err
		}
	}
	return op.PassSequence{PassCount: 1, RunPass: sum}.Run(w, dst, src)
}

// prefixSummer holds the routines that accumulate the samples of src and store the totals in dst.
type prefixSummer struct {
	*simd.SumRoutines
	dst, src       array.View
	size           int // of a total
	add, addTotals simd.ContiguousRoutine
	narrow         simd.Convert // nil if the totals have the representation of dst's samples
}

func newPrefixSummer(dst, src array.View, accumulator array.DType) *prefixSummer {
	s := &prefixSummer{SumRoutines: host.Level.SumRoutines(accumulator), dst: dst, src: src, size: accumulator.Size()}
	s.add, s.addTotals = s.Add[src.DType], s.Add[accumulator]
	switch {
	case dst.DType.Size() == s.size:
	case !dst.DType.IsExact():
		s.narrow = host.Level.Conversion(dst.DType, accumulator).Store
	case dst.DType.Size() == 1:
		s.narrow = truncateTotals[uint8]
	default:
		s.narrow = truncateTotals[uint16]
	}
	return s
}

func truncateTotals[T uint8 | uint16](dst *byte, _ int, src *byte, _, n int) {
	out := host.SliceAt[T](dst, n)
	for i, total := range host.SliceAt[uint32](src, n) {
		out[i] = T(total)
	}
}

func locateSample(v array.View, index int) *byte {
	return host.At((*byte)(v.Data), index*v.DType.Size())
}

func (s *prefixSummer) clear(totals *byte, n int) { clear(host.SliceAt[byte](totals, n*s.size)) }

func (s *prefixSummer) copy(dst, src *byte, n int) {
	copy(host.SliceAt[byte](dst, n*s.size), host.SliceAt[byte](src, n*s.size))
}

// scan computes the prefix sums of blockCount blocks of n totals, in each of which lineCount lines are interleaved.
func (s *prefixSummer) scan(dst, src *byte, lineCount, n, blockCount int) {
	const minVectorLength = 32
	if lineCount > 1 || n < minVectorLength {
		s.InterleavedPrefixSum(dst, src, lineCount, n, blockCount)
		return
	}
	for block := range blockCount {
		s.PrefixSum(host.At(dst, block*n*s.size), host.At(src, block*n*s.size), n)
	}
}

// scanIntoTable is scan with the table's sample at index as destination. It returns the sums, which are in buffer if
// they need narrowing.
func (s *prefixSummer) scanIntoTable(index int, src, buffer *byte, lineCount, n, blockCount int) (sums *byte) {
	if sums = buffer; s.narrow == nil {
		sums = locateSample(s.dst, index)
	}
	if s.scan(sums, src, lineCount, n, blockCount); s.narrow != nil {
		s.store(index, sums, n*blockCount)
	}
	return sums
}

func (s *prefixSummer) store(index int, totals *byte, n int) {
	if s.narrow == nil {
		s.copy(locateSample(s.dst, index), totals, n)
	} else {
		s.narrow(locateSample(s.dst, index), s.dst.DType.Size(), totals, s.size, n)
	}
}
