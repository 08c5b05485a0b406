package main

import "math"

// The elementary functions of a formula, accurate to a few ulps. The portable fallbacks call package math instead.

func (f *formula) call(function string, args ...value) value {
	return f.push(node{op: opCall, function: function, args: args})
}

// selectByPrecision returns single for float32, and double for float64.
func (f *formula) selectByPrecision(single, double int) int {
	if f.p.size == 4 {
		return single
	}
	return double
}

func (f *formula) mantissaBits() int { return f.selectByPrecision(23, 52) }
func (f *formula) exponentBias() int { return f.selectByPrecision(127, 1023) }

// makeLowMask returns a mask of the lowest n bits.
func (f *formula) makeLowMask(n int) value { return f.pushUnique(node{op: opBits, bits: 1<<n - 1}) }

// evaluatePolynomial sums coefficient(k) * x^k for k < termCount, by Horner's rule.
func (f *formula) evaluatePolynomial(x value, termCount int, coefficient func(k float64) float64) value {
	total := f.constant(coefficient(float64(termCount - 1)))
	for k := termCount - 2; k >= 0; k-- {
		total = f.mulAdd(total, x, f.constant(coefficient(float64(k))))
	}
	return total
}

func factorial(n float64) float64 { return math.Round(math.Gamma(n + 1)) }

func (f *formula) abs(x value) value {
	if f.isPortable {
		return f.call("math.Abs", x)
	}
	return f.apply(opAnd, x, f.makeLowMask(8*f.p.size-1))
}

// inverseSqrt returns 1/sqrt(x). x must be positive and normal.
func (f *formula) inverseSqrt(x value) value {
	if f.isPortable || f.p.size == 8 {
		return f.div(f.constant(1), f.sqrt(x))
	}
	y := f.apply(opApproximateInverseSqrt, x)
	return f.mulAdd(f.mulSub(f.mul(x, y), y, f.constant(1)), f.mul(y, f.constant(0.5)), y) // one Newton step
}

// phasor returns exp(2 pi i x).
func (f *formula) phasor(x value) complexValue {
	x = f.sub(x, f.round(x))
	if f.isPortable {
		angle := f.mul(x, f.constant(2*math.Pi))
		return complexValue{f.call("math.Cos", angle), f.call("math.Sin", angle)}
	}
	halfTurns := f.round(f.add(x, x)) // -1, 0 or 1
	sign := f.mulSub(f.abs(halfTurns), f.constant(2), f.constant(1))
	x = f.mulSub(halfTurns, f.constant(0.5), x)
	square := f.mul(x, x)
	taylor := func(first float64) value {
		return f.evaluatePolynomial(square, f.selectByPrecision(7, 11), func(k float64) float64 {
			return math.Pow(-1, k) * math.Pow(2*math.Pi, 2*k+first) / factorial(2*k+first)
		})
	}
	return complexValue{f.mul(taylor(0), sign), f.mul(taylor(1), f.mul(x, sign))}
}

// angle returns the argument of z in [-pi, pi]. z must not be zero, and |re| + |im| must not overflow.
func (f *formula) angle(z complexValue) value {
	if f.isPortable {
		return f.call("math.Atan2", z.im, z.re)
	}
	x, y, zero := f.abs(z.re), f.abs(z.im), f.constant(0)
	low, high := f.min(x, y), f.max(y, x) // each returns its second operand for a NaN, so one propagates it
	// Above pi/8 the angle is measured from the diagonal.
	limit := f.mul(high, f.constant(math.Sqrt2-1))
	t := f.div(f.selectIfLess(limit, low, f.sub(low, high), low), f.selectIfLess(limit, low, f.add(low, high), high))
	ratio := f.evaluatePolynomial(f.mul(t, t), f.selectByPrecision(8, 20), func(k float64) float64 {
		return math.Pow(-1, k) / (2*k + 1)
	})
	a := f.mulAdd(ratio, t, f.selectIfLess(limit, low, f.constant(math.Pi/4), zero))
	a = f.selectIfLess(x, y, f.sub(f.constant(math.Pi/2), a), a)
	a = f.selectIfLess(z.re, zero, f.sub(f.constant(math.Pi), a), a)
	return f.selectIfLess(z.im, zero, f.sub(zero, a), a)
}

// power returns x^y. x must be positive and normal, and the result must be normal.
func (f *formula) power(x, y value) value {
	if f.isPortable {
		return f.call("math.Pow", x, y)
	}
	// The floats in [integerBias, 2*integerBias) are consecutive integers, whose mantissa is the offset from
	// integerBias.
	integerBias := math.Ldexp(1, f.mantissaBits())
	biased := f.constant(integerBias + float64(f.exponentBias()))
	shift := func(op opcode, x value) value { return f.push(node{op: op, args: []value{x}, slot: f.mantissaBits()}) }

	exponent := f.sub(f.apply(opOr, shift(opShiftRight, x), f.constant(integerBias)), biased)
	mantissa := f.apply(opOr, f.apply(opAnd, x, f.makeLowMask(f.mantissaBits())), f.constant(1))
	t := f.div(f.sub(mantissa, f.constant(math.Sqrt2)), f.add(mantissa, f.constant(math.Sqrt2)))
	ratio := f.evaluatePolynomial(f.mul(t, t), f.selectByPrecision(4, 10), func(k float64) float64 {
		return 2 / math.Ln2 / (2*k + 1)
	})
	logarithm := f.mul(f.mulAdd(ratio, t, f.add(exponent, f.constant(0.5))), y)

	integerPart := f.round(logarithm)
	fraction := f.evaluatePolynomial(f.sub(logarithm, integerPart), f.selectByPrecision(7, 13), func(k float64) float64 {
		return math.Pow(math.Ln2, k) / factorial(k)
	})
	return f.mul(fraction, shift(opShiftLeft, f.add(integerPart, biased)))
}
