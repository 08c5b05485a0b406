// One iteration over the modulator: each warp sums the spots' waves on its tile, applies the source amplitude, and
// computes the tile's contribution to each spot's field.
#include "spots.cuh"

template <int N>
INLINE Pack<Z, N> load_ramp(const RampTable& table, long spot, long first) {
  return *(const Pack<Z, N>*)(table.full + spot * table.pitch + first);
}

// A few register spills cost less than a second wave of blocks for a typical modulator.
constexpr int MIN_BLOCKS = sizeof(F) == 4 ? 5 : 2;

extern "C" __global__ void __launch_bounds__(ITERATION_THREADS, MIN_BLOCKS)
    spot_iteration(const __grid_constant__ Args a) {
  if (a.far_field.state->stopped) return;
  const Modulator& m = a.modulator;
  const ThreadPatch p(a);
  const long top = p.top + ROWS * p.g, left = p.left + COLUMNS * p.t;
  Z u[ROWS][COLUMNS] = {};
#pragma unroll 2
  for (long n = 0; n < a.spot_count; n++) {
    const auto y = load_ramp<ROWS>(a.weighted, n, top);
    const auto x = load_ramp<COLUMNS>(a.along_x, n, left);
#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i++) {
      add_product(u[i / COLUMNS][i % COLUMNS], y.at[i / COLUMNS], x.at[i % COLUMNS]);
    }
  }
  const bool is_recorded = a.iteration >= a.far_field.first_recorded;
#pragma unroll
  for (int i = 0; i < ROWS * COLUMNS; i++) {
    const int row = i / COLUMNS, column = i % COLUMNS;
    if (is_recorded && top + row < m.height && left + column < m.width) {
      m.field[(top + row) * m.width + left + column] = u[row][column];
    }
    u[row][column] = impose_amplitude(u[row][column], p.get_source_amplitude(m, row, column));
  }
#pragma unroll 2
  for (long n = 0; n < a.spot_count; n++) {
    const auto y = load_ramp<ROWS>(a.along_y, n, top);
    const auto x = load_ramp<COLUMNS>(a.along_x, n, left);
    ComplexSum partial_field = {};
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      Z sum = {};
#pragma unroll
      for (int column = 0; column < COLUMNS; column++) add_product(sum, u[row][column], conjugate(x.at[column]));
      add_product(partial_field.z, sum, conjugate(y.at[row]));
    }
    partial_field = reduce_warp(partial_field);
    if (threadIdx.x % 32 == 0)
      a.partial_fields[(n / GROUP * a.tile_count + p.tile) * GROUP + n % GROUP] = partial_field.z;
  }
}
