// Applies an encoding formula to each sample. plan.EncodingMethod lists the formulas.
#include "encode.cuh"
#include "output_array.cuh"
#include "pixels.cuh"

using F = REAL;
using Z = Complex<F>;

enum Formula { PHASE, DOUBLE_PHASE, AMPLITUDE, REAL_PART, IMAGINARY_PART, BURCKHARDT, INTERFERENCE, BINARY };

struct Args {
  OutputArray dst;
  FieldRows src;
  const double* measured_peak;  // or null
  double peak, carrier[2], threshold, output_scale, wrap_limit;
};

INLINE F encode_phase(const Args& a, Z w, bool is_odd) {
  Z z = {w.re == 0 && w.im == 0 ? 1 : w.re, w.im};
  if (FORMULA == DOUBLE_PHASE) {
    const F square = min(squared_magnitude(w), F(1)), sine = sqrt(1 - square);
    z = z * Z{sqrt(square), is_odd ? -sine : sine};
  }
  const F turns = atan2(z.im, z.re) * F(0.15915494309189533577);
  const F phase = (turns < 0 ? turns + 1 : fabs(turns)) * F(a.output_scale);
  return phase < F(a.wrap_limit) ? phase : 0;
}

INLINE F encode_amplitude(const Args& a, Z w) {
  switch (FORMULA) {
    case AMPLITUDE: return sqrt(squared_magnitude(w));
    case REAL_PART: return (1 + w.re) / 2;
    case IMAGINARY_PART: return (1 + w.im) / 2;
    case BURCKHARDT: return (F(1.73205080756887729353) * w.re + fabs(w.im)) / 2;
    case INTERFERENCE: return squared_magnitude(Z{1 + w.re, w.im}) / 4;
    default: return w.re > F(a.threshold);
  }
}

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) encode_formula(const __grid_constant__ Args a) {
  const F scale = 1 / (a.measured_peak ? max(*a.measured_peak, a.peak) : a.peak);
  const auto load = [&](long row, long x) { return a.src.at<F>(row, x); };
  for_each_pixel(a.src.field_count * a.src.height, a.src.width, load, [&](long row, long x, Z z) {
    const long y = get_row_in_frame(row, a.src.height);
    Z w = z * scale;
    if (HAS_CARRIER) {
      const double turns = y * a.carrier[0] + x * a.carrier[1];
      w = w * make_phasor(F(turns - rint(turns)));
    }
    const F value = FORMULA <= DOUBLE_PHASE ? encode_phase(a, w, (x + y) & 1)
                                            : min(max(encode_amplitude(a, w), F(0)), F(1)) * F(a.output_scale);
    a.dst.store(row * a.src.width + x, value + get_nan_indicator(z));
  });
}
