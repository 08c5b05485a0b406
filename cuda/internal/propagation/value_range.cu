// Each block writes the ValueRange of its part of an image.
#include "image.cuh"
#include "pixels.cuh"
#include "reduce.cuh"

struct ValueRange {
  using Value = double;
  double low, high, non_finite_count;

  static INLINE ValueRange identity() {
    const double infinity = __longlong_as_double(0x7ffL << 52);
    return {infinity, -infinity, 0};
  }
  INLINE void add(const ValueRange& r) {
    low = min(low, r.low), high = max(high, r.high), non_finite_count += r.non_finite_count;
  }
};

struct Args {
  ValueRange* partial_results;
  Image image;
  long height, width;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) value_range(const __grid_constant__ Args a) {
  ValueRange range = ValueRange::identity();
  for_each_pixel(a.height, a.width, [&](long y, long x) {
    const double value = a.image.at<double>(y, x);
    if (value - value == 0) {
      range.add({value, value, 0});
    } else {
      range.non_finite_count = 1;
    }
  });
  range = reduce_block(range);
  if (threadIdx.x == 0) a.partial_results[blockIdx.x] = range;
}
