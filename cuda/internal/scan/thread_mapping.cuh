// Maps the lines of a row-major array to threads, one chunk of adjacent samples per thread.
//
// If GROUP is 1, adjacent threads have adjacent lines and access global memory directly. Otherwise they have adjacent
// chunks of one line, and each GROUP threads load and store their chunks together, through shared memory.
#pragma once
#include "chunk.cuh"
#include "divisor.cuh"

constexpr bool ALONG_LINE = GROUP > 1;

struct ChunkLayout {
  const IN* src;
  OUT* dst;
  long line_count, length, inner;
  int tile_count;  // blocks along a line
  int lane_count, chunk_count;  // lines per block, and chunks per line and block
  int halo;  // read-only chunks at each end of a block
  int reversed;  // whether blocks start at the end of the array, which the previous launch left in the L2 cache
  Divisor block_divisor, thread_divisor;  // the extents of the faster-varying block index and thread index
  Divisor inner_divisor;  // divides by inner; zero if line_count >= 2^31
};

// The position of a thread's chunk.
struct ChunkPosition {
  long first_line, origin;  // the block's first line, and its first position on each line
  int tile, last_chunk;  // the block's index along the lines, and the index of its last used chunk
  int remaining_length;  // samples from origin to the end of the line, capped at 2^30
  int lane, chunk;  // the thread's line and chunk within the block
  int io_offset;  // from origin to the first of the CHUNK samples, GROUP apart, that the thread loads and stores
  bool is_active;  // whether the thread has a line
  long line, base;  // the index of that line, and the offset of its first sample

  INLINE ChunkPosition(const ChunkLayout& a) {
    unsigned block_slow = a.reversed ? gridDim.x - 1 - blockIdx.x : blockIdx.x, slow = threadIdx.x;
    const unsigned block_fast = a.block_divisor.divide_in_place(block_slow);
    const unsigned fast = a.thread_divisor.divide_in_place(slow);
    tile = ALONG_LINE ? block_fast : block_slow;
    first_line = long(ALONG_LINE ? block_slow : block_fast) * a.lane_count;
    origin = long(tile) * ((a.chunk_count - 2 * a.halo) * CHUNK) - a.halo * CHUNK;
    remaining_length = min(a.length - origin, 1L << 30);
    last_chunk = min(a.chunk_count - 1, int(unsigned(remaining_length - 1) / CHUNK) + a.halo);
    lane = ALONG_LINE ? slow : fast;
    chunk = ALONG_LINE ? fast : slow;
    io_offset = chunk * CHUNK - threadIdx.x % GROUP * (CHUNK - 1);
    line = first_line + lane;
    is_active = line < a.line_count && lane < a.lane_count && chunk < a.chunk_count;
    const long outer = CONTIGUOUS ? line : a.inner_divisor.value ? a.inner_divisor.divide(line) : line / a.inner;
    base = line + outer * ((a.length - 1) * (CONTIGUOUS ? 1 : a.inner));
  }
};

INLINE long get_sample_stride(const ChunkLayout& a) { return CONTIGUOUS ? 1 : a.inner; }

// A thread's j-th sample is staged at get_staging_address<T>()[get_padded_index<T>(j * GROUP)].
template <class T>
INLINE T* get_staging_address() {
  return reinterpret_cast<T*>(shared_memory) +
         get_padded_index<T>(threadIdx.x / GROUP * GROUP * CHUNK + threadIdx.x % GROUP);
}

// Exchanges the loaded samples within each group, so that x becomes the thread's own chunk.
template <class T>
INLINE void transpose_to_chunks(T (&x)[CHUNK]) {
  if (ALONG_LINE) {
#pragma unroll
    for (int j = 0; j < CHUNK; j++) get_staging_address<T>()[get_padded_index<T>(j * GROUP)] = x[j];
    __syncwarp();
    read_chunk(x, reinterpret_cast<T*>(shared_memory), threadIdx.x);
  }
}

// Loads the thread's samples, GROUP apart. Samples beyond the end of the line are zero.
template <class T>
INLINE void load_samples(T (&x)[CHUNK], const ChunkLayout& a, const ChunkPosition& p) {
  const IN* src = a.src + p.base + (p.origin + p.io_offset) * get_sample_stride(a);
  const int remaining = p.is_active ? p.remaining_length - p.io_offset : 0;
  IN raw[CHUNK];
  if (remaining > (CHUNK - 1) * GROUP) {
#pragma unroll
    for (int j = 0; j < CHUNK; j++, src += GROUP * get_sample_stride(a)) raw[j] = *src;
  } else {
#pragma unroll
    for (int j = 0; j < CHUNK; j++, src += GROUP * get_sample_stride(a)) raw[j] = j * GROUP < remaining ? *src : IN();
  }
#pragma unroll
  for (int j = 0; j < CHUNK; j++) x[j] = widen_sample<T>(raw[j]);
}

// Stores each thread's chunk, unless it is part of the halo. convert(OUT&, T) converts one sample.
template <class T, class Convert>
INLINE void store_chunks(T (&y)[CHUNK], const ChunkLayout& a, const ChunkPosition& p, Convert convert) {
  if (ALONG_LINE) {
    write_chunk(reinterpret_cast<T*>(shared_memory), threadIdx.x, y);
    __syncwarp();
#pragma unroll
    for (int j = 0; j < CHUNK; j++) y[j] = get_staging_address<T>()[get_padded_index<T>(j * GROUP)];
  }
  const int skipped = a.halo * CHUNK - p.io_offset;
  const int remaining = min(p.remaining_length, (a.chunk_count - a.halo) * CHUNK) - p.io_offset;
  if (!p.is_active || remaining <= 0 || skipped > (CHUNK - 1) * GROUP) return;
  OUT* dst = a.dst + p.base + (p.origin + p.io_offset) * get_sample_stride(a);
  if (skipped <= 0 && remaining > (CHUNK - 1) * GROUP) {
#pragma unroll
    for (int j = 0; j < CHUNK; j++, dst += GROUP * get_sample_stride(a)) convert(*dst, y[j]);
    return;
  }
#pragma unroll
  for (int j = 0; j < CHUNK; j++, dst += GROUP * get_sample_stride(a)) {
    if (unsigned(j * GROUP - skipped) < unsigned(remaining - skipped)) convert(*dst, y[j]);
  }
}

// Returns the first byte of shared memory after the staging buffer for samples of type T.
template <class T>
INLINE unsigned char* get_memory_after_staging() {
  return shared_memory + (ALONG_LINE ? get_padded_index<T>(blockDim.x * CHUNK) * sizeof(T) : 0);
}
