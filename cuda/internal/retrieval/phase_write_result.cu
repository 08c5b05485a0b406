// Writes the recorded phase, in [0, 2 pi), and the recorded far-field intensity as fractions of the total power.
#include "pixels.cuh"
#include "retrieval.cuh"

struct OutputImage {
  char* data;
  long stride_y, stride_x;

  INLINE F& at(long y, long x) const { return *(F*)(data + y * stride_y + x * stride_x); }
};

struct Args {
  OutputImage phase, intensity;
  Modulator modulator;
  const F* recorded;
  double scale;
  FarFieldLayout layout;  // if batch_width is 0, `recorded` is a list of spots
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) phase_write_result(const __grid_constant__ Args a) {
  constexpr F TWO_PI = 6.283185307179586476925;
  const Modulator& m = a.modulator;
  for_each_pixel(m.height, m.width, [&](long y, long x) { return m.field[y * m.width + x]; }, [&](long y, long x, Z z) {
    F angle = atan2(z.im, z.re + PHASE_EPSILON);
    angle += angle < 0 ? TWO_PI : 0;
    a.phase.at(y, x) = angle < TWO_PI ? angle : 0;
  });
  const auto load = [&](long y, long x) { return a.recorded[a.layout.batch_width ? a.layout.get_index(y, x) : x]; };
  for_each_pixel(a.layout.height, a.layout.width, load,
             [&](long y, long x, F intensity) { a.intensity.at(y, x) = intensity * F(a.scale); });
}
