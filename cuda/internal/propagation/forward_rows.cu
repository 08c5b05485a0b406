// Zero-pads the rows of contiguous fields, and transforms them into tiles.
#include "fused_fft.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS) forward_rows(const __grid_constant__ Args a) {
  const LinePosition row(a.height);
  const int width = row.index < a.height ? a.width : 0;
  const Z* const src = a.src + (long(row.field) * a.height + row.index) * a.width;
  Fft::Values v;
  Fft::for_each_sample([&](int slot, int x) { v[slot] = may_be_nonzero(slot) && x < width ? src[x] : Z{}; });
  Fft::forward(v, get_exchange_buffer(), {a.factors, a.factors});
  if (width) store_row(a.dst + row.field * a.tiled_size + get_row_offset(row.index), v);
}
