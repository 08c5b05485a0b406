// Prefix sums along one axis.
#include "accumulator.cuh"
#include "thread_mapping.cuh"

struct Args {
  ChunkLayout layout;
  // Indexed by tile and line. With IS_REDUCTION it receives the sum of each tile; otherwise it holds their prefix sums.
  Sum* tile_sums;
};

extern "C" __global__ void __launch_bounds__(512) integral_lines(const __grid_constant__ Args a) {
  const ChunkPosition p(a.layout);
  Sum x[CHUNK];
  load_samples(x, a.layout, p);
  Sum* const tile_sum = a.tile_sums + p.tile * a.layout.line_count + p.line;
  const Sum tile_prefix = !IS_REDUCTION && p.tile > 0 && p.is_active ? tile_sum[-a.layout.line_count] : 0;
  transpose_to_chunks(x);
#pragma unroll
  for (int i = 1; i < CHUNK; i++) x[i] += x[i - 1];

  int buffer_index = 0;  // double buffering
  const auto read_predecessor = [&](Sum value, int distance) {
    Sum* shared =
        reinterpret_cast<Sum*>(get_memory_after_staging<Sum>()) + (buffer_index ^= 1) * blockDim.x + threadIdx.x;
    *shared = value;
    __syncthreads();
    return p.chunk >= distance ? shared[-distance * (ALONG_LINE ? 1 : a.layout.lane_count)] : Sum(0);
  };
  Sum inclusive_sum = x[CHUNK - 1];
  for (int distance = 1; distance < a.layout.chunk_count; distance *= 2)
    inclusive_sum += read_predecessor(inclusive_sum, distance);
  if (IS_REDUCTION) {
    if (p.is_active && p.chunk == p.last_chunk) *tile_sum = inclusive_sum;
    return;
  }
  const Sum prefix = tile_prefix + read_predecessor(inclusive_sum, 1);
#pragma unroll
  for (int i = 0; i < CHUNK; i++) x[i] += prefix;
  store_chunks(x, a.layout, p, [](OUT& y, Sum value) { store_sum(y, value); });
}
