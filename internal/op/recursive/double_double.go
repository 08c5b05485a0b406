package recursive

import (
	"math"
	"slices"
)

// doubleDouble is a number of about 106 bits, stored as the sum of two floats. Poles near 1 cancel most of the digits
// in the design of a recursive filter, and enough must remain for float64.
type doubleDouble struct{ high, low float64 }

func toDoubleDouble(x float64) doubleDouble { return doubleDouble{high: x} }

// addExactly returns a + b with its rounding error, by Knuth's TwoSum.
func addExactly(a, b float64) doubleDouble {
	high := a + b
	part := high - a
	return doubleDouble{high, (a - (high - part)) + (b - part)}
}

func (a doubleDouble) add(b doubleDouble) doubleDouble {
	high, low := addExactly(a.high, b.high), addExactly(a.low, b.low)
	high = addExactly(high.high, high.low+low.high)
	return addExactly(high.high, high.low+low.low)
}

func (a doubleDouble) neg() doubleDouble { return doubleDouble{-a.high, -a.low} }

func (a doubleDouble) sub(b doubleDouble) doubleDouble { return a.add(b.neg()) }

func (a doubleDouble) mul(b doubleDouble) doubleDouble {
	high := float64(a.high * b.high) // the conversion forbids fusing this product into the sum below
	return addExactly(high, math.FMA(a.high, b.high, -high)+(a.high*b.low+a.low*b.high))
}

func (a doubleDouble) div(b doubleDouble) doubleDouble {
	quotient := a.high / b.high
	return addExactly(quotient, a.sub(b.mul(toDoubleDouble(quotient))).high/b.high)
}

func (a doubleDouble) sqrt() doubleDouble {
	guess := toDoubleDouble(math.Sqrt(a.high))
	return addExactly(guess.high, a.sub(guess.mul(guess)).high/(2*guess.high))
}

// matrix is a small matrix of double-doubles, by rows. Its methods return new matrices.
type matrix [][]doubleDouble

func newZeroMatrix(rowCount, columnCount int) matrix {
	return slices.Collect(slices.Chunk(make([]doubleDouble, rowCount*columnCount), columnCount))
}

func newIdentity(n int) matrix {
	m := newZeroMatrix(n, n)
	for i := range m {
		m[i][i] = toDoubleDouble(1)
	}
	return m
}

func (m matrix) mul(other matrix) matrix {
	product := newZeroMatrix(len(m), len(other[0]))
	for i, row := range m {
		for k, factor := range row {
			if factor.high != 0 {
				addMultiple(product[i], factor, other[k])
			}
		}
	}
	return product
}

func addMultiple(row []doubleDouble, factor doubleDouble, other []doubleDouble) {
	for j := range row {
		row[j] = row[j].add(factor.mul(other[j]))
	}
}

// addScaled returns m + factor * other.
func (m matrix) addScaled(factor doubleDouble, other matrix) matrix {
	total := newZeroMatrix(len(m), len(m[0]))
	for i := range m {
		copy(total[i], m[i])
		addMultiple(total[i], factor, other[i])
	}
	return total
}

func (m matrix) scale(factor doubleDouble) matrix {
	return newZeroMatrix(len(m), len(m[0])).addScaled(factor, m)
}

func (m matrix) transpose() matrix {
	t := newZeroMatrix(len(m[0]), len(m))
	for i, row := range m {
		for j, x := range row {
			t[j][i] = x
		}
	}
	return t
}

// solve returns the inverse of m times right, by Gauss-Jordan elimination with partial pivoting.
func (m matrix) solve(right matrix) matrix {
	n := len(m)
	rows := make(matrix, n)
	for i := range rows {
		rows[i] = slices.Concat(m[i], right[i])
	}
	for i := range rows {
		for k := i + 1; k < n; k++ {
			if math.Abs(rows[k][i].high) > math.Abs(rows[i][i].high) {
				rows[i], rows[k] = rows[k], rows[i]
			}
		}
		rows[i] = rows[i : i+1].scale(toDoubleDouble(1).div(rows[i][i]))[0]
		for k := range rows {
			if k != i {
				addMultiple(rows[k], rows[k][i].neg(), rows[i])
			}
		}
	}
	for i := range rows {
		rows[i] = rows[i][n:]
	}
	return rows
}

// sumGeometricSeries returns (1 + m + m^2 + ...) * right.
func (m matrix) sumGeometricSeries(right matrix) matrix {
	return newIdentity(len(m)).addScaled(toDoubleDouble(-1), m).solve(right)
}

// evaluatePolynomial returns the sum over k of coefficients[k] * m^k.
func (m matrix) evaluatePolynomial(coefficients []doubleDouble) matrix {
	total, identity := newZeroMatrix(len(m), len(m)), newIdentity(len(m))
	for _, c := range slices.Backward(coefficients) {
		total = total.mul(m).addScaled(c, identity)
	}
	return total
}

func (m matrix) norm() (norm float64) {
	for _, x := range m.roundEntries() {
		norm = math.Hypot(norm, x)
	}
	return norm
}

// roundEntries returns the entries as float64, in row-major order.
func (m matrix) roundEntries() []float64 {
	entries := make([]float64, 0, len(m)*len(m[0]))
	for _, row := range m {
		for _, x := range row {
			entries = append(entries, x.high)
		}
	}
	return entries
}
