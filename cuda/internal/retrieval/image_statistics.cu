// Each block writes the ImageStatistics of its part of an image.
#include "image.cuh"
#include "pixels.cuh"
#include "reduce.cuh"

struct ImageStatistics {
  using Value = double;
  double sum, square_sum, root_sum, min, max, nan_count, positive_count, blob_count;

  static INLINE ImageStatistics identity() { return {}; }

  INLINE void add(const ImageStatistics& s) {
    sum += s.sum, square_sum += s.square_sum, root_sum += s.root_sum;
    min = ::min(min, s.min), max = ::max(max, s.max);
    nan_count += s.nan_count, positive_count += s.positive_count, blob_count += s.blob_count;
  }
};

struct Args {
  ImageStatistics* partial_results;
  Image image;
  long height, width;
};

// Reports whether a positive pixel is 8-adjacent to (y, x) and precedes it in row-major order.
INLINE bool has_earlier_neighbor(const Args& a, long y, long x) {
#pragma unroll 1
  for (int neighbor = 3; neighbor >= 0; neighbor--) {  // the left neighbour, then the three above
    const long row = y - 1 + neighbor / 3, column = x - 1 + neighbor % 3;
    if (row >= 0 && column >= 0 && column < a.width && a.image.at<double>(row, column) > 0) return true;
  }
  return false;
}

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) image_statistics(const __grid_constant__ Args a) {
  ImageStatistics statistics = {};
  for_each_pixel(a.height, a.width, [&](long y, long x) {
    const double value = a.image.at<double>(y, x);
    if (value > 0) {
      statistics.add({value, value * value, sqrt(value), 0, value, 0, 1, double(!has_earlier_neighbor(a, y, x))});
    } else if (value != 0) {
      statistics.min = min(statistics.min, value), statistics.nan_count += value != value;
    }
  });
  statistics = reduce_block(statistics);
  if (threadIdx.x == 0) a.partial_results[blockIdx.x] = statistics;
}
