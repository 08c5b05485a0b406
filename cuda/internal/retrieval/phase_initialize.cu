// Resets the solver state, and sets the field from `phase`, or from a random phase if that has no data.
#include "image.cuh"
#include "pixels.cuh"
#include "random.cuh"
#include "retrieval.cuh"

struct Args {
  Modulator modulator;
  SolverState* state;
  Image phase;
  uint64_t random_key;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) phase_initialize(const __grid_constant__ Args a) {
  const Modulator& m = a.modulator;
  if (blockIdx.x == 0 && threadIdx.x == 0) a.state->reset();
  for_each_pixel(m.height, m.width, [&](long y, long x) {
    F turns = get_random_turns(a.random_key, y * m.width + x);
    if (a.phase.data) {
      const double initial = a.phase.at<double>(y, x) * 0.15915494309189533577;
      turns = initial - floor(initial);
    }
    m.field[y * m.width + x] = make_phasor(turns);
  });
}
