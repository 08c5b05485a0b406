package recursive

import (
	"math"
	"slices"
)

// section is the causal filter b(w)/a(w), where w is the delay. a[0] is 1, and b is as long as a.
type section struct{ b, a []doubleDouble }

// basis is the state update s' = a s + b x of a cascade of all-pass lattices. The impulse responses of its states are
// orthonormal and span every filter with its poles. So no state is large or cancels another, even for poles that are
// repeated or clustered near 1, and no polynomial needs to be factored.
type basis struct{ a, b matrix }

// rotation is one stage of a lattice.
type rotation struct{ sine, cosine doubleDouble }

// buildLattice returns the stages that realise the denominator a, from the innermost. ok is false if a pole is not
// inside the unit circle.
func buildLattice(a []doubleDouble) (stages []rotation, ok bool) {
	stages = make([]rotation, len(a)-1)
	for m := len(stages); m > 0; m-- {
		k := a[m]
		cosineSquared := toDoubleDouble(1).sub(k.mul(k))
		if !(cosineSquared.high > 0) {
			return nil, false
		}
		stages[m-1] = rotation{k, cosineSquared.sqrt()}
		lower := make([]doubleDouble, m)
		for i := range lower {
			lower[i] = a[i].sub(k.mul(a[m-i])).div(cosineSquared)
		}
		a = lower
	}
	return stages, true
}

// newBasis returns the basis for the poles of sections. An order above 1 is rounded up to an even number, which limits
// the number of kernel variants. ok is false if a section is unstable.
func newBasis(sections []section) (s basis, ok bool) {
	var lattices [][]rotation
	order := 0
	for _, part := range sections {
		stages, ok := buildLattice(part.a)
		if !ok {
			return s, false
		}
		lattices, order = append(lattices, stages), order+len(stages)
	}
	if order != 1 && (order == 0 || order%2 == 1) {
		lattices, order = append(lattices, []rotation{{cosine: toDoubleDouble(1)}}), order+1
	}
	columns := newIdentity(order + 1) // each is a state and an input
	for j, column := range columns {
		state, signal := column[:order], column[order]
		for _, stages := range lattices {
			signal = advanceLattice(stages, state, signal)
			state = state[len(stages):]
		}
		columns[j] = column[:order]
	}
	return basis{columns[:order].transpose(), columns[order:].transpose()}, true
}

// advanceLattice updates the state of an all-pass lattice with one input sample, and returns its output.
func advanceLattice(stages []rotation, state []doubleDouble, input doubleDouble) doubleDouble {
	next := make([]doubleDouble, len(stages)+1)
	for m, r := range slices.Backward(stages) {
		next[m+1] = r.sine.mul(input).add(r.cosine.mul(state[m]))
		input = r.cosine.mul(input).sub(r.sine.mul(state[m]))
	}
	next[0] = input
	copy(state, next[:len(stages)])
	return next[len(stages)]
}

// response is a causal impulse response in a basis: h[0] = centre, and h[n] = c a^(n-1) b.
type response struct {
	centre doubleDouble
	c      matrix // a row
}

// projectCascade returns the response of sections in series, whose poles the basis must have. Projecting a filter G on
// the basis gives the column (G(a) - G(0)) / a times b, and a division by a is a shift of coefficients.
func (s basis) projectCascade(sections []section) response {
	centre, column := toDoubleDouble(1), newZeroMatrix(len(s.a), 1)
	for _, part := range sections {
		shifted := slices.Clone(part.b[1:])
		addMultiple(shifted, part.b[0].neg(), part.a[1:])
		column = s.a.evaluatePolynomial(part.b).mul(column).addScaled(centre, s.a.evaluatePolynomial(shifted).mul(s.b))
		centre, column = centre.mul(part.b[0]), s.a.evaluatePolynomial(part.a).solve(column)
	}
	return response{centre, column.transpose()}
}

// projectForwardBackward returns one side of the response of sections that run forward and then backward: the
// autocorrelation of their cascade G, whose row is c G(a).
func (s basis) projectForwardBackward(sections []section) response {
	r := s.projectCascade(sections)
	r.centre = r.centre.mul(r.centre).add(r.c.mul(r.c.transpose())[0][0])
	for _, part := range sections {
		r.c = r.c.mul(s.a.evaluatePolynomial(part.a).solve(s.a.evaluatePolynomial(part.b)))
	}
	return r
}

// computeMoment returns the sum over n > 0 of n^power h[n] for the response r, and a power of at most 2.
func (s basis) computeMoment(r response, power int) doubleDouble {
	column := s.b
	for range power + 1 {
		column = s.a.sumGeometricSeries(column)
	}
	if power == 2 {
		column = column.addScaled(toDoubleDouble(1), s.a.mul(column))
	}
	return r.c.mul(column)[0][0]
}

// computeSquarings returns a, a^2, a^4 and so on, until they are negligible. ok is false if that takes more than 48
// squarings.
func (s basis) computeSquarings() (powers []matrix, ok bool) {
	const negligible, maxCount = 1e-40, 48
	for power := s.a; len(powers) < maxCount; power = power.mul(power) {
		if power.norm() < negligible {
			return powers, true
		}
		powers = append(powers, power)
	}
	return nil, false
}

// computeEffectiveRadius returns the number of samples after which the remainder of the response sums to less than
// epsilon times its norm.
func (r response) computeEffectiveRadius(squarings []matrix, epsilon float64) int {
	// A row's norm is the L2 norm of the remainder of the response, which extends over about as many samples as precede
	// it.
	tolerance := epsilon * math.Hypot(r.centre.high, r.c.norm())
	radius, remainder := 0, r.c
	for j, power := range slices.Backward(squarings) {
		if advanced := remainder.mul(power); advanced.norm()*math.Sqrt(float64(radius+1<<j)) > tolerance {
			radius, remainder = radius+1<<j, advanced
		}
	}
	return radius + 1
}
