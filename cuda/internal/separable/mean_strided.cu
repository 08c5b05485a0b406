// Computes the mean over a wide window along an axis with a large inner extent, so that adjacent threads load adjacent
// lines directly from global memory.
//
// A block's outputs span at most one window. Each window then consists of a suffix of that span (the heads), a middle
// that all windows share, and a prefix of the span one window further on (the tails). Threads exchange their chunk
// sums.
#include "lines.cuh"

// Loads CHUNK positions of the extended line, starting at `first`.
INLINE void load_chunk(COMPUTE (&x)[CHUNK], const LineLayout& a, const IN* line, int first) {
  const long stride = a.arrays.src.stride[1];
  const int n = a.src_length;
  if (first >= 0 && first + CHUNK <= n) {
    line = add_bytes(line, first * stride);
#pragma unroll
    for (int j = 0; j < CHUNK; j++, line = add_bytes(line, stride)) x[j] = load_sample(line);
    return;
  }
  BorderIterator indices(first, n, a.mode);
#pragma unroll
  for (int j = 0; j < CHUNK; j++) {
    const int index = indices.next_index();
    x[j] = COMPUTE(a.arrays.cval);
    if (index != OUTSIDE) x[j] = load_sample(add_bytes(line, index * stride));
  }
}

INLINE COMPUTE compute_weighted_sum(const COMPUTE (&x)[CHUNK], int count, COMPUTE weight) {
  COMPUTE sum = 0;
#pragma unroll
  for (int j = 0; j < CHUNK; j++) {
    if (j < count) sum = fma(weight, x[j], sum);
  }
  return sum;
}

extern "C" __global__ void __launch_bounds__(512, 8 / sizeof(COMPUTE))
    mean_strided(const __grid_constant__ LineLayout a) {
  COMPUTE* const shared = reinterpret_cast<COMPUTE*>(shared_memory);
  // The reversed block order leaves the start of the array in the L2 cache for the next launch.
  const LineThread t(a, shared, gridDim.x - 1 - blockIdx.x);
  const int chunk_count = a.chunk_count.value, width = a.width, start = t.start - a.left;
  COMPUTE* const heads = t.staged;
  COMPUTE* const tails = heads + chunk_count * LANES;
  const COMPUTE weight = COMPUTE(1) / COMPUTE(width);
  COMPUTE head[CHUNK] = {}, tail[CHUNK] = {}, core = 0;
  if (t.is_active) {
    const IN* const line = a.arrays.src.at(t.outer, 0, t.inner, 0);
    load_chunk(head, a, line, start + t.chunk * CHUNK);
#pragma unroll 1
    for (int i = (chunk_count + t.chunk) * CHUNK; i < width; i += chunk_count * CHUNK) {
      COMPUTE middle[CHUNK];
      load_chunk(middle, a, line, start + i);
      core += compute_weighted_sum(middle, width - i, weight);
    }
    load_chunk(tail, a, line, start + t.chunk * CHUNK + width);
    heads[t.chunk * LANES] = core + compute_weighted_sum(head, CHUNK, weight);
    tails[t.chunk * LANES] = core + compute_weighted_sum(tail, CHUNK, weight);
  }
  __syncthreads();
  if (!t.has_outputs()) return;
#pragma unroll 4
  for (int c = t.chunk + 1; c < t.chunk + chunk_count; c++) core += heads[c * LANES];  // tails follows heads in memory
  COMPUTE out[CHUNK];
  compute_window_means(out, core, weight, [&](int i) { return head[i]; }, [&](int i) { return tail[i]; });
  t.store_outputs(out);
}
