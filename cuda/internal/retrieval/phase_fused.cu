// Runs a batch of phase retrieval iterations in one cooperative launch.
//
// The field is stored only in its row-transformed form. The row pass completes the inverse FFT, applies the source
// amplitude and starts the forward FFT; the column pass does the same for the far field. The field is stored in row
// batches of LINES rows, as [row batch][x][row], so both passes access whole tiles of LINES x LINES values, in place.
#include "fft.cuh"
#include "retrieval.cuh"

using AlongX = LineFft<F, RADICES_X, LINES, THREADS>;
using AlongY = LineFft<F, RADICES_Y, LINES, THREADS>;
constexpr int WIDTH = AlongX::N, HEIGHT = AlongY::N, COLUMN_BATCH_COUNT = (WIDTH + LINES - 1) / LINES;

struct Args {
  Z* field;
  const Z *factors_x, *factors_y;
  Modulator modulator;
  FarFieldArgs far_field;
  long last_iteration;
};

INLINE void run_row_pass(const Args& a, int row_batch, int iteration, Z* exchange, FactorTables<F> factors) {
  const Modulator& m = a.modulator;
  const int y = row_batch * LINES + AlongX::get_line(), width = PADDED ? (y < m.height ? int(m.width) : 0) : WIDTH;
  const int origin = y * (PADDED ? int(m.width) : WIDTH) + AlongX::get_base_index();
  const auto is_inside = [&](int x) { return !PADDED || x < width; };
  Z* const recorded = m.field + origin;
  Z* const line = a.field + (row_batch * (WIDTH * LINES) + int(threadIdx.x));
  AlongX::Values v = {};
  if (iteration == 0) {
    AlongX::for_each_sample(
        [&](int slot, int x) { v[slot] = is_inside(x) ? recorded[AlongX::get_sample_offset(slot)] : Z{}; });
    __syncthreads();  // the previous transform was a forward one too
  } else {
    AlongX::for_each_frequency([&](int slot, int) { v[slot] = line[AlongX::get_frequency_offset(slot) * LINES]; });
  }
  AlongX::run_round_trip<true>(v, exchange, factors, iteration == 0, [&] {
    if (iteration > 0 && iteration >= a.far_field.first_recorded) {
      AlongX::for_each_sample([&](int slot, int x) {
        if (is_inside(x)) recorded[AlongX::get_sample_offset(slot)] = v[slot];
      });
    }
    const F uniform = m.uniform_amplitude, *const source = m.source + origin;
    AlongX::for_each_sample([&](int slot, int x) {
      v[slot] = is_inside(x)
                    ? impose_amplitude(v[slot], HAS_SOURCE ? __ldg(source + AlongX::get_sample_offset(slot)) : uniform)
                    : Z{};
    });
  });
  AlongX::for_each_frequency([&](int slot, int) { line[AlongX::get_frequency_offset(slot) * LINES] = v[slot]; });
}

// Applies the method to a column batch of the far field, and returns the thread's sums. Only active threads have a
// column.
INLINE MetricSums update_far_field(AlongY::Values& v, const FarFieldArgs& f, int column_batch, int iteration,
                                   bool is_active) {
  const auto for_each_far_pixel = [&](auto visit) {
    if (is_active)
      AlongY::for_each_frequency([&](int slot, int) { visit(slot, AlongY::get_frequency_offset(slot) * LINES); });
  };
  const int origin = column_batch * (HEIGHT * LINES) + threadIdx.x;
  if (iteration >= f.first_recorded) {
    F* const recorded = f.intensity + origin;
    for_each_far_pixel([&](int slot, int pixel) { recorded[pixel] = squared_magnitude(v[slot]); });
  }
  FarFieldUpdate<METHOD> update(f, iteration, origin);
  if constexpr (METHOD == WEIGHTED_GS) {  // in most threads every target amplitude is 0
    static_assert(AlongY::SLOTS <= 32, "signal_mask needs one bit per slot");
    unsigned signal_mask = 0;
    for_each_far_pixel([&](int slot, int pixel) {
      if (update.accumulate_metrics(v[slot], pixel)) {
        signal_mask |= 1u << slot;
      } else {
        v[slot] = {};
      }
    });
    if (signal_mask) {
      for_each_far_pixel([&](int slot, int pixel) {
        if (signal_mask >> slot & 1) v[slot] = update.apply_method(v[slot], pixel);
      });
    }
  } else {
    for_each_far_pixel([&](int slot, int pixel) { v[slot] = update(v[slot], pixel); });
  }
  return update.sums;
}

INLINE void run_column_pass(const Args& a, int column_batch, int iteration, Z* exchange, FactorTables<F> factors) {
  __shared__ MetricSums warp_results[LINES * THREADS / 32];
  const FarFieldArgs& f = a.far_field;
  const bool is_active = WIDTH % LINES == 0 || column_batch * LINES + AlongY::get_line() < WIDTH;
  const auto is_inside = [&](int y) { return is_active && (!PADDED || y < int(a.modulator.height)); };
  const auto get_element = [&](int slot) -> Z& {
    const unsigned offset = AlongY::get_sample_offset(slot), y = AlongY::get_base_index() + offset % LINES;
    Z* const column =
        a.field + (y / LINES * (WIDTH * LINES) + (column_batch * LINES + AlongY::get_line()) * LINES + y % LINES);
    return column[offset / LINES * (WIDTH * LINES)];
  };
  AlongY::Values v = {};
  AlongY::for_each_sample([&](int slot, int y) { v[slot] = is_inside(y) ? get_element(slot) : Z{}; });
  AlongY::run_round_trip<false>(v, exchange, factors, false, [&] {
    store_warp_result(warp_results, update_far_field(v, f, column_batch, iteration, is_active));
  });
  AlongY::for_each_sample([&](int slot, int y) {
    if (is_inside(y)) get_element(slot) = v[slot];
  });
  if (threadIdx.x < 32) {
    const MetricSums batch_sums = reduce_warp_results(warp_results);
    if (threadIdx.x == 0) f.partial_sums[column_batch] = batch_sums;
  }
}

extern "C" __global__ void __launch_bounds__(LINES * THREADS, MIN_BLOCKS) phase_fused(const __grid_constant__ Args a) {
  FactorTables<F> along_x = {a.factors_x, a.factors_x}, along_y = {a.factors_y, a.factors_y};
  Z* exchange = (Z*)shared_memory;
  if (SHARES_TWIDDLES) {  // a grid barrier invalidates the L1 cache
    Z* const twiddles_x = exchange;
    Z* const twiddles_y =
        twiddles_x + (RADICES_X % BLUESTEIN_UNIT == RADICES_Y % BLUESTEIN_UNIT ? 0 : AlongX::TWIDDLE_COUNT);
    for (int i = threadIdx.x; i < AlongX::TWIDDLE_COUNT; i += LINES * THREADS) twiddles_x[i] = a.factors_x[i];
    if (twiddles_y != twiddles_x) {
      for (int i = threadIdx.x; i < AlongY::TWIDDLE_COUNT; i += LINES * THREADS) twiddles_y[i] = a.factors_y[i];
    }
    along_x.twiddles = twiddles_x, along_y.twiddles = twiddles_y;
    exchange += (twiddles_y - twiddles_x + AlongY::TWIDDLE_COUNT + 15) / 16 * 16;
    __syncthreads();
  }

  const FarFieldArgs& f = a.far_field;
  const int row_batch_count = PADDED ? (a.modulator.height + LINES - 1) / LINES : HEIGHT / LINES;
  GridBarrier barrier = {&f.state->counter, unsigned(f.first_iteration) * (f.tolerance > 0 ? 3 : 2)};
  for (int iteration = f.first_iteration; iteration <= a.last_iteration; iteration++) {
    for (int row_batch = blockIdx.x; row_batch < row_batch_count; row_batch += gridDim.x)
      run_row_pass(a, row_batch, iteration, exchange, along_x);
    barrier.wait();
    for (int column_batch = blockIdx.x; column_batch < COLUMN_BATCH_COUNT; column_batch += gridDim.x)
      run_column_pass(a, column_batch, iteration, exchange, along_y);
    barrier.wait();
    // The last block has the fewest row batches, and the other blocks need its result only after their row pass.
    if (blockIdx.x == gridDim.x - 1) f.finish_iteration(iteration, COLUMN_BATCH_COUNT);
    if (f.tolerance > 0) {
      barrier.wait();
      if (f.state->stopped) return;
    }
  }
}
