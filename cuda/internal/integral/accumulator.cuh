// Running sums of type ACCUMULATOR: float64_t, or an unsigned integer with wrapping arithmetic.
#pragma once
#include "sample.cuh"

typedef ACCUMULATOR Sum;

template <class T> INLINE void store_sum(T& y, Sum x) { y = T(x); }
INLINE void store_sum(float16_t& y, Sum x) { narrow_sample(y, double(x)); }
