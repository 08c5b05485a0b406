package launch

import "math/bits"

// Divisor mirrors the struct in divisor.cuh.
type Divisor struct{ Value, multiplier, shift uint32 }

// NewDivisor prepares division by value, from 1 to 2^31, with the method of Granlund and Montgomery (1994).
func NewDivisor(value int) Divisor {
	shift := bits.Len(uint(value - 1))
	return Divisor{uint32(value), uint32((1<<shift-value)<<32/value + 1), uint32(shift)}
}
