// The stages of edge detection that process each pixel independently.
#include "edge_input.cuh"

enum Stage { APPLY_MASK, NORMALIZE_BLUR, SUPPRESS };

constexpr int THREADS = 256;
constexpr int ROWS = 8;  // pixels of one column per thread

struct Args {
  EdgeInput input;
  Frames dst, first, second;
  double constants[2];
};

INLINE COMPUTE apply_mask(const Args& a, long frame, long channel, long y, long x) {
  const bool valid = a.input.mask.at<uint8_t>(frame, channel, y, x);
  return valid ? widen_sample<COMPUTE>(a.input.src.at<IN>(frame, channel, y, x)) : 0;
}

// a.first and a.second are the factors of the weight. a.constants holds the weight's offset, and the relative
// difference below which the original sample is kept.
INLINE COMPUTE normalize_blur(const Args& a, long frame, long channel, long y, long x) {
  const auto at = [&](const Frames& array) { return array.at<COMPUTE>(frame, channel, y, x); };
  const COMPUTE original = widen_sample<COMPUTE>(a.input.src.at<IN>(frame, channel, y, x));
  const COMPUTE quotient = at(a.dst) / (COMPUTE(a.constants[0]) + at(a.first) * at(a.second));
  return fabs(quotient - original) < fabs(COMPUTE(a.constants[1]) * original) ? original : quotient;
}

// a.first is the angle. a.constants holds the angles at which the diagonal sector and the vertical sector begin.
INLINE COMPUTE suppress_non_maximum(const Args& a, long frame, long y, long x) {
  constexpr double PI = 3.141592653589793;
  const EdgeInput& input = a.input;
  const COMPUTE angle = a.first.at<COMPUTE>(frame, 0, y, x), half_turns = rint(angle * COMPUTE(1 / PI));
  const COMPUTE reduced_angle = fma(COMPUTE(COMPUTE(PI) - PI), half_turns, fma(-COMPUTE(PI), half_turns, angle));
  const int dy = fabs(reduced_angle) >= COMPUTE(a.constants[0]);
  const int dx = !(fabs(reduced_angle) <= COMPUTE(a.constants[1])) ? 0 : dy && reduced_angle < 0 ? -1 : 1;
  const auto at = [&](long y, long x) {
    return y >= 0 && y < input.height && x >= 0 && x < input.width ? input.src.at<COMPUTE>(frame, 0, y, x) : 0;
  };
  const COMPUTE m = at(y, x), before = at(y - dy, x - dx), after = at(y + dy, x + dx);
  return m > before && (dx && dy ? m > after : m >= after) ? m : 0;
}

extern "C" __global__ void __launch_bounds__(THREADS) edge_pixels(const __grid_constant__ Args a) {
  const EdgeInput& input = a.input;
  const long i = blockIdx.x * long(THREADS) + threadIdx.x, line = i / input.width, x = i - line * input.width;
  const long band_count = (input.height + ROWS - 1) / ROWS, plane = line / band_count;
  const long top = (line - plane * band_count) * ROWS;
  const long frame = plane / input.channel_count, channel = plane - frame * input.channel_count;
  if (frame >= input.frame_count) return;
  // All loads precede the first store, because the compiler cannot reorder them across a store that may alias.
  COMPUTE results[ROWS];
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    const long y = min(top + r, input.height - 1);
    if constexpr (STAGE == APPLY_MASK) results[r] = apply_mask(a, frame, channel, y, x);
    if constexpr (STAGE == NORMALIZE_BLUR) results[r] = normalize_blur(a, frame, channel, y, x);
    if constexpr (STAGE == SUPPRESS) results[r] = suppress_non_maximum(a, frame, y, x);
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++)
    if (top + r < input.height) a.dst.at<COMPUTE>(frame, channel, top + r, x) = results[r];
}
