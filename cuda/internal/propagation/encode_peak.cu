// Sets *peak to the maximum of itself and the finite magnitudes of the fields.
#include "encode.cuh"
#include "pixels.cuh"
#include "reduce.cuh"

struct Peak {
  using Value = REAL;
  REAL magnitude;

  static INLINE Peak identity() { return {0}; }
  INLINE void add(const Peak& p) { magnitude = max(magnitude, p.magnitude); }
};

struct Args {
  long long* peak;  // a double; non-negative doubles have the order of their bit patterns
  FieldRows src;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) encode_peak(const __grid_constant__ Args a) {
  Peak peak = Peak::identity();
  const auto load = [&](long row, long x) { return a.src.at<REAL>(row, x); };
  for_each_pixel(a.src.field_count * a.src.height, a.src.width, load, [&](long, long, Complex<REAL> z) {
    if (get_nan_indicator(z) == 0) peak.add({hypot(z.re, z.im)});
  });
  peak = reduce_block(peak);
  if (threadIdx.x == 0) atomicMax(a.peak, __double_as_longlong(peak.magnitude));
}
