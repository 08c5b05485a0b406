// The iteration of spot_iteration.cu on the tensor cores, with half-precision factors and single-precision sums. The
// rounding errors differ between pixels, so they average out of a spot's field. It does not record the field.
#include "spots.cuh"

using Fragment = Pack<HalfComplex, 4>;

// Reads a thread's fragments of a table, one group of spots at a time.
struct FragmentReader {
  const Fragment* next;

  INLINE FragmentReader(const RampTable& table, long first)
      : next((const Fragment*)table.get_fragment(first / TILE, 0) + threadIdx.x % 32) {}

  INLINE void read_group(Fragment (&halves)[2]) {
    halves[0] = next[0], halves[1] = next[32];
    next += 64;
  }
};

// Sums the spots' waves, and sets u to the field with their phase and the source amplitude divided by max_amplitude.
INLINE void synthesize_field(const Args& a, const ThreadPatch& p, HalfComplex (&u)[ROWS][COLUMNS]) {
  float re[2][4][4] = {}, im[2][4][4] = {};  // indexed by pair of rows, then by column modulo 4
  FragmentReader along_y(a.weighted, p.top), along_x(a.along_x, p.left);
#pragma unroll 1
  for (int group = a.along_x.group_count; group > 0; group--) {
    Fragment y[2], x[2];
    along_y.read_group(y), along_x.read_group(x);
#pragma unroll
    for (int j = 0; j < 4; j++) {
#pragma unroll
      for (int i = 0; i < 2; i++) {
        const HalfComplex rows[4] = {y[0].at[2 * i], y[0].at[2 * i + 1], y[1].at[2 * i], y[1].at[2 * i + 1]};
        multiply_tiles(re[i][j], rows, {x[0].at[j].conjugate_half(), x[1].at[j].conjugate_half()});
        multiply_tiles(im[i][j], rows, {x[0].at[j].swap_parts(), x[1].at[j].swap_parts()});
      }
    }
  }
  const float inverse_max = fast_reciprocal(float(a.max_amplitude));
#pragma unroll
  for (int i = 0; i < ROWS * COLUMNS; i++) {
    const int row = i / COLUMNS, column = i % COLUMNS, entry = row % 2 * 2 + column / 4;
    const Z sum = {re[row / 2][column % 4][entry], im[row / 2][column % 4][entry]};
    u[row][column] = HalfComplex::from_complex(
        impose_amplitude(sum, HAS_SOURCE ? inverse_max * p.get_source_amplitude(a.modulator, row, column) : 1));
  }
}

// Of two lanes `distance` apart, the lower returns the sum of their a, and the upper the sum of their b.
INLINE float reduce_pair(float a, float b, int distance) {
  const bool upper = threadIdx.x & distance;
  return (upper ? b : a) + __shfl_xor_sync(~0u, upper ? a : b, distance);
}

extern "C" __global__ void __launch_bounds__(ITERATION_THREADS, 5) spot_tensor_core(const __grid_constant__ Args a) {
  const ThreadPatch p(a);
  HalfComplex u[ROWS][COLUMNS];
  synthesize_field(a, p, u);
  const float max_amplitude = a.max_amplitude;
  FragmentReader along_y(a.along_y, p.top), along_x(a.transposed, p.left);
  float* result = (float*)(a.partial_fields + p.tile * GROUP + p.t + p.g / 2 * 4) + p.g % 2;
#pragma unroll 2
  for (int group = a.along_x.group_count; group > 0; group--, result += 2 * GROUP * a.tile_count) {
    Fragment y[2], x[2];
    along_x.read_group(x), along_y.read_group(y);
    float re[2][4] = {}, im[2][4] = {};  // each row's sum for two spots, indexed by pair of rows
#pragma unroll
    for (int c = 0; c < COLUMNS; c += 2) {
      const HalfComplex first = x[c / 4].at[c % 4], second = x[c / 4].at[c % 4 + 1];
#pragma unroll
      for (int i = 0; i < 2; i++) {
        const HalfComplex rows[4] = {u[2 * i][c], u[2 * i + 1][c], u[2 * i][c + 1], u[2 * i + 1][c + 1]};
        multiply_tiles(re[i], rows, {first, second});
        multiply_tiles(im[i], rows, {first.conjugate_half().swap_parts(), second.conjugate_half().swap_parts()});
      }
    }
    Z partial_fields[2] = {};
#pragma unroll
    for (int i = 0; i < 2 * ROWS; i++) {
      const int row = i / 2, entry = i % 4;
      add_product(partial_fields[i % 2], {re[row / 2][entry], im[row / 2][entry]},
                  conjugate(y[i % 2].at[row].to_complex()));
    }
    float partial_sum = reduce_pair(reduce_pair(partial_fields[0].re, partial_fields[0].im, 4),
                                    reduce_pair(partial_fields[1].re, partial_fields[1].im, 4), 8);
    partial_sum += __shfl_xor_sync(~0u, partial_sum, 16);
    if (p.g < 4) *result = partial_sum * max_amplitude;
  }
}
