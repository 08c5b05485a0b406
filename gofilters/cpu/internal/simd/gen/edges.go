package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// simd.EdgeRoutines documents these routines and the order of their lines.
func init() {
	families["edges"] = func(s isa) {
		for _, p := range []precision{int16Lanes, single, double} {
			l := vectorEmitter{s, p}
			radiusCount, ruleCount := 3, 3
			if l.isInteger() {
				radiusCount, ruleCount = 2, 1
			} else {
				l.emitLineRoutine("suppressNonMaxima"+p.name, 7, 1, suppressNonMaxima)
			}
			l.emitLineRoutine("sobelVertical"+p.name, 9, radiusCount, sobelVertical)
			l.emitLineRoutine("sobelHorizontal"+p.name, 6, 2*radiusCount, sobelHorizontal)
			l.emitLineRoutine("selectMaxChannel"+p.name, 6, 1, selectMaxChannel)
			l.emitLineRoutine("markCandidates"+p.name, 8, ruleCount, markCandidates)
		}
		l := vectorEmitter{s, int16Lanes}
		l.emitLineRoutine("widenBytes", 2, 4, widenBytes)
		l.emitLineRoutine("expandBits", 2, 1, expandBits)
	}
}

// The 1-D factors of the Sobel kernel, indexed by radius, with taps from the centre outward.
var (
	sobelSmoothing  = [][]float64{1: {2, 1}, 2: {6, 4, 1}, 3: {20, 15, 6, 1}}
	sobelDifference = [][]float64{1: {0, 1}, 2: {0, 2, 1}, 3: {0, 5, 4, 1}}
)

func (l vectorEmitter) smooth(radius int, getSample func(offset int) Op) Op {
	total := l.scale(sobelSmoothing[radius][0], getSample(0))
	for k := 1; k <= radius; k++ {
		total = l.add(total, l.scale(sobelSmoothing[radius][k], l.add(getSample(k), getSample(-k))))
	}
	return total
}

func (l vectorEmitter) differentiate(radius int, getSample func(offset int) Op) Op {
	total := l.scale(sobelDifference[radius][1], l.sub(getSample(1), getSample(-1)))
	for k := 2; k <= radius; k++ {
		total = l.add(total, l.scale(sobelDifference[radius][k], l.sub(getSample(k), getSample(-k))))
	}
	return total
}

func sobelVertical(s lineCursor, variant int) {
	radius := variant + 1
	s.emitLineLoop(s.registerBytes, func() {
		rows := make([]Op, 2*radius+1)
		for i := range rows {
			rows[i] = s.read(2+i, 0)
		}
		row := func(offset int) Op { return rows[radius+offset] }
		s.write(0, s.smooth(radius, row))
		s.write(1, s.differentiate(radius, row))
	})
}

func sobelHorizontal(s lineCursor, variant int) {
	radius, euclidean := variant/2+1, variant%2 == 1 && !s.isInteger()
	s.emitLineLoop(s.registerBytes, func() {
		gx := s.differentiate(radius, func(dx int) Op { return s.read(3, dx) })
		gy := s.smooth(radius, func(dx int) Op { return s.read(4, dx) })
		if radius == 3 {
			roundingBias := s.broadcast(Mem{Base: s.pointers[5]})
			gx, gy = s.sub(s.add(gx, roundingBias), roundingBias), s.sub(s.add(gy, roundingBias), roundingBias)
		}
		magnitude := s.add(s.abs(gx), s.abs(gy))
		if euclidean {
			magnitude = s.hypot(gx, gy, magnitude)
		}
		s.write(0, gx)
		s.write(1, gy)
		s.write(2, magnitude)
	})
}

// hypot returns sqrt(x*x + y*y). It scales by a power of two near l1Norm, so that the squares neither overflow nor
// underflow.
func (l vectorEmitter) hypot(x, y, l1Norm Op) Op {
	minNormal := map[int]float64{4: 0x1p-126, 8: 0x1p-1022}[l.p.size]
	scale := l.apply(VANDPS, l1Norm, l.constant(math.Inf(1)))
	scale = l.apply(l.selectBySize(nil, VMAXPS, VMAXPD), scale, l.constant(minNormal))
	scale = l.apply(l.selectBySize(nil, VMINPS, VMINPD), scale, l.constant(1/minNormal))
	inverse := l.apply(l.selectBySize(nil, VPSUBD, VPSUBQ), l.constant(2/minNormal), scale)
	x, y = l.mul(x, inverse), l.mul(y, inverse)
	root := l.add(l.mul(x, x), l.mul(y, y))
	l.p.sqrt(root, root)
	return l.mul(root, scale)
}

func selectMaxChannel(s lineCursor, _ int) {
	s.emitLineLoop(s.registerBytes, func() {
		isGreater := s.greater(s.read(5, 0), s.read(2, 0))
		for line := range 3 {
			s.write(line, s.blend(isGreater, s.read(3+line, 0), s.read(line, 0)))
		}
	})
}

// The line indices of markCandidates.
const (
	weakLine = iota
	strongLine
	thresholdLine
	magnitudeLine
	aboveLine
	belowLine
	gxLine
	gyLine
)

func markCandidates(s lineCursor, rule int) {
	thresholds := Mem{Base: s.pointers[thresholdLine]}
	low, high := s.broadcast(thresholds), s.broadcast(thresholds.Offset(s.p.size))
	s.emitLineLoop(s.registerBytes, func() {
		weak, strong := GP64(), GP64()
		XORQ(weak, weak)
		XORQ(strong, strong)
		for vector := range 64 * s.p.size / s.registerBytes {
			if vector > 0 {
				ADDQ(U32(uint32(s.registerBytes)), s.offset)
			}
			m := s.read(magnitudeLine, 0)
			candidate := s.greater(m, low)
			if rule < 2 {
				candidate = s.and(candidate, []func(lineCursor, Op) Op{isSectorMaximum, isInterpolatedMaximum}[rule](s, m))
			}
			s.appendBits(weak, candidate)
			s.appendBits(strong, s.greater(m, high))
		}
		ANDQ(weak, strong)
		XORQ(strong, weak)
		for line, word := range []Op{weakLine: weak, strongLine: strong} {
			MOVQ(word, Mem{Base: s.pointers[line]})
			ADDQ(U8(8), s.pointers[line])
		}
	})
}

// loadGradient returns |gx|, |gy|, and the mask of lanes where their signs differ.
func loadGradient(s lineCursor) (x, y, signsDiffer Op) {
	gx, gy := s.read(gxLine, 0), s.read(gyLine, 0)
	return s.abs(gx), s.abs(gy), s.extractSignMask(s.apply(VXORPS, gx, gy))
}

// loadDiagonalNeighbours returns the magnitudes of the two neighbours on the diagonal nearest to the gradient.
func loadDiagonalNeighbours(s lineCursor, signsDiffer Op) (above, below Op) {
	return s.blend(signsDiffer, s.addressOf(aboveLine, 1), s.read(aboveLine, -1)),
		s.blend(signsDiffer, s.addressOf(belowLine, -1), s.read(belowLine, 1))
}

func isSectorMaximum(s lineCursor, m Op) Op {
	const slope = 13573.0 / 32768
	x, y, signsDiffer := loadGradient(s)
	var isHorizontal, isVertical Op
	if s.isInteger() { // slope*x is an integer only for x = 0, so comparing with its floor is exact
		limit := s.apply(VPMULHUW, x, s.constant(slope*65536))
		isHorizontal, isVertical = s.greaterOrEqual(limit, y), s.greater(y, s.add(limit, s.add(x, x)))
	} else { // a fused multiply-add gives the exact sign
		excess := func(slope float64) Op {
			v := s.constant(-slope)
			s.selectBySize(nil, VFMADD213PS, VFMADD213PD)(y, x, v)
			return v
		}
		isHorizontal, isVertical = s.greater(s.constant(0), excess(slope)), s.greater(excess(slope+2), s.constant(0))
	}
	return exceedsNeighbours(s, m, isHorizontal, isVertical, signsDiffer)
}

func exceedsNeighbours(s lineCursor, m, isHorizontal, isVertical, signsDiffer Op) Op {
	before, after := loadDiagonalNeighbours(s, signsDiffer)
	before = s.blend(isHorizontal, s.addressOf(magnitudeLine, -1), s.blend(isVertical, s.addressOf(aboveLine, 0), before))
	after = s.blend(isHorizontal, s.addressOf(magnitudeLine, 1), s.blend(isVertical, s.addressOf(belowLine, 0), after))
	axial := s.or(isHorizontal, isVertical)
	return s.and(s.greater(m, before), s.or(s.greater(m, after), s.and(axial, s.greaterOrEqual(m, after))))
}

func suppressNonMaxima(s lineCursor, _ int) {
	const result, angles = weakLine, gxLine
	limits := Mem{Base: s.pointers[thresholdLine]}
	roundedPi := map[int]float64{4: float64(float32(math.Pi)), 8: math.Pi}[s.p.size]
	s.emitLineLoop(s.registerBytes, func() {
		m, angle := s.read(magnitudeLine, 0), s.read(angles, 0)
		halfTurns := s.mul(angle, s.constant(1/math.Pi))
		if s.isAVX512() {
			s.selectBySize(nil, VRNDSCALEPS, VRNDSCALEPD)(U8(0), halfTurns, halfTurns)
		} else {
			[]func(mode, x, v Op){nil, VROUNDPS, VROUNDPD}[s.p.size/4](U8(0), halfTurns, halfTurns)
		}
		s.p.fma(s.constant(-roundedPi), halfTurns, angle)
		s.p.fma(s.constant(roundedPi-math.Pi), halfTurns, angle)
		absAngle := s.abs(angle)
		isHorizontal := s.greater(s.broadcast(limits), absAngle)
		isVertical := s.greater(absAngle, s.broadcast(limits.Offset(s.p.size)))
		keep := s.and(s.greaterOrEqual(absAngle, absAngle),
			exceedsNeighbours(s, m, isHorizontal, isVertical, s.extractSignMask(angle)))
		s.write(result, s.blend(keep, m, s.constant(0)))
	})
}

func isInterpolatedMaximum(s lineCursor, m Op) Op {
	x, y, signsDiffer := loadGradient(s)
	above, below := loadDiagonalNeighbours(s, signsDiffer)
	isVertical := s.greater(y, x)
	weight := s.apply(s.p.div, s.blend(isVertical, x, y), s.blend(isVertical, y, x))
	exceedsSide := func(line, dx int, diagonal Op) Op {
		axial := s.blend(isVertical, s.addressOf(line, 0),
			s.blend(signsDiffer, s.addressOf(magnitudeLine, -dx), s.read(magnitudeLine, dx)))
		return s.greaterOrEqual(m, s.add(axial, s.mul(weight, s.sub(diagonal, axial))))
	}
	return s.and(exceedsSide(aboveLine, -1, above), exceedsSide(belowLine, 1, below))
}

// defineShuffleTable returns a table for VPSHUFB. A negative index selects zero.
func defineShuffleTable(name string, bytes int, index func(i int) int) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for i := range bytes {
		DATA(i, U8(uint8(max(index(i), -1))))
	}
	return table
}

func widenBytes(s lineCursor, variant int) {
	step, src := variant+1, Mem{Base: s.pointers[1]}
	if step == 1 {
		s.emitLineLoop(s.registerBytes, func() {
			v := s.newVector()
			VPMOVZXBW(src, v)
			s.write(0, v)
			ADDQ(U32(uint32(s.registerBytes/2)), src.Base)
		})
		return
	}
	// Eight samples span 8*step bytes, and are gathered from the first 16 and the last 16 of them.
	starts, tables := []int{0, 8*step - 16}, []Op{XMM(), XMM()}
	for half, start := range starts {
		VMOVDQU(defineShuffleTable(fmt.Sprint("widen", s.name, step, "x", half), 16, func(i int) int {
			if i%2 == 1 || i/8 != half {
				return -1
			}
			return i/2*step - start
		}), tables[half])
	}
	s.emitLineLoop(16, func() {
		halves := []Op{XMM(), XMM()}
		for half, v := range halves {
			VMOVDQU(src.Offset(starts[half]), v)
			VPSHUFB(tables[half], v, v)
		}
		VPOR(halves[1], halves[0], halves[0])
		s.write(0, halves[0])
		ADDQ(U32(uint32(8*step)), src.Base)
	})
}

func expandBits(s lineCursor, _ int) {
	src, ones := Mem{Base: s.pointers[1]}, s.splatBytes(0x0101_0101_0101_0101)
	expand := func(v Op) {
		bits := K()
		KMOVQ(src, bits)
		VMOVDQU8_Z(ones, bits, v)
	}
	if !s.isAVX512() {
		byteIndices := s.load(defineShuffleTable("byteIndices", 32, func(i int) int { return i / 8 }))
		bitMasks := s.splatBytes(0x8040_2010_0804_0201)
		expand = func(v Op) {
			VPBROADCASTD(src, v)
			VPSHUFB(byteIndices, v, v)
			VPAND(bitMasks, v, v)
			VPMINUB(ones, v, v)
		}
	}
	s.emitLineLoop(s.registerBytes, func() {
		v := s.newVector()
		expand(v)
		s.write(0, v)
		ADDQ(U32(uint32(s.registerBytes/8)), src.Base)
	})
}
