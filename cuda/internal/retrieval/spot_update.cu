// Each block sums the field of one spot, computes its next coefficient, and multiplies its ramp by that coefficient.
// Iteration 0 uses the given coefficients.
#include "spots.cuh"

INLINE Z update_spot(const Args& a, long n, Z u) {
  const FarFieldArgs& f = a.far_field;
  FarFieldUpdate<WEIGHTED_GS> far_field_update(f, a.iteration);
  const Z next = far_field_update(u, n);
  f.intensity[n] = squared_magnitude(u), f.partial_sums[n] = far_field_update.sums;
  if (a.iteration < f.final_iteration) a.coefficients[n] = next;
  return next;
}

INLINE Z initialize_spot(const Args& a, long n) {
  if (n == 0) a.far_field.state->reset();
  const Z c = a.far_field.history[n] = a.coefficients[n];
  a.far_field.weights[n] = {sqrt(squared_magnitude(c)), F(a.initial_step)};
  return c;
}

extern "C" __global__ void __launch_bounds__(UPDATE_THREADS) spot_update(const __grid_constant__ Args a) {
  __shared__ Z coefficient;
  const long n = blockIdx.x;
  if (a.iteration && a.far_field.state->stopped) return;
  ComplexSum field = {};
  if (a.iteration) {
#pragma unroll 4
    for (long tile = threadIdx.x; tile < a.tile_count; tile += UPDATE_THREADS) {
      field.add({a.partial_fields[(n / GROUP * a.tile_count + tile) * GROUP + n % GROUP]});
    }
    field = reduce_block(field);
  }
  if (threadIdx.x == 0) {
    constexpr F MAX_HALF = 6e4;  // within the range of float16
    const Z c = a.iteration ? update_spot(a, n, field.z) : initialize_spot(a, n);
    coefficient = a.weighted.half && squared_magnitude(c) > MAX_HALF * MAX_HALF ? impose_amplitude(c, MAX_HALF) : c;
  }
  __syncthreads();
  for (long y = threadIdx.x; y < a.modulator.height; y += UPDATE_THREADS) {
    a.weighted.store(n, y, coefficient * a.along_y.full[n * a.along_y.pitch + y]);
  }
  if (a.iteration && is_last_block(&a.far_field.state->counter))
    a.far_field.finish_iteration(a.iteration, a.spot_count);
}
