package main

import "math"

// These mirror the constants of the same names in internal/op/retrieval.
const (
	twilightDark, twilightLight = 3.333e-4, 0.1
	phaseEpsilon                = 1e-18
	maxRatio, minWeight         = 1e6, 1e-6
	stepDecrease, stepIncrease  = 0.7, 1.3
	minStep, maxStep            = 0.01, 2
	minAmplitude                = 1e-12
)

// The vector indices of the metric sums, in the order of the fields of retrieval.MetricSums.
const (
	signalIndex = iota
	minRatioIndex
	maxRatioIndex
	squaresIndex
	crossIndex
	twilightIndex
	weightsIndex
)

func init() {
	families["retrieval"] = newFormulaFamily("retrieval",
		definition{"ImposeAmplitude", "sets dst to amplitude times the phase factor of src.", func(f *formula) {
			dst, src, amplitude := f.addOperand("dst"), f.addOperand("src"), f.addOperand("amplitude")
			dst.storeComplex(f.imposeAmplitude(src.loadComplex(), amplitude.load(0)))
		}},
		definition{"ComputePhase", "sets dst to the phase of src, in [0, 2 pi).", computePhase},
		definition{"ComputeIntensity", "sets dst to the scalar scale times |src|^2.", func(f *formula) {
			dst, src, scale := f.addOperand("dst"), f.addOperand("src"), f.addOperand("scale")
			dst.store(0, f.mul(f.squaredMagnitude(src.loadComplex()), scale.loadScalar(0)))
		}},
		definition{"AccumulateMetrics",
			"adds the far field to sums, which has a vector for each field of retrieval.MetricSums.\n" +
				"scalars holds the previous iteration's efficiency and the reciprocal of the target's peak.", accumulateMetrics},
		definition{"UpdateRAAR", "performs a RAAR step, and stores the result in both field and previous.", updateRAAR},
		definition{"InitializeWeights", "initialises weighted GS: a vector of weights, then a vector of their step sizes.",
			func(f *formula) {
				weights, amplitude := f.addOperand("weights"), f.addOperand("amplitude")
				weights.storeComplex(complexValue{amplitude.load(0), f.constant(maxStep)})
			}},
		definition{"UpdateWeights", "updates the weights and their step sizes, and adds the squared weights to sums.\n" +
			"scalars holds the weights' normalisation factor, -exponent/2, 1/efficiency and the maximum step.",
			updateWeights},
		definition{"UpdateMRAF", "performs an MRAF step on field, with the scalar mixing.", updateMRAF},
	)
}

func (f *formula) addPhaseEpsilon(z complexValue) complexValue {
	return complexValue{f.add(z.re, f.constant(phaseEpsilon)), z.im}
}

func (f *formula) imposeAmplitude(z complexValue, amplitude value) complexValue {
	z = f.addPhaseEpsilon(z)
	return f.scale(z, f.mul(amplitude, f.inverseSqrt(f.max(f.squaredMagnitude(z), f.constant(phaseEpsilon*phaseEpsilon)))))
}

func computePhase(f *formula) {
	dst, src := f.addOperand("dst"), f.addOperand("src")
	a, zero, twoPi := f.angle(f.addPhaseEpsilon(src.loadComplex())), f.constant(0), f.constant(2*math.Pi)
	a = f.selectIfLess(a, zero, f.add(a, twoPi), a)
	dst.store(0, f.selectIfLess(a, twoPi, a, zero)) // also maps NaN to 0, in case adding phaseEpsilon gave zero
}

// divideByTarget returns intensity / target, with target bounded below so that the result is finite.
func (f *formula) divideByTarget(intensity, target value) value {
	return f.div(intensity, f.max(target, f.constant(minAmplitude*minAmplitude)))
}

func accumulateMetrics(f *formula) {
	field, amplitudes := f.addOperand("field"), f.addOperand("amplitude")
	scalars, sums := f.addOperand("scalars"), f.addAccumulator("sums")
	amplitudes.prefetch(0)
	amplitude, zero := amplitudes.load(0), f.constant(0)
	selectIfPositive := func(ifPositive, otherwise value) value {
		return f.selectIfLess(zero, amplitude, ifPositive, otherwise)
	}
	intensity := f.selectIfLess(amplitude, zero, zero, f.squaredMagnitude(field.loadComplex()))
	target := selectIfPositive(f.mul(amplitude, amplitude), zero)
	ratio := f.divideByTarget(intensity, target)
	sums.update(signalIndex, f.add, selectIfPositive(intensity, zero))
	sums.update(minRatioIndex, f.min, selectIfPositive(ratio, f.constant(math.MaxFloat32)))
	sums.update(maxRatioIndex, f.max, selectIfPositive(ratio, zero))

	d := f.mulSub(target, scalars.loadScalar(0), intensity)
	sums.update(squaresIndex, f.add, f.mul(d, d))
	sums.update(crossIndex, f.add, f.mul(d, target))

	excess := selectIfPositive(f.mul(f.abs(f.sub(ratio, f.constant(1))), f.constant(twilightDark/twilightLight)),
		f.mul(intensity, scalars.loadScalar(1)))
	sums.update(twilightIndex, f.add, f.max(f.sub(excess, f.constant(twilightDark)), zero))
}

func updateRAAR(f *formula) {
	field, previous := f.addOperand("field"), f.addOperand("previous")
	amplitude, beta := f.addOperand("amplitude"), f.addOperand("beta")
	previous.prefetch(0)
	u := field.loadComplex()
	reflected := f.subComplex(f.addComplex(u, u), previous.loadComplex())
	z := f.scaleAdd(f.subComplex(f.imposeAmplitude(reflected, amplitude.load(0)), reflected), beta.loadScalar(0), u)
	field.storeComplex(z)
	previous.storeComplex(z)
}

func updateWeights(f *formula) {
	weights, field, amplitudes := f.addOperand("weights"), f.addOperand("field"), f.addOperand("amplitude")
	scalars, sums := f.addOperand("scalars"), f.addOperand("sums")
	amplitude := amplitudes.load(0)
	ratio := f.divideByTarget(f.squaredMagnitude(field.loadComplex()), f.mul(amplitude, amplitude))
	ratio = f.min(f.max(f.mul(ratio, scalars.loadScalar(2)), f.constant(1/maxRatio)), f.constant(maxRatio))
	deviation, step, zero := f.sub(ratio, f.constant(1)), weights.load(1), f.constant(0)
	step = f.mul(f.abs(step), f.selectIfLess(f.mul(deviation, step), zero, f.constant(stepDecrease),
		f.constant(stepIncrease)))
	step = f.min(f.max(step, f.constant(minStep)), scalars.loadScalar(3))
	weights.store(1, f.selectIfLess(deviation, zero, f.sub(zero, step), step))
	w := f.mul(f.mul(weights.load(0), scalars.loadScalar(0)), f.power(ratio, f.mul(step, scalars.loadScalar(1))))
	w = f.max(w, f.mul(amplitude, f.constant(minWeight)))
	weights.store(0, w)
	sums.update(weightsIndex, f.add, f.mul(w, w))
}

func updateMRAF(f *formula) {
	field, amplitudes, scalars := f.addOperand("field"), f.addOperand("amplitude"), f.addOperand("mixing")
	u, amplitude, mixing, zero := field.loadComplex(), amplitudes.load(0), scalars.loadScalar(0), f.constant(0)
	signal, noise := f.imposeAmplitude(u, f.mul(amplitude, mixing)), f.scale(u, f.sub(f.constant(1), mixing))
	field.storeComplex(complexValue{
		f.selectIfLess(amplitude, zero, noise.re, signal.re), f.selectIfLess(amplitude, zero, noise.im, signal.im),
	})
}
