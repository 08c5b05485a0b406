// Correlates along an axis of at most MAX_LENGTH samples, such as colour. A thread computes its outputs one at a time.
#include "axis_pass.cuh"
#include "divisor.cuh"

constexpr int THREADS = 256, OUTPUTS_PER_THREAD = 4, MAX_LENGTH = 16, MAX_TAPS = 32;

struct Args {
  PassArrays arrays;
  Divisor inner, length;
  int size, src_length, left, width, mode, padding;
  COMPUTE weights[MAX_TAPS];
};

extern "C" __global__ void __launch_bounds__(THREADS) short_axis(const __grid_constant__ Args a) {
  constexpr long OUTSIDE_OFFSET = 1L << 62;
  __shared__ long offsets[MAX_LENGTH + MAX_TAPS];  // byte offsets of the samples of the extended line
  const PassArrays& io = a.arrays;
  if (threadIdx.x < MAX_LENGTH + MAX_TAPS) {
    const int index = get_border_index(int(threadIdx.x) - a.left, a.src_length, a.mode);
    offsets[threadIdx.x] = index == OUTSIDE ? OUTSIDE_OFFSET : index * io.src.stride[1];
  }
  __syncthreads();
#pragma unroll 1
  for (unsigned i = blockIdx.x * (THREADS * OUTPUTS_PER_THREAD) + threadIdx.x, n = 0;
       n < OUTPUTS_PER_THREAD && i < a.size; n++, i += THREADS) {
    unsigned outer = i;
    const int inner = a.inner.divide_in_place(outer), position = a.length.divide_in_place(outer);
    const IN* const line = io.src.at(outer, 0, inner, 0);
    const auto load_tap = [&](int k) {
      const long offset = offsets[position + k];
      return CONSTANT_MODE && offset == OUTSIDE_OFFSET ? COMPUTE(io.cval) : load_sample(add_bytes(line, offset));
    };
    COMPUTE sum = 0, previous = FORM == DIFFERENCES ? load_tap(0) : 0;
#pragma unroll 4
    for (int k = FORM == DIFFERENCES; k < a.width; k++) {
      const COMPUTE current = load_tap(k);
      sum = fma(a.weights[k], FORM == DIFFERENCES ? current - previous : current, sum);
      previous = current;
    }
    *io.dst.at(outer, position, inner, 0) = combine_result(sum, io.steps, io.accumulator.at(outer, position, inner, 0));
  }
}
