// Computes the mean over a window of any width along one axis.
//
// A window is a partial chunk at each end, and the sums of the whole chunks between. The middle of a window of more
// than two tiles is not staged: it is read from tile_sums, which a launch with WRITES_TILE_SUMS has filled.
#include "lines.cuh"

struct Args {
  LineLayout layout;
  COMPUTE* tile_sums;  // shape (outer, summed_tile_count, inner), multiplied by the weight
  long summed_tile_count;
  int skipped_tiles;  // tiles in the middle of the window
  int sums_pitch;     // chunk sums per outer index
};

extern "C" __global__ void __launch_bounds__(512) mean(const __grid_constant__ Args a) {
  const LineLayout& g = a.layout;
  COMPUTE* const shared = reinterpret_cast<COMPUTE*>(shared_memory);
  const LineThread t(g, shared);
  COMPUTE* const chunk_sums = shared + g.line_count * g.line_pitch + t.line * a.sums_pitch + threadIdx.x % LANES;
  const int tile_length = g.chunk_count.value * CHUNK;
  const int width = WRITES_TILE_SUMS ? 1 : int(g.width - long(a.skipped_tiles) * tile_length);
  const int count = t.count_outputs() + width - 1;
  const int head_count = a.skipped_tiles > 0 ? min(tile_length, count) : count;
  const COMPUTE weight = COMPUTE(1) / COMPUTE(g.width);
  t.stage_samples(0, 0, head_count);
  if (head_count < count) t.stage_samples(tile_length, (a.skipped_tiles + 1L) * tile_length, count - head_count);
  __syncthreads();

#pragma unroll 1
  for (int c = t.chunk; t.is_active && (c + 1) * CHUNK <= count; c += g.chunk_count.value) {
    COMPUTE sum = 0;
#pragma unroll
    for (int j = 0; j < CHUNK; j++) sum = fma(weight, t.staged[get_slot(c * CHUNK) + get_slot(j)], sum);
    chunk_sums[c * LANES] = sum;
  }
  __syncthreads();

  // Four partial sums reduce the rounding error on constant input.
  const auto add_chunks = [&](int first, int n) {
    COMPUTE sums[4] = {};
    const COMPUTE* next = chunk_sums + first * LANES;
#pragma unroll 2
    for (; n >= 4; n -= 4, next += 4 * LANES) {
#pragma unroll
      for (int i = 0; i < 4; i++) sums[i] += next[i * LANES];
    }
#pragma unroll 1
    for (int i = 0; i < n; i++) sums[0] += next[i * LANES];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  };
  const auto get_tile_sum = [&](int i) -> COMPUTE& {
    return a.tile_sums[(t.outer * a.summed_tile_count + t.tile + i) * g.inner + t.inner];
  };
  if (WRITES_TILE_SUMS) {
    if (t.is_active && t.chunk == 0) get_tile_sum(0) = add_chunks(0, g.chunk_count.value);
    return;
  }

  COMPUTE out[CHUNK] = {};
  if (t.has_outputs()) {
    COMPUTE core = 0;
#pragma unroll 1
    for (int i = 1; i <= a.skipped_tiles; i++) core += get_tile_sum(i);
    const int whole_chunks = width / CHUNK, remainder = width % CHUNK;
    core += add_chunks(t.chunk + 1, whole_chunks - 1);
    const COMPUTE* const head_samples = t.staged + get_slot(t.chunk * CHUNK);
    const COMPUTE* const last_chunk = t.staged + get_slot((t.chunk + whole_chunks) * CHUNK);
    COMPUTE remainder_sum = 0;
#pragma unroll
    for (int i = 0; i < CHUNK - 1; i++) {
      if (i < remainder) remainder_sum = fma(weight, last_chunk[get_slot(i)], remainder_sum);
    }
    const COMPUTE* const tail = last_chunk + remainder * LANES;
    compute_window_means(out, core + remainder_sum, weight, [&](int i) { return head_samples[get_slot(i)]; },
                       [&](int i) { return (i < CHUNK - remainder ? tail : tail + LANES)[get_slot(i)]; });
  }
  t.store_outputs(out);
}
