package main

import "math"

// The routines of free-space propagation. propagation.TransferForm gives the formulas and defines their symbols.
func init() {
	const transferDoc = "\nvectorSquares and scalarSquare hold the squared coordinates of the two axes.\n" +
		"transfer holds z, the distance's sign, Carrier times that sign, Area, and the two squared displacement limits."
	families["propagation"] = newFormulaFamily("propagation",
		definition{"ComputeDispersion", "sets dst to sqrt(1 - vectorSquares - scalarSquare) - 1.", func(f *formula) {
			dst, vectorSquares := f.addOperand("dst"), f.addOperand("vectorSquares")
			scalarSquare, one := f.addOperand("scalarSquare"), f.constant(1)
			dst.store(0, f.sub(f.sqrt(f.sub(one, f.add(vectorSquares.load(0), scalarSquare.loadScalar(0)))), one))
		}},
		definition{"ComputePhaseLag", "sets dst to coefficients[0]*src + coefficients[1], minus the nearest integer.",
			computePhaseLag},
		definition{"AddProduct", "sets dst to total + gain * src * factors, for complex vectors and a scalar gain.",
			newAddProduct((*stridedOperand).loadComplex)},
		definition{"AddScalarProduct", "is AddProduct with complex scalars for factors.", newAddProduct(loadComplexScalar)},
		definition{"AddLayerPair", "adds gain * src, the spectrum of two layers, to the sums re and im.\n" +
			"The layers' transfer functions are firstFactors and secondFactors.", addLayerPair},
		definition{"EvaluateLimitedPhase", "evaluates propagation.LimitedPhase." + transferDoc,
			newTransferFunction(evaluateLimitedPhase)},
		definition{"EvaluateLineImpulseVector", "evaluates propagation.LineImpulse, for a spatial vector axis." + transferDoc,
			newTransferFunction(func(r transferEvaluator) complexValue {
				return evaluateLineImpulse(r, r.vectorSquares, r.scalarSquare, 1)
			})},
		definition{"EvaluateLineImpulseScalar", "evaluates propagation.LineImpulse, for a spatial scalar axis." + transferDoc,
			newTransferFunction(func(r transferEvaluator) complexValue {
				return evaluateLineImpulse(r, r.scalarSquare, r.vectorSquares, 0)
			})},
		definition{"EvaluatePointImpulse", "evaluates propagation.PointImpulse." + transferDoc,
			newTransferFunction(evaluatePointImpulse)},
		definition{"DecodeSRGB", "converts sRGB values in [0, white] to linear intensities, in place.", decodeSRGB},
		definition{"ComputeField", "sets dst to sqrt(intensity) exp(2 pi i turns).", func(f *formula) {
			dst, intensity, turns := f.addOperand("dst"), f.addOperand("intensity"), f.addOperand("turns")
			dst.storeComplex(f.scale(f.phasor(turns.load(0)), f.sqrt(intensity.load(0))))
		}},
		definition{"OverlayLayer", "sets dst to field where layers equals layerIndices[0], and elsewhere to background.",
			newOverlay(false)},
		definition{"OverlayLayerPair", "is OverlayLayer for a real field, with layer layerIndices[1] in the imaginary part.",
			newOverlay(true)},
	)
}

func newAddProduct(factor func(*stridedOperand) complexValue) func(*formula) {
	return func(f *formula) {
		dst, total, src, factors := f.addOperand("dst"), f.addOperand("total"), f.addOperand("src"), f.addOperand("factors")
		h := factor(factors)
		dst.storeComplex(f.scaleAdd(f.mulComplex(src.loadComplex(), h), f.addOperand("gain").loadScalar(0),
			total.loadComplex()))
	}
}

func addLayerPair(f *formula) {
	sums, src := []*stridedOperand{f.addOperand("re"), f.addOperand("im")}, f.addOperand("src")
	a, b := f.addOperand("firstFactors").loadComplex(), f.addOperand("secondFactors").loadComplex()
	z := f.scale(src.loadComplex(), f.addOperand("gain").loadScalar(0))
	for i, h := range []complexValue{{a.re, b.re}, {a.im, b.im}} {
		total := f.scaleAdd(z, h.re, sums[i].loadComplex())
		sums[i].storeComplex(complexValue{f.mulAdd(z.im, h.im, total.re), f.mulSub(z.re, h.im, total.im)})
	}
}

func computePhaseLag(f *formula) {
	dst, src, coefficients := f.addOperand("dst"), f.addOperand("src"), f.addOperand("coefficients")
	turns := f.mulAdd(src.load(0), coefficients.loadScalar(0), coefficients.loadScalar(1))
	dst.store(0, f.sub(turns, f.round(turns)))
}

// transferEvaluator holds the operands of a transfer function.
type transferEvaluator struct {
	*formula
	vectorSquares, scalarSquare, z, carrier value
	transfer                                *stridedOperand
}

func newTransferFunction(evaluate func(transferEvaluator) complexValue) func(*formula) {
	return func(f *formula) {
		re, im := f.addOperand("re"), f.addOperand("im")
		vectorSquares := f.addOperand("vectorSquares")
		scalarSquare, transfer := f.addOperand("scalarSquare"), f.addOperand("transfer")
		h := evaluate(transferEvaluator{
			f, vectorSquares.load(0), scalarSquare.loadScalar(0), transfer.loadScalar(0), transfer.loadScalar(2), transfer,
		})
		re.store(0, h.re)
		im.store(0, f.mul(h.im, transfer.loadScalar(1)))
	}
}

// applyBandLimit returns 0 where the lateral displacement of a ray along axis exceeds its limit, and gain elsewhere.
func (f transferEvaluator) applyBandLimit(gain value, axis int, squaredSine, squaredCosine value) value {
	return f.selectIfLess(f.mul(f.transfer.loadScalar(4+axis), squaredCosine), f.mul(f.mul(f.z, f.z), squaredSine),
		f.constant(0), gain)
}

func evaluateLimitedPhase(f transferEvaluator) complexValue {
	const maxDecay = 100 // as a base-2 logarithm
	zero, one := f.constant(0), f.constant(1)
	square := f.sub(one, f.add(f.vectorSquares, f.scalarSquare))
	root := f.sqrt(f.abs(square))
	decay := f.min(f.mul(f.mul(root, f.z), f.constant(2*math.Pi/math.Ln2)), f.constant(maxDecay))
	gain := one
	for axis, sine := range []value{f.vectorSquares, f.scalarSquare} {
		gain = f.applyBandLimit(gain, axis, sine, square)
	}
	gain = f.selectIfLess(zero, square, gain, f.power(f.constant(0.5), decay))
	return f.scale(f.phasor(f.mulAdd(f.sub(f.selectIfLess(zero, square, root, zero), one), f.z, f.carrier)), gain)
}

// computeDistance returns 1/r, and r - z without cancellation.
func (f transferEvaluator) computeDistance(q value) (inverse, excess value) {
	r := f.sqrt(f.mulAdd(f.z, f.z, q))
	sum := f.add(r, f.z)
	reciprocal := f.div(f.constant(1), f.mul(r, sum))
	return f.mul(reciprocal, sum), f.mul(f.mul(reciprocal, r), q)
}

func evaluateLineImpulse(f transferEvaluator, q, p value, spectralAxis int) complexValue {
	one := f.constant(1)
	squaredCosine := f.sub(one, p)
	cosine := f.sqrt(f.max(squaredCosine, f.constant(1e-30)))
	inverse, excess := f.computeDistance(q)
	turns := f.mulAdd(f.sub(cosine, one), f.z, f.mulAdd(cosine, excess, f.sub(f.carrier, f.constant(0.125))))
	u := f.min(f.div(inverse, f.mul(cosine, f.constant(2*math.Pi))), f.constant(0.5))
	square := f.mul(u, u)
	series := complexValue{
		f.mulAdd(f.mulSub(square, f.constant(4725.0/32768), f.constant(15.0/128)), square, one),
		f.mul(f.mulSub(square, f.constant(105.0/1024), f.constant(3.0/8)), u),
	}
	gain := f.mul(f.mul(f.mul(f.transfer.loadScalar(3), f.z), inverse), f.sqrt(f.mul(cosine, inverse)))
	return f.mulComplex(f.phasor(turns), f.scale(series, f.applyBandLimit(gain, spectralAxis, p, squaredCosine)))
}

func evaluatePointImpulse(f transferEvaluator) complexValue {
	inverse, excess := f.computeDistance(f.add(f.vectorSquares, f.scalarSquare))
	gain := f.mul(f.mul(f.transfer.loadScalar(3), f.z), f.mul(inverse, inverse))
	factor := complexValue{f.mul(gain, f.mul(inverse, f.constant(0.5/math.Pi))), f.sub(f.constant(0), gain)}
	return f.mulComplex(f.phasor(f.add(excess, f.carrier)), factor)
}

func decodeSRGB(f *formula) {
	values, white := f.addOperand("values"), f.addOperand("white")
	x := f.div(values.load(0), white.loadScalar(0))
	gammaSegment := f.power(f.mulAdd(x, f.constant(1/1.055), f.constant(0.055/1.055)), f.constant(2.4))
	values.store(0, f.selectIfLess(f.constant(0.04045), x, gammaSegment, f.mul(x, f.constant(1/12.92))))
}

func newOverlay(isPaired bool) func(*formula) {
	return func(f *formula) {
		dst, background, field := f.addOperand("dst"), f.addOperand("background"), f.addOperand("field")
		layers, layerIndices := f.addOperand("layers").load(0), f.addOperand("layerIndices")
		for part := range 2 {
			slot, scalarIndex := part, 0
			if isPaired {
				slot, scalarIndex = 0, part
			}
			difference := f.abs(f.sub(layers, layerIndices.loadScalar(scalarIndex)))
			dst.store(part, f.selectIfLess(difference, f.constant(0.5), field.load(slot), background.load(part)))
		}
	}
}
