// Deterministic reductions over warps, blocks and grids. The reduced type T is a struct whose fields all have the type
// T::Value, with `void add(const T&)` and `static T identity()`.
#pragma once
#include "sample.cuh"

template <class T>
INLINE T reduce_warp(T value) {
  using Word = typename T::Value;
  constexpr int WORDS = sizeof(T) / sizeof(Word);
#pragma unroll
  for (int distance = 16; distance; distance /= 2) {
    T other;
#pragma unroll
    for (int i = 0; i < WORDS; i++) ((Word*)&other)[i] = __shfl_xor_sync(~0u, ((Word*)&value)[i], distance);
    value.add(other);
  }
  return value;
}

// The first step of a block reduction. The block must pass a barrier before reduce_warp_results, and another before its
// next reduction.
template <class T>
INLINE void store_warp_result(T* warp_results, T value) {
  value = reduce_warp(value);
  if (threadIdx.x % 32 == 0) warp_results[threadIdx.x / 32] = value;
}

// The second step of a block reduction. Only the first warp calls it.
template <class T>
INLINE T reduce_warp_results(const T* warp_results) {
  return reduce_warp(threadIdx.x < blockDim.x / 32 ? warp_results[threadIdx.x] : T::identity());
}

// Reduces value over the block. The result is valid in the first warp.
template <class T>
INLINE T reduce_block(T value) {
  __shared__ T warp_results[32];
  __syncthreads();
  store_warp_result(warp_results, value);
  __syncthreads();
  return threadIdx.x < 32 ? reduce_warp_results(warp_results) : value;
}

// Reports whether this block is the last of its grid to call it. The writes of each block's first thread are then
// visible to it. *counter must be 0 at the launch, and is 0 again afterwards.
INLINE bool is_last_block(unsigned* counter) {
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(counter, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  return __syncthreads_or(is_last);
}

// A barrier for all the blocks of a cooperative launch.
struct GridBarrier {
  unsigned* arrival_count;
  unsigned generation;  // the number of barriers since *arrival_count was 0

  INLINE void wait() {
    const unsigned expected = ++generation * gridDim.x;
    __syncthreads();
    if (threadIdx.x == 0) {
#if __CUDA_ARCH__ >= 700
      unsigned observed;
      asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(arrival_count) : "memory");
      do asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(observed) : "l"(arrival_count) : "memory");
      while (int(observed - expected) < 0);
#else
      __threadfence();
      atomicAdd(arrival_count, 1);
      while (int(*(volatile unsigned*)arrival_count - expected) < 0) {}
      __threadfence();
#endif
    }
    __syncthreads();
  }
};
