// Fourier transforms of whole lines within a block, for kernels that fuse other work with them. radices.go plans them.
//
// A block of Lines * Threads threads transforms Lines lines at once. Thread t works on line t % Lines, so a warp
// accesses a few adjacent samples of adjacent lines. A line is held in the registers of its threads:
//
//   typename Fft::Values v = {};  // uninitialised values cost registers
//   Fft::for_each_sample([&](int slot, int x) { v[slot] = ...; });
//   Fft::forward(v, exchange, factors);
//   Fft::for_each_frequency([&](int slot, int k) { ... = v[slot]; });
//
// Radices is a value of the Go type Radices. Transforms are not normalised, and every thread of the block must call
// them. Forward and inverse transforms may alternate without a barrier. Two in the same direction, or of different
// LineFft types, need a barrier between them, because they share the exchange buffer.
#pragma once
#include "fft_stages.cuh"

constexpr long BLUESTEIN_UNIT = 100000000;

template <class F, long Radices, int Lines, int Threads, bool UsesBluestein = (Radices >= BLUESTEIN_UNIT)>
struct LineFft : StagedFft<F, Radices, Lines, Threads> {
  // Transforms in one direction unless skip_first is set, calls between(), and transforms in the other direction.
  template <bool INVERSE_FIRST, class Between>
  static INLINE void run_round_trip(typename LineFft::Values& v, Complex<F>* exchange, FactorTables<F> f,
                                    bool skip_first, Between between) {
    if (!skip_first) INVERSE_FIRST ? LineFft::inverse(v, exchange, f) : LineFft::forward(v, exchange, f);
    between();
    INVERSE_FIRST ? LineFft::forward(v, exchange, f) : LineFft::inverse(v, exchange, f);
  }
};

// Bluestein's algorithm: the line is multiplied by a chirp, convolved with the conjugate chirp through a longer
// transform, and multiplied by the chirp again. Frequencies occupy the same slots as samples.
template <class F, long Radices, int Lines, int Threads>
struct LineFft<F, Radices, Lines, Threads, true> : StagedFft<F, Radices % BLUESTEIN_UNIT, Lines, Threads> {
  using Padded = StagedFft<F, Radices % BLUESTEIN_UNIT, Lines, Threads>;
  using Values = typename Padded::Values;
  static constexpr int N = Radices / BLUESTEIN_UNIT;

  template <class Visit>
  static INLINE void for_each_sample(Visit visit) {
    Padded::for_each_sample([&](int slot, int x) {
      if (is_inside(slot, x)) visit(slot, x);
    });
  }

  template <class Visit> static INLINE void for_each_frequency(Visit visit) { for_each_sample(visit); }
  static INLINE int get_frequency_offset(int slot) { return Padded::get_sample_offset(slot); }
  static INLINE int get_frequency_operand_offset(int slot) { return Padded::get_sample_operand_offset(slot); }

  static INLINE void forward(Values& v, Complex<F>* exchange, FactorTables<F> f) { convolve_chirp(v, exchange, f, 1); }
  static INLINE void inverse(Values& v, Complex<F>* exchange, FactorTables<F> f) { convolve_chirp(v, exchange, f, -1); }

  // Both directions share one copy of the code, which halves the compile time.
  template <bool INVERSE_FIRST, class Between>
  static INLINE void run_round_trip(Values& v, Complex<F>* exchange, FactorTables<F> f, bool skip_first,
                                    Between between) {
#pragma unroll 1
    for (int is_second = 0; is_second < 2; is_second++) {
      if (is_second || !skip_first) convolve_chirp(v, exchange, f, is_second == INVERSE_FIRST ? 1 : -1);
      if (!is_second) between();
    }
  }

 private:
  // Only one or two slots need the comparison at run time.
  static INLINE bool is_inside(int slot, int x) {
    return Padded::get_sample_offset(slot) + Threads <= N || (Padded::get_sample_offset(slot) < N && x < N);
  }

  // sign is 1 for the forward transform and -1 for the inverse.
  static INLINE void convolve_chirp(Values& v, Complex<F>* exchange, FactorTables<F> f, F sign) {
    const Complex<F>* const chirp = f.table + Padded::TWIDDLE_COUNT + Padded::get_base_index();
    const auto apply_chirp = [&](Complex<F> z, int i) {
      const Complex<F> factor = chirp[i];
      return z * Complex<F>{factor.re, sign * factor.im};
    };
    Padded::for_each_sample([&](int slot, int x) {
      v[slot] = is_inside(slot, x) ? apply_chirp(v[slot], Padded::get_sample_offset(slot)) : Complex<F>{};
    });
    Padded::forward(v, exchange, f);
    Padded::for_each_frequency(
        [&](int slot, int) { v[slot] = apply_chirp(v[slot], N + Padded::get_frequency_offset(slot)); });
    Padded::inverse(v, exchange, f);
    for_each_sample([&](int slot, int) { v[slot] = apply_chirp(v[slot], Padded::get_sample_offset(slot)); });
  }
};
