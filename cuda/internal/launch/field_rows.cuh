// The rows of a stack of real or complex fields whose sample type is known only at run time.
#pragma once
#include "complex.cuh"
#include "image.cuh"

struct FieldRows {
  Image re, im;  // im.data is null if the fields are real
  long field_count, height, width;
  long packed_part_size;  // the size of a real part if the samples are complex and aligned for one load; otherwise 0

  template <class F>
  INLINE Complex<F> at(long row, long x) const {
    if (packed_part_size == sizeof(F)) return *(const Complex<F>*)(re.data + row * re.stride_y + x * re.stride_x);
    return {re.at<F>(row, x), im.data ? im.at<F>(row, x) : F(0)};
  }
};
