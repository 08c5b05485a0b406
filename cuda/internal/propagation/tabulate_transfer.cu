// Tabulates a transfer function, or the impulse response whose FFT it is. Package internal/op/propagation gives the
// formulas and defines their symbols. The spatial axis of a LINE_IMPULSE must be axis 1.
#include "complex.cuh"
#include "pixels.cuh"

using F = REAL;
using Z = Complex<F>;

enum TransferForm { BAND_LIMITED_PHASE = 1, LINE_IMPULSE, POINT_IMPULSE };
constexpr double PI = 3.14159265358979323846;

struct Args {
  Z* dst;
  long form, size[2];
  double distance, carrier, step[2], max_offset[2], area;
  long pitch, fills_mirror;  // the pitch of dst, and whether to fill it beyond the middle of each axis
};

// The value of a function of the squared coordinates: factor * exp(2 pi i turns).
struct Response {
  Z factor;
  double turns;
};

// Reports whether the lateral shift of a ray along an axis is at most max_offset.
INLINE bool is_within_limit(const Args& a, int axis, double squared_sine, double squared_cosine) {
  return a.distance * a.distance * squared_sine <= a.max_offset[axis] * a.max_offset[axis] * squared_cosine;
}

INLINE Response evaluate_limited_phase(const Args& a, double z, double u, double v) {
  const double square = 1 - (u + v), root = sqrt(fabs(square));
  if (square <= 0) return {{F(exp(-2 * PI * z * root)), 0}, -z};
  return {{F(is_within_limit(a, 0, u, square) && is_within_limit(a, 1, v, square)), 0}, z * (root - 1)};
}

INLINE Response evaluate_line_impulse(const Args& a, double z, double p, double q) {
  if (!is_within_limit(a, 0, p, 1 - p)) return {};
  const double cosine = sqrt(1 - p), r = sqrt(z * z + q);
  const F inverse = 1 / F(r), t = min(inverse / F(2 * PI * cosine), F(0.5)), square = t * t;
  const Z series = {1 + square * (F(15.0 / 128) - square * F(4725.0 / 32768)),
                    t * (F(3.0 / 8) - square * F(105.0 / 1024))};
  return {series * (F(a.area * z) * inverse * sqrt(F(cosine) * inverse)),
          z * (cosine - 1) + cosine * q / (r + z) - 0.125};
}

INLINE Response evaluate_point_impulse(const Args& a, double z, double q) {
  const double r = sqrt(z * z + q);
  const F inverse = 1 / F(r), gain = F(a.area) * inverse * (F(z) * inverse);
  return {{gain * inverse * F(0.5 / PI), -gain}, q / (r + z)};
}

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) tabulate_transfer(const __grid_constant__ Args a) {
  const long height = a.size[0], width = a.size[1];
  for_each_pixel(height / 2 + 1, width / 2 + 1, [&](long y, long x) {
    const double z = fabs(a.distance), u = y * a.step[0] * (y * a.step[0]), v = x * a.step[1] * (x * a.step[1]);
    const Response r = a.form == BAND_LIMITED_PHASE ? evaluate_limited_phase(a, z, u, v)
                       : a.form == LINE_IMPULSE     ? evaluate_line_impulse(a, z, u, v)
                                                    : evaluate_point_impulse(a, z, u + v);
    const double turns = r.turns + (a.distance < 0 ? -a.carrier : a.carrier);
    const Z h = r.factor * make_phasor(F(turns - rint(turns)));
    for (int mirror = 0; mirror < (a.fills_mirror ? 4 : 1); mirror++) {
      const long row = mirror / 2 && y ? height - y : y, column = mirror % 2 && x ? width - x : x;
      a.dst[row * a.pitch + column] = a.distance < 0 ? conjugate(h) : h;
    }
  });
}
