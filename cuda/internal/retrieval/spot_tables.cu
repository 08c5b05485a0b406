// Each block tabulates the phase ramps of one spot.
#include "spots.cuh"

extern "C" __global__ void __launch_bounds__(TABLES_THREADS) spot_tables(const __grid_constant__ Args a) {
  const long spot = blockIdx.x;
  for (int axis = 0; axis < 2; axis++) {
    const RampTable& table = axis ? a.along_x : a.along_y;
    const long extent = spot >= a.spot_count ? 0 : axis ? a.modulator.width : a.modulator.height;
    for (long i = threadIdx.x; i < table.pitch; i += TABLES_THREADS) {
      Z z = {};
      if (i < extent) {
        const double offset = i - (extent - 1) / 2.0;
        const double turns = offset * (a.ramps[spot][axis].tilt + offset * a.ramps[spot][axis].lens);
        z = make_phasor(F(turns - rint(turns)));
      }
      table.store(spot, i, z);
      axis ? a.transposed.store_transposed(spot, i, z) : a.weighted.store(spot, i, {});
    }
  }
}
