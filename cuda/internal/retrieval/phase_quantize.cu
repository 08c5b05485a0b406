// Rounds phases to the nearest of level_count levels, after an optional correction and before an optional lookup table.
#include "field_rows.cuh"
#include "output_array.cuh"
#include "pixels.cuh"

struct Args {
  OutputArray dst;
  FieldRows phase;
  Image correction;
  const uint16_t* table;
  long level_count;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) phase_quantize(const __grid_constant__ Args a) {
  const auto load = [&](long row, long x) { return a.phase.re.at<REAL>(row, x); };
  for_each_pixel(a.phase.field_count * a.phase.height, a.phase.width, load, [&](long row, long x, double phase) {
    if (a.correction.data) phase += a.correction.at<double>(get_row_in_frame(row, a.phase.height), x);
    const double turns = __dmul_rn(phase, 0.15915494309189533577);
    const double nearest = __dmul_rn(turns - floor(turns), a.level_count) + 0.5;
    const int level = nearest < a.level_count ? int(nearest) : 0;
    a.dst.store(row * a.phase.width + x, float(a.table ? a.table[level] : level));
  });
}
