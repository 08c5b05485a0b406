// Writes the minimum and the maximum of the finite samples that each warp reads.
#include "sample.cuh"

constexpr int THREADS = 256;

struct Args {
  const IN* src;
  Pack<double, 2>* ranges;
  long size;
  double infinity;
};

extern "C" __global__ void __launch_bounds__(THREADS) extrema(const __grid_constant__ Args a) {
  const long thread = blockIdx.x * long(THREADS) + threadIdx.x;
  double low = a.infinity, high = -a.infinity;
#pragma unroll 8
  for (long i = thread; i < a.size; i += gridDim.x * long(THREADS)) {
    const double x = widen_sample<double>(a.src[i]);
    if (fabs(x) < a.infinity) low = fmin(low, x), high = fmax(high, x);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    low = fmin(low, __shfl_xor_sync(~0u, low, distance));
    high = fmax(high, __shfl_xor_sync(~0u, high, distance));
  }
  if (thread % 32 == 0) a.ranges[thread / 32] = {{low, high}};
}
