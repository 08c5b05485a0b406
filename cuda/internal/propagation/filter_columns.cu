// Transforms the columns of tiled fields, and for each plane applies its transfer function and the inverse transform.
// The spectrum stays in registers. With one plane, dst may be src.
#include "fused_fft.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS) filter_columns(const __grid_constant__ Args a) {
  const LinePosition column(a.grid_width);
  const int row_count = column.index < a.grid_width ? a.height : 0, kx = row_count ? column.index : 0;
  const long start = column.field * a.tiled_size + get_column_offset(kx);
  Fft::Values spectrum, v;
  load_column(spectrum, a.src + start, 0, row_count);
  Fft::forward(spectrum, get_exchange_buffer(), {a.factors, a.factors});
  const F gain = a.transfers.gain;
  Fft::for_each_frequency([&](int slot, int) { spectrum[slot] = spectrum[slot] * gain; });
#pragma unroll 1
  for (int plane = 0; plane < (MULTIPLE_PLANES ? a.transfers.count : 1); plane++) {
    if (a.transfers.table) {
      Fft::for_each_frequency(
          [&](int slot, int ky) { v[slot] = spectrum[slot] * look_up_transfer(a.transfers, ky, kx); });
    } else {
      Fft::for_each_frequency([&](int slot, int ky) {
        v[slot] = spectrum[slot] *
                  compute_phase_lag(a.transfers, ky, N, kx, a.grid_width).get_factor(a.transfers.planes[plane]);
      });
    }
    if (plane) __syncthreads();
    Fft::inverse(v, get_exchange_buffer(), {a.factors, a.factors});
    store_column(a.dst + plane * a.field_count * a.tiled_size + start, v, row_count);
  }
}
