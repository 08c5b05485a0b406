// The mixed-radix Cooley-Tukey implementation of LineFft (fft.cuh), for a length that is the product of its radices.
#pragma once
#include "dft.cuh"

// The table of Radices.BuildFactorTable, and its twiddle factors, which may be a copy in shared memory.
template <class F>
struct FactorTables {
  const Complex<F>*table, *twiddles;
};

template <class F, long Radices, int Lines, int Threads>
struct StagedFft {
  static __device__ constexpr int count_stages(long digits) { return digits ? 1 + count_stages(digits / 100) : 0; }
  static constexpr int STAGES = count_stages(Radices);

  static __device__ constexpr int get_radix(int stage) {
    long digits = Radices;
    for (int later = stage + 1; later < STAGES; later++) digits /= 100;
    return digits % 100;
  }

  // Returns the number of sub-transforms into which the stages before `stage` divide a line.
  static __device__ constexpr int count_blocks(int stage) {
    return stage ? count_blocks(stage - 1) * get_radix(stage - 1) : 1;
  }
  static constexpr int N = count_blocks(STAGES);

  // get_span is the distance between the operands of a butterfly, and count_iterations the butterflies per thread.
  static __device__ constexpr int get_span(int stage) { return N / count_blocks(stage + 1); }
  static __device__ constexpr int count_iterations(int stage) { return (N / get_radix(stage) + Threads - 1) / Threads; }

  static constexpr int FIRST_SLOTS = count_iterations(0) * get_radix(0);
  static constexpr int LAST_SLOTS = count_iterations(STAGES - 1) * get_radix(STAGES - 1);
  static constexpr int SLOTS = FIRST_SLOTS > LAST_SLOTS ? FIRST_SLOTS : LAST_SLOTS;
  using Values = Complex<F>[SLOTS];

  // The exchange buffer is EXCHANGE_SIZE values of shared memory. An odd pitch avoids bank conflicts.
  static constexpr int PITCH = get_span(0) | 1, EXCHANGE_SIZE = get_radix(0) * PITCH * Lines;

  // Returns the offset of a stage's factors in the table of TWIDDLE_COUNT values.
  static __device__ constexpr int get_table_offset(int stage) {
    return stage ? get_table_offset(stage - 1) + (get_radix(stage - 1) - 1) * get_span(stage - 1) : 0;
  }
  static constexpr int TWIDDLE_COUNT = get_table_offset(STAGES - 1);

  static INLINE int get_line() { return threadIdx.x % Lines; }

  // These call visit(slot, index) for each value that the thread holds before and after a forward transform.
  template <class Visit> static INLINE void for_each_sample(Visit visit) { for_each_value<0>(visit); }
  template <class Visit> static INLINE void for_each_frequency(Visit visit) { for_each_value<STAGES - 1>(visit); }

  // An index is the thread's base index plus the slot's offset, which is a constant and so folds into the address.
  static INLINE int get_base_index() { return threadIdx.x / Lines; }
  static INLINE int get_sample_offset(int slot) { return get_slot_offset<get_radix(0)>(slot); }
  static INLINE int get_frequency_offset(int slot) { return get_slot_offset<get_radix(STAGES - 1)>(slot); }

  // These return the term of a slot's offset that depends on its operand index within a butterfly.
  static INLINE int get_sample_operand_offset(int slot) { return get_operand_offset<get_radix(0)>(slot); }
  static INLINE int get_frequency_operand_offset(int slot) { return get_operand_offset<get_radix(STAGES - 1)>(slot); }

  template <int STAGE = 0>
  static INLINE void forward(Values& v, Complex<F>* exchange, FactorTables<F> f) {
    run_stage<STAGE, false>(v, exchange, f.twiddles);
    if constexpr (STAGE + 1 < STAGES) {
      __syncthreads();
      forward<STAGE + 1>(v, exchange, f);
    }
  }

  template <int STAGE = STAGES - 1>
  static INLINE void inverse(Values& v, Complex<F>* exchange, FactorTables<F> f) {
    run_stage<STAGE, true>(v, exchange, f.twiddles);
    if constexpr (STAGE > 0) {
      __syncthreads();
      inverse<STAGE - 1>(v, exchange, f);
    }
  }

 private:
  template <int R> static INLINE int get_operand_offset(int slot) { return slot % R * (N / R); }
  template <int R>
  static INLINE int get_slot_offset(int slot) {
    return slot / R * Threads + get_operand_offset<R>(slot);
  }

  template <int STAGE, class Visit>
  static INLINE void for_each_butterfly(Visit visit) {
    constexpr int COUNT = N / get_radix(STAGE), ITERATIONS = count_iterations(STAGE);
#pragma unroll
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      const unsigned butterfly = threadIdx.x / Lines + iteration * Threads;
      if ((iteration + 1) * Threads <= COUNT || butterfly < COUNT) visit(iteration, butterfly);
    }
  }

  template <int STAGE, class Visit>
  static INLINE void for_each_value(Visit visit) {
    constexpr int R = get_radix(STAGE);
    for_each_butterfly<STAGE>([&](int iteration, unsigned butterfly) {
#pragma unroll
      for (int operand = 0; operand < R; operand++) visit(iteration * R + operand, int(butterfly) + operand * (N / R));
    });
  }

  // Returns the index in the exchange buffer of a butterfly's first operand. `butterfly` holds the mixed-radix digits
  // of its sub-transform, least significant first, and then its offset within the sub-transform.
  template <int STAGE, int DIGIT = 0>
  static INLINE unsigned get_exchange_index(unsigned butterfly) {
    if constexpr (DIGIT == STAGE) {
      return butterfly;
    } else {
      constexpr unsigned R = get_radix(DIGIT), STRIDE = DIGIT ? get_span(DIGIT) : PITCH;
      return butterfly % R * STRIDE + get_exchange_index<STAGE, DIGIT + 1>(butterfly / R);
    }
  }

  // Runs one decimation-in-frequency stage, or its inverse. A thread writes the same elements that it has read.
  template <int STAGE, bool INVERSE>
  static INLINE void run_stage(Values& v, Complex<F>* exchange, const Complex<F>* twiddles) {
    constexpr int R = get_radix(STAGE), SPAN = get_span(STAGE), BLOCKS = count_blocks(STAGE);
    constexpr int TABLE = get_table_offset(STAGE);
    constexpr int STRIDE = (STAGE ? SPAN : PITCH) * Lines;
    constexpr bool IS_FIRST = STAGE == (INVERSE ? STAGES - 1 : 0), IS_LAST = STAGE == (INVERSE ? 0 : STAGES - 1);
    if constexpr (IS_LAST && N / R % Threads != 0) {
      // If idle threads left these slots uninitialised, their registers would stay live through every stage.
#pragma unroll
      for (int operand = 0; operand < R; operand++) v[N / R / Threads * R + operand] = {};
    }
    for_each_butterfly<STAGE>([&](int iteration, unsigned butterfly) {
      Complex<F>* const shared = exchange + get_exchange_index<STAGE>(butterfly) * Lines + get_line();
      const Complex<F>* const factors = twiddles + TABLE + butterfly / BLOCKS;
      Complex<F> operands[R];
#pragma unroll
      for (int operand = 0; operand < R; operand++) {
        operands[operand] = IS_FIRST ? v[iteration * R + operand] : shared[operand * STRIDE];
        if (INVERSE && SPAN > 1 && operand)
          operands[operand] = operands[operand] * conjugate(factors[(operand - 1) * SPAN]);
      }
      const auto get_output_index = [](int operand) { return INVERSE ? (R - operand) % R : operand; };
      const auto store = [&](int operand, Complex<F> z) {
        if (!INVERSE && SPAN > 1 && operand) z = z * factors[(operand - 1) * SPAN];
        (IS_LAST ? v[iteration * R + operand] : shared[operand * STRIDE]) = z;
      };
      if constexpr (R > 13 && get_min_factor(R) == R) {  // no registers remain for the outputs
        compute_odd_dft(operands, [&](int k, Complex<F> z) { store(get_output_index(k), z); });
      } else {
        compute_dft(operands);
#pragma unroll
        for (int operand = 0; operand < R; operand++) store(operand, operands[get_output_index(operand)]);
      }
    });
  }
};
