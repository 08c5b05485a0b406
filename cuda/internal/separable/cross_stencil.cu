// Sums 3-tap filters along different axes, as in a Laplacian, with one read and one write. The output is contiguous.
#include "divisor.cuh"

constexpr int THREADS = 256, OUTPUTS_PER_THREAD = 4, MAX_RANK = 6;

// Strides and offsets are in samples.
struct Axis {
  Divisor extent;
  int stride;
  int before, after;  // offsets from the first sample to position -1, and from the last sample to position extent
  COMPUTE taps[24 / sizeof(COMPUTE)];
};

struct Args {
  OUT* dst;
  const IN* src;
  double cval;
  long size;
  Axis axes[MAX_RANK];  // innermost first
};

INLINE COMPUTE compute_output(const Args& a, unsigned position) {
  unsigned index[RANK];
  int offset = 0;
#pragma unroll
  for (int axis = 0; axis < RANK; axis++) {
    index[axis] = axis + 1 < RANK ? a.axes[axis].extent.divide_in_place(position) : position;
    offset += int(index[axis]) * a.axes[axis].stride;
  }
  const COMPUTE center = widen_sample<COMPUTE>(a.src[offset]);
  COMPUTE sum = 0;
#pragma unroll
  for (int axis = RANK - 1; axis >= 0; axis--) {
    if (!(FILTERED_AXES >> axis & 1)) continue;
    const Axis& descriptor = a.axes[axis];
    const auto load_neighbor = [&](bool at_end, int border_offset, int step) {
      const COMPUTE x = widen_sample<COMPUTE>(a.src[offset + (at_end ? border_offset : step)]);
      return CONSTANT_AXES >> axis & 1 && at_end ? COMPUTE(a.cval) : x;
    };
    const COMPUTE before = load_neighbor(index[axis] == 0, descriptor.before, -descriptor.stride);
    const COMPUTE after =
        load_neighbor(index[axis] == descriptor.extent.value - 1, descriptor.after, descriptor.stride);
    sum += fma(descriptor.taps[2], after, fma(descriptor.taps[1], center, descriptor.taps[0] * before));
  }
  return sum;
}

extern "C" __global__ void __launch_bounds__(THREADS) cross_stencil(const __grid_constant__ Args a) {
  const unsigned first = blockIdx.x * (THREADS * OUTPUTS_PER_THREAD) + threadIdx.x, size = a.size;
  COMPUTE sums[OUTPUTS_PER_THREAD];
#pragma unroll
  for (int i = 0; i < OUTPUTS_PER_THREAD; i++) sums[i] = compute_output(a, min(first + i * THREADS, size - 1));
#pragma unroll
  for (int i = 0; i < OUTPUTS_PER_THREAD; i++) {
    if (first + i * THREADS < size) narrow_sample(a.dst[first + i * THREADS], sums[i]);
  }
}
