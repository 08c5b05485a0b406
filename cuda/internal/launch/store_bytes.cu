// Copies bytes from the kernel arguments to memory. A CUDA graph stores its own copy of the arguments.
#include "sample.cuh"

struct Args {
  uint8_t* dst;
  long count;
  uint8_t bytes[4000];
};

extern "C" __global__ void store_bytes(const __grid_constant__ Args a) {
  for (int i = threadIdx.x; i < a.count; i += blockDim.x) a.dst[i] = a.bytes[i];
}
