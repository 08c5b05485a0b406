// Half of an iteration, between two cuFFT calls on a row-major field: the modulator's constraint if METHOD is 0, and
// otherwise the far-field update.
#include "pixels.cuh"
#include "retrieval.cuh"

struct Args {
  Z* field;
  Modulator modulator;
  FarFieldArgs far_field;
  long height, width, iteration;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) phase_step(const __grid_constant__ Args a) {
  const FarFieldArgs& f = a.far_field;
  if (f.state->stopped) return;
  const bool is_recorded = a.iteration >= f.first_recorded;
#if METHOD == 0
  const Modulator& m = a.modulator;
  const auto is_inside = [&](long y, long x) { return y < m.height && x < m.width; };
  const auto load = [&](long y, long x) {
    return !is_inside(y, x) ? Z{} : a.iteration ? a.field[y * a.width + x] : m.field[y * m.width + x];
  };
  for_each_pixel(a.height, a.width, load, [&](long y, long x, Z z) {
    if (is_inside(y, x)) {
      const long i = y * m.width + x;
      if (is_recorded) m.field[i] = z;
      z = impose_amplitude(z, m.source ? m.source[i] : F(m.uniform_amplitude));
    }
    a.field[y * a.width + x] = z;
  });
#else
  FarFieldUpdate<METHOD> update(f, a.iteration);
  for_each_pixel(1, a.height * a.width, [&](long, long i) { return a.field[i]; }, [&](long, long i, Z u) {
    if (is_recorded) f.intensity[i] = squared_magnitude(u);
    a.field[i] = update(u, i);
  });
  const MetricSums block_sums = reduce_block(update.sums);
  if (threadIdx.x == 0) f.partial_sums[blockIdx.x] = block_sums;
  if (is_last_block(&f.state->counter)) f.finish_iteration(a.iteration, gridDim.x);
#endif
}
