// Writes the magnitude and the angle of the gradient.
#include "gradient_scanner.cuh"

struct Args {
  EdgeInput input;
  Frames magnitude, angle;
  bool aligned;  // whether both have contiguous, aligned rows whose length is a multiple of 4
};

extern "C" __global__ void __launch_bounds__(32, MIN_BLOCKS) edge_gradient(const __grid_constant__ Args a) {
  const LanePosition position(a.input);
  const Reader reader(a.input, position.frame, position.top, position.x);
  const int row_count = min(a.input.height - position.top, long(BAND));
  const int column_count = position.has_outputs ? min(a.input.width - position.x, long(LANE_COLUMNS)) : 0;
  const auto store_row = [&](const Frames& dst, int row, auto value) {
    COMPUTE* first = &dst.at<COMPUTE>(position.frame, 0, position.top + row, position.x);
    Pack<COMPUTE, LANE_COLUMNS> values;
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++) values.at[i] = value(i);
    if (a.aligned && column_count) *(Pack<COMPUTE, LANE_COLUMNS>*)first = values;
#pragma unroll
    for (int i = 0; i < LANE_COLUMNS; i++)
      if (!a.aligned && i < column_count) *add_bytes(first, i * dst.stride[3]) = values.at[i];
  };
  GradientScanner scanner(reader, 0);
#pragma unroll 1
  for (int row = 0; row < row_count; row++) {
    Gradient<V> g[LANE_COLUMNS];
    scanner.compute_row(g, row);
    store_row(a.magnitude, row, [&](int i) { return g[i].magnitude; });
    if (a.angle.data) store_row(a.angle, row, [&](int i) { return atan2(g[i].y, g[i].x); });
  }
}
