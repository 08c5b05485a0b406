package simd

import (
	"math"
	"unsafe"

	"gofilters/gofilters/array"
)

// These mirror the constants of internal/op/edges, which this package must not import.
const (
	sectorSuppression = iota
	interpolatedSuppression
	noSuppression

	sectorSlope = 13573.0 / 32768
)

// EdgeLines holds the addresses of the lines that a LineRoutine reads and writes.
type EdgeLines = [9]*byte

// LineRoutine processes byteCount > 0 bytes of each line of samples, and may continue to the end of the last vector.
type LineRoutine func(lines *EdgeLines, byteCount, variant int)

// EdgeRoutines holds the inner loops of Canny for one instruction set and one dtype. Each comment lists the routine's
// lines, results first. The Int16 routines serve edges.Sobel.IsUint8: radii 1 and 2, the L1 norm, and
// edges.SectorSuppression.
type EdgeRoutines struct {
	// SobelVertical takes smoothed, differenced, and the rows of a window. Its variant is radius-1.
	SobelVertical LineRoutine
	// SobelHorizontal takes gx, gy, magnitude, smoothed, differenced, and the address of edges.Sobel.RoundingBias. Its
	// variant is 2*(radius-1), plus 1 for the Euclidean norm.
	SobelHorizontal LineRoutine
	// SelectMaxChannel takes gx, gy and magnitude, and those of another channel, which replace them where its magnitude
	// is greater.
	SelectMaxChannel LineRoutine
	// MarkCandidates takes weak bits, strong bits, the two thresholds, magnitude, the magnitudes above and below, gx
	// and gy. Its variant is an edges.SuppressionRule. It continues to a multiple of 64 samples.
	MarkCandidates LineRoutine
	// SuppressNonMaxima takes the result, an unused line, the angles from edges.ComputeSectorAngles, magnitude, the
	// magnitudes above and below, and the gradient's angle.
	SuppressNonMaxima LineRoutine
}

// ByteRoutines holds the routines that access the caller's uint8 and bool arrays.
type ByteRoutines struct {
	// WidenBytes takes an int16 result and a uint8 source, of a multiple of 32 samples. The source samples are
	// variant+1 <= 4 bytes apart, and the padding is read too.
	WidenBytes LineRoutine
	// ExpandBits takes a result with a byte for each pixel and a source with a bit for each, of a multiple of 64
	// pixels.
	ExpandBits LineRoutine
}

var (
	edgeRoutines = [AVX512 + 1][3]EdgeRoutines{
		{newPortableEdgeRoutines[int16](), newPortableEdgeRoutines[float32](), newPortableEdgeRoutines[float64]()},
	}
	byteRoutines = [AVX512 + 1]ByteRoutines{{portableWidenBytes, portableExpandBits}}
)

// EdgeRoutines returns the routines for laneDType, which must be array.Int16, array.Float32 or array.Float64.
func (l Level) EdgeRoutines(laneDType array.DType) *EdgeRoutines {
	return &edgeRoutines[l][laneDType.Size()/4]
}

// ByteRoutines returns the routines of level l.
func (l Level) ByteRoutines() *ByteRoutines { return &byteRoutines[l] }

// EdgeSample is a type in which gradients are computed.
type EdgeSample interface{ int16 | Float }

func newPortableEdgeRoutines[T EdgeSample]() EdgeRoutines {
	return EdgeRoutines{
		portableSobelVertical[T], portableSobelHorizontal[T], portableSelectMaxChannel[T], portableMarkCandidates[T],
		portableSuppressNonMaxima[T],
	}
}

// viewLine returns the byteCount bytes at p as a slice, extended by margin samples on both sides.
func viewLine[T EdgeSample](p *byte, byteCount, margin int) []T {
	size := int(unsafe.Sizeof(T(0)))
	return unsafe.Slice(sample[T](p, -margin*size), byteCount/size+2*margin)
}

// multiplyUnfused returns a*b, and prevents the compiler from fusing the product with an addition.
func multiplyUnfused[T EdgeSample](a, b T) T {
	return T(a * b) //nolint:unconvert // the conversion forces the rounding
}

// smoothWindow and differentiateWindow apply the two 1-D factors of the Sobel kernel.
func smoothWindow[T EdgeSample](w []T) T {
	switch len(w) {
	case 3:
		return 2*w[1] + (w[0] + w[2])
	case 5:
		return multiplyUnfused(6, w[2]) + 4*(w[1]+w[3]) + (w[0] + w[4])
	default:
		return multiplyUnfused(20, w[3]) + multiplyUnfused(15, w[2]+w[4]) + multiplyUnfused(6, w[1]+w[5]) + (w[0] + w[6])
	}
}

func differentiateWindow[T EdgeSample](w []T) T {
	switch len(w) {
	case 3:
		return w[2] - w[0]
	case 5:
		return 2*(w[3]-w[1]) + (w[4] - w[0])
	default:
		return multiplyUnfused(5, w[4]-w[2]) + 4*(w[5]-w[1]) + (w[6] - w[0])
	}
}

func portableSobelVertical[T EdgeSample](lines *EdgeLines, byteCount, variant int) {
	smoothed, differenced := viewLine[T](lines[0], byteCount, 0), viewLine[T](lines[1], byteCount, 0)
	var column [7]T
	window := column[:2*variant+3]
	for i := range smoothed {
		for k := range window {
			window[k] = *sample[T](lines[2+k], i*int(unsafe.Sizeof(T(0))))
		}
		smoothed[i], differenced[i] = smoothWindow(window), differentiateWindow(window)
	}
}

func portableSobelHorizontal[T EdgeSample](lines *EdgeLines, byteCount, variant int) {
	radius, roundingBias := variant/2+1, *sample[T](lines[5], 0)
	gx, gy := viewLine[T](lines[0], byteCount, 0), viewLine[T](lines[1], byteCount, 0)
	magnitude := viewLine[T](lines[2], byteCount, 0)
	smoothed, differenced := viewLine[T](lines[3], byteCount, radius), viewLine[T](lines[4], byteCount, radius)
	for i := range gx {
		x := differentiateWindow(smoothed[i:i+2*radius+1]) + roundingBias - roundingBias
		y := smoothWindow(differenced[i:i+2*radius+1]) + roundingBias - roundingBias
		gx[i], gy[i], magnitude[i] = x, y, max(x, -x)+max(y, -y)
		if variant%2 == 1 {
			magnitude[i] = computeHypot(x, y, magnitude[i])
		}
	}
}

// computeHypot returns sqrt(x*x + y*y). It scales by a power of two near l1Norm, so that the squares neither overflow
// nor underflow.
func computeHypot[T EdgeSample](x, y, l1Norm T) T {
	const exponentBits = 0x7ff << 52
	minNormal := 0x1p-1022
	if unsafe.Sizeof(x) == 4 {
		minNormal = 0x1p-126
	}
	scale := T(min(max(math.Float64frombits(math.Float64bits(float64(l1Norm))&exponentBits), minNormal), 1/minNormal))
	x, y = x/scale, y/scale
	return T(math.Sqrt(float64(multiplyUnfused(x, x)+multiplyUnfused(y, y)))) * scale
}

func portableSelectMaxChannel[T EdgeSample](lines *EdgeLines, byteCount, _ int) {
	var l [6][]T
	for k := range l {
		l[k] = viewLine[T](lines[k], byteCount, 0)
	}
	for i, m := range l[5] {
		if m > l[2][i] {
			l[0][i], l[1][i], l[2][i] = l[3][i], l[4][i], m
		}
	}
}

func viewMagnitudeRows[T EdgeSample](lines *EdgeLines, byteCount int) (row, above, below []T) {
	return viewLine[T](lines[3], byteCount, 1), viewLine[T](lines[4], byteCount, 1), viewLine[T](lines[5], byteCount, 1)
}

func portableMarkCandidates[T EdgeSample](lines *EdgeLines, byteCount, rule int) {
	thresholds := sample[[2]T](lines[2], 0)
	row, above, below := viewMagnitudeRows[T](lines, byteCount)
	gx, gy := viewLine[T](lines[6], byteCount, 0), viewLine[T](lines[7], byteCount, 0)
	for start := 0; start < len(gx); start += 64 {
		var candidate, strong uint64
		for i := start; i < min(start+64, len(gx)); i++ {
			if row[i+1] > thresholds[0] &&
				isLocalMaximum(rule, gx[i], gy[i], above[i:i+3], row[i:i+3], below[i:i+3]) {
				candidate |= 1 << (i - start)
			}
			if row[i+1] > thresholds[1] {
				strong |= 1 << (i - start)
			}
		}
		*sample[uint64](lines[0], start/8), *sample[uint64](lines[1], start/8) = candidate&^strong, candidate&strong
	}
}

func isLocalMaximum[T EdgeSample](rule int, gx, gy T, above, row, below []T) bool {
	m, x, y := row[1], max(gx, -gx), max(gy, -gy)
	before, after := 0, 2 // the columns of the nearest diagonal, above and below
	if (gx < 0) != (gy < 0) {
		before, after = 2, 0
	}
	exceeds := func(axial, diagonal, weight T) bool { return m >= axial+multiplyUnfused(weight, diagonal-axial) }
	switch {
	case rule == noSuppression:
		return true
	case rule == interpolatedSuppression && y > x:
		return exceeds(above[1], above[before], x/y) && exceeds(below[1], below[after], x/y)
	case rule == interpolatedSuppression:
		return exceeds(row[before], above[before], y/x) && exceeds(row[after], below[after], y/x)
	case math.FMA(-sectorSlope, float64(x), float64(y)) < 0:
		return m > row[0] && m >= row[2]
	case math.FMA(-sectorSlope-2, float64(x), float64(y)) > 0:
		return m > above[1] && m >= below[1]
	default:
		return m > above[before] && m > below[after]
	}
}

func portableSuppressNonMaxima[T EdgeSample](lines *EdgeLines, byteCount, _ int) {
	dst, limits := viewLine[T](lines[0], byteCount, 0), sample[[2]T](lines[2], 0)
	angles := viewLine[T](lines[6], byteCount, 0)
	row, above, below := viewMagnitudeRows[T](lines, byteCount)
	for i, angle := range angles {
		reduced := T(float64(angle) - math.Pi*math.RoundToEven(float64(angle)/math.Pi))
		// (gx, gy) is a gradient in the middle of the angle's sector.
		gx, gy := T(1), T(math.Copysign(1, float64(reduced)))
		if absAngle := max(reduced, -reduced); absAngle < limits[0] {
			gy = 0
		} else if absAngle > limits[1] {
			gx = 0
		}
		dst[i] = 0
		if reduced-reduced == 0 && isLocalMaximum(sectorSuppression, gx, gy, above[i:i+3], row[i:i+3], below[i:i+3]) {
			dst[i] = row[i+1]
		}
	}
}

func portableWidenBytes(lines *EdgeLines, byteCount, variant int) {
	dst := viewLine[int16](lines[0], byteCount, 0)
	for i := range dst {
		dst[i] = int16(*sample[uint8](lines[1], i*(variant+1)))
	}
}

func portableExpandBits(lines *EdgeLines, byteCount, _ int) {
	dst := unsafe.Slice(lines[0], byteCount)
	for i := range dst {
		dst[i] = byte(*sample[uint64](lines[1], i/64*8) >> (i % 64) & 1)
	}
}
