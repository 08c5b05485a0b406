// Copies the pixels of each plane's layer of a scene to a contiguous grid. Other samples are zeroed, unless
// keeps_others.
#include "pixels.cuh"
#include "transfer_function.cuh"

using Z = Complex<REAL>;

struct Args {
  Z* dst;
  const Z* field;
  const int* layers;
  long height, width, grid_height, grid_width, keeps_others;
  TransferBatch<REAL> transfers;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) layer_select(const __grid_constant__ Args a) {
  for_each_pixel(a.grid_height, a.grid_width, [&](long y, long x) {
    const int layer = y < a.height && x < a.width ? a.layers[y * a.width + x] : -1;
    for (int plane = 0; plane < a.transfers.count; plane++) {
      Z& z = a.dst[(plane * a.grid_height + y) * a.grid_width + x];
      if (layer == a.transfers.planes[plane].layer) {
        z = a.field[y * a.width + x];
      } else if (!a.keeps_others) {
        z = {};
      }
    }
  });
}
