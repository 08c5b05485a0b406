// Selects layers from a scene's field, and transforms their rows into tiles. A block reads its rows of the scene once
// for all its layers, and skips the layers that have no pixels in those rows.
#include "fused_fft.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS) layer_rows(const __grid_constant__ Args a) {
  const int top = blockIdx.x / a.blocks_per_row_group * LINES, y = top + Fft::get_line();
  const int width = y < a.height ? a.width : 0;
  const auto overlaps_rows = [&](const LayerSlot& s) {
    return top + LINES > s.first_row && top < s.first_row + s.row_count;
  };
  int slot_index = blockIdx.x % a.blocks_per_row_group;
  while (slot_index < a.field_count && !overlaps_rows(a.layer_slots[slot_index])) slot_index += a.blocks_per_row_group;
  if (slot_index >= a.field_count) return;

  const FactorTables<F> factors = copy_twiddles_to_shared(a);
  const Z* const source = a.src + long(y) * a.width;
  const int* const layer_indices = a.layers + long(y) * a.width;
  int layers[Fft::SLOTS];
  F amplitudes[Fft::SLOTS];
  Fft::for_each_sample([&](int slot, int x) {
    const bool is_inside = may_be_nonzero(slot) && x < width;
    layers[slot] = is_inside ? layer_indices[x] : -1;
    if (IS_PAIRED) amplitudes[slot] = is_inside ? source[x].re : 0;
  });
#pragma unroll 1
  for (; slot_index < a.field_count; slot_index += a.blocks_per_row_group) {
    const LayerSlot& s = a.layer_slots[slot_index];
    if (!overlaps_rows(s)) continue;
    Fft::Values v;
    Fft::for_each_sample([&](int slot, int x) {
      const auto is_in_layer = [&](int layer) { return may_be_nonzero(slot) && layers[slot] == layer; };
      if (IS_PAIRED) {
        v[slot] = {is_in_layer(s.layer) ? amplitudes[slot] : 0, is_in_layer(s.paired_layer) ? amplitudes[slot] : 0};
      } else {
        v[slot] = is_in_layer(s.layer) ? source[x] : Z{};
      }
    });
    __syncthreads();
    Fft::forward(v, get_exchange_buffer(), factors);
    if (width) store_row(a.dst + slot_index * a.tiled_size + get_row_offset(y), v);
  }
}
