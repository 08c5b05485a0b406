// Computes the automatic thresholds from the magnitudes that edge_sample.cu wrote, one frame per block.
#include "edge_input.cuh"

typedef unsigned long long Sum;

constexpr int WARPS = 32;

struct Args {
  const COMPUTE* magnitudes;
  double* thresholds;
  long sample_count;  // per frame
  double low_ratio;
};

// Returns the block's sum, or its maximum, to every thread.
template <bool MAXIMUM>
INLINE Sum reduce_all(Sum value) {
  __shared__ Sum partial[WARPS];
  for (int level = 0; level < 2; level++) {
    for (int step = 16; step > 0; step /= 2) {
      const Sum other = __shfl_xor_sync(FULL_MASK, value, step);
      value = MAXIMUM ? max(value, other) : value + other;
    }
    if (level == 0 && threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    if (level == 0) value = partial[threadIdx.x % 32];
  }
  return value;
}

extern "C" __global__ void __launch_bounds__(32 * WARPS) edge_thresholds(const __grid_constant__ Args a) {
  const COMPUTE* magnitudes = a.magnitudes + blockIdx.x * a.sample_count;
  Sum log_sum = 0, positive_count = 0;
#pragma unroll 16
  for (int i = threadIdx.x; i < int(a.sample_count); i += 32 * WARPS) {
    const double m = magnitudes[i];
    if (m > 0) log_sum += __double_as_longlong(m) >> 32, positive_count++;
  }
  log_sum = reduce_all<false>(log_sum), positive_count = reduce_all<false>(positive_count);

  constexpr double STEPS = 1 << 30;
  const double geometric_mean = __longlong_as_double(log_sum / max(positive_count, Sum(1)) << 32);
  const double scale = STEPS / min(max(64 * geometric_mean, 0x1p-960), 0x1p1000);
  Sum total = 0, peak = 0, count = 0;
#pragma unroll 16
  for (int i = threadIdx.x; i < int(a.sample_count); i += 32 * WARPS) {
    const double m = magnitudes[i];
    if (m < 0 || m * scale >= STEPS * 0x1p58) continue;
    const Sum capped = unsigned(min(m * scale, STEPS));
    total += capped, peak = max(peak, capped), count++;
  }
  total = reduce_all<false>(total), peak = reduce_all<true>(peak), count = reduce_all<false>(count);
  const double mean = double(total) / max(count, Sum(1));
  const double high = positive_count ? min(max(0.75 * peak, 1.25 * mean), 2.5 * mean) / scale : 0;
  if (threadIdx.x < 2) a.thresholds[2L * blockIdx.x + threadIdx.x] = COMPUTE(threadIdx.x ? high : a.low_ratio * high);
}
