// A block's part of an array of shape (outer, position, inner), for filtering along positions with any kernel length.
//
// A block covers line_count outer indices, chunk_count * CHUNK positions and LANES inner indices. Each thread computes
// CHUNK consecutive positions of one line, from samples that the block has staged in shared memory.
#pragma once
#include "axis_pass.cuh"
#include "divisor.cuh"

constexpr int CHUNK = 16;

struct LineLayout {
  PassArrays arrays;
  long outer, src_length, length, inner;
  long left, width;  // of the window
  Divisor tile_count, lane_group_count, chunk_count;
  int line_count;
  int line_pitch;  // samples of shared memory per outer index
  int mode;
};

// Returns the index of position i in shared memory. Padding after each chunk avoids bank conflicts.
INLINE constexpr int get_slot(unsigned i) { return (i + i / CHUNK) * LANES; }

// A transfer copies CHUNK positions, IO_STRIDE apart, between global and shared memory. With few lanes the transfers of
// adjacent threads are interleaved, so that their accesses coalesce.
constexpr int IO_STRIDE = LANES < 8 ? CHUNK : 1;

// Returns the first position of the transfer with the given index.
INLINE int get_transfer_start(unsigned transfer) {
  return transfer / IO_STRIDE * IO_STRIDE * CHUNK + transfer % IO_STRIDE;
}

// Returns the byte stride between positions. If PACKED it is a constant, which saves an addition per load and store.
template <class T>
INLINE long get_byte_stride(const StridedArray<T>& array) { return PACKED ? LANES * sizeof(T) : array.stride[1]; }

// Calls f(j) for each j < CHUNK for which first + j * IO_STRIDE is in [0, count). Most transfers need only one test.
template <class F>
INLINE void for_each_inside(int first, int count, F f) {
  if (first >= 0 && first + (CHUNK - 1) * IO_STRIDE < count) {
#pragma unroll
    for (int j = 0; j < CHUNK; j++) f(j);
  } else {
#pragma unroll
    for (int j = 0; j < CHUNK; j++) {
      if (unsigned(first + j * IO_STRIDE) < unsigned(count)) f(j);
    }
  }
}

struct LineThread {
  const LineLayout& a;
  long outer, inner;
  long start;  // the block's first output position
  unsigned tile, line;
  int chunk;
  bool is_active;
  COMPUTE* staged;  // position 0 of the line in shared memory

  INLINE LineThread(const LineLayout& a, COMPUTE* shared, unsigned block = blockIdx.x) : a(a) {
    const unsigned lane = threadIdx.x % LANES;
    line = threadIdx.x / LANES;
    chunk = a.chunk_count.divide_in_place(line);
    inner = long(a.lane_group_count.divide_in_place(block)) * LANES + lane;
    tile = a.tile_count.divide_in_place(block);
    start = long(tile) * (a.chunk_count.value * CHUNK);
    outer = long(block) * a.line_count + line;
    is_active = outer < a.outer && inner < a.inner;
    staged = shared + line * a.line_pitch + lane;
  }

  // Returns the number of output positions of the block.
  INLINE int count_outputs() const { return int(min(a.length - start, long(a.chunk_count.value * CHUNK))); }

  INLINE bool has_outputs() const { return is_active && chunk * CHUNK < count_outputs(); }

  // Copies `count` samples to position `to` of shared memory, a multiple of CHUNK. The first sample is `offset`
  // positions after the start of the block's first window.
  INLINE void stage_samples(unsigned to, long offset, int count) const {
    if (!is_active) return;
    const long first = start - a.left + offset, stride = get_byte_stride(a.arrays.src);
    const IN* const src = a.arrays.src.at(outer, 0, inner, 0);
    const int begin = int(min(max(-first, 0L), long(count)));
    const int end = int(min(max(a.src_length - first, long(begin)), long(count)));
    for (int transfer = chunk; get_transfer_start(transfer) < end; transfer += a.chunk_count.value) {
      const int i = get_transfer_start(transfer);
      const IN* const source = add_bytes(src, (first + i) * stride);
      COMPUTE* const slots = staged + get_slot(to + i);
      COMPUTE x[CHUNK] = {};
      for_each_inside(i - begin, end - begin,
                      [&](int j) { x[j] = load_sample(add_bytes(source, j * IO_STRIDE * stride)); });
      for_each_inside(i - begin, end - begin, [&](int j) { slots[get_slot(j * IO_STRIDE)] = x[j]; });
    }
    constexpr int BATCH = 4;  // border loads in flight
    const int border_count = count - (end - begin);
#pragma unroll 1
    for (int k = chunk * BATCH; k < border_count; k += a.chunk_count.value * BATCH) {
      const auto get_position = [&](int b) { return k + b < begin ? k + b : k + b + (end - begin); };
      COMPUTE x[BATCH];
#pragma unroll
      for (int b = 0; b < BATCH; b++) {
        const long index = get_border_index(first + get_position(b), a.src_length, a.mode);
        x[b] = COMPUTE(a.arrays.cval);
        if (index != OUTSIDE) x[b] = load_sample(add_bytes(src, index * stride));
      }
#pragma unroll
      for (int b = 0; b < BATCH; b++) {
        if (k + b < border_count) staged[get_slot(to + get_position(b))] = x[b];
      }
    }
  }

  // Stores the thread's outputs. All threads of the block must call it.
  INLINE void store_outputs(const COMPUTE (&out)[CHUNK]) const {
    if (IO_STRIDE > 1) {  // other threads store these outputs
      __syncthreads();
      if (has_outputs()) {
#pragma unroll
        for (int j = 0; j < CHUNK; j++) staged[get_slot(chunk * CHUNK) + get_slot(j)] = out[j];
      }
      __syncthreads();
    }
    if (!is_active) return;
    const PassArrays& io = a.arrays;
    const int count = count_outputs();
    for (int transfer = chunk; get_transfer_start(transfer) < count; transfer += a.chunk_count.value) {
      const int i = get_transfer_start(transfer);
      OUT* const dst = io.dst.at(outer, start + i, inner, 0);
      const COMPUTE* const accumulator = io.accumulator.at(outer, start + i, inner, 0);
      const COMPUTE* const slots = staged + get_slot(i);
      for_each_inside(i, count, [&](int j) {
        const int k = j * IO_STRIDE;
        const COMPUTE result = IO_STRIDE > 1 ? slots[get_slot(k)] : out[j];
        *add_bytes(dst, k * get_byte_stride(io.dst)) =
            combine_result(result, io.steps, add_bytes(accumulator, k * get_byte_stride(io.accumulator)));
      });
      if (IO_STRIDE == 1) break;
    }
  }
};
