package simd

import (
	"math"
	"unsafe"

	"gofilters/gofilters/array"
)

// FIR sets dst[i] to the sum, in order of k < tapCount, of weights[k] * rows[k][offset+i]. offset and byteCount are in
// bytes. It may prefetch byteCount bytes from prefetch + prefetchOffset, which need not be readable.
type FIR func(dst *byte, rows **byte, weights *byte, tapCount, offset, byteCount int, prefetch *byte,
	prefetchOffset int)

// FIR4 is bitwise identical to four calls of FIR: call r writes to dst + r*pitch and starts from rows[r]. tapCount must
// be at least MinFIR4Taps. It may prefetch 4*byteCount bytes. If nonTemporal is not 0, the stores bypass the caches,
// and dst and pitch must be multiples of 64.
type FIR4 func(
	dst *byte, pitch, nonTemporal int, rows **byte, weights *byte, tapCount, offset, byteCount int, prefetch *byte,
	prefetchOffset int)

// MinFIR4Taps is the minimum tapCount of a FIR4.
const MinFIR4Taps = 3

// Pointwise sets dst[i] from a[i] and b[i]. dst may alias a or b. Unary routines are given their operand twice.
type Pointwise func(dst, a, b *byte, byteCount int)

// Interleaver copies byteCount bytes, a multiple of InterleaveBlockBytes, between line and its four polyphase
// components, which are pitch bytes apart. Sample i of component q is sample 4i+q of the line.
type Interleaver func(line, components *byte, pitch, byteCount int)

// InterleaveBlockBytes is the granularity of an Interleaver.
const InterleaveBlockBytes = 256

// Arithmetic holds the routines for one instruction set and one floating-point type.
type Arithmetic struct {
	FIR        FIR
	FIR4       FIR4
	CentredFIR FIR // subtracts rows[taps/2] from every row first
	// The symmetric filters require an odd tapCount >= 3. From the centre outward, they add each pair of mirrored
	// samples before multiplying it. That is twice as fast on processors with separate adders and multipliers.
	SymmetricFIR  FIR
	SymmetricFIR4 FIR4
	// The antisymmetric filters subtract the first sample of each pair from the second.
	AntisymmetricFIR  FIR
	AntisymmetricFIR4 FIR4
	// The difference filters compute CentredFIR for symmetric taps, with separable.Pass.ComputeDifferenceTaps as
	// weights. They apply an antisymmetric filter to the first differences of the rows.
	DifferenceFIR  FIR
	DifferenceFIR4 FIR4
	// In WindowSum4, each of the tapCount+3 rows has one weight, which is the same for all four outputs.
	WindowSum4 FIR4
	// The stencils take three vertical and then three horizontal weights, and in place of tapCount the byte step
	// between adjacent pixels of a row. Each row starts one pixel early. SeparableStencil4 composes the two filters and
	// CrossStencil4 adds them, bitwise identically to FIR. The outputs are written in order.
	SeparableStencil4, CrossStencil4 FIR4

	Deinterleave, DeinterleaveAndHalve, Interleave Interleaver

	Add, Divide, Absolute, Halve Pointwise
	Hypot                        Pointwise // sqrt(a*a + b*b), without overflow or underflow in the squares
	ZeroNonFinite                Pointwise // a where it is finite, else 0
	IndicateFinite               Pointwise // 1 where a is finite, else 0
}

// arithmetic is indexed by level, then by precision.
var arithmetic = [AVX512 + 1][2]Arithmetic{{newPortableArithmetic[float32](), newPortableArithmetic[float64]()}}

// Arithmetic returns the routines for array.Float32 or array.Float64.
func (l Level) Arithmetic(computeDType array.DType) *Arithmetic {
	return &arithmetic[l][computeDType-array.Float32]
}

func newPortableArithmetic[F Float]() Arithmetic {
	return Arithmetic{
		FIR:                  portableFIR[F],
		CentredFIR:           portableCentredFIR[F],
		FIR4:                 repeatFourTimes(portableFIR[F]),
		SymmetricFIR:         newPortableMirroredFIR[F](1),
		SymmetricFIR4:        repeatFourTimes(newPortableMirroredFIR[F](1)),
		AntisymmetricFIR:     newPortableMirroredFIR[F](-1),
		AntisymmetricFIR4:    repeatFourTimes(newPortableMirroredFIR[F](-1)),
		DifferenceFIR:        portableDifferenceFIR[F],
		DifferenceFIR4:       repeatFourTimes(portableDifferenceFIR[F]),
		WindowSum4:           portableWindowSum4[F],
		SeparableStencil4:    repeatFourTimes(portableSeparableStencil[F]),
		CrossStencil4:        repeatFourTimes(portableCrossStencil[F]),
		Deinterleave:         newPortableDeinterleave[F](1),
		DeinterleaveAndHalve: newPortableDeinterleave[F](0.5),
		Interleave:           portableInterleave[F],
		Halve:                newPortablePointwise(func(a, _ F) F { return a / 2 }),
		Add:                  newPortablePointwise(func(a, b F) F { return a + b }),
		Divide:               newPortablePointwise(func(a, b F) F { return a / b }),
		Absolute:             newPortablePointwise(func(a, _ F) F { return F(math.Abs(float64(a))) }),
		Hypot:                newPortablePointwise(func(a, b F) F { return computeHypot(a, b, max(a, -a)+max(b, -b)) }),
		ZeroNonFinite: newPortablePointwise(func(a, _ F) F {
			if a-a != 0 {
				return 0
			}
			return a
		}),
		IndicateFinite: newPortablePointwise(func(a, _ F) F {
			if a-a != 0 {
				return 0
			}
			return 1
		}),
	}
}

// viewFloats returns the byteCount bytes at p + offset as a slice.
func viewFloats[F Float](p *byte, offset, byteCount int) []F {
	return unsafe.Slice((*F)(unsafe.Add(unsafe.Pointer(p), offset)), byteCount/int(unsafe.Sizeof(F(0))))
}

func portableFIR[F Float](dst *byte, rows **byte, weights *byte, tapCount, offset, byteCount int, _ *byte, _ int) {
	out, table := viewFloats[F](dst, 0, byteCount), unsafe.Slice(rows, tapCount)
	w := unsafe.Slice((*F)(unsafe.Pointer(weights)), tapCount)
	size := int(unsafe.Sizeof(F(0)))
	i := 0
	for ; i+4 <= len(out); i += 4 {
		var s0, s1, s2, s3 F
		for k, row := range table {
			x := (*[4]F)(unsafe.Add(unsafe.Pointer(row), offset+i*size))
			s0, s1, s2, s3 = s0+w[k]*x[0], s1+w[k]*x[1], s2+w[k]*x[2], s3+w[k]*x[3]
		}
		out[i], out[i+1], out[i+2], out[i+3] = s0, s1, s2, s3
	}
	for ; i < len(out); i++ {
		var s F
		for k, row := range table {
			s += w[k] * *(*F)(unsafe.Add(unsafe.Pointer(row), offset+i*size))
		}
		out[i] = s
	}
}

func portableCentredFIR[F Float](
	dst *byte, rows **byte, weights *byte, tapCount, offset, byteCount int, _ *byte, _ int,
) {
	out, table := viewFloats[F](dst, 0, byteCount), unsafe.Slice(rows, tapCount)
	centre := viewFloats[F](table[tapCount/2], offset, byteCount)
	clear(out)
	for k, w := range unsafe.Slice((*F)(unsafe.Pointer(weights)), tapCount) {
		for i, x := range viewFloats[F](table[k], offset, byteCount) {
			out[i] += w * (x - centre[i])
		}
	}
}

// newPortableMirroredFIR returns the filter whose taps before the centre are sign times their mirror images.
func newPortableMirroredFIR[F Float](sign F) FIR {
	return func(dst *byte, rows **byte, weights *byte, tapCount, offset, byteCount int, _ *byte, _ int) {
		out, table, w := viewFloats[F](dst, 0, byteCount), unsafe.Slice(rows, tapCount), viewSamples[F](weights, tapCount)
		for i, x := range viewFloats[F](table[tapCount/2], offset, byteCount) {
			out[i] = w[tapCount/2] * x
		}
		for k := tapCount/2 + 1; k < tapCount; k++ {
			above := viewFloats[F](table[k], offset, byteCount)
			for i, x := range viewFloats[F](table[tapCount-1-k], offset, byteCount) {
				out[i] += w[k] * (sign*x + above[i])
			}
		}
	}
}

func portableDifferenceFIR[F Float](
	dst *byte, rows **byte, weights *byte, tapCount, offset, byteCount int, _ *byte, _ int,
) {
	out, table, w := viewFloats[F](dst, 0, byteCount), unsafe.Slice(rows, tapCount), viewSamples[F](weights, tapCount)
	getRow := func(k int) []F { return viewFloats[F](table[k], offset, byteCount) }
	clear(out)
	for k := tapCount/2 + 1; k < tapCount; k++ {
		above, innerAbove, below, innerBelow := getRow(k), getRow(k-1), getRow(tapCount-1-k), getRow(tapCount-k)
		for i := range out {
			out[i] += w[k] * ((above[i] - innerAbove[i]) - (innerBelow[i] - below[i]))
		}
	}
}

func portableWindowSum4[F Float](
	dst *byte, pitch, _ int, rows **byte, weights *byte, tapCount, offset, byteCount int, _ *byte, _ int,
) {
	table, w := unsafe.Slice(rows, tapCount+3), viewSamples[F](weights, tapCount+3)
	last := sample[byte](dst, 3*pitch)
	portableFIR[F](last, &table[3], sample[byte](weights, 3*sizeOf[F]()), tapCount-3, offset, byteCount, nil, 0)
	for i := 0; i < byteCount; i += sizeOf[F]() {
		term := func(k int) F { return w[k] * *sample[F](table[k], offset+i) }
		third := *sample[F](last, i) + term(2)
		second := third + term(1)
		*sample[F](dst, i), *sample[F](dst, pitch+i) = second+term(0), second+term(tapCount)
		*sample[F](dst, 2*pitch+i) = third + term(tapCount) + term(tapCount+1)
		*sample[F](last, i) += term(tapCount) + term(tapCount+1) + term(tapCount+2)
	}
}

func applyThreeTaps[F Float](w []F, a, b, c F) F { return 0 + w[0]*a + w[1]*b + w[2]*c }

func filterHorizontally[F Float](w []F, row *byte, offset, step int) F {
	return applyThreeTaps(w, *sample[F](row, offset), *sample[F](row, offset+step), *sample[F](row, offset+2*step))
}

func portableSeparableStencil[F Float](
	dst *byte, rows **byte, weights *byte, step, offset, byteCount int, _ *byte, _ int,
) {
	table, w := unsafe.Slice(rows, 3), viewSamples[F](weights, 6)
	for i := 0; i < byteCount; i += sizeOf[F]() {
		filterRow := func(k int) F { return filterHorizontally(w[3:], table[k], offset+i, step) }
		*sample[F](dst, i) = applyThreeTaps(w, filterRow(0), filterRow(1), filterRow(2))
	}
}

func portableCrossStencil[F Float](dst *byte, rows **byte, weights *byte, step, offset, byteCount int, _ *byte, _ int) {
	table, w := unsafe.Slice(rows, 3), viewSamples[F](weights, 6)
	for i := 0; i < byteCount; i += sizeOf[F]() {
		getCentre := func(k int) F { return *sample[F](table[k], offset+i+step) }
		*sample[F](dst, i) = applyThreeTaps(w, getCentre(0), getCentre(1), getCentre(2)) +
			filterHorizontally(w[3:], table[1], offset+i, step)
	}
}

func repeatFourTimes(fir FIR) FIR4 {
	return func(dst *byte, pitch, _ int, rows **byte, weights *byte, tapCount, offset, byteCount int, _ *byte, _ int) {
		for r := range 4 {
			fir(sample[byte](dst, r*pitch), &unsafe.Slice(rows, 4)[r], weights, tapCount, offset, byteCount, nil, 0)
		}
	}
}

func newPortableDeinterleave[F Float](factor F) Interleaver {
	return func(line, components *byte, pitch, byteCount int) {
		samples := viewFloats[F](line, 0, byteCount)
		for q := range 4 {
			component := viewFloats[F](components, q*pitch, byteCount/4)
			for i := range component {
				component[i] = factor * samples[4*i+q]
			}
		}
	}
}

func portableInterleave[F Float](line, components *byte, pitch, byteCount int) {
	samples := viewFloats[F](line, 0, byteCount)
	for q := range 4 {
		for i, x := range viewFloats[F](components, q*pitch, byteCount/4) {
			samples[4*i+q] = x
		}
	}
}

func newPortablePointwise[F Float](op func(a, b F) F) Pointwise {
	return func(dst, a, b *byte, byteCount int) {
		x, y := viewFloats[F](a, 0, byteCount), viewFloats[F](b, 0, byteCount)
		out := viewFloats[F](dst, 0, byteCount)
		for i := range out {
			out[i] = op(x[i], y[i])
		}
	}
}
