// One pass of a radix selection of two quantiles. Magnitudes are non-negative, so their bit patterns have the same
// order. Each block builds a histogram of the next digit over a chunk of a frame, and the last block to finish selects
// the digit.
#include "sample.cuh"

typedef unsigned long long Count;

constexpr int DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, KEY_BITS = 8 * sizeof(KEY) - 1;
constexpr KEY INFINITY_KEY = sizeof(KEY) == 4 ? 0xffUL << 23 : 0x7ffUL << 52;

struct Selection {
  Count counts[2][DIGITS], prefixes[2], ranks[2], blocks_done;
};

struct Args {
  const KEY* keys;
  Selection* selections;  // one per frame
  double* thresholds;
  long pixel_count, chunk_size, chunk_count;
  long remaining_bits;  // low bits of the result that are still unknown; above KEY_BITS to initialise
  double fractions[2];
  bool is_inclusive;
};

INLINE void select_digit(const Args& a, long frame, const Count* counts, int shift) {
  const int i = threadIdx.x;
  Selection& selection = a.selections[frame];
  long rank = selection.ranks[i];
  if (a.remaining_bits == KEY_BITS) {
    long total = 0;
    for (int digit = 0; digit < DIGITS; digit++) total += counts[digit];
    const double fractional_rank = a.fractions[i] * (total - 1);
    rank = a.is_inclusive ? ceil(fractional_rank) : fractional_rank;
  }
  int digit = 0;
  for (; digit < (1 << a.remaining_bits - shift) - 1 && rank >= long(counts[digit]); digit++) rank -= counts[digit];
  selection.ranks[i] = rank;
  KEY key = selection.prefixes[i] |= Count(digit) << shift;
  if (a.is_inclusive && key > 0) key--;
  a.thresholds[2 * frame + i] = sizeof(KEY) == 4 ? __uint_as_float(key) : __longlong_as_double(key);
}

extern "C" __global__ void __launch_bounds__(DIGITS) edge_quantile(const __grid_constant__ Args a) {
  __shared__ unsigned block_counts[2][DIGITS];
  __shared__ Count totals[2][DIGITS];
  const long frame = blockIdx.x / a.chunk_count, start = blockIdx.x % a.chunk_count * a.chunk_size;
  const int digit = threadIdx.x, shift = max(a.remaining_bits - DIGIT_BITS, 0L);
  Selection& selection = a.selections[frame];
  if (a.remaining_bits > KEY_BITS) {
    selection.counts[0][digit] = selection.counts[1][digit] = selection.prefixes[digit % 2] = selection.blocks_done = 0;
    return;
  }

  const KEY prefixes[2] = {KEY(selection.prefixes[0]), KEY(selection.prefixes[1])}, span = KEY(1) << a.remaining_bits;
  block_counts[0][digit] = block_counts[1][digit] = 0;
  __syncthreads();
  const KEY* keys = a.keys + frame * a.pixel_count + start;
  const int length = min(a.chunk_size, a.pixel_count - start);
#pragma unroll 8
  for (int k = threadIdx.x; k < length; k += DIGITS) {
    const KEY key = __ldg(keys + k);
    const int i = KEY(key - prefixes[0]) >= span;  // histogram 0 serves both quantiles while their prefixes are equal
    const KEY suffix = key - (i ? prefixes[1] : prefixes[0]);
    if (key <= INFINITY_KEY && suffix < span) atomicAdd(&block_counts[i][suffix >> shift], 1);
  }
  __syncthreads();
  for (int i = 0; i < 2; i++)
    if (block_counts[i][digit]) atomicAdd(&selection.counts[i][digit], Count(block_counts[i][digit]));
  __threadfence();
  __syncthreads();
  if (!__syncthreads_or(digit == 0 && atomicAdd(&selection.blocks_done, Count(1)) == a.chunk_count - 1)) return;

  __threadfence();
  for (int i = 0; i < 2; i++) totals[i][digit] = atomicExch(&selection.counts[i][digit], Count(0));
  selection.blocks_done = 0;
  __syncthreads();
  if (threadIdx.x < 2) select_digit(a, frame, totals[prefixes[0] == prefixes[1] ? 0 : threadIdx.x], shift);
}
