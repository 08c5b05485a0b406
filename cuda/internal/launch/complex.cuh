// Complex numbers, with the memory layout of NumPy and cuFFT.
#pragma once
#include "sample.cuh"

template <class F>
struct alignas(2 * sizeof(F)) Complex {
  F re, im;
};

template <class F> INLINE Complex<F> operator+(Complex<F> a, Complex<F> b) { return {a.re + b.re, a.im + b.im}; }
template <class F> INLINE Complex<F> operator-(Complex<F> a, Complex<F> b) { return {a.re - b.re, a.im - b.im}; }
template <class F> INLINE Complex<F> operator*(Complex<F> a, F x) { return {a.re * x, a.im * x}; }
template <class F> INLINE Complex<F> conjugate(Complex<F> a) { return {a.re, -a.im}; }
template <class F> INLINE Complex<F> multiply_by_i(Complex<F> a) { return {-a.im, a.re}; }
template <class F> INLINE F squared_magnitude(Complex<F> a) { return a.re * a.re + a.im * a.im; }

template <class F>
INLINE Complex<F> operator*(Complex<F> a, Complex<F> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Returns exp(2 pi i turns).
INLINE Complex<float> make_phasor(float turns) {
  Complex<float> z;
  sincospif(2 * turns, &z.im, &z.re);
  return z;
}

INLINE Complex<double> make_phasor(double turns) {
  Complex<double> z;
  sincospi(2 * turns, &z.im, &z.re);
  return z;
}
