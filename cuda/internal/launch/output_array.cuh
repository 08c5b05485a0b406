// A contiguous output array whose sample type is known only at run time.
#pragma once
#include "sample.cuh"

struct OutputArray {
  void* data;
  long dtype;  // UINT8, UINT16, or the DType of F

  template <class F>
  INLINE void store(long i, F x) const {
    switch (int(dtype)) {
      case UINT8: return narrow_sample(((uint8_t*)data)[i], x);
      case UINT16: return narrow_sample(((uint16_t*)data)[i], x);
      default: ((F*)data)[i] = x;
    }
  }
};
