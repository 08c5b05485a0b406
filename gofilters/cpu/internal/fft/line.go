package fft

import (
	"unsafe"

	"gofilters/gofilters/array"
	"gofilters/gofilters/cpu/internal/simd"
	"gofilters/internal/hostmem"
	"gofilters/internal/intmath"
)

// Line transforms one long line, whose consecutive samples fill the first UsedLanes lanes of consecutive elements. It
// is safe for concurrent use.
//
// It uses the four-step algorithm (Bailey 1990): a transform of each lane, twiddle factors, and a transform across the
// lanes of each square tile. If CountUsableLanes returns 0, it uses Bluestein's algorithm with a four-step transform of
// a fast length.
type Line struct {
	Length int
	// UsedLanes is the number of lanes of each element that hold samples of the line. A spectrum uses all lanes.
	UsedLanes int
	// Capacity is the number of elements that a line's buffer must hold, and SpectrumLength the number in its spectrum.
	Capacity, SpectrumLength int
	// ScratchBytes is the size of the scratch argument of a transform.
	ScratchBytes int

	computeDType            array.DType
	level                   simd.Level
	laneCount               int
	lanePlan, crossLanePlan *Plan
	twiddles                *byte
	chirp, kernelSpectrum   *byte // of Bluestein's algorithm; nil if it is not used

	multiply, multiplyConjugate func(iterationCount int, dst, src, factors simd.Operand)
}

// UsesBluestein reports whether the Plan for length uses Bluestein's algorithm.
func UsesBluestein(length int) bool {
	_, largePrimeCofactor := factorize(length)
	return largePrimeCofactor > maxDirectLength
}

// CountUsableLanes returns the largest divisor of length, up to laneCount, over which a Line distributes its samples.
// It returns 0 if Bluestein's algorithm on the whole line is faster.
func CountUsableLanes(length, laneCount int) int {
	const minLeafCount = 16 // many short Bluestein transforms share their tables
	minLanes := laneCount / 4
	if _, largePrimeCofactor := factorize(length); largePrimeCofactor > maxDirectLength {
		if largePrimeCofactor*minLeafCount > length {
			return 0
		}
		minLanes = laneCount / 2
	}
	for usedLanes := laneCount; usedLanes >= minLanes; usedLanes-- {
		if length%usedLanes == 0 {
			return usedLanes
		}
	}
	return 0
}

// NewLine returns a Line that is valid until s is released. It fails if s cannot supply the tables.
func NewLine(s *hostmem.Scratch, length int, computeDType array.DType, level simd.Level) (l *Line, err error) {
	laneCount := simd.VectorBytes / computeDType.Size()
	usedLanes := CountUsableLanes(length, laneCount)
	n, isDivisible := length/max(usedLanes, 1), usedLanes > 0
	if !isDivisible {
		n, usedLanes = findFastLength(intmath.CeilDiv(2*length, laneCount)), laneCount
	}
	l = &Line{
		Length: length, UsedLanes: usedLanes, computeDType: computeDType, level: level, laneCount: laneCount,
		lanePlan: GetPlan(n, computeDType, level), crossLanePlan: GetPlan(usedLanes, computeDType, level),
		multiply:          simd.Multiply.Select(level, computeDType),
		multiplyConjugate: simd.MultiplyConjugate.Select(level, computeDType),
	}
	l.Capacity, l.SpectrumLength = l.paddedLength(), l.paddedLength()/laneCount*usedLanes
	l.ScratchBytes = max(laneCount*ElementBytes, l.lanePlan.ScratchBytes)
	unit := -1 / float64(n*usedLanes)
	l.twiddles, err = l.tabulatePhasors(s, func(element int, turns []float64) {
		frequency := l.lanePlan.Frequencies[min(element, n-1)]
		for lane := range turns {
			turns[lane] = float64(lane*frequency) * unit
		}
	})
	if err == nil && !isDivisible {
		err = l.planBluestein(s)
	}
	return l, err
}

// paddedLength returns the number of elements of the four-step transform, rounded up to whole tiles.
func (l *Line) paddedLength() int {
	return intmath.RoundUp(l.lanePlan.Length, l.laneCount)
}

// tabulatePhasors returns paddedLength elements of unit magnitude. fill supplies each element's phases in turns.
func (l *Line) tabulatePhasors(s *hostmem.Scratch, fill func(element int, turns []float64)) (*byte, error) {
	phasors, err := s.Get(l.paddedLength() * ElementBytes)
	if err != nil {
		return nil, err
	}
	turns, store := make([]float64, l.laneCount*l.laneCount), l.level.Conversion(l.computeDType, array.Float64).Store
	converted, phasor := &make([]byte, l.laneCount*simd.VectorBytes)[0], simd.ComputePhasor.Select(l.level, l.computeDType)
	for first := 0; first < l.paddedLength(); first += l.laneCount {
		for i := range l.laneCount {
			fill(first+i, turns[i*l.laneCount:][:l.laneCount])
		}
		store(converted, l.computeDType.Size(), (*byte)(unsafe.Pointer(&turns[0])), array.Float64.Size(), len(turns))
		phasor(l.laneCount, simd.ComplexOperand(At(phasors, first)), simd.RealOperand(converted))
	}
	return phasors, nil
}

func (l *Line) planBluestein(s *hostmem.Scratch) (err error) {
	padded, period := l.lanePlan.Length*l.laneCount, 2*l.Length
	l.SpectrumLength, l.ScratchBytes = intmath.CeilDiv(l.Length, l.laneCount), l.ScratchBytes+l.paddedLength()*ElementBytes
	l.Capacity = l.SpectrumLength
	unit := 1 / float64(period)
	l.kernelSpectrum, err = l.tabulatePhasors(s, func(element int, turns []float64) {
		for lane := range turns {
			j := min(element*l.laneCount+lane, padded-element*l.laneCount-lane)
			turns[lane] = float64(j*j-int(float64(j*j)*unit+0.5)*period) * unit
		}
	})
	if err != nil {
		return err
	}
	if l.chirp, err = s.Get((l.SpectrumLength + l.laneCount) * ElementBytes); err != nil {
		return err
	}
	copy(viewElements(l.chirp, l.SpectrumLength), viewElements(l.kernelSpectrum, l.SpectrumLength))
	last := &viewElements(l.chirp, l.SpectrumLength)[l.SpectrumLength-1]
	usedBytes := (l.Length - (l.SpectrumLength-1)*l.laneCount) * l.computeDType.Size()
	clear(last[usedBytes:simd.VectorBytes])
	clear(last[simd.VectorBytes+usedBytes:])
	response := simd.ComplexOperand(l.kernelSpectrum)
	scale := simd.FixedOperand(simd.NewScalars(l.computeDType, 1/float64(padded), 0))
	simd.MultiplyByScalars.Select(l.level, l.computeDType)(l.lanePlan.Length, response, response, scale)
	l.runFourStep(l.kernelSpectrum, At(l.chirp, l.SpectrumLength), true, false, nil)
	return nil
}

// FillFrequencies sets frequencies to the frequency index of each lane of a spectrum's element. Unused lanes get an
// arbitrary valid index.
func (l *Line) FillFrequencies(element int, frequencies []int) {
	n, first, row := l.lanePlan.Length, element/l.UsedLanes*l.laneCount, element%l.UsedLanes
	for lane := range frequencies {
		if l.chirp != nil {
			frequencies[lane] = min(element*l.laneCount+lane, l.Length-1)
		} else {
			frequencies[lane] = l.lanePlan.Frequencies[min(first+lane, n-1)] + n*l.crossLanePlan.Frequencies[row]
		}
	}
}

// Forward is Plan.Forward for a line. The unused lanes of its last element must be finite.
func (l *Line) Forward(line, scratch *byte) {
	if l.chirp == nil {
		l.runFourStep(line, scratch, true, false, nil)
	} else {
		l.convolve(line, scratch, l.multiplyConjugate, l.multiply)
	}
}

// Inverse is Plan.Inverse for a line.
func (l *Line) Inverse(line, scratch *byte) {
	if l.chirp == nil {
		l.runFourStep(line, scratch, false, true, nil)
	} else {
		l.convolve(line, scratch, l.multiply, l.multiplyConjugate)
	}
}

func (l *Line) convolve(
	line, scratch *byte, modulate, filter func(iterationCount int, dst, src, factors simd.Operand),
) {
	padded := At(scratch, l.laneCount)
	modulate(l.SpectrumLength, simd.ComplexOperand(padded), simd.ComplexOperand(line), simd.ComplexOperand(l.chirp))
	Clear(padded, l.SpectrumLength, l.lanePlan.Length)
	l.runFourStep(padded, scratch, true, true, func(first int) {
		tile := simd.ComplexOperand(At(padded, first))
		filter(l.laneCount, tile, tile, simd.ComplexOperand(At(l.kernelSpectrum, first)))
	})
	modulate(l.SpectrumLength, simd.ComplexOperand(line), simd.ComplexOperand(padded), simd.ComplexOperand(l.chirp))
}

// runFourStep runs the forward transform, the inverse, or both. If both, it calls visit in between with the index of
// each tile's first element. A tile's spectrum has UsedLanes elements, so the forward transform compacts the tiles and
// the inverse, which runs from the last tile, expands them.
func (l *Line) runFourStep(line, scratch *byte, forward, inverse bool, visit func(first int)) {
	if forward {
		Clear(line, l.lanePlan.Length, l.paddedLength())
		l.lanePlan.Forward(line, scratch)
	}
	for i, tileCount := 0, l.paddedLength()/l.laneCount; i < tileCount; i++ {
		tileIndex := i
		if !forward {
			tileIndex = tileCount - 1 - i
		}
		first := tileIndex * l.laneCount
		tile, spectrum := simd.ComplexOperand(At(line, first)), At(line, tileIndex*l.UsedLanes)
		twiddles := simd.ComplexOperand(At(l.twiddles, first))
		if forward {
			l.multiply(l.laneCount, simd.ComplexOperand(scratch), tile, twiddles)
			l.transposeTile(spectrum, scratch)
			l.crossLanePlan.Forward(spectrum, nil)
		}
		if forward && inverse {
			visit(first)
		}
		if inverse {
			l.crossLanePlan.Inverse(spectrum, nil)
			l.transposeTile(scratch, spectrum)
			l.multiplyConjugate(l.laneCount, tile, simd.ComplexOperand(scratch), twiddles)
		}
	}
	if inverse {
		l.lanePlan.Inverse(line, scratch)
	}
}

// transposeTile transposes the real and the imaginary part of a tile.
func (l *Line) transposeTile(dst, src *byte) {
	simd.TransposeTiles.Select(l.level, l.computeDType)(dst, ElementBytes, simd.VectorBytes, src, ElementBytes,
		simd.VectorBytes, 2)
}
