package array

import "math"

// Half is an IEEE 754 binary16 number.
type Half uint16

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
)

// Float32 returns the number exactly.
func (h Half) Float32() float32 {
	sign := uint32(h&halfSign) << 16
	magnitude := uint32(h&^halfSign) << 13
	if h&halfInfinity == halfInfinity {
		return math.Float32frombits(sign | 0x7f800000 | magnitude)
	}
	// Multiplying by 2^112 corrects the exponent's bias, for subnormal numbers too.
	return math.Float32frombits(sign|magnitude) * 0x1p112
}

// ToHalf rounds x to the nearest Half, ties to even.
func ToHalf(x float64) Half {
	sign := Half(math.Float64bits(x)>>48) & halfSign
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | halfNaN
	case x >= 65520:
		return sign | halfInfinity
	}
	exponent := max(int(math.Float64bits(x)>>52)-1023, -14)
	steps := math.RoundToEven(x * math.Float64frombits(uint64(1023+10-exponent)<<52))
	// A significand that rounds up to 2048 carries into the exponent.
	return sign | Half((exponent+14)<<10+int(steps))
}
