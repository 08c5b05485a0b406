// The code that the encoding kernels share.
#pragma once
#include "field_rows.cuh"

// Returns 0 if z is finite, and otherwise NaN.
template <class F>
INLINE F get_nan_indicator(Complex<F> z) { return (z.re - z.re) + (z.im - z.im); }
