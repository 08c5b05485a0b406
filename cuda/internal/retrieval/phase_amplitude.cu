// Converts an intensity to an amplitude: the square root of scale * intensity, at least MIN_AMPLITUDE unless it is 0,
// and FREE_AMPLITUDE for NaN. An image without data counts as zeros.
#include "image.cuh"
#include "pixels.cuh"
#include "retrieval.cuh"

struct Args {
  F* amplitude;
  Image intensity;
  double scale;
  FarFieldLayout layout;  // if batch_width is 0, the output is row-major and not shifted
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) phase_amplitude(const __grid_constant__ Args a) {
  for_each_pixel(a.layout.height, a.layout.width, [&](long y, long x) {
    const double intensity = a.intensity.data ? a.intensity.at<double>(y, x) : 0;
    a.amplitude[a.layout.batch_width ? a.layout.get_index(y, x) : y * a.layout.width + x] =
        intensity > 0 ? max(sqrt(F(intensity * a.scale)), MIN_AMPLITUDE) : intensity == 0 ? 0 : FREE_AMPLITUDE;
  });
}
