// Floyd-Steinberg error diffusion of contiguous levels, one field per block.
//
// A pixel needs the errors of its left neighbour and of the three pixels above it. Each thread processes one row, two
// pixels behind the thread above. The last row of a strip overwrites its levels with its errors, for the next strip.
#include "output_array.cuh"

using F = REAL;
constexpr int ROWS = 512, PREFETCH = 8;

struct Args {
  OutputArray dst;
  F* levels;
  long height, width;
  double output_scale;
};

extern "C" __global__ void __launch_bounds__(ROWS) encode_diffusion(const __grid_constant__ Args a) {
  __shared__ F errors[2][ROWS];
  const int t = threadIdx.x;
  for (long top = 0; top < a.height; top += ROWS) {
    const long start = (blockIdx.x * a.height + top + t) * a.width, width = top + t < a.height ? a.width : 0;
    const long step_count = a.width + 2 * min(a.height - top, long(ROWS));
    F* const row = a.levels + start;
    F left = 0, above_left = 0, above = 0;
    errors[1][t] = 0;
    for (long step = 0; step < step_count; step += PREFETCH) {
      const long first = step - 1 - 2 * t;
      F levels[PREFETCH], carried_errors[PREFETCH];
#pragma unroll
      for (int i = 0; i < PREFETCH; i++) {
        const long x = first + i;
        levels[i] = x >= 0 && x < width ? row[x] : 0;
        carried_errors[i] = t == 0 && top && x + 1 < width ? row[x + 1 - a.width] : 0;
      }
#pragma unroll
      for (int i = 0; i < PREFETCH; i++) {
        const long x = first + i;
        __syncthreads();
        const F above_right = t ? errors[(i + 1) % 2][t - 1] : carried_errors[i];
        const F level = levels[i] + (above_left + 5 * above + 3 * above_right + 7 * left) / 16;
        const F quantized = level > F(0.5);
        const bool is_inside = x >= 0 && x < width;
        errors[i % 2][t] = left = is_inside && level == level ? level - quantized : 0;
        above_left = above, above = above_right;
        if (is_inside) a.dst.store(start + x, level == level ? quantized * F(a.output_scale) : level);
        if (is_inside && t == ROWS - 1) row[x] = left;
      }
    }
    __syncthreads();
  }
}
