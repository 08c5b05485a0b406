// The Sobel gradient, on float, double or Half2.
#pragma once
#include "edge_input.cuh"
#include "half2.cuh"
#include "hypot.cuh"

constexpr int APERTURE = 2 * RADIUS + 1;

// multiply_add is used only where fusing cannot change the result: for power-of-two weights, and for exact signs.
INLINE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
INLINE double multiply_add(double a, double b, double c) { return fma(a, b, c); }
INLINE float abs_value(float a) { return fabsf(a); }
INLINE double abs_value(double a) { return fabs(a); }
INLINE bool is_greater(COMPUTE a, COMPUTE b) { return a > b; }
INLINE bool is_greater_equal(COMPUTE a, COMPUTE b) { return a >= b; }
INLINE COMPUTE select_value(bool condition, COMPUTE if_true, COMPUTE if_false) {
  return condition ? if_true : if_false;
}
INLINE COMPUTE shuffle_value(COMPUTE a, int lane) { return __shfl_sync(FULL_MASK, a, lane); }
INLINE bool signs_differ(COMPUTE a, COMPUTE b) { return (a < 0) != (b < 0); }

// In apply_smoothing and apply_difference, w points to the first of APERTURE values.
template <class V>
INLINE V apply_smoothing(const V* w) {
  if constexpr (RADIUS == 1) {
    return multiply_add(V(2), w[1], w[0] + w[2]);
  } else if constexpr (RADIUS == 2) {
    return multiply_add(V(4), w[1] + w[3], multiply_unfused(V(6), w[2])) + (w[0] + w[4]);
  } else {
    return multiply_unfused(V(20), w[3]) + multiply_unfused(V(15), w[2] + w[4]) + multiply_unfused(V(6), w[1] + w[5]) +
           (w[0] + w[6]);
  }
}

template <class V>
INLINE V apply_difference(const V* w) {
  if constexpr (RADIUS == 1) return w[2] - w[0];
  else if constexpr (RADIUS == 2) return multiply_add(V(2), w[3] - w[1], w[4] - w[0]);
  else return multiply_add(V(4), w[5] - w[1], multiply_unfused(V(5), w[4] - w[2])) + (w[6] - w[0]);
}

template <class V>
struct Gradient {
  V x, y, magnitude;

  // Replaces the gradient by that of another channel if its magnitude is greater.
  INLINE void keep_strongest(const Gradient& other) {
    const auto stronger = is_greater(other.magnitude, magnitude);
    x = select_value(stronger, other.x, x), y = select_value(stronger, other.y, y);
    magnitude = select_value(stronger, other.magnitude, magnitude);
  }
};

// Computes a gradient from APERTURE columns that have been smoothed and differenced along y.
template <class V>
INLINE Gradient<V> compute_gradient(const V* smoothed, const V* differenced, V rounding_bias) {
  Gradient<V> g = {apply_difference(smoothed), apply_smoothing(differenced)};
  if constexpr (RADIUS == 3) g.x = g.x + rounding_bias - rounding_bias, g.y = g.y + rounding_bias - rounding_bias;
  g.magnitude = abs_value(g.x) + abs_value(g.y);
  if constexpr (IS_EUCLIDEAN) g.magnitude = compute_hypot(g.x, g.y, g.magnitude);
  return g;
}
