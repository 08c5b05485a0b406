// Approximate math instructions and half-precision tensor-core products. Arguments must be normal numbers.
#pragma once
#include "complex.cuh"

INLINE float fast_rsqrt(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

INLINE float fast_reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

INLINE float fast_pow(float x, float y) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  x *= y;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

INLINE double fast_rsqrt(double x) { return rsqrt(x); }
INLINE double fast_reciprocal(double x) { return 1 / x; }
INLINE double fast_pow(double x, double y) { return exp2(y * log2(x)); }

// A complex number in half precision, with the real part in the low bits.
struct HalfComplex {
  uint32_t bits;

  static INLINE HalfComplex from_complex(Complex<float> z) {
    HalfComplex h;
    asm("{.reg .f16 re, im; cvt.rn.f16.f32 re, %1; cvt.rn.f16.f32 im, %2; mov.b32 %0, {re, im};}"
        : "=r"(h.bits)
        : "f"(z.re), "f"(z.im));
    return h;
  }

  INLINE Complex<float> to_complex() const {
    return {widen_sample<float>(float16_t{uint16_t(bits)}), widen_sample<float>(float16_t{uint16_t(bits >> 16)})};
  }
  INLINE HalfComplex conjugate_half() const { return {bits ^ 0x80000000}; }
  INLINE HalfComplex swap_parts() const { return {__byte_perm(bits, 0, 0x1032)}; }
};

// Adds a matrix product to sums on the tensor cores. The whole warp must call it. Lane 4g + t holds the entries (g, t),
// (g + 8, t), (g, t + 4) and (g + 8, t + 4) of a, the entries (t, g) and (t + 4, g) of b, and the entries (g, 2t), (g,
// 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1) of sums. The product of two entries is re re + im im.
INLINE void multiply_tiles(float (&sums)[4], const HalfComplex (&a)[4], const HalfComplex (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0].bits), "r"(a[1].bits), "r"(a[2].bits), "r"(a[3].bits), "r"(b[0].bits), "r"(b[1].bits));
#else
#pragma unroll
  for (int half = 0; half < 2; half++) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * half].bits), "r"(a[2 * half + 1].bits), "r"(b[half].bits));
  }
#endif
}
