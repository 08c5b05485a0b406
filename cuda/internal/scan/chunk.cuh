// Chunks of adjacent samples in shared memory.
#pragma once
#include "sample.cuh"

constexpr int CHUNK = 16;

// Returns the position of a sample in shared memory. 16 bytes of padding follow every 128, so that a warp has no bank
// conflicts, whether its threads access adjacent samples or adjacent chunks.
template <class T>
INLINE constexpr unsigned get_padded_index(unsigned index) {
  return index + index / (128 / sizeof(T)) * (16 / sizeof(T));
}

template <class T>
INLINE void read_chunk(T (&x)[CHUNK], const T* staged, unsigned chunk) {
  const auto pack = *reinterpret_cast<const Pack<T, CHUNK>*>(staged + get_padded_index<T>(chunk * CHUNK));
#pragma unroll
  for (int i = 0; i < CHUNK; i++) x[i] = pack.at[i];
}

template <class T>
INLINE void write_chunk(T* staged, unsigned chunk, const T (&x)[CHUNK]) {
  Pack<T, CHUNK> pack;
#pragma unroll
  for (int i = 0; i < CHUNK; i++) pack.at[i] = x[i];
  *reinterpret_cast<Pack<T, CHUNK>*>(staged + get_padded_index<T>(chunk * CHUNK)) = pack;
}
