// Reads an image tile by tile, and computes its gradient row by row.
//
// A block is one warp and processes one tile of BAND rows and STRIP columns. Each lane iterates down LANE_COLUMNS
// columns, and gets the adjacent columns from the adjacent lanes. The first and last lanes only supply that halo.
#pragma once
#include "sobel.cuh"

constexpr int LANE_COLUMNS = 4, STRIP = 30 * LANE_COLUMNS;
constexpr int MARGIN = RADIUS + 1;  // rows read beyond each end of the band
constexpr int PREFETCH_ROWS = 2;    // rows that are loaded before they are used

// Blocks that must fit on a multiprocessor. With 20, all the tiles of a 4K frame are resident on a large GPU.
#if __CUDA_ARCH__ >= 900
constexpr int MIN_BLOCKS = RADIUS == 1 && sizeof(COMPUTE) == 4 ? 20 : 8;
#else
constexpr int MIN_BLOCKS = 8;
#endif

// The position of a lane's first pixel.
struct LanePosition {
  unsigned band, frame;  // band is an index across all frames
  long top, x;
  bool has_outputs;  // false for halo lanes and lanes outside the image

  INLINE LanePosition(const EdgeInput& input) {
    const unsigned strip_count = (input.width + STRIP - 1) / STRIP, band_count = (input.height + BAND - 1) / BAND;
    band = blockIdx.x / strip_count, frame = band / band_count;
    top = long(band - frame * band_count) * BAND;
    x = long(blockIdx.x - band * strip_count) * STRIP + (int(threadIdx.x) - 1) * LANE_COLUMNS;
    has_outputs = threadIdx.x > 0 && threadIdx.x < 31 && x < input.width;
  }
};

// With USES_HALF2, a value holds a pixel of the band's upper half and the corresponding pixel of its lower half.
#if USES_HALF2
typedef Half2 V;
typedef uint32_t Condition;
#else
typedef COMPUTE V;
typedef bool Condition;
#endif
constexpr int PARTS = USES_HALF2 ? 2 : 1, ROWS = BAND / PARTS;

// Loaded samples. Narrow types occupy whole registers; otherwise the compiler would stall on the loads to repack them.
struct Samples {
#if ALIGNED
  Pack<uint32_t, sizeof(IN)> part[PARTS];
#elif USES_HALF2
  uint32_t part[PARTS][LANE_COLUMNS];
#else
  IN part[PARTS][LANE_COLUMNS];
#endif
};

// One lane's view of the extended image. Row indices are relative to the top of the band.
struct Reader {
  const EdgeInput& input;
  const long* row_offsets;
  const char* columns[ALIGNED ? 1 : LANE_COLUMNS];
  bool column_inside[LANE_COLUMNS], left_of_image;
  int first_row, end_row;

  INLINE Reader(const EdgeInput& input, long frame, long top, long x) : input(input) {
    __shared__ long offsets[BAND + 2 * MARGIN + PREFETCH_ROWS];
#pragma unroll 1
    for (int i = threadIdx.x; i < BAND + 2 * MARGIN + PREFETCH_ROWS; i += 32)
      offsets[i] = get_index(top + i - MARGIN, input.height) * input.src.stride[2];
    __syncwarp();
    row_offsets = offsets + MARGIN;
    first_row = top == 0 ? 0 : -MARGIN, end_row = min(input.height - top, 2L * BAND), left_of_image = x < 0;
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) {
      column_inside[i] = ALIGNED ? x >= 0 && x < input.width : x + i >= 0 && x + i < input.width;
      if (!ALIGNED) columns[i] = &input.src.at<char>(frame, 0, 0, get_index(x + i, input.width));
    }
    if (ALIGNED) columns[0] = &input.src.at<char>(frame, 0, 0, min(max(x, 0L), input.width - LANE_COLUMNS));
  }

  INLINE long get_index(long i, long n) const {
    return ALIGNED ? min(max(i, 0L), n - 1) : max(get_border_index_noinline(i, n, input.mode), 0L);
  }

  INLINE Condition is_inside(int row, int i) const {
    const bool upper = row >= first_row && row < end_row;
    if (!USES_HALF2) return upper && column_inside[i];
    return ((upper ? 0xffff : 0) | (row + ROWS < end_row ? 0xffff0000 : 0)) & (column_inside[i] ? ~0u : 0);
  }

  INLINE Samples load_samples(int row, long channel_offset) const {
    Samples s;
#pragma unroll
    for (int p = 0; p < PARTS; p++) {
      const long offset = row_offsets[row + p * ROWS] + channel_offset;
#if ALIGNED
      s.part[p] = *(const Pack<uint32_t, sizeof(IN)>*)(columns[0] + offset);
#else
#pragma unroll
      for (int i = 0; i < LANE_COLUMNS; i++) s.part[p][i] = *(const IN*)(columns[i] + offset);
#endif
    }
    return s;
  }

  // With ALIGNED, a lane outside the image has loaded the nearest four samples, and replicates the outermost.
  INLINE void convert_samples(V (&values)[LANE_COLUMNS], const Samples& s, int row) const {
#if USES_HALF2  // the bits 0x6400 | x are the float16 value 1024 + x
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) {
#if ALIGNED
      const uint32_t selector = column_inside[0] ? i < 2 ? 0x5410 : 0x7632 : left_of_image ? 0x4400 : 0x7733;
      const uint32_t pairs = __byte_perm(s.part[0].at[0], s.part[1].at[0], selector);
      values[i] = make_half2(__byte_perm(pairs, 0x64, i % 2 ? 0x4341 : 0x4240)) - V(1024);
#else
      values[i] = make_half2(s.part[1][i] * 0x10000 + s.part[0][i] + 0x64006400) - V(1024);
#endif
    }
#else
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) values[i] = widen_sample<COMPUTE>(((const IN*)s.part)[i]);
    const COMPUTE outermost = left_of_image ? values[0] : values[LANE_COLUMNS - 1];
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) {
      if (ALIGNED && !column_inside[0]) values[i] = outermost;
      if (!ALIGNED && input.mode == CONSTANT && !is_inside(row, i)) values[i] = input.cval;
    }
#endif
  }
};

// Fills the HALO values at each end of `line` from the adjacent lanes.
template <int HALO>
INLINE void exchange_halo(V (&line)[LANE_COLUMNS + 2 * HALO]) {
#pragma unroll
  for (int k = 0; k < HALO; k++) {
    line[k] = shuffle_value(line[LANE_COLUMNS + k], threadIdx.x - 1);
    line[HALO + LANE_COLUMNS + k] = shuffle_value(line[HALO + k], threadIdx.x + 1);
  }
}

INLINE void compute_gradients(Gradient<V> (&g)[LANE_COLUMNS], const V (&window)[APERTURE][LANE_COLUMNS],
                              V rounding_bias) {
  V smoothed[LANE_COLUMNS + 2 * RADIUS], differenced[LANE_COLUMNS + 2 * RADIUS];
#pragma unroll
  for (int i = 0; i < LANE_COLUMNS; i++) {
    V column[APERTURE];
#pragma unroll
    for (int j = 0; j < APERTURE; j++) column[j] = window[j][i];
    smoothed[RADIUS + i] = apply_smoothing(column), differenced[RADIUS + i] = apply_difference(column);
  }
  exchange_halo<RADIUS>(smoothed);
  exchange_halo<RADIUS>(differenced);
#pragma unroll
  for (int i = 0; i < LANE_COLUMNS; i++) g[i] = compute_gradient(smoothed + i, differenced + i, rounding_bias);
}

// Computes the gradients of consecutive rows. For a single channel, the window stays in registers.
struct GradientScanner {
  const Reader& reader;
  V window[APERTURE][LANE_COLUMNS];
  Samples prefetched[PREFETCH_ROWS];

  INLINE GradientScanner(const Reader& reader, int first) : reader(reader) {
    if (MULTICHANNEL) return;
#pragma unroll
    for (int j = 1; j < APERTURE; j++)
      reader.convert_samples(window[j], reader.load_samples(first + j - MARGIN, 0), first + j - MARGIN);
#pragma unroll
    for (int k = 0; k < PREFETCH_ROWS; k++) prefetched[k] = reader.load_samples(first + RADIUS + k, 0);
  }

  INLINE void compute_row(Gradient<V> (&g)[LANE_COLUMNS], int row) {
    const EdgeInput& input = reader.input;
    if (!MULTICHANNEL) {
#pragma unroll
      for (int k = 0; k < (APERTURE - 1) * LANE_COLUMNS; k++)
        window[k / LANE_COLUMNS][k % LANE_COLUMNS] = window[k / LANE_COLUMNS + 1][k % LANE_COLUMNS];
      reader.convert_samples(window[APERTURE - 1], prefetched[0], row + RADIUS);
#pragma unroll
      for (int k = 1; k < PREFETCH_ROWS; k++) prefetched[k - 1] = prefetched[k];
      prefetched[PREFETCH_ROWS - 1] = reader.load_samples(row + RADIUS + PREFETCH_ROWS, 0);
      return compute_gradients(g, window, V(input.rounding_bias));
    }
    for (long channel = 0; channel < input.channel_count; channel++) {
#pragma unroll
      for (int j = 0; j < APERTURE; j++)
        reader.convert_samples(window[j], reader.load_samples(row + j - RADIUS, channel * input.src.stride[1]),
                               row + j - RADIUS);
      Gradient<V> other[LANE_COLUMNS];
      compute_gradients(other, window, V(input.rounding_bias));
#pragma unroll
      for (int i = 0; i < LANE_COLUMNS; i++) {
        if (channel == 0) g[i] = other[i];
        g[i].keep_strongest(other[i]);
      }
    }
  }
};
