package fft

import (
	"math"
	"math/cmplx"
	"slices"

	"gofilters/gofilters/array"
	"gofilters/internal/intmath"
)

// Radices describes a LineFft (fft.cuh). Its last eight decimal digits list the radices of the stages, with two digits
// for each: 161608 is 16 x 16 x 8. Any digits before those are the length of a shorter line, which is transformed with
// Bluestein's algorithm.
type Radices int

const bluesteinUnit = 100_000_000

// Stages returns the radix of each stage.
func (r Radices) Stages() []int {
	if r = r.Staged(); r == 0 {
		return nil
	}
	return append((r / 100).Stages(), r.lastRadix())
}

// Staged returns the mixed-radix transform that implements r: r itself, or the padded transform of Bluestein's
// algorithm.
func (r Radices) Staged() Radices { return r % bluesteinUnit }

// UsesBluestein reports whether the line is transformed with Bluestein's algorithm.
func (r Radices) UsesBluestein() bool { return r >= bluesteinUnit }

// Length returns the number of samples in a line.
func (r Radices) Length() int {
	if r.UsesBluestein() {
		return int(r / bluesteinUnit)
	}
	return r.stagedLength()
}

func (r Radices) stagedLength() int { return array.Product(r.Stages()) }

func (r Radices) lastRadix() int { return int(r % 100) }

// ExchangeSize returns the number of complex values of shared memory that each line needs.
func (r Radices) ExchangeSize() int {
	firstRadix := r.Stages()[0]
	return firstRadix * (r.stagedLength()/firstRadix | 1)
}

// CountSlots returns the number of complex values in each thread's registers between transforms, if threadCount threads
// share a line.
func (r Radices) CountSlots(threadCount int) int {
	length := r.stagedLength()
	return max(CountStageSlots(length, r.Stages()[0], threadCount), CountStageSlots(length, r.lastRadix(), threadCount))
}

// CountStageSlots returns the maximum number of values that one of threadCount threads has in a stage of the given
// radix, for a line of the given length.
func CountStageSlots(length, radix, threadCount int) int {
	return intmath.CeilDiv(length/radix, threadCount) * radix
}

// TwiddleCount returns the number of twiddle factors at the start of the factor table.
func (r Radices) TwiddleCount() int { return r.stagedLength() - r.lastRadix() }

// BuildFactorTable returns the twiddle factors of the stages, followed by the tables of Bluestein's algorithm if r uses
// it, as interleaved real and imaginary parts.
func (r Radices) BuildFactorTable() (parts []float64) {
	var table []complex128
	for length, stages := r.stagedLength(), r.Stages(); len(stages) > 1; length, stages = length/stages[0], stages[1:] {
		for operand := 1; operand < stages[0]; operand++ {
			for j := range length / stages[0] {
				table = append(table, computeRootOfUnity(-operand*j, length))
			}
		}
	}
	if r.UsesBluestein() {
		table = append(table, buildChirpTable(r.Length(), r.stagedLength())...)
	}
	for _, z := range table {
		parts = append(parts, real(z), imag(z))
	}
	return parts
}

// computeRootOfUnity returns exp(2 pi i k / n).
func computeRootOfUnity(k, n int) complex128 {
	return cmplx.Rect(1, 2*math.Pi*math.Remainder(float64(k), float64(n))/float64(n))
}

// buildChirpTable returns the chirp exp(-i pi j^2 / n) for 0 <= j < n, followed by the m-point DFT of its conjugate,
// divided by m. The chirp is even, so the DFT is a sum of cosines.
func buildChirpTable(n, m int) []complex128 {
	table, cosines := make([]complex128, n+m), make([]float64, m)
	for j := range n {
		table[j] = computeRootOfUnity(-j*j, 2*n)
	}
	for k := range cosines {
		cosines[k] = real(computeRootOfUnity(k, m))
	}
	for k := 0; 2*k <= m; k++ {
		re, im, angle := 0.5, 0.0, 0
		for _, z := range table[1:n] {
			if angle += k; angle >= m {
				angle -= m
			}
			re, im = re+real(z)*cosines[angle], im-imag(z)*cosines[angle]
		}
		table[n+k] = complex(2*re/float64(m), 2*im/float64(m))
		table[n+(m-k)%m] = table[n+k]
	}
	return table
}

// IsLargePrime reports whether one butterfly of the given radix fills a thread's registers. Such a stage cannot be the
// first or the last.
func IsLargePrime(radix int) bool {
	return slices.Contains([]int{17, 19, 23, 29, 31, 37, 41, 43, 47, 53}, radix)
}

// FactorLength returns the two to four stages for a line of the given length that minimise getCost, or 0 if every cost
// is infinite. Radices are at most maxRadix, except for large primes. A length without such stages uses Bluestein's
// algorithm.
func FactorLength(length, maxRadix int, computeDType array.DType, getCost func(stages []int) float64) Radices {
	const maxStages = 4
	maxPrime := map[array.DType]int{array.Float32: 53, array.Float64: 23}[computeDType] // that fits in 128 registers
	best, minCost := Radices(0), math.Inf(1)
	var searchFactors func(r Radices, cofactor int)
	searchFactors = func(r Radices, cofactor int) {
		stages := r.Stages()
		if cofactor == 1 && len(stages) > 1 && getCost(stages) < minCost {
			best, minCost = r, getCost(stages)
		}
		for radix := min(max(maxRadix, maxPrime), cofactor); radix > 1 && len(stages) < maxStages; radix-- {
			if cofactor%radix != 0 {
				continue
			}
			isLarge := IsLargePrime(radix)
			if isLarge && radix <= maxPrime && len(stages) > 0 && radix < cofactor || !isLarge && radix <= maxRadix {
				searchFactors(100*r+Radices(radix), cofactor/radix)
			}
		}
	}
	if searchFactors(0, length); best == 0 {
		if searchFactors(0, findBluesteinLength(length)); best != 0 {
			best += Radices(length) * bluesteinUnit
		}
	}
	return best
}

// findBluesteinLength returns a length of at least 2*length - 1 that has only small prime factors.
func findBluesteinLength(length int) int {
	for powerOfTwo := 1; ; powerOfTwo *= 2 {
		for _, multiplier := range []int{8, 9, 10, 12, 14, 15} {
			if multiplier*powerOfTwo >= 2*length-1 {
				return multiplier * powerOfTwo
			}
		}
	}
}
