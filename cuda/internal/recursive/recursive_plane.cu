// Recursive filters with a short impulse response along both axes of an image, with one read and one write.
//
// A block processes a vertical strip, CHUNK rows at a time. Each thread filters one column: it carries the forward
// state, and holds HALO further chunks to compute the backward state. The rows are then exchanged through shared
// memory, and each thread filters one chunk of one row.
#include "state_space.cuh"

constexpr int COLUMNS = CHUNK * CHUNK, MARGIN = HALO * CHUNK, OUTPUT_COLUMNS = COLUMNS - 2 * MARGIN;
constexpr int PITCH = get_padded_index<Real>(COLUMNS);

struct AxisTables {
  Weights weights;
  Matrix across_block;  // the state transition across one chunk
};

struct PlaneTables {
  AxisTables along_y, along_x;
};

struct Args {
  const IN* src;
  OUT* dst;
  int height, width, src_pitch;  // src_pitch is in bytes
  int strip_count, band_count, band_rows;
  int mode_y, mode_x;  // cval must be 0 in mode CONSTANT
  Tables<PlaneTables> tables;
};

// Returns the index of the sample at position i, or OUTSIDE. Positions beyond the halo give an arbitrary valid index.
INLINE int get_reflected_index(int i, int n, int mode) {
  if (unsigned(i) < unsigned(n)) return i;
  const BorderReflection<int> reflection(i < 0, n, mode);
  return mode == CONSTANT ? OUTSIDE : min(max(reflection.origin + reflection.slope * i, 0), n - 1);
}

// A thread's column of the extended image.
struct Column {
  const Args& a;
  const IN* top;

  INLINE void load_chunk(IN (&raw)[CHUNK], int y) const {
    if (y >= 0 && y + CHUNK <= a.height) {
      const IN* src = add_bytes(top, long(y) * a.src_pitch);
#pragma unroll
      for (int i = 0; i < CHUNK; i++) raw[i] = *add_bytes(src, long(i) * a.src_pitch);
      return;
    }
    const int rows = get_reflected_index(y + threadIdx.x % CHUNK, a.height, a.mode_y);
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
      const int row = __shfl_sync(~0u, rows, i);
      raw[i] = row != OUTSIDE ? *add_bytes(top, long(row) * a.src_pitch) : IN();
    }
  }
};

INLINE void widen_chunk(Real (&x)[CHUNK], const IN (&raw)[CHUNK]) {
#pragma unroll
  for (int i = 0; i < CHUNK; i++) x[i] = widen_sample<Real>(raw[i]);
}

// Returns the state that enters a chunk of a row, from the carries of the HALO chunks before it in DIRECTION.
template <int DIRECTION>
INLINE State compute_entry_state(const AxisTables& t, const Real (&x)[CHUNK]) {
  const State thread_carry = compute_carry<DIRECTION>(t.weights, x);
  State s;
#pragma unroll
  for (int distance = HALO; distance > 0; distance--) {
    State carry;
#pragma unroll
    for (int k = 0; k < ORDER; k++)
      carry.at[k] = __shfl_sync(~0u, thread_carry.at[k], threadIdx.x - DIRECTION * distance, CHUNK);
    s = distance == HALO ? carry : advance_state(t.across_block, s, carry);
  }
  return s;
}

// Filters CHUNK rows along x and stores them. Each warp has two rows.
INLINE void filter_rows(const Args& a, Real* rows, OUT* corner, int remaining_rows, int remaining_columns) {
  const AxisTables& t = a.tables.get().along_x;
  Real x[CHUNK];
  read_chunk(x, rows, threadIdx.x);
  filter_chunk(t.weights, x, compute_entry_state<1>(t, x), compute_entry_state<-1>(t, x));
  write_chunk(rows, threadIdx.x, x);
  __syncwarp();
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const int row = threadIdx.x / 32 * 2 + half;
    OUT* dst = corner + unsigned(row * a.width + lane);
    const int valid_count = row < remaining_rows ? remaining_columns - lane : 0;
    const Real* src = rows + row * PITCH + get_padded_index<Real>(MARGIN + lane);
    OUT y[OUTPUT_COLUMNS / 32];
#pragma unroll
    for (int k = 0; k < OUTPUT_COLUMNS / 32; k++) narrow_sample(y[k], src[get_padded_index<Real>(32 * k)]);
#pragma unroll
    for (int k = 0; k < OUTPUT_COLUMNS / 32; k++) {
      if (32 * k < valid_count) dst[32 * k] = y[k];
    }
  }
}

extern "C" __global__ void __launch_bounds__(COLUMNS, MIN_BLOCKS) recursive_plane(const __grid_constant__ Args a) {
  const AxisTables& t = a.tables.get().along_y;
  const int left = blockIdx.x % a.strip_count * OUTPUT_COLUMNS;
  const int top = blockIdx.x / a.strip_count % a.band_count * a.band_rows;
  const long plane = long(blockIdx.x / a.strip_count / a.band_count) * a.height * a.width;
  const int bottom = min(top + a.band_rows, a.height), x = left - MARGIN + threadIdx.x;
  const int index = get_reflected_index(min(x, a.width + MARGIN - 1), a.width, a.mode_x);
  const Column column{a, a.src + plane + max(index, 0)};

  IN raw[HALO + 1][CHUNK];  // the current chunk and the HALO chunks below it
  Real y[CHUNK];
  State forward = State();
#pragma unroll
  for (int h = 0; h < HALO; h++) column.load_chunk(raw[h], top + h * CHUNK);
#pragma unroll
  for (int h = HALO; h > 0; h--) {
    column.load_chunk(raw[HALO], top - h * CHUNK);
    widen_chunk(y, raw[HALO]);
    forward = advance_state(t.across_block, forward, compute_carry<1>(t.weights, y));
  }
  column.load_chunk(raw[HALO], top + MARGIN);

#pragma unroll 1
  for (int row = top, buffer_index = 0; row < bottom; row += CHUNK, buffer_index ^= 1) {
    State backward;
#pragma unroll
    for (int h = HALO; h > 0; h--) {
      widen_chunk(y, raw[h]);
      const State carry = compute_carry<-1>(t.weights, y);
      backward = h == HALO ? carry : advance_state(t.across_block, backward, carry);
    }
    widen_chunk(y, raw[0]);
    const State next = advance_state(t.across_block, forward, compute_carry<1>(t.weights, y));
    filter_chunk(t.weights, y, forward, backward);
    forward = next;
    Real* rows = reinterpret_cast<Real*>(shared_memory) + buffer_index * CHUNK * PITCH;
    Real* staged_column = rows + get_padded_index<Real>(threadIdx.x);
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
      staged_column[i * PITCH] = index == OUTSIDE ? 0 : y[i];
#pragma unroll
      for (int h = 0; h < HALO; h++) raw[h][i] = raw[h + 1][i];
    }
    if (row + CHUNK < bottom) column.load_chunk(raw[HALO], row + CHUNK + MARGIN);
    __syncthreads();
    filter_rows(a, rows, a.dst + plane + long(row) * a.width + left, bottom - row, a.width - left);
  }
}
