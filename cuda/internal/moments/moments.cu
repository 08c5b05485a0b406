// Pools means and variances over windows along the first axis of an array, and writes them with that axis last.
//
// A thread computes RUN adjacent windows. It sums their common part once, and then the remainders, from there outwards.
#include "border.cuh"

enum Output { INTERMEDIATE, STATISTICS, COMPARISONS };

constexpr int THREADS = 256;

struct alignas(16) Moment {
  double mean, variance;
};

struct Args {
  const void* src;     // samples if IS_FIRST_PASS, and otherwise Moments
  void* dst[2];        // Moments; means and variances; or comparison results
  const IN* compared;  // the samples that are compared with the threshold
  long length, inner;
  long start, count;  // the range of windows along the axis
  double cval, inverse_size;
  struct { double mean, product, deviation, constant; } threshold;  // the coefficients of the threshold formula
  double tie_tolerance;
  int window_size, mode;
  int lane_bits;        // a block covers 2^lane_bits inner indices
  unsigned tile_count;  // blocks along the axis
};

INLINE Moment load_moment(const Args& a, long index) {
  if (IS_FIRST_PASS) return {widen_sample<double>(static_cast<const IN*>(a.src)[index]), 0};
  return static_cast<const Moment*>(a.src)[index];
}

// Computes RUN windows. load(i) returns the Moment i positions after the start of the first window.
template <class Load>
INLINE void pool_windows(const Args& a, Moment* results, Load load) {
  const double pivot = load(a.window_size - 1).mean;
  Moment sums = Moment(), partial[RUN];
  const auto accumulate = [&](int i) {
    const Moment m = load(i);
    const double deviation = m.mean - pivot;
    sums.mean += deviation;
    sums.variance += deviation * deviation;
    if (!IS_FIRST_PASS) sums.variance += m.variance;
  };
#pragma unroll 4
  for (int i = a.window_size - 1; i >= RUN; i--) accumulate(i);
#pragma unroll
  for (int i = RUN - 1; i >= 0; i--) {
    accumulate(i);
    partial[i] = sums;
  }
  sums = Moment();
#pragma unroll
  for (int i = 0; i < RUN; i++) {
    if (i > 0) accumulate(a.window_size - 1 + i);
    const double shift = (partial[i].mean + sums.mean) * a.inverse_size;
    const double variance = (partial[i].variance + sums.variance) * a.inverse_size - shift * shift;
    results[i] = {pivot + shift, variance < 0 ? 0 : variance};
  }
}

INLINE void store_output(const Args& a, long index, Moment m) {
  if (OUTPUT == INTERMEDIATE) {
    static_cast<Moment*>(a.dst[0])[index] = m;
  } else if (OUTPUT == STATISTICS) {
    static_cast<OUT*>(a.dst[0])[index] = m.mean;
    static_cast<OUT*>(a.dst[1])[index] = m.variance;
  } else {
    const double deviation = sqrt(m.variance);
    const auto& t = a.threshold;
    const double threshold = m.mean * (t.mean + t.product * deviation) + t.deviation * deviation + t.constant;
    const double excess = widen_sample<double>(a.compared[index]) - threshold;
    static_cast<bool*>(a.dst[0])[index] = excess > a.tie_tolerance * (fabs(m.mean) + deviation);
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) moments(const __grid_constant__ Args a) {
  const int span = THREADS * RUN >> a.lane_bits, span_bits = __ffs(span) - 1;
  const long first_lane = long(blockIdx.x / a.tile_count) << a.lane_bits;
  const long first = long(blockIdx.x % a.tile_count) * span;
  Moment* const staged = reinterpret_cast<Moment*>(shared_memory);

  const int lane = threadIdx.x & ((1 << a.lane_bits) - 1), offset = (threadIdx.x >> a.lane_bits) * RUN;
  if (first_lane + lane < a.inner && first + offset < a.count) {
    const long left = a.start + first + offset - a.window_size / 2, column = first_lane + lane;
    Moment* const results = staged + lane * (span + 1) + offset;
    if (left >= 0 && left + a.window_size + RUN - 1 <= a.length) {
      const long corner = left * a.inner + column;
      pool_windows(a, results, [&](int i) { return load_moment(a, corner + i * a.inner); });
    } else {
      pool_windows(a, results, [&](int i) {
        const bool fits_int32 = a.length < 1 << 29;  // avoids a 64-bit division
        const long index = fits_int32 ? get_border_index(int(left) + i, int(a.length), a.mode)
                                    : get_border_index(left + i, a.length, a.mode);
        return index == OUTSIDE ? Moment{a.cval, 0} : load_moment(a, index * a.inner + column);
      });
    }
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < RUN; k++) {
    const int i = k * THREADS + threadIdx.x, row = i >> span_bits, position = i & (span - 1);
    if (first_lane + row < a.inner && first + position < a.count) {
      store_output(a, (first_lane + row) * a.count + first + position, staged[i + row]);
    }
  }
}
