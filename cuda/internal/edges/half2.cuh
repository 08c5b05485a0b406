// Two float16 values in one register. They represent the integers up to 2048 exactly, which covers the 3 x 3 Sobel
// gradient of uint8 samples, so one instruction processes two pixels. A condition is a 16-bit mask for each half.
#pragma once
#include "sample.cuh"

struct Half2 {
  uint32_t bits;

  Half2() = default;
  INLINE Half2(float x) { asm("{.reg .f16 h; cvt.rn.f16.f32 h, %1; mov.b32 %0, {h, h};}" : "=r"(bits) : "f"(x)); }
};

INLINE Half2 make_half2(uint32_t bits) {
  Half2 h;
  h.bits = bits;
  return h;
}

#define DEFINE_HALF2_BINARY(name, instruction)                               \
  INLINE uint32_t name(Half2 a, Half2 b) {                                   \
    uint32_t bits;                                                           \
    asm(instruction " %0, %1, %2;" : "=r"(bits) : "r"(a.bits), "r"(b.bits)); \
    return bits;                                                             \
  }
DEFINE_HALF2_BINARY(add_half2, "add.rn.f16x2")
DEFINE_HALF2_BINARY(subtract_half2, "sub.rn.f16x2")
DEFINE_HALF2_BINARY(multiply_half2, "mul.rn.f16x2")
DEFINE_HALF2_BINARY(is_greater, "set.gt.u32.f16x2")
DEFINE_HALF2_BINARY(is_greater_equal, "set.ge.u32.f16x2")

INLINE Half2 multiply_add(Half2 a, Half2 b, Half2 c) {
  asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(c.bits) : "r"(a.bits), "r"(b.bits), "r"(c.bits));
  return c;
}

INLINE Half2 abs_value(Half2 a) {
  asm("abs.f16x2 %0, %1;" : "=r"(a.bits) : "r"(a.bits));
  return a;
}

INLINE Half2 operator+(Half2 a, Half2 b) { return make_half2(add_half2(a, b)); }
INLINE Half2 operator-(Half2 a, Half2 b) { return make_half2(subtract_half2(a, b)); }
INLINE Half2 multiply_unfused(Half2 a, Half2 b) { return make_half2(multiply_half2(a, b)); }
INLINE Half2 select_value(uint32_t condition, Half2 if_true, Half2 if_false) {
  return make_half2(condition & if_true.bits | ~condition & if_false.bits);
}
INLINE Half2 shuffle_value(Half2 a, int lane) { return make_half2(__shfl_sync(~0u, a.bits, lane)); }
INLINE uint32_t signs_differ(Half2 a, Half2 b) { return is_greater(0, multiply_unfused(a, b)); }
