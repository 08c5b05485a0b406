// Package fft computes FFTs of line batches: 16 lines of float32 or 8 lines of float64 at once, one in each SIMD lane.
//
// A batch is an array of elements. Each element is a complex vector with one sample of every line. Transforms are in
// place and unnormalised, and skip the digit-reversal permutation: Plan.Frequencies gives the order of a spectrum.
//
// Plan transforms one batch, Line one long line, and Driver a 2-D array in parallel.
package fft

import (
	"math"
	"sync"
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
)

// ElementBytes is the size of one element of a batch.
const ElementBytes = 2 * simd.VectorBytes

// Plan transforms batches of one length. It is safe for concurrent use.
type Plan struct {
	Length int
	// Frequencies maps each element of a spectrum to its frequency index.
	Frequencies []int
	// MirrorRanges pairs the elements of opposite frequencies, so that an even function is evaluated once for both.
	MirrorRanges []MirrorRange
	// ScratchBytes is the size of the scratch argument of a transform. It is 0 unless Length has a prime factor above
	// 13.
	ScratchBytes int

	stages     []stage
	leafLength int           // the block length that remains after the stages
	leaf       leafTransform // nil if leafLength is 1
}

// leafTransform transforms a block whose length is not divisible by any radix. Its spectrum is in natural order.
type leafTransform interface {
	transform(block, scratch *byte, inverse bool)
	scratchBytes() int
}

// stage is a Cooley-Tukey stage, which splits each block into radix sub-blocks of span elements.
type stage struct {
	simd.Butterflies
	radix, span int
	twiddles    simd.Operand
}

type planKey struct {
	length       int
	computeDType array.DType
	level        simd.Level
}

var planCache = struct {
	sync.Mutex
	plans       map[planKey]*Plan
	totalLength int
}{plans: map[planKey]*Plan{}}

// GetPlan returns the cached plan for length and computeType, which must be array.Float32 or array.Float64.
func GetPlan(length int, computeDType array.DType, level simd.Level) *Plan {
	const maxTotalLength = 1 << 20
	planCache.Lock()
	defer planCache.Unlock()
	k := planKey{length, computeDType, level}
	p, ok := planCache.plans[k]
	if !ok {
		if planCache.totalLength += length; planCache.totalLength > maxTotalLength {
			clear(planCache.plans)
			planCache.totalLength = length
		}
		p = newPlan(k)
		planCache.plans[k] = p
	}
	return p
}

func newPlan(k planKey) *Plan {
	radices, largePrimeCofactor := factorize(k.length)
	p := &Plan{Length: k.length, Frequencies: make([]int, k.length), leafLength: largePrimeCofactor}
	if largePrimeCofactor > 1 {
		if k := (planKey{largePrimeCofactor, k.computeDType, k.level}); largePrimeCofactor <= maxDirectLength {
			p.leaf = newDirectDFT(k)
		} else {
			p.leaf = newBluestein(k)
		}
		p.ScratchBytes = p.leaf.scratchBytes()
		for i := range p.Frequencies {
			p.Frequencies[i] = i % largePrimeCofactor * (k.length / largePrimeCofactor)
		}
	}
	span := k.length
	for _, radix := range radices {
		block := span
		span /= radix
		twiddles := make([]complex128, 0, block)
		for j := range span {
			for branch := 1; branch < radix; branch++ {
				twiddles = append(twiddles, rootOfUnity(j*branch, block))
			}
		}
		table := newScalarTable(twiddles, k.computeDType)
		table.Step *= radix - 1
		p.stages = append(p.stages, stage{k.level.Butterflies(radix, k.computeDType), radix, span, table})
		for i := range p.Frequencies {
			p.Frequencies[i] += i % block / span * (k.length / block)
		}
	}
	p.MirrorRanges = findMirrorRanges(p.Frequencies)
	return p
}

// factorize returns the radices of length, and the product of its prime factors above the largest radix.
func factorize(length int) (radices []int, largePrimeCofactor int) {
	for _, radix := range simd.Radices {
		for length%radix == 0 && (radix != 8 || length != 16) { // 4 x 4 is faster than 8 x 2
			radices, length = append(radices, radix), length/radix
		}
	}
	return radices, length
}

// rootOfUnity returns exp(-2 pi i k / n).
func rootOfUnity(k, n int) complex128 {
	sin, cos := math.Sincos(-2 * math.Pi * math.Remainder(float64(k), float64(n)) / float64(n))
	return complex(cos, sin)
}

// newScalarTable returns an operand of complex scalars in computeType.
func newScalarTable(values []complex128, computeDType array.DType) simd.Operand {
	parts := unsafe.Slice((*float64)(unsafe.Pointer(&values[0])), 2*len(values))
	return simd.Operand{Data: simd.NewScalars(computeDType, parts...), Step: 2 * computeDType.Size()}
}

// Forward replaces batch by its spectrum, X[k] = sum of x[j] exp(-2 pi i jk / n). scratch must hold ScratchBytes.
func (p *Plan) Forward(batch, scratch *byte) {
	if p.Length > 1 {
		p.decimateInFrequency(p.stages, batch, scratch, 1)
	}
}

// Inverse inverts Forward, except that it scales the result by Length.
func (p *Plan) Inverse(batch, scratch *byte) {
	if p.Length > 1 {
		p.decimateInTime(p.stages, batch, scratch, 1)
	}
}

// decimateInFrequency transforms blockCount consecutive blocks. It recurses depth first, so that later stages stay in
// the cache.
func (p *Plan) decimateInFrequency(stages []stage, data, scratch *byte, blockCount int) {
	if len(stages) == 0 {
		p.transformLeaves(data, scratch, blockCount, false)
		return
	}
	s := &stages[0]
	if s.span == 1 {
		re, im := getPartOperands(data, s.radix)
		s.DFT(blockCount, re, im, ElementBytes)
		return
	}
	for i := range blockCount {
		block := At(data, i*s.radix*s.span)
		re, im := getPartOperands(block, 1)
		s.DIF(s.span, re, im, s.twiddles, s.span*ElementBytes)
		p.decimateInFrequency(stages[1:], block, scratch, s.radix)
	}
}

// decimateInTime is the inverse of decimateInFrequency.
func (p *Plan) decimateInTime(stages []stage, data, scratch *byte, blockCount int) {
	if len(stages) == 0 {
		p.transformLeaves(data, scratch, blockCount, true)
		return
	}
	s := &stages[0]
	if s.span == 1 {
		re, im := getPartOperands(data, s.radix)
		s.DFT(blockCount, im, re, ElementBytes)
		return
	}
	for i := range blockCount {
		block := At(data, i*s.radix*s.span)
		p.decimateInTime(stages[1:], block, scratch, s.radix)
		re, im := getPartOperands(block, 1)
		s.DIT(s.span, im, re, s.twiddles, s.span*ElementBytes)
	}
}

func (p *Plan) transformLeaves(data, scratch *byte, blockCount int, inverse bool) {
	for i := range blockCount {
		p.leaf.transform(At(data, i*p.leafLength), scratch, inverse)
	}
}

// getPartOperands returns the real and the imaginary parts of every step-th element of batch.
func getPartOperands(batch *byte, step int) (re, im simd.Operand) {
	return simd.Operand{Data: batch, Step: step * ElementBytes},
		simd.Operand{Data: (*byte)(unsafe.Add(unsafe.Pointer(batch), simd.VectorBytes)), Step: step * ElementBytes}
}

// At returns the address of the element of batch at index.
func At(batch *byte, index int) *byte {
	return (*byte)(unsafe.Add(unsafe.Pointer(batch), index*ElementBytes))
}

// Clear zeroes the elements of batch in [start, stop).
func Clear(batch *byte, start, stop int) { clear(viewElements(batch, stop)[start:]) }

func viewElements(batch *byte, n int) [][ElementBytes]byte {
	return unsafe.Slice((*[ElementBytes]byte)(unsafe.Pointer(batch)), n)
}

// Sort copies the spectrum src to dst in order of increasing frequency index.
func (p *Plan) Sort(dst, src *byte) {
	to, from := viewElements(dst, p.Length), viewElements(src, p.Length)
	for i, frequency := range p.Frequencies {
		to[frequency] = from[i]
	}
}

// SortNegated is Sort with each frequency negated.
func (p *Plan) SortNegated(dst, src *byte) {
	to, from := viewElements(dst, p.Length), viewElements(src, p.Length)
	for i, frequency := range p.Frequencies {
		to[(p.Length-frequency)%p.Length] = from[i]
	}
}
