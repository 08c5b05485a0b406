// Transforms the tiled columns of each layer slot, applies its transfer functions and adds the products to one sum, or
// to two sums if IS_PAIRED. The last batch inverse-transforms the sums into dst, which may be src.
#include "fused_fft.cuh"

constexpr int SUM_COUNT = IS_PAIRED ? 2 : 1;

INLINE void add_product(Z& total, Z v, Z h) { total = total + v * h.re + multiply_by_i(v) * h.im; }

extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS) layer_columns(const __grid_constant__ Args a) {
  const int column = blockIdx.x * LINES + Fft::get_line();
  const bool is_inside = column < a.grid_width;
  const int kx = is_inside ? column : 0;
  const FactorTables<F> factors = copy_twiddles_to_shared(a);
  Z* const accumulator = a.accumulator + long(blockIdx.x) * BLOCK * Fft::SLOTS * SUM_COUNT + threadIdx.x;
  Fft::Values sums[SUM_COUNT], v;
  PhaseLag<F> lags[Fft::SLOTS];
  Fft::for_each_frequency([&](int slot, int ky) {
#pragma unroll
    for (int sum = 0; sum < SUM_COUNT; sum++)
      sums[sum][slot] = a.is_first_batch ? Z{} : accumulator[(slot * SUM_COUNT + sum) * BLOCK];
    if (!TABULATED) lags[slot] = compute_phase_lag(a.transfers, ky, N, kx, a.grid_width);
  });
#pragma unroll 1
  for (int slot_index = 0; slot_index < (TABULATED ? 1 : a.field_count); slot_index++) {
    const LayerSlot& s = a.layer_slots[slot_index];
    load_column(v, a.src + slot_index * a.tiled_size + get_column_offset(kx), s.first_row, is_inside ? s.row_count : 0);
    __syncthreads();
    Fft::forward(v, get_exchange_buffer(), factors);
    Fft::for_each_frequency([&](int slot, int ky) {
      const Z h = TABULATED ? look_up_transfer(a.transfers, ky, kx)
                            : lags[slot].get_factor(a.transfers.planes[slot_index * SUM_COUNT]);
      if (IS_PAIRED) {
        const Z paired_h = lags[slot].get_factor(a.transfers.planes[slot_index * SUM_COUNT + 1]);
        add_product(sums[0][slot], v[slot], {h.re, -paired_h.re});
        add_product(sums[SUM_COUNT - 1][slot], v[slot], {h.im, -paired_h.im});
      } else {
        add_product(sums[0][slot], v[slot], h);
      }
    });
  }
  const F gain = a.transfers.gain;
#pragma unroll
  for (int sum = 0; sum < SUM_COUNT; sum++) {
    if (a.is_last_batch) {
      Fft::for_each_frequency([&](int slot, int) { v[slot] = sums[sum][slot] * gain; });
      if (sum) __syncthreads();
      Fft::inverse(v, get_exchange_buffer(), factors);
      store_column(a.dst + sum * a.tiled_size + get_column_offset(kx), v, is_inside ? a.height : 0);
    } else {
      Fft::for_each_frequency([&](int slot, int) { accumulator[(slot * SUM_COUNT + sum) * BLOCK] = sums[sum][slot]; });
    }
  }
}
