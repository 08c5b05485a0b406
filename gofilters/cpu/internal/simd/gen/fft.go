package main

import (
	"fmt"
	"math"
)

func init() {
	definitions := []definition{
		{"MultiplyByScalars", "sets each complex vector of dst to src times a complex scalar of factors.",
			newMultiplication(loadComplexScalar, false)},
		{"MultiplyByConjugateScalars", "is MultiplyByScalars with conjugated factors.",
			newMultiplication(loadComplexScalar, true)},
		{"Multiply", "sets dst to src * factors, for complex vectors.",
			newMultiplication((*stridedOperand).loadComplex, false)},
		{"MultiplyConjugate", "is Multiply with conjugated factors.", newMultiplication((*stridedOperand).loadComplex, true)},
		{"AddAndSubtract", "replaces the complex vectors low and high by their sum and their difference.", func(f *formula) {
			low, high := f.addOperand("low"), f.addOperand("high")
			a, b := low.loadComplex(), high.loadComplex()
			low.storeComplex(f.addComplex(a, b))
			high.storeComplex(f.subComplex(a, b))
		}},
		{"CombineEvenOdd", "sets the complex vectors low and high to even - i odd and even + i odd.", func(f *formula) {
			low, high, even, odd := f.addOperand("low"), f.addOperand("high"), f.addOperand("even").loadComplex(),
				f.addOperand("odd").loadComplex()
			low.storeComplex(f.subtractTimesI(even, odd))
			high.storeComplex(f.addTimesI(even, odd))
		}},
		{"ComputePhasor", "sets each complex vector of dst to exp(2 pi i turns).", func(f *formula) {
			dst, turns := f.addOperand("dst"), f.addOperand("turns")
			dst.storeComplex(f.phasor(turns.load(0)))
		}},
	}
	for _, radix := range []int{2, 3, 4, 5, 6, 7, 8, 11, 13} {
		definitions = append(definitions,
			definition{fmt.Sprint("dft", radix), "implements Butterflies.DFT.", newButterfly(radix, false, false)},
			definition{fmt.Sprint("dif", radix), "implements Butterflies.DIF.", newButterfly(radix, false, true)},
			definition{fmt.Sprint("dit", radix), "implements Butterflies.DIT.", newButterfly(radix, true, false)})
	}
	families["fft"] = newFormulaFamily("fft", definitions...)
}

// swapParts returns i times the conjugate of z. Swapping before and after a linear map conjugates the map.
func (z complexValue) swapParts() complexValue { return complexValue{z.im, z.re} }

func loadComplexScalar(s *stridedOperand) complexValue {
	return complexValue{s.loadScalar(0), s.loadScalar(1)}
}

func newMultiplication(factor func(*stridedOperand) complexValue, conjugate bool) func(*formula) {
	return func(f *formula) {
		dst, src, factors := f.addOperand("dst"), f.addOperand("src"), f.addOperand("factors")
		z, w := src.loadComplex(), factor(factors)
		if conjugate {
			dst.storeComplex(f.mulComplex(z.swapParts(), w).swapParts())
		} else {
			dst.storeComplex(f.mulComplex(z, w))
		}
	}
}

// newButterfly returns an in-place DFT of radix values. The twiddle factors apply to its inputs if twiddlesInputs is
// set, and to its outputs if twiddlesOutputs is.
func newButterfly(radix int, twiddlesInputs, twiddlesOutputs bool) func(*formula) {
	return func(f *formula) {
		re, im := f.addOperand("re"), f.addOperand("im")
		var twiddles *stridedOperand
		if twiddlesInputs || twiddlesOutputs {
			twiddles = f.addOperand("twiddles")
		}
		applyTwiddle := func(z complexValue, index int, isEnabled bool) complexValue {
			if index == 0 || !isEnabled {
				return z
			}
			return f.mulComplex(z, complexValue{twiddles.loadScalar(2*index - 2), twiddles.loadScalar(2*index - 1)})
		}
		f.emitDFT(radix, func(index int) complexValue {
			if twiddles == nil { // the inverse transform first reads its data in this butterfly
				re.prefetch(index)
				im.prefetch(index)
			}
			return applyTwiddle(complexValue{re.access(opLoad, index, 0), im.access(opLoad, index, 0)}, index, twiddlesInputs)
		}, func(index int, z complexValue) {
			z = applyTwiddle(z, index, twiddlesOutputs)
			re.access(opStore, index, 0, z.re)
			im.access(opStore, index, 0, z.im)
		})
	}
}

// emitDFT appends the forward DFT of n values. It requests each input once, as late as possible but before any output.
func (f *formula) emitDFT(n int, input func(int) complexValue, output func(int, complexValue)) {
	if n%2 == 1 {
		f.emitOddDFT(n, input, output)
		return
	}
	half := n / 2
	even, odd := make([]complexValue, half), make([]complexValue, half)
	f.emitDFT(half, func(j int) complexValue { return input(2 * j) }, func(k int, z complexValue) { even[k] = z })
	if half%2 == 1 { // coprime factors need no twiddle factors (Good-Thomas)
		f.emitDFT(half, func(j int) complexValue { return input((2*j + half) % n) }, func(k int, z complexValue) {
			odd[k] = z
		})
		for k := range n {
			output(k, []func(a, b complexValue) complexValue{f.addComplex, f.subComplex}[k%2](even[k%half], odd[k%half]))
		}
		return
	}
	f.emitDFT(half, func(j int) complexValue { return input(2*j + 1) }, func(k int, z complexValue) { odd[k] = z })
	for k := range half {
		a, b := even[k], odd[k]
		switch 4 * k {
		case 0:
			output(k, f.addComplex(a, b))
			output(k+half, f.subComplex(a, b))
		case n:
			output(k, f.subtractTimesI(a, b))
			output(k+half, f.addTimesI(a, b))
		default:
			sin, cos := math.Sincos(-2 * math.Pi * float64(k) / float64(n))
			tan := f.constant(sin / cos)
			b = complexValue{f.mulSub(b.im, tan, b.re), f.mulAdd(b.re, tan, b.im)}
			output(k, f.scaleAdd(b, f.constant(cos), a))
			output(k+half, f.scaleAdd(b, f.constant(-cos), a))
		}
	}
}

// addTimesI is a + ib, and subtractTimesI is a - ib.
func (f *formula) addTimesI(a, b complexValue) complexValue {
	return complexValue{f.sub(a.re, b.im), f.add(a.im, b.re)}
}
func (f *formula) subtractTimesI(a, b complexValue) complexValue {
	return complexValue{f.add(a.re, b.im), f.sub(a.im, b.re)}
}

// emitOddDFT is emitDFT for odd n. It pairs inputs j and n-j: their sum is multiplied only by cosines, and their
// difference only by sines.
func (f *formula) emitOddDFT(n int, input func(int) complexValue, output func(int, complexValue)) {
	first := input(0)
	total, sums, differences := first, make([]complexValue, n), make([]complexValue, n)
	for j := 1; 2*j < n; j++ {
		a, b := input(j), input(n-j)
		sums[j], differences[j] = f.addComplex(a, b), f.subComplex(a, b)
		total = f.addComplex(total, sums[j])
	}
	output(0, total)
	for k := 1; 2*k < n; k++ {
		cosines, sines := first, complexValue{}
		for j := 1; 2*j < n; j++ {
			sin, cos := math.Sincos(2 * math.Pi * float64(j*k%n) / float64(n))
			cosines = f.scaleAdd(sums[j], f.constant(cos), cosines)
			if j == 1 {
				sines = f.scale(differences[j], f.constant(sin))
			} else {
				sines = f.scaleAdd(differences[j], f.constant(sin), sines)
			}
		}
		output(k, f.subtractTimesI(cosines, sines))
		output(n-k, f.addTimesI(cosines, sines))
	}
}
