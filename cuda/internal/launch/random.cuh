// The CUDA implementation of RandomPhase, a counter-based SplitMix64 generator.
#pragma once
#include "sample.cuh"

// Returns entry `index` of the table `key`, in turns in [0, 1).
INLINE float get_random_turns(uint64_t key, long index) {
  uint64_t z = key + uint64_t(index + 1) * 0x9e3779b97f4a7c15ul;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
  z = (z ^ z >> 27) * 0x94d049bb133111ebul;
  return float(int(z >> 40)) * 0x1p-24f;  // the last step of SplitMix64 does not change these bits
}
