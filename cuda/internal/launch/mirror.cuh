// Type traits for the static assertions that mirror.go generates. They define no variables, which NVRTC would add to
// the module.
#pragma once

// NVRTC has no <stddef.h>, and so no offsetof.
#define MIRROR_OFFSETOF(type, field) __INTADDR__(&((type*)0)->field)

namespace mirror {

// get_kind((T*)0) returns the first letter of T's kind: boolean, integer, float, pointer, array or struct.
template <class T> constexpr char get_kind(T*) { return __is_class(T) ? 's' : 'i'; }
constexpr char get_kind(bool*) { return 'b'; }
constexpr char get_kind(float*) { return 'f'; }
constexpr char get_kind(double*) { return 'f'; }
template <class T> constexpr char get_kind(T**) { return 'p'; }
template <class T, unsigned long N> constexpr char get_kind(T (*)[N]) { return 'a'; }

template <class Array> struct Element;
template <class T, unsigned long N> struct Element<T[N]> { using Type = T; };

// Defined only for an entry point with exactly one parameter.
template <class Function> struct Parameter;
template <class T> struct Parameter<void(T)> { using Type = T; };

}  // namespace mirror
