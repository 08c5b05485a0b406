// The CUDA implementation of the resampler of one axis of a scene.
#pragma once
#include "sample.cuh"

struct Resampler {
  long src_length, dst_length;

  INLINE long get_nearest_index(long index) const {
    return src_length == dst_length ? index : (2 * index + 1) * src_length / (2 * dst_length);
  }

  // Returns the mean of sample(j) under a triangle filter that is centred on output `index`.
  template <class F, class Sample>
  INLINE F interpolate(long index, Sample sample) const {
    if (src_length == dst_length) return sample(index);
    const double ratio = double(src_length) / dst_length, center = (index + 0.5) * ratio - 0.5;
    const double radius = max(ratio, 1.0);
    F sum = 0, weight_sum = 0;
    for (long j = max(long(floor(center - radius)) + 1, 0L); j < src_length && j < center + radius; j++) {
      const F weight = max(radius - fabs(j - center), 0.0);
      sum += weight * sample(j), weight_sum += weight;
    }
    return sum / weight_sum;
  }
};
