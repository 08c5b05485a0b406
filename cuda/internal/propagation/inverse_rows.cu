// Inverse-transforms the rows of tiled fields, and crops them into planes of contiguous fields.
#include "fused_fft.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS) inverse_rows(const __grid_constant__ Args a) {
  const LinePosition row(a.height);
  const int width = row.index < a.height ? a.width : 0;
  const Z* const src = a.src + row.field * a.tiled_size + get_row_offset(width ? row.index : 0);
  Fft::Values v;
  Fft::for_each_frequency([&](int slot, int k) { v[slot] = *get_frequency_address(src, slot, k); });
  Fft::inverse(v, get_exchange_buffer(), {a.factors, a.factors});
  if (a.merges_parts) {
    F* const dst = (F*)(a.dst + long(row.index) * a.width) + row.field;
    Fft::for_each_sample([&](int slot, int x) {
      if (may_be_nonzero(slot) && x < width) dst[2 * x] = v[slot].re;
    });
    return;
  }
  const unsigned plane = row.field / unsigned(a.field_count), field = row.field % unsigned(a.field_count);
  Z* const dst = a.dst + plane * a.plane_stride + (long(field) * a.height + row.index) * a.width;
  Fft::for_each_sample([&](int slot, int x) {
    if (may_be_nonzero(slot) && x < width) dst[x] = v[slot];
  });
}
