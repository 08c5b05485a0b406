// The code that the separable-filter kernels share: loading a sample, summing a window, and storing a result.
#pragma once
#include "border.cuh"
#include "hypot.cuh"

enum LoadTransform { LOAD_VALUE, LOAD_FINITE_VALUE, LOAD_FINITE_MASK };
enum WindowForm { TAPS, DIFFERENCES, MEAN };  // the weights of DIFFERENCES apply to first differences
enum CombineStep { ABSOLUTE = 1, ADD = 2, DIVIDE = 4, HYPOT = 8 };

// An array with the axes (batch, y, x, channel) or (outer, position, inner, unused). Strides are in bytes.
template <class T>
struct StridedArray {
  T* data;
  long stride[4];
  INLINE T* at(long i, long j, long k, long l) const {
    return add_bytes(data, i * stride[0] + j * stride[1] + k * stride[2] + l * stride[3]);
  }
};

struct PassArrays {
  StridedArray<const IN> src;
  StridedArray<OUT> dst;
  StridedArray<const COMPUTE> accumulator;  // the combination of the previous terms; contiguous
  long steps;                               // the CombineStep flags that combine this term with it
  double cval;
};

INLINE COMPUTE load_sample(const IN* p) {
  const COMPUTE x = widen_sample<COMPUTE>(*p);
  if (LOAD_TRANSFORM == LOAD_VALUE) return x;
  return !isfinite(x) ? COMPUTE(0) : LOAD_TRANSFORM == LOAD_FINITE_VALUE ? x : COMPUTE(1);
}

INLINE OUT combine_result(COMPUTE x, long steps, const COMPUTE* accumulator) {
  if (COMBINE) {
    if (steps & ABSOLUTE) x = fabs(x);
    if (steps & ADD) x += *accumulator;
    if (steps & DIVIDE) x = *accumulator / x;
    if (steps & HYPOT) x = compute_hypot(*accumulator, x, *accumulator + fabs(x));
  }
  OUT y;
  narrow_sample(y, x);
  return y;
}

// Sets out[j] to the mean of the samples j to j + size - 1, for N <= size, without subtraction. `core` is the weighted
// sum of the samples N to size - 1, which every window contains. head(i) returns sample i, and tail(i) sample size + i.
template <int N, class Head, class Tail>
INLINE void compute_window_means(COMPUTE (&out)[N], COMPUTE core, COMPUTE weight, Head head, Tail tail) {
#pragma unroll
  for (int j = N - 1; j >= 0; j--) out[j] = core = fma(weight, head(j), core);
  COMPUTE prefix = 0;
#pragma unroll
  for (int j = 1; j < N; j++) out[j] += prefix = fma(weight, tail(j - 1), prefix);
}
