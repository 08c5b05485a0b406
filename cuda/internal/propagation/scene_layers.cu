// Writes the layer index of each hologram pixel, or -1 if its depth is not finite, and finds each layer's RowBounds. A
// block extends the bounds of each layer that it contains to its band of rows. A cache skips most repeated updates.
#include "image.cuh"
#include "resampler.cuh"

constexpr int BAND = 16, THREADS = 256;  // the rows and columns of a block

struct RowBounds {
  int first_from_end, end;
};

struct Args {
  int* layers;
  RowBounds* row_bounds;
  Image depth;
  Resampler resamplers[2];  // along y and x
  double origin, scale, last_layer;
};

INLINE void update_max(int* x, int value) {
  if (__ldcg(x) < value) atomicMax(x, value);
}

extern "C" __global__ void __launch_bounds__(THREADS) scene_layers(const __grid_constant__ Args a) {
  constexpr int CACHE_SIZE = 1024;
  __shared__ int updated_layers[CACHE_SIZE];
  for (int i = threadIdx.x; i < CACHE_SIZE; i += THREADS) updated_layers[i] = -1;
  __syncthreads();
  const Resampler &along_y = a.resamplers[0], &along_x = a.resamplers[1];
  const unsigned blocks_per_band = (along_x.dst_length + THREADS - 1) / THREADS;
  const long top = long(blockIdx.x / blocks_per_band) * BAND, end = min(top + BAND, along_y.dst_length);
  const long x = blockIdx.x % blocks_per_band * long(THREADS) + threadIdx.x;
  if (x >= along_x.dst_length) return;
  const long column = along_x.get_nearest_index(x);
  int previous = -1;
  for (long y = top; y < end; y++) {
    const double depth = a.depth.at<double>(along_y.get_nearest_index(y), column);
    const int layer = depth - depth == 0 ? int(min(max(fma(depth - a.origin, a.scale, 0.5), 0.0), a.last_layer)) : -1;
    a.layers[y * along_x.dst_length + x] = layer;
    if (layer >= 0 && layer != previous && atomicExch(&updated_layers[layer % CACHE_SIZE], layer) != layer) {
      update_max(&a.row_bounds[layer].first_from_end, along_y.dst_length - top);
      update_max(&a.row_bounds[layer].end, end);
    }
    previous = layer;
  }
}
