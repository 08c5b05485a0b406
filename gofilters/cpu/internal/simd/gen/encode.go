package main

import "math"

// The formulas of plan.EncodingMethod, and other pointwise formulas.
func init() {
	const operandDoc = "\nThe carrier is the complex vector columns times the complex scalar row.\n" +
		"Each is followed by its real checkerboard sign. parameters holds 1/Peak, OutputScale, WrapLimit and Threshold."
	definitions := []definition{
		{"UpdateMaxSquaredMagnitude", "sets maxima to max(maxima, |scale * src|^2), ignoring non-finite samples.",
			updateMaxSquaredMagnitude},
		{"UpdateRange", "updates the three vectors of extrema: the minimum and maximum finite sample of src,\n" +
			"and a flag that a non-finite sample sets to NaN.", updateRange},
		{"ComputeGradientAngle", "sets dst to the angle of (gx, gy), in [-pi, pi].", computeGradientAngle},
	}
	for _, method := range []struct {
		name   string
		encode func(e encoder) value
	}{
		{"Phase", func(e encoder) value { return e.encodePhase(e.replaceZeroByOne(e.w)) }},
		{"DoublePhase", encodeDoublePhase},
		{"Amplitude", func(e encoder) value { return e.scaleLevel(e.sqrt(e.squaredMagnitude(e.w))) }},
		{"Real", func(e encoder) value { return e.scaleSignedLevel(e.w.re) }},
		{"Imaginary", func(e encoder) value { return e.scaleSignedLevel(e.w.im) }},
		{"Burckhardt", func(e encoder) value {
			return e.scaleLevel(e.mulAdd(e.w.re, e.constant(math.Sqrt(3)/2), e.mul(e.abs(e.w.im), e.constant(0.5))))
		}},
		{"Interference", func(e encoder) value {
			return e.scaleLevel(e.mul(e.squaredMagnitude(complexValue{e.add(e.w.re, e.constant(1)), e.w.im}), e.constant(0.25)))
		}},
		{"Binary", func(e encoder) value {
			return e.selectIfLess(e.parameters.loadScalar(3), e.w.re, e.parameters.loadScalar(1), e.constant(0))
		}},
	} {
		name := "Encode" + method.name
		definitions = append(definitions,
			definition{name, "applies plan." + name + "." + operandDoc, newEncoding(method.encode)})
	}
	families["encode"] = newFormulaFamily("encode", definitions...)
}

// flagNonFinite returns 0 if z is finite, and otherwise NaN.
func (f *formula) flagNonFinite(z complexValue) value {
	return f.add(f.sub(z.re, z.re), f.sub(z.im, z.im))
}

// replaceZeroByOne returns z, or 1 if z is zero.
func (f *formula) replaceZeroByOne(z complexValue) complexValue {
	l1Norm, zero := f.add(f.abs(z.re), f.abs(z.im)), f.constant(0)
	return complexValue{f.selectIfLess(zero, l1Norm, z.re, f.add(l1Norm, f.constant(1))), z.im} // the sum propagates NaN
}

func computeGradientAngle(f *formula) {
	dst, gx, gy := f.addOperand("dst"), f.addOperand("gx"), f.addOperand("gy")
	z, one := f.replaceZeroByOne(complexValue{gx.load(0), gy.load(0)}), f.constant(1)
	dst.store(0, f.angle(f.scale(z, f.selectIfLess(one, f.abs(z.re), f.constant(0.5), one))))
}

func updateMaxSquaredMagnitude(f *formula) {
	maxima, z, scale := f.addAccumulator("maxima"), f.addOperand("src").loadComplex(), f.addOperand("scale").loadScalar(0)
	maxima.update(0, f.max, f.selectIfLess(f.flagNonFinite(z), f.constant(1), f.squaredMagnitude(f.scale(z, scale)),
		f.constant(0)))
}

func updateRange(f *formula) {
	extrema, x := f.addAccumulator("extrema"), f.addOperand("src").load(0)
	nonFiniteFlag := f.sub(x, x)
	extrema.update(2, f.add, nonFiniteFlag)
	x = f.add(x, nonFiniteFlag)
	extrema.update(0, func(low, x value) value { return f.selectIfLess(x, low, x, low) }, x)
	extrema.update(1, func(high, x value) value { return f.selectIfLess(high, x, x, high) }, x)
}

// encoder holds the operands of an encoding. w is the normalised field times the carrier.
type encoder struct {
	*formula
	w                        complexValue
	columns, row, parameters *stridedOperand
}

func newEncoding(encode func(encoder) value) func(*formula) {
	return func(f *formula) {
		dst, src := f.addOperand("dst"), f.addOperand("src")
		e := encoder{
			formula: f, columns: f.addOperand("columns"), row: f.addOperand("row"), parameters: f.addOperand("parameters"),
		}
		z := src.loadComplex()
		carrier := f.mulComplex(e.columns.loadComplex(), complexValue{e.row.loadScalar(0), e.row.loadScalar(1)})
		e.w = f.mulComplex(f.scale(z, e.parameters.loadScalar(0)), carrier)
		dst.store(0, f.add(encode(e), f.flagNonFinite(e.w)))
	}
}

func (e encoder) scaleLevel(x value) value {
	return e.mul(e.min(e.max(x, e.constant(0)), e.constant(1)), e.parameters.loadScalar(1))
}

func (e encoder) scaleSignedLevel(x value) value {
	return e.scaleLevel(e.mulAdd(x, e.constant(0.5), e.constant(0.5)))
}

func (e encoder) encodePhase(z complexValue) value {
	turns, zero := e.mul(e.angle(z), e.constant(0.5/math.Pi)), e.constant(0)
	x := e.mul(e.selectIfLess(turns, zero, e.add(turns, e.constant(1)), turns), e.parameters.loadScalar(1))
	return e.selectIfLess(x, e.parameters.loadScalar(2), x, zero)
}

func encodeDoublePhase(e encoder) value {
	square, sign := e.min(e.squaredMagnitude(e.w), e.constant(1)), e.mul(e.columns.load(2), e.row.loadScalar(2))
	return e.encodePhase(e.mulComplex(e.replaceZeroByOne(e.w),
		complexValue{e.sqrt(square), e.mul(e.sqrt(e.sub(e.constant(1), square)), sign)}))
}
