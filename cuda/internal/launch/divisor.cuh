// Division by a launch-invariant integer, in three instructions instead of twenty (Granlund and Montgomery, 1994).
#pragma once
#include "sample.cuh"

struct Divisor {
  unsigned value, multiplier, shift;

  // Returns n / value, for n < 2^31.
  INLINE unsigned divide(unsigned n) const { return (__umulhi(n, multiplier) + n) >> shift; }

  // Returns n % value, and sets n to n / value.
  INLINE unsigned divide_in_place(unsigned& n) const {
    const unsigned dividend = n;
    n = divide(dividend);
    return dividend - n * value;
  }
};
