// Converts one channel of a scene's image to the complex field that it emits, at the hologram's resolution.
#include "complex.cuh"
#include "image.cuh"
#include "pixels.cuh"
#include "random.cuh"
#include "resampler.cuh"

using F = REAL;

enum ScenePhase { FLAT_PHASE, LAYER_PHASE, PIXEL_PHASE };

struct Args {
  Complex<F>* field;
  const int* layers;
  Image image;
  Resampler resamplers[2];  // along y and x
  double white_level;       // 0 unless the image is sRGB
  long phase;
  uint64_t random_key;
};

__device__ __noinline__ F load_intensity(const Args& a, long y, long x) {
  const F value = a.image.at<F>(y, x);
  if (a.white_level == 0) return value;
  const F normalized = value / F(a.white_level);
  return normalized > F(0.04045) ? pow((normalized + F(0.055)) / F(1.055), F(2.4)) : normalized / F(12.92);
}

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) scene_field(const __grid_constant__ Args a) {
  const Resampler &along_y = a.resamplers[0], &along_x = a.resamplers[1];
  for_each_pixel(along_y.dst_length, along_x.dst_length, [&](long y, long x) {
    const F intensity = along_y.interpolate<F>(y, [&](long row) {
      return along_x.interpolate<F>(x, [&](long column) { return load_intensity(a, row, column); });
    });
    const long i = y * along_x.dst_length + x;
    const F turns =
        a.phase == FLAT_PHASE ? 0 : get_random_turns(a.random_key, a.phase == LAYER_PHASE ? a.layers[i] : i);
    a.field[i] = make_phasor(turns) * sqrt(intensity);
  });
}
