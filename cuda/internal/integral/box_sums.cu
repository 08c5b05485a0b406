// Computes the sums of boxes from a summed-area table, one box per thread.
#include "accumulator.cuh"

constexpr int THREADS = 256;

struct Corners {
  const void* data;
  long box_stride, axis_stride;

  template <class T>
  INLINE long get(long box, int axis) const {
    return *add_bytes((const T*)data, box * box_stride + axis * axis_stride);
  }
};

struct Args {
  const ENTRY* table;
  ENTRY* dst;
  unsigned long long* first_invalid;
  Corners start, stop;
  long box_count, dst_stride;
  long corner_offset;                          // added to a corner's coordinates to get the indices of its entry
  struct { long extent, stride; } axes[RANK];  // extents of the image, and strides of the table in bytes
};

extern "C" __global__ void __launch_bounds__(THREADS) box_sums(const __grid_constant__ Args a) {
  const long box = blockIdx.x * long(THREADS) + threadIdx.x;
  if (box >= a.box_count) return;
  long low[RANK], high[RANK];
  bool is_invalid = false, is_empty = false;
#pragma unroll
  for (int axis = 0; axis < RANK; axis++) {
    low[axis] = a.start.get<START>(box, axis);
    high[axis] = a.stop.get<STOP>(box, axis);
    is_invalid |= low[axis] < 0 || low[axis] > high[axis] || high[axis] > a.axes[axis].extent;
    is_empty |= low[axis] == high[axis];
  }
  if (is_invalid) atomicMin(a.first_invalid, (unsigned long long)box);
  Sum sum = 0;
  for (int i = 0; i < 1 << RANK && !is_invalid && !is_empty; i++) {
    const int low_mask = i ^ i >> 1;  // a Gray code, so that the signs alternate
    long offset = 0;
    bool is_inside = true;
#pragma unroll
    for (int axis = 0; axis < RANK; axis++) {
      const long corner = low_mask >> axis & 1 ? low[axis] : high[axis];
      is_inside &= corner > 0;
      offset += (corner + a.corner_offset) * a.axes[axis].stride;
    }
    const Sum entry = is_inside ? widen_sample<Sum>(*add_bytes(a.table, offset)) : 0;
    sum = i % 2 ? sum - entry : sum + entry;
  }
  store_sum(*add_bytes(a.dst, box * a.dst_stride), sum);
}
