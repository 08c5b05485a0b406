// Sample types, with the names of array.DType, and conversions to and from the compute type.
#pragma once

#define INLINE __device__ __forceinline__

#if __CUDA_ARCH__ < 700  // without it, a kernel argument whose address is taken is copied
#undef __grid_constant__
#define __grid_constant__
#endif

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef float float32_t;
typedef double float64_t;
struct bool_t { uint8_t bits; };
struct float16_t { uint16_t bits; };

// The values of array.DType, for a sample type that is known only at run time.
enum DType { BOOL, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64, FLOAT16, FLOAT32, FLOAT64 };

// The launch's dynamic shared memory.
extern __shared__ __align__(16) unsigned char shared_memory[];

// N values that are loaded or stored with as few instructions as their size allows.
template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
  T at[N];
};

// Returns p advanced by a byte offset.
template <class T>
INLINE T* add_bytes(T* p, long bytes) { return (T*)((const char*)p + bytes); }

template <class F, class T>
INLINE F widen_sample(T x) { return F(x); }

template <class F>
INLINE F widen_sample(bool_t x) { return x.bits ? F(1) : F(0); }

template <class F>
INLINE F widen_sample(float16_t x) {
  float y;
  asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x.bits));
  return y;
}

// round_and_clamp and narrow_sample round to nearest, ties to even. Integers saturate, and NaN becomes 0.
INLINE int round_and_clamp(float x, int low, int high) { return min(max(__float2int_rn(x), low), high); }
INLINE int round_and_clamp(double x, int low, int high) { return x == x ? min(max(__double2int_rn(x), low), high) : 0; }

template <class F> INLINE void narrow_sample(bool_t& y, F x) { y.bits = round_and_clamp(x, 0, 1); }
template <class F> INLINE void narrow_sample(int8_t& y, F x) { y = round_and_clamp(x, -128, 127); }
template <class F> INLINE void narrow_sample(uint8_t& y, F x) { y = round_and_clamp(x, 0, 255); }
template <class F> INLINE void narrow_sample(int16_t& y, F x) { y = round_and_clamp(x, -32768, 32767); }
template <class F> INLINE void narrow_sample(uint16_t& y, F x) { y = round_and_clamp(x, 0, 65535); }
INLINE void narrow_sample(int32_t& y, double x) { y = x == x ? __double2int_rn(x) : 0; }
INLINE void narrow_sample(uint32_t& y, double x) { y = x == x ? __double2uint_rn(x) : 0; }
INLINE void narrow_sample(int64_t& y, double x) { y = x == x ? __double2ll_rn(x) : 0; }
INLINE void narrow_sample(uint64_t& y, double x) { y = x == x ? __double2ull_rn(x) : 0; }
INLINE void narrow_sample(float16_t& y, float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y.bits) : "f"(x)); }
INLINE void narrow_sample(float16_t& y, double x) { asm("cvt.rn.f16.f64 %0, %1;" : "=h"(y.bits) : "d"(x)); }
template <class F> INLINE void narrow_sample(float32_t& y, F x) { y = float(x); }
template <class F> INLINE void narrow_sample(float64_t& y, F x) { y = x; }
