package array

import (
	"math"
	"testing"
)

func TestHalfRoundTripIsExact(t *testing.T) {
	for bits := range 1 << 16 {
		h := Half(bits)
		x := float64(h.Float32())
		if roundTripped := ToHalf(x); roundTripped != h && (!math.IsNaN(x) || !math.IsNaN(float64(roundTripped.Float32()))) {
			t.Fatalf("%#04x became %v and then %#04x", bits, x, uint16(roundTripped))
		}
	}
}

func TestHalfwayValuesRoundToEven(t *testing.T) {
	for h := range Half(halfInfinity - 1) {
		middle := (float64(h.Float32()) + float64((h + 1).Float32())) / 2
		if got := ToHalf(middle); got != h+h%2 {
			t.Fatalf("%v became %#04x", middle, uint16(got))
		}
	}
	if ToHalf(1) != 0x3c00 || ToHalf(-65519) != 0xfbff || ToHalf(65520) != halfInfinity {
		t.Error("a known value is wrong")
	}
}
