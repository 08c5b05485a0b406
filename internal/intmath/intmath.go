// Package intmath holds integer arithmetic on sizes and indices.
package intmath

// CeilDiv returns a / b rounded up, for a >= 0 and b > 0.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the smallest multiple of unit that is at least a, for a >= 0 and unit > 0.
func RoundUp(a, unit int) int { return CeilDiv(a, unit) * unit }

// Modulo returns a modulo b in [0, b), for any a and b > 0.
func Modulo(a, b int) int {
	if a < -b || a >= b { // most arguments are within one period, and need no division
		a %= b
	}
	if a < 0 {
		a += b
	}
	return a
}
