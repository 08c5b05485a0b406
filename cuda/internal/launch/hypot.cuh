// The Euclidean norm of (x, y), given l1_norm = |x| + |y|.
#pragma once
#include "sample.cuh"

// The compiler never contracts multiply_unfused into a fused multiply-add.
INLINE float multiply_unfused(float a, float b) { return __fmul_rn(a, b); }
INLINE double multiply_unfused(double a, double b) { return __dmul_rn(a, b); }

// compute_hypot scales by a power of two near l1_norm, so that the squares neither overflow nor underflow.
INLINE float compute_hypot(float x, float y, float l1_norm) {
  const int scale = min(max(__float_as_int(l1_norm) & 0xff << 23, 1 << 23), 253 << 23);
  const float inverse = __int_as_float((254 << 23) - scale);
  x *= inverse, y *= inverse;
  return multiply_unfused(sqrtf(multiply_unfused(x, x) + multiply_unfused(y, y)), __int_as_float(scale));
}

INLINE double compute_hypot(double x, double y, double l1_norm) {
  const long scale = min(max(int(__double_as_longlong(l1_norm) >> 52) & 0x7ff, 1), 2045);
  const double inverse = __longlong_as_double(2046 - scale << 52);
  x *= inverse, y *= inverse;
  return multiply_unfused(sqrt(multiply_unfused(x, x) + multiply_unfused(y, y)), __longlong_as_double(scale << 52));
}
