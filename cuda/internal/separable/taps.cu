// Correlates along one axis with a kernel of any length.
#include "lines.cuh"

constexpr int MAX_WEIGHT_BYTES = 3584;

struct Args {
  LineLayout layout;
  const COMPUTE* global_weights;  // used if the weights do not fit in the kernel arguments
  long segment_length;            // taps that are staged at a time; a multiple of CHUNK
  COMPUTE weights[(GLOBAL_WEIGHTS ? 8 : MAX_WEIGHT_BYTES) / sizeof(COMPUTE)];
};

// Returns the operand of weight i: sample i, or sample i + 1 minus sample i if FORM is DIFFERENCES.
INLINE COMPUTE load_input(const COMPUTE* samples, int i) {
  return FORM == DIFFERENCES ? samples[get_slot(i + 1)] - samples[get_slot(i)] : samples[get_slot(i)];
}

// Adds up to CHUNK taps to the sums. x is a sliding window whose sample i is in x[i % CHUNK].
INLINE void add_taps(COMPUTE (&sums)[CHUNK], COMPUTE (&x)[CHUNK], const COMPUTE* samples, const COMPUTE* weights,
                     int count) {
  constexpr int VECTOR = 8 / sizeof(COMPUTE);
  Pack<COMPUTE, VECTOR> w;
#pragma unroll
  for (int k = 0; k < CHUNK; k++) {
    if (k >= count) break;
    if (k % VECTOR == 0) w = *reinterpret_cast<const Pack<COMPUTE, VECTOR>*>(weights + k);
    x[(k + CHUNK - 1) % CHUNK] = load_input(samples, k + CHUNK - 1);
#pragma unroll
    for (int j = 0; j < CHUNK; j++) sums[j] = fma(w.at[k % VECTOR], x[(k + j) % CHUNK], sums[j]);
  }
}

extern "C" __global__ void __launch_bounds__(512) taps(const __grid_constant__ Args a) {
  const LineThread t(a.layout, reinterpret_cast<COMPUTE*>(shared_memory));
  const COMPUTE* const chunk_samples = t.staged + get_slot(t.chunk * CHUNK);
  COMPUTE sums[CHUNK] = {};
  const int weight_count = int(a.layout.width) - (FORM == DIFFERENCES);
  for (int done = 0; done < weight_count; done += a.segment_length) {
    const int count = min(int(a.segment_length), weight_count - done);
    if (done > 0) __syncthreads();
    t.stage_samples(0, done, t.count_outputs() + count - 1 + (FORM == DIFFERENCES));
    __syncthreads();
    // Idle threads compute too, so that the control flow is uniform and the weights stay in uniform registers.
    const COMPUTE* const weights = (GLOBAL_WEIGHTS ? a.global_weights : a.weights) + done;
    COMPUTE x[CHUNK];
#pragma unroll
    for (int j = 0; j < CHUNK - 1; j++) x[j] = load_input(chunk_samples, j);
    const COMPUTE* samples = chunk_samples;
    int k = 0;
#pragma unroll 1
    for (; k + CHUNK <= count; k += CHUNK, samples += get_slot(CHUNK)) {
      add_taps(sums, x, samples, weights + k, CHUNK);
    }
    add_taps(sums, x, samples, weights + k, count - k);
  }
  t.store_outputs(sums);
}
