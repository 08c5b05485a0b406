// Converts fields to contiguous complex grids of height x width samples, padded with zeros.
#include "field_rows.cuh"
#include "pixels.cuh"

struct Args {
  Complex<REAL>* dst;
  FieldRows src;
  long height, width;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) pad_fields(const __grid_constant__ Args a) {
  const auto load = [&](long row, long x) {
    const long field = a.src.field_count == 1 ? 0 : row / a.height, y = row - field * a.height;
    return y < a.src.height && x < a.src.width ? a.src.at<REAL>(field * a.src.height + y, x) : Complex<REAL>{};
  };
  for_each_pixel(a.src.field_count * a.height, a.width, load,
             [&](long row, long x, Complex<REAL> z) { a.dst[row * a.width + x] = z; });
}
