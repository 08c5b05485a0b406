// Samples gradient magnitudes for the automatic thresholds, one segment of a row per warp. It writes -1 for a pixel
// that is outside the image, masked or not finite.
#include "sobel.cuh"

constexpr int THREADS = 256, SEGMENT_WIDTH = 32;

struct Args {
  EdgeInput input;
  COMPUTE* magnitudes;
  long segment_count;  // per frame
};

INLINE COMPUTE compute_magnitude(const EdgeInput& input, long frame, long y, long x) {
  long rows[APERTURE], columns[APERTURE];
#pragma unroll
  for (int k = 0; k < APERTURE; k++) {
    rows[k] = get_border_index_noinline(y + k - RADIUS, input.height, input.mode);
    columns[k] = get_border_index_noinline(x + k - RADIUS, input.width, input.mode);
  }
  Gradient<COMPUTE> strongest;
  for (long channel = 0; channel < input.channel_count; channel++) {
    COMPUTE smoothed[APERTURE], differenced[APERTURE];
#pragma unroll
    for (int i = 0; i < APERTURE; i++) {
      COMPUTE column[APERTURE];
#pragma unroll
      for (int j = 0; j < APERTURE; j++) {
        const bool outside = rows[j] == OUTSIDE || columns[i] == OUTSIDE;
        column[j] = outside ? COMPUTE(input.cval)
                            : widen_sample<COMPUTE>(input.src.at<IN>(frame, channel, rows[j], columns[i]));
      }
      smoothed[i] = apply_smoothing(column), differenced[i] = apply_difference(column);
    }
    const auto g = compute_gradient(smoothed, differenced, COMPUTE(input.rounding_bias));
    if (channel == 0) strongest = g;
    strongest.keep_strongest(g);
  }
  return strongest.magnitude;
}

extern "C" __global__ void __launch_bounds__(THREADS) edge_sample(const __grid_constant__ Args a) {
  const EdgeInput& input = a.input;
  const unsigned i = blockIdx.x * THREADS + threadIdx.x, frame = i / SEGMENT_WIDTH / unsigned(a.segment_count);
  const unsigned segment = i / SEGMENT_WIDTH - frame * a.segment_count;
  if (frame >= input.frame_count) return;
  const unsigned long segments_per_row = (input.width + SEGMENT_WIDTH - 1) / SEGMENT_WIDTH;
  long y = segment * 0xC13FA9A9u * (unsigned long)input.height >> 32;
  long x = segment * 0x91E10DA5u * segments_per_row >> 32;
  if (input.height * segments_per_row == a.segment_count)
    y = segment / unsigned(segments_per_row), x = segment % unsigned(segments_per_row);
  x = x * SEGMENT_WIDTH + i % SEGMENT_WIDTH;
  const bool valid = x < input.width && (!input.mask.data || input.is_window_valid(frame, y, x, RADIUS));
  const COMPUTE m = valid ? compute_magnitude(input, frame, y, x) : -1;
  a.magnitudes[i] = m - m == 0 ? m : -1;
}
