// The array arguments of the edge kernels.
#pragma once
#include "border.cuh"

constexpr unsigned FULL_MASK = ~0u;
constexpr int BAND = 32;  // rows of a tile

// Not inlined, because it has many call sites and runs rarely.
__noinline__ __device__ long get_border_index_noinline(long i, long n, int mode) {
  return get_border_index(i, n, mode);
}

// An array with the axes (frame, channel, y, x).
struct Frames {
  char* data;      // null for an absent array
  long stride[4];  // in bytes

  template <class T>
  INLINE T& at(long frame, long channel, long y, long x) const {
    return *(T*)(data + frame * stride[0] + channel * stride[1] + y * stride[2] + x * stride[3]);
  }
};

struct EdgeInput {
  Frames src, mask;
  long frame_count, channel_count, height, width;
  double cval, rounding_bias;
  long mode;

  // Reports whether the mask is true at every pixel of the frame within `radius` of (y, x) along both axes.
  INLINE bool is_window_valid(long frame, long y, long x, int radius) const {
    bool valid = true;
    for (long row = max(y - radius, 0L); row < min(y + radius + 1, height); row++)
      for (long column = max(x - radius, 0L); column < min(x + radius + 1, width); column++)
        valid &= mask.at<uint8_t>(frame, 0, row, column) != 0;
    return valid;
  }
};
