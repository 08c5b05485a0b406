// The code that the spot hologram kernels share.
#pragma once
#include "retrieval.cuh"

// A warp processes a square tile of the modulator. Lane 4g + t has 4 rows starting at 4g, and 8 columns starting at 8t.
constexpr int TILE = 32, ROWS = 4, COLUMNS = 8;
// Spots are processed in groups. The last group is padded with zeros.
constexpr int GROUP = 8;
constexpr int TABLES_THREADS = 256, ITERATION_THREADS = 128, UPDATE_THREADS = 512;  // per block of each kernel

// One row of values per spot, zero-padded to whole tiles. In single precision there is also a half-precision copy, in
// the order in which spot_tensor_core.cu reads it: [tile][group][half of the group][lane][4].
struct RampTable {
  Z* full;
  HalfComplex* half;
  long pitch, group_count;

  INLINE HalfComplex* get_fragment(long tile, long group) const {
    return half + (tile * group_count + group) * (TILE * GROUP);
  }

  // In the half-precision copy, lane 4g + t gets 4 positions starting at 4g, of the spots t and t + 4.
  INLINE void store(long spot, long i, Z z) const {
    full[spot * pitch + i] = z;
    store_half(spot, i, spot / 4 % 2, i % TILE / 4, spot % 4, z);
  }

  // Lane 4g + t gets 8 positions starting at 8t, of the spot g / 2 + 4 (g % 2).
  INLINE void store_transposed(long spot, long i, Z z) const {
    store_half(spot, i, i / 4 % 2, spot % 4 * 2 + spot / 4 % 2, i % TILE / 8, z);
  }

 private:
  INLINE void store_half(long spot, long i, int group_half, int g, int t, Z z) const {
    const int index = 128 * group_half + 16 * g + 4 * t + i % 4;
    if (half) get_fragment(i / TILE, spot / GROUP)[index] = HalfComplex::from_complex({float(z.re), float(z.im)});
  }
};

// The linear and quadratic phase coefficients of a spot along one axis, in turns.
struct PhaseRamp {
  double tilt, lens;
};

struct Args {
  RampTable along_y, along_x;
  RampTable weighted;           // along_y times the coefficients
  RampTable transposed;         // along_x, only as a half-precision copy
  const PhaseRamp (*ramps)[2];  // indexed by spot and axis
  Z* coefficients;
  Z* partial_fields;  // [group][tile][spot in the group]: each tile's contribution to each spot's field
  Modulator modulator;
  FarFieldArgs far_field;
  double max_amplitude;  // the maximum of the source amplitude
  double initial_step;
  long spot_count, tile_count, iteration;
};

// A thread's pixels of the modulator. A block of four warps processes 2 x 2 tiles.
struct ThreadPatch {
  long tile, top, left;
  int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;

  INLINE ThreadPatch(const Args& a) : tile(blockIdx.x * 4L + threadIdx.x / 32) {
    const unsigned blocks_per_row = a.along_x.pitch / (2 * TILE);
    top = (blockIdx.x / blocks_per_row * 2L + tile / 2 % 2) * TILE;
    left = (blockIdx.x % blocks_per_row * 2L + tile % 2) * TILE;
  }

  // Returns the source amplitude at one of the thread's pixels. Outside the modulator the value is arbitrary.
  INLINE F get_source_amplitude(const Modulator& m, int row, int column) const {
    const long y = top + ROWS * g + row, x = left + COLUMNS * t + column;
    return m.source && y < m.height && x < m.width ? __ldg(m.source + y * m.width + x) : F(m.uniform_amplitude);
  }
};

// sum += a b, in four multiply-adds.
INLINE void add_product(Z& sum, Z a, Z b) {
  sum = {fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im))};
}

// A complex sum, for reduce.cuh.
struct ComplexSum {
  using Value = F;
  Z z;

  static INLINE ComplexSum identity() { return {}; }
  INLINE void add(const ComplexSum& other) { z = z + other.z; }
};
