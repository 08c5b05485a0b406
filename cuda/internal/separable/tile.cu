// Filters along y and then along x, with one read and one write of the array.
//
// Each thread loads one column of a tile into registers and filters it along y. The results are exchanged through
// shared memory, and each thread then filters runs of RUN adjacent samples along x. Channels are interleaved along x.
#include "axis_pass.cuh"
#include "divisor.cuh"

constexpr int HALO_Y = WIDTH_Y > 0 ? WIDTH_Y - 1 : 0;
constexpr int HALO_X = WIDTH_X > 0 ? (WIDTH_X - 1) * CHANNELS : 0;
constexpr int VECTOR = 16 / sizeof(COMPUTE);

struct Args {
  PassArrays arrays;
  double cval_x;  // arrays.cval after the pass along y
  int src_height, height, width;
  int left_y, left_x, mode_y, mode_x;
  int span;                                                    // output columns in a tile
  Divisor band_width, tile_count_y, band_count, runs_per_row;  // band_width is in tiles, and band_count is per plane
  int padding, aligned;                                        // aligned: whether a run can be stored as one Pack
  COMPUTE weights[WIDTH_Y + WIDTH_X];
};

// Sets out[j] to the weighted sum of x[j], x[j + STEP], ..., x[j + (WIDTH - 1) * STEP].
template <int WIDTH, int FORM, int STEP, int N>
INLINE void apply_filter(COMPUTE (&out)[N], const COMPUTE* x, const COMPUTE* weights) {
  if constexpr (FORM == MEAN) {
    COMPUTE core = 0;
#pragma unroll
    for (int k = N; k < WIDTH; k++) core = fma(weights[0], x[k], core);
    compute_window_means(out, core, weights[0], [&](int i) { return x[i]; }, [&](int i) { return x[WIDTH + i]; });
  } else {
#pragma unroll
    for (int j = 0; j < N; j++) out[j] = WIDTH == 0 ? x[j] : 0;
#pragma unroll
    for (int k = FORM == DIFFERENCES; k < WIDTH; k++) {
#pragma unroll
      for (int j = 0; j < N; j++) {
        const COMPUTE sample = x[j + k * STEP];
        out[j] = fma(weights[k], FORM == DIFFERENCES ? sample - x[j + (k - 1) * STEP] : sample, out[j]);
      }
    }
  }
}

// Filters the thread's column along y, and calls emit(row, value) for each row in order.
template <class Emit>
INLINE void filter_column(const Args& a, const IN* column, int top, const long* border_rows, Emit emit) {
  COMPUTE x[ROWS + HALO_Y];
  if (border_rows == nullptr) {
    const long stride = a.arrays.src.stride[1];
    column = add_bytes(column, top * stride);
#pragma unroll
    for (int i = 0; i < ROWS + HALO_Y; i++, column = add_bytes(column, stride)) x[i] = load_sample(column);
  } else {
#pragma unroll
    for (int i = 0; i < ROWS + HALO_Y; i++) x[i] = load_sample(add_bytes(column, border_rows[i]));
    if (a.mode_y == CONSTANT) {
#pragma unroll
      for (int i = 0; i < ROWS + HALO_Y; i++) x[i] = unsigned(top + i) < a.src_height ? x[i] : COMPUTE(a.arrays.cval);
    }
  }
  constexpr int N = FORM_Y == MEAN && ROWS % 16 == 0 ? 16 : 8;
#pragma unroll
  for (int first = 0; first < ROWS; first += N) {
    COMPUTE out[N];
    apply_filter<WIDTH_Y, FORM_Y, 1>(out, x + first, a.weights);
#pragma unroll
    for (int j = 0; j < N; j++) emit(first + j, out[j]);
  }
}

// Filters the rows of the tile along x, and stores them.
INLINE void filter_rows(const Args& a, const COMPUTE* tile, int pitch, long batch, int y0, int x0, int row_count,
                        int column_count) {
  // If a run spans several vectors, adjacent threads take different rows, which avoids bank conflicts.
  constexpr int ROW_INTERLEAVE = RUN / VECTOR;
  unsigned slot = threadIdx.x / ROW_INTERLEAVE;
  const int first = a.runs_per_row.divide_in_place(slot) * RUN;
  if (first >= column_count) return;
  const PassArrays& io = a.arrays;
  const auto get_address = [&](const auto& array, int row, int j) {
    const unsigned column = x0 + first + j;
    return array.at(batch, y0 + row, column / CHANNELS, column % CHANNELS);
  };
  int row = slot * ROW_INTERLEAVE + threadIdx.x % ROW_INTERLEAVE;
  OUT* dst = get_address(io.dst, row, 0);
  const COMPUTE* accumulator = get_address(io.accumulator, row, 0);
#pragma unroll 1
  for (; row < row_count; row += RUN) {
    constexpr int VECTORS = (RUN + HALO_X + VECTOR - 1) / VECTOR;
    COMPUTE x[VECTORS * VECTOR], out[RUN];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
      const auto loaded = reinterpret_cast<const Pack<COMPUTE, VECTOR>*>(tile + row * pitch + first)[v];
#pragma unroll
      for (int i = 0; i < VECTOR; i++) x[v * VECTOR + i] = loaded.at[i];
    }
    apply_filter<WIDTH_X, FORM_X, CHANNELS>(out, x, a.weights + WIDTH_Y);
    if (a.aligned && first + RUN <= column_count) {
      Pack<OUT, RUN> run;
#pragma unroll
      for (int j = 0; j < RUN; j++) run.at[j] = combine_result(out[j], io.steps, accumulator + j);
      *reinterpret_cast<Pack<OUT, RUN>*>(dst) = run;
    } else {
#pragma unroll
      for (int j = 0; j < RUN; j++) {
        OUT* const sample = CHANNELS == 1 ? add_bytes(dst, j * io.dst.stride[2]) : get_address(io.dst, row, j);
        if (first + j < column_count) *sample = combine_result(out[j], io.steps, accumulator + j);
      }
    }
    dst = add_bytes(dst, RUN * io.dst.stride[1]);
    accumulator = add_bytes(accumulator, RUN * io.accumulator.stride[1]);
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS) tile(const __grid_constant__ Args a) {
  // Blocks run down vertical bands of tiles, so that the rows which two tiles share are still in the L2 cache.
  unsigned block = blockIdx.x;
  const unsigned index_in_band = a.band_width.divide_in_place(block);
  const int y0 = a.tile_count_y.divide_in_place(block) * ROWS;
  const int x0 = (a.band_count.divide_in_place(block) * a.band_width.value + index_in_band) * a.span;
  const long batch = block;
  const int row_count = min(ROWS, a.height - y0), column_count = min(a.span, a.width * CHANNELS - x0);
  if (column_count <= 0) return;

  __shared__ long border_rows[ROWS + HALO_Y];  // byte offsets within a column
  const int top = y0 - a.left_y;
  const bool at_border = top < 0 || top + ROWS + HALO_Y > a.src_height;
  if (at_border) {
    for (int i = threadIdx.x; i < ROWS + HALO_Y; i += blockDim.x) {
      border_rows[i] = max(get_border_index(top + i, a.src_height, a.mode_y), 0) * a.arrays.src.stride[1];
    }
    __syncthreads();
  }

  const PassArrays& io = a.arrays;
  COMPUTE* const shared = reinterpret_cast<COMPUTE*>(shared_memory);
  const int pitch = blockDim.x + VECTOR;
  if (threadIdx.x < column_count + HALO_X) {
    const unsigned column = x0 + threadIdx.x;
    const int x = get_border_index(int(column / CHANNELS) - a.left_x, a.width, a.mode_x);
    OUT* dst = io.dst.at(batch, y0, x, 0);
    const COMPUTE* accumulator = io.accumulator.at(batch, y0, x, 0);
    const auto emit = [&](int row, COMPUTE value) {
      if (WIDTH_X > 0) {
        shared[row * pitch + threadIdx.x] = value;
        return;
      }
      if (row < row_count) *dst = combine_result(value, io.steps, accumulator);
      dst = add_bytes(dst, io.dst.stride[1]);
      accumulator = add_bytes(accumulator, io.accumulator.stride[1]);
    };
    if (WIDTH_X > 0 && x == OUTSIDE) {
#pragma unroll 1
      for (int row = 0; row < row_count; row++) emit(row, COMPUTE(a.cval_x));
    } else {
      filter_column(a, io.src.at(batch, 0, x, column % CHANNELS), top, at_border ? border_rows : nullptr, emit);
    }
  }
  if constexpr (WIDTH_X > 0) {
    __syncthreads();
    filter_rows(a, shared, pitch, batch, y0, x0, row_count, column_count);
  }
}
