// Short discrete Fourier transforms within one thread. After unrolling, every index and factor is a constant.
#pragma once
#include "complex.cuh"

// exp(2 pi i k / N) for 0 <= k < N, from a Taylor series at compile time.
template <int N>
struct RootsOfUnity {
  double re[N] = {}, im[N] = {};

  __device__ constexpr RootsOfUnity() {
    for (int k = 0; k < N; k++) {
      const double angle = 6.283185307179586476925 * (2 * k > N ? k - N : k) / N;
      double term = 1;
      for (int power = 0; power < 40; power++) {
        (power % 2 ? im : re)[k] += power % 4 < 2 ? term : -term;
        term *= angle / (power + 1);
      }
    }
  }
};

__device__ constexpr int get_min_factor(int n) {
  int p = 2;
  while (n % p) p++;
  return p;
}

// Returns z exp(-2 pi i k / N). The last multiplication can fuse with the caller's additions.
template <int N, class F>
INLINE Complex<F> apply_twiddle(Complex<F> z, int k) {
  constexpr RootsOfUnity<N> roots;
  if (k == 0) return z;
  if (4 * k == N) return {z.im, -z.re};
  if (4 * k == 3 * N) return multiply_by_i(z);
  return (z - multiply_by_i(z) * F(roots.im[k] / roots.re[k])) * F(roots.re[k]);
}

// Computes the DFT of odd length N. v[j] + v[N - j] is multiplied only by cosines, and v[j] - v[N - j] only by sines.
// It calls store(k, z) for each output, after it has read all inputs.
template <int N, class F, class Store>
INLINE void compute_odd_dft(const Complex<F> (&v)[N], Store store) {
  constexpr RootsOfUnity<N> roots;
  const Complex<F> first = v[0];
  Complex<F> sum = first, sums[N], differences[N];
#pragma unroll
  for (int j = 1; 2 * j < N; j++) {
    sums[j] = v[j] + v[N - j], differences[j] = v[j] - v[N - j];
    sum = sum + sums[j];
  }
  store(0, sum);
#pragma unroll
  for (int k = 1; 2 * k < N; k++) {
    Complex<F> cosines = first + sums[1] * F(roots.re[k]), sines = differences[1];
#pragma unroll
    for (int j = 2; 2 * j < N; j++) {
      cosines = cosines + sums[j] * F(roots.re[j * k % N]);
      sines = sines + differences[j] * F(roots.im[j * k % N] / roots.im[k]);
    }
    store(k, cosines - multiply_by_i(sines) * F(roots.im[k]));
    store(N - k, cosines + multiply_by_i(sines) * F(roots.im[k]));
  }
}

// Computes the forward DFT of any length N, in place and in natural order.
template <int N, class F>
INLINE void compute_dft(Complex<F> (&v)[N]) {
  constexpr int P = get_min_factor(N), M = N / P;
  if constexpr (N == 2) {
    const Complex<F> sum = v[0] + v[1];
    v[1] = v[0] - v[1], v[0] = sum;
  } else if constexpr (M == 1) {
    compute_odd_dft(v, [&](int k, Complex<F> z) { v[k] = z; });
  } else {
    constexpr bool COPRIME = M % P != 0;  // the Good-Thomas index map then needs no twiddle factors
    Complex<F> parts[P][M];
#pragma unroll
    for (int p = 0; p < P; p++) {
#pragma unroll
      for (int m = 0; m < M; m++) parts[p][m] = v[(m * P + p * (COPRIME ? M : 1)) % N];
      compute_dft(parts[p]);
    }
#pragma unroll
    for (int m = 0; m < M; m++) {
      Complex<F> operands[P];
#pragma unroll
      for (int p = 0; p < P; p++) operands[p] = COPRIME ? parts[p][m] : apply_twiddle<N>(parts[p][m], p * m);
      compute_dft(operands);
#pragma unroll
      for (int p = 0; p < P; p++) v[m + p * M] = operands[COPRIME ? (m + p * M) % P : p];
    }
  }
}
