// A real 2-D array whose sample type is known only at run time, for kernels that read it once.
#pragma once
#include "sample.cuh"

struct Image {
  const char* data;
  long stride_y, stride_x;  // in bytes
  long dtype;               // a DType

  template <class F>
  INLINE F at(long y, long x) const {
    const char* p = data + y * stride_y + x * stride_x;
    if (dtype == (sizeof(F) == 4 ? FLOAT32 : FLOAT64)) return *(const F*)p;  // no conversion stalls on this load
    switch (int(dtype)) {
      case BOOL: return widen_sample<F>(*(const bool_t*)p);
      case INT8: return *(const int8_t*)p;
      case UINT8: return *(const uint8_t*)p;
      case INT16: return *(const int16_t*)p;
      case UINT16: return *(const uint16_t*)p;
      case INT32: return *(const int32_t*)p;
      case UINT32: return *(const uint32_t*)p;
      case INT64: return *(const int64_t*)p;
      case UINT64: return *(const uint64_t*)p;
      case FLOAT16: return widen_sample<F>(*(const float16_t*)p);
      case FLOAT32: return *(const float*)p;
      default: return *(const double*)p;
    }
  }
};
