// Finds the edge candidates, and resolves those whose hysteresis result depends on only one tile.
#include "forest.cuh"
#include "gradient_scanner.cuh"

enum SuppressionRule { SECTOR_SUPPRESSION, INTERPOLATED_SUPPRESSION, NO_SUPPRESSION };

// Bounds the flood fill within a tile. Each iteration advances at least two pixels. Union-find resolves the remainder.
constexpr int MAX_FILL_ITERATIONS = 20;

constexpr float SECTOR_SLOPE = 13573.f / 32768;  // OpenCV's tan(22.5 degrees)

struct Args {
  EdgeInput input;
  Forest forest;
  const double* frame_thresholds;
  double thresholds[2];
};

// Returns a value with the sign of y - (integer_part + SECTOR_SLOPE) x. float16 cannot represent the slope, so Half2
// applies it in two exact steps.
INLINE V compare_slope(V x, V y, int integer_part) {
  if (!USES_HALF2) return multiply_add(V(-integer_part - SECTOR_SLOPE), x, y);
  static_assert(SECTOR_SLOPE == 5.f / 32768 + 53.f / 128);
  return multiply_add(V(-5.f / 32768), x,
                      multiply_add(V(-53.f / 128), x, integer_part ? multiply_add(V(-integer_part), x, y) : y));
}

// above, row and below each point to the first of three adjacent magnitudes.
INLINE Condition is_local_maximum(const Gradient<V>& g, const V* above, const V* row, const V* below) {
  const V m = row[1], x = abs_value(g.x), y = abs_value(g.y);
  const Condition opposite_signs = signs_differ(g.x, g.y);
  V before = select_value(opposite_signs, above[2], above[0]), after = select_value(opposite_signs, below[0], below[2]);
#if SUPPRESSION_RULE == 1
  static_assert(INTERPOLATED_SUPPRESSION == 1);
  const bool steep = y > x;
  const V weight = (steep ? x : y) / (steep ? y : x);
  const auto is_not_below = [&](V axial, V diagonal) {
    return m >= axial + multiply_unfused(weight, diagonal - axial);
  };
  return is_not_below(steep ? above[1] : opposite_signs ? row[2] : row[0], before) &
         is_not_below(steep ? below[1] : opposite_signs ? row[0] : row[2], after);
#else
  const Condition flat = is_greater(V(0), compare_slope(x, y, 0)), steep = is_greater(compare_slope(x, y, 2), V(0));
  before = select_value(flat, row[0], select_value(steep, above[1], before));
  after = select_value(flat, row[2], select_value(steep, below[1], after));
  return is_greater(m, before) & (is_greater(m, after) | (flat | steep) & is_greater_equal(m, after));
#endif
}

// One bit per pixel of a lane's columns.
struct Marks {
  uint32_t candidate[LANE_COLUMNS], strong[LANE_COLUMNS];

  INLINE void set_pixel(int row, int i, Condition is_candidate, Condition above_high) {
    const uint32_t bits = (USES_HALF2 ? 0x10001 : 1) << row;
    candidate[i] |= USES_HALF2 ? is_candidate & bits : is_candidate ? bits : 0;
    strong[i] |= USES_HALF2 ? above_high & bits : above_high ? bits : 0;
  }
};

INLINE void mark_maxima(Marks& marks, const Reader& reader, V low, V high) {
  GradientScanner scanner(reader, -1);
  Gradient<V> middle[LANE_COLUMNS], bottom[LANE_COLUMNS] = {};
  V above[LANE_COLUMNS + 2], row[LANE_COLUMNS + 2] = {}, below[LANE_COLUMNS + 2] = {};
  const auto advance_row = [&](int r) {
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS + 2; i++) above[i] = row[i], row[i] = below[i];
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) middle[i] = bottom[i];
    scanner.compute_row(bottom, r);
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++)
      below[i + 1] = select_value(reader.is_inside(r, i), bottom[i].magnitude, V(0));
    exchange_halo<1>(below);
  };
  advance_row(-1);
  advance_row(0);
#pragma unroll(RADIUS == 1 && !MULTICHANNEL ? (USES_HALF2 ? 4 : 2) : 1)
  for (int r = 0; r < ROWS; r++) {
    advance_row(r + 1);
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) {
      const Condition is_maximum = is_local_maximum(middle[i], above + i, row + i, below + i);
      marks.set_pixel(r, i, is_maximum & is_greater(row[i + 1], low), is_greater(row[i + 1], high));
    }
  }
}

INLINE void mark_thresholds(Marks& marks, const Reader& reader, V low, V high) {
#pragma unroll 8
  for (int r = 0; r < ROWS; r++) {
    V values[LANE_COLUMNS];
    reader.convert_samples(values, reader.load_samples(r, 0), r);
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++)
      marks.set_pixel(r, i, is_greater(values[i], low), is_greater(values[i], high));
  }
}

// Grows the set `reached` within the set `allowed`, and reports whether it has converged.
INLINE bool flood_fill(uint32_t (&reached)[LANE_COLUMNS], const uint32_t (&allowed)[LANE_COLUMNS]) {
  for (int iteration = 0; iteration < MAX_FILL_ITERATIONS; iteration++) {
    uint32_t changed = 0;
#pragma unroll
    for (int backward = 0; backward < 2; backward++) {
      const uint32_t left = __shfl_up_sync(FULL_MASK, reached[LANE_COLUMNS - 1], 1);
      const uint32_t right = __shfl_down_sync(FULL_MASK, reached[0], 1);
#pragma unroll
      for (int k = 0; k < LANE_COLUMNS; k++) {
        const int i = backward ? LANE_COLUMNS - 1 - k : k;
        const uint32_t neighbors =
            (i > 0 ? reached[i - 1] : left) | reached[i] | (i < LANE_COLUMNS - 1 ? reached[i + 1] : right);
        const uint32_t filled = allowed[i] & dilate_bits(neighbors);
        if (backward) changed |= filled ^ reached[i];
        reached[i] = filled;
      }
    }
    if (!__any_sync(FULL_MASK, changed)) return true;
  }
  return false;
}

// Flood-fills from the strong pixels. Of the remaining weak pixels, those connected to the tile's border stay
// undecided. If either fill does not converge, all of them do.
INLINE void resolve_tile(uint32_t (&undecided)[LANE_COLUMNS], Marks& marks) {
  const bool has_converged = flood_fill(marks.strong, marks.candidate);
  uint32_t weak[LANE_COLUMNS];
#pragma unroll
  for (int i = 0; i < LANE_COLUMNS; i++) {
    const int column = (threadIdx.x - 1) * LANE_COLUMNS + i;
    weak[i] = marks.candidate[i] & ~marks.strong[i];
    undecided[i] = weak[i] & (column == 0 || column == STRIP - 1 ? ~0u : 1u | 1u << BAND - 1);
  }
  if (has_converged && flood_fill(undecided, weak)) return;
#pragma unroll
  for (int i = 0; i < LANE_COLUMNS; i++) undecided[i] = weak[i];
}

INLINE V convert_threshold(double t) { return USES_HALF2 ? V(floor(min(t, 2048.))) : V(t); }

extern "C" __global__ void __launch_bounds__(32, MIN_BLOCKS) edge_mark(const __grid_constant__ Args a) {
  const EdgeInput& input = a.input;
  const auto [band, frame, top, x, has_outputs] = LanePosition(input);
  const V low = convert_threshold(a.frame_thresholds ? a.frame_thresholds[2L * frame] : a.thresholds[0]);
  const V high = convert_threshold(a.frame_thresholds ? a.frame_thresholds[2L * frame + 1] : a.thresholds[1]);
  const Reader reader(input, frame, top, x);
  Marks marks = {};
  if constexpr (SUPPRESSION_RULE == NO_SUPPRESSION) mark_thresholds(marks, reader, low, high);
  else mark_maxima(marks, reader, low, high);

  constexpr int BORDER = SUPPRESSION_RULE == INTERPOLATED_SUPPRESSION;
  const int height = min(input.height - BORDER - top, long(BAND));
  const uint32_t row_mask = uint32_t((1UL << height) - 1) & ~(top == 0 ? BORDER : 0);
#pragma unroll
  for (int i = 0; i < LANE_COLUMNS; i++) {
    marks.candidate[i] &= has_outputs && x + i >= BORDER && x + i < input.width - BORDER ? row_mask : 0;
    for (uint32_t remaining = MASKED ? marks.candidate[i] : 0; remaining; remaining &= remaining - 1)
      if (!input.is_window_valid(frame, top + __ffs(remaining) - 1, x + i, RADIUS))
        marks.candidate[i] ^= remaining & -remaining;
    marks.strong[i] &= marks.candidate[i];
  }
  uint32_t undecided[LANE_COLUMNS];
  resolve_tile(undecided, marks);
  if (!has_outputs) return;

  const long first = band * a.forest.pitch + x;
  Pack<Cell, LANE_COLUMNS> cells;
#pragma unroll
  for (int i = 0; i < LANE_COLUMNS; i++) {
    cells.at[i] = {marks.strong[i], undecided[i]};
#pragma unroll 1
    for (int run = count_runs(undecided[i]) - 1; run >= 0; run--) {
      const Node node = a.forest.get_node(first + i, run);
      a.forest.parents[node] = node;
    }
  }
  *(Pack<Cell, LANE_COLUMNS>*)(a.forest.cells + first) = cells;
}
