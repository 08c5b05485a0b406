// Copies between two strided arrays of the same shape. Each thread copies BATCH_SIZE samples along the batched axis.
#include "sample.cuh"

constexpr int MAX_RANK = 48, THREADS = 256, BATCH_SIZE = 8;

struct Axis {
  long extent, dst_stride, src_stride;  // strides in bytes
  long step;                            // the increment along the batched axis per index of this axis
};

struct Args {
  char* dst;
  const char* src;
  long batch_count, rank;
  Axis batch;           // the samples within a batch; extent is that of the whole batched axis
  Axis axes[MAX_RANK];  // the axes that enumerate the batches, innermost first
};

struct Sample {
  WORD words[WORDS];
};

extern "C" __global__ void __launch_bounds__(THREADS) copy(const __grid_constant__ Args a) {
  const long batch = blockIdx.x * long(THREADS) + threadIdx.x;
  if (batch >= a.batch_count) return;
  char* dst = a.dst;
  const char* src = a.src;
  INDEX quotient = batch;
  long remaining = a.batch.extent;
  for (int axis = 0; axis < a.rank; axis++) {
    const INDEX outer = axis + 1 < a.rank ? quotient / INDEX(a.axes[axis].extent) : 0;
    const long index = quotient - outer * INDEX(a.axes[axis].extent);
    dst += index * a.axes[axis].dst_stride;
    src += index * a.axes[axis].src_stride;
    remaining -= index * a.axes[axis].step;
    quotient = outer;
  }
  Sample samples[BATCH_SIZE] = {};
#pragma unroll
  for (int i = 0; i < BATCH_SIZE; i++) {
    if (i * a.batch.step < remaining) samples[i] = *reinterpret_cast<const Sample*>(src + i * a.batch.src_stride);
  }
#pragma unroll
  for (int i = 0; i < BATCH_SIZE; i++) {
    if (i * a.batch.step < remaining) *reinterpret_cast<Sample*>(dst + i * a.batch.dst_stride) = samples[i];
  }
}
