// The code that the phase retrieval kernels share. Package internal/op/retrieval documents the methods, the metric sums
// and the constants. REAL is the compute type.
#pragma once
#include "fast_math.cuh"
#include "reduce.cuh"

using F = REAL;
using Z = Complex<F>;

enum Method { GS = 1, RAAR, WEIGHTED_GS, MRAF };
constexpr F TWILIGHT_DARK = 3.333e-4, TWILIGHT_LIGHT = 0.1, MIN_AMPLITUDE = 1e-12, PHASE_EPSILON = 1e-18;
constexpr F MAX_RATIO = 1e6, MIN_WEIGHT = 1e-6, FREE_AMPLITUDE = -1;
constexpr F STEP_DECREASE = 0.7, STEP_INCREASE = 1.3, MIN_STEP = 0.01, MAX_STEP = 2;

// Returns the number with the given amplitude and the phase of z.
INLINE Z impose_amplitude(Z z, F amplitude) {
  z.re += PHASE_EPSILON;
  return z * (amplitude * fast_rsqrt(max(squared_magnitude(z), PHASE_EPSILON * PHASE_EPSILON)));
}

// The L2 cache evicts the data of load_streaming and store_streaming first, so that it keeps the field.
template <class Part> struct PairOf { using Type = float2; };
template <> struct PairOf<double> { using Type = double2; };
using Pair = PairOf<F>::Type;

INLINE Z load_streaming(const Z* p) {
  const Pair z = __ldcs((const Pair*)p);
  return {z.x, z.y};
}

INLINE void store_streaming(Z* p, Z z) { __stcs((Pair*)p, Pair{z.re, z.im}); }

struct MetricSums {
  using Value = F;
  F signal_power, min_ratio, max_ratio, residual_square_sum, residual_target_sum, twilight, weight_square_sum;

  static INLINE MetricSums identity() { return {0, F(3e38)}; }

  INLINE void add(const MetricSums& t) {
    signal_power += t.signal_power, min_ratio = min(min_ratio, t.min_ratio), max_ratio = max(max_ratio, t.max_ratio);
    residual_square_sum += t.residual_square_sum, residual_target_sum += t.residual_target_sum;
    twilight += t.twilight, weight_square_sum += t.weight_square_sum;
  }
};

struct alignas(2 * sizeof(F)) Weight {
  F value, step;
};

// MetricSums as the host reads them.
struct HostMetricSums {
  double signal_power, min_ratio, max_ratio, residual_square_sum, residual_target_sum, twilight, weight_square_sum;
};

constexpr int METRIC_SUM_COUNT = sizeof(MetricSums) / sizeof(F), MAX_BATCH_ITERATIONS = 256;

// The state that one iteration passes to the next and to the host.
struct SolverState {
  double efficiency, rescale;  // of the latest iteration; rescale restores the sum of the squared weights
  unsigned counter, stopped;
  long iteration_count;
  double metric_sums[MAX_BATCH_ITERATIONS][METRIC_SUM_COUNT];  // HostMetricSums, by iteration - first_iteration

  INLINE void reset() { efficiency = rescale = 1, counter = stopped = 0, iteration_count = 0; }
};

// The arguments of the far-field update. The first four arrays have one value per far-field pixel.
struct FarFieldArgs {
  const F* amplitude;
  F* intensity;
  Weight* weights;
  Z* history;
  MetricSums* partial_sums;
  SolverState* state;
  const double* beta;  // indexed by iteration - first_iteration
  double total_power, inverse_target_max, target_square_sum, tolerance, exponent, mixing;
  long first_iteration, first_recorded, last_unfrozen, final_iteration;

  // Reduces `count` partial sums and records the iteration in *state. All threads of one block must call it.
  INLINE void finish_iteration(long iteration, int count) const {
    MetricSums t = MetricSums::identity();
    for (int i = threadIdx.x; i < count; i += blockDim.x) t.add(partial_sums[i]);
    t = reduce_block(t);
    if (threadIdx.x) return;
    auto& row = *(HostMetricSums*)(state->metric_sums[0] + METRIC_SUM_COUNT * (iteration - first_iteration));
    row.signal_power = t.signal_power, row.min_ratio = t.min_ratio, row.max_ratio = t.max_ratio;
    row.residual_square_sum = t.residual_square_sum, row.residual_target_sum = t.residual_target_sum;
    row.twilight = t.twilight;
    const double efficiency = t.signal_power / total_power, change = efficiency - state->efficiency;
    const double bound = tolerance * efficiency * (1 - 1e-9);  // the margin makes the host agree, whatever its rounding
    state->efficiency = efficiency;
    state->rescale = t.weight_square_sum > 0 ? sqrt(total_power / t.weight_square_sum) : 1;
    state->iteration_count = iteration + 1 - first_iteration;
    state->stopped =
        bound > 0 &&
        (t.residual_square_sum - 2 * change * t.residual_target_sum) / target_square_sum + change * change <=
            bound * bound;
  }
};

// Accumulates the metrics of one thread's far-field pixels, and applies a method to them.
template <int METHOD_ID>
struct FarFieldUpdate {
  const F* __restrict__ amplitudes;
  Weight* __restrict__ weights;
  Z* __restrict__ history;
  const F efficiency, inverse_efficiency, inverse_target_max, parameter, rescale, max_step;
  const bool is_first, is_last_unfrozen, is_frozen;
  MetricSums sums = MetricSums::identity();

  // Pixel indices are relative to `origin`.
  INLINE FarFieldUpdate(const FarFieldArgs& f, long iteration, long origin = 0)
      : amplitudes(f.amplitude + origin),
        weights(f.weights + origin),
        history(f.history + origin),
        efficiency(f.state->efficiency),
        inverse_efficiency(iteration == 1 ? 1 : fast_reciprocal(max(efficiency, MIN_AMPLITUDE))),
        inverse_target_max(f.inverse_target_max),
        parameter(METHOD_ID == RAAR   ? f.beta[iteration - f.first_iteration]
                  : METHOD_ID == MRAF ? f.mixing
                                      : -f.exponent / 2),
        rescale(f.state->rescale),
        max_step(iteration == 1 ? 1 : MAX_STEP),
        is_first(iteration == 0),
        is_last_unfrozen(iteration == f.last_unfrozen),
        is_frozen(iteration > f.last_unfrozen) {}

  // Adds pixel i to sums, and returns whether its target amplitude is positive.
  INLINE bool accumulate_metrics(Z u, long i) {
    const F amplitude = __ldg(amplitudes + i);
    const bool is_free = METHOD_ID == MRAF && amplitude < 0;
    const F intensity = is_free ? 0 : squared_magnitude(u), target = is_free ? 0 : amplitude * amplitude;
    const F ratio = intensity * fast_reciprocal(target), d = intensity - efficiency * target;
    F excess = intensity * inverse_target_max - TWILIGHT_DARK;
    if (amplitude > 0) {
      sums.signal_power += intensity;
      sums.min_ratio = min(sums.min_ratio, ratio), sums.max_ratio = max(sums.max_ratio, ratio);
      excess = fabs(ratio - 1) * (TWILIGHT_DARK / TWILIGHT_LIGHT) - TWILIGHT_DARK;
    }
    sums.residual_square_sum += d * d, sums.residual_target_sum += d * target, sums.twilight += max(excess, F(0));
    return amplitude > 0;
  }

  // Returns the value of pixel i that is propagated back to the modulator.
  INLINE Z apply_method(Z u, long i) {
    if constexpr (METHOD_ID == WEIGHTED_GS) return update_weight(u, i);
    const F amplitude = __ldg(amplitudes + i);
    if constexpr (METHOD_ID == MRAF)
      return amplitude < 0 ? u * (1 - parameter) : impose_amplitude(u, amplitude * parameter);
    if constexpr (METHOD_ID == RAAR) {
      const Z reflected = u + u - (is_first ? u : load_streaming(history + i));
      const Z z = u + (impose_amplitude(reflected, amplitude) - reflected) * parameter;
      store_streaming(history + i, z);
      return z;
    }
    return impose_amplitude(u, amplitude);
  }

  INLINE Z operator()(Z u, long i) {
    accumulate_metrics(u, i);
    return apply_method(u, i);
  }

 private:
  INLINE Z update_weight(Z u, long i) {
    const F amplitude = __ldcg(amplitudes + i);  // a separate load, or accumulate_metrics would keep its values live
    const bool is_signal = amplitude > 0;        // other pixels access no memory
    Weight w = {amplitude, MAX_STEP};
    if (is_signal && !is_first) w = weights[i];
    const F ratio = squared_magnitude(u * fast_reciprocal(max(amplitude, MIN_AMPLITUDE))) * inverse_efficiency;
    const F deviation = ratio - 1;
    const F step =
        min(max(fabs(w.step) * (deviation * w.step < 0 ? STEP_DECREASE : STEP_INCREASE), MIN_STEP), max_step);
    const F factor = rescale * fast_pow(min(max(ratio, 1 / MAX_RATIO), MAX_RATIO), step * parameter);
    if (!is_first) w = {max(w.value * factor, amplitude * MIN_WEIGHT), deviation < 0 ? -step : step};
    if (is_signal) weights[i] = w;
    if (is_signal && is_frozen) u = history[i];
    if (is_signal && is_last_unfrozen) history[i] = u;
    sums.weight_square_sum += w.value * w.value;
    return impose_amplitude(u, w.value);
  }
};

// The modulator plane. Its arrays are row-major.
struct Modulator {
  Z* field;         // a field with the recorded phase, or with the initial phase
  const F* source;  // the source amplitude, or null if it is uniform_amplitude everywhere
  double uniform_amplitude;
  long height, width;
};

// The layout of the far-field arrays: consecutive column batches of batch_width adjacent columns.
struct FarFieldLayout {
  long height, width, batch_width;

  // Returns the index of pixel (y, x) of the centred (fftshift) image.
  INLINE long get_index(long y, long x) const {
    y += y < height / 2 ? height - height / 2 : -(height / 2);
    x += x < width / 2 ? width - width / 2 : -(width / 2);
    if (batch_width == width) return y * width + x;
    const unsigned column_batch = unsigned(x) / unsigned(batch_width);
    return (column_batch * height + y) * batch_width + (x - column_batch * batch_width);
  }
};
