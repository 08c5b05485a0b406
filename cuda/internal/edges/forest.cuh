// The state of hysteresis between its kernels: two bits per pixel, and a union-find forest of the undecided runs.
#pragma once
#include "edge_input.cuh"

// BAND pixels of one column, with the top pixel in bit 0. Undecided pixels are weak, but may be connected to a strong
// one.
struct alignas(8) Cell {
  uint32_t strong, undecided;
};

template <int BYTES> struct Unsigned { typedef unsigned int Type; };
template <> struct Unsigned<8> { typedef unsigned long long Type; };

// A run of undecided pixels within a cell. Every run that is connected to a strong pixel gets the root STRONG.
typedef Unsigned<NODE_BYTES>::Type Node;
constexpr Node STRONG = 0;

struct Forest {
  Cell* cells;  // indexed by frame, band and column
  Node* parents;
  long cell_count, band_count, pitch;  // band_count is per frame; pitch is cells per band, a multiple of 4

  INLINE Node get_node(long cell, int run) const { return 1 + Node(run) * Node(cell_count) + Node(cell); }
};

INLINE int count_runs(uint32_t bits) { return __popc(bits & ~(bits << 1)); }
INLINE uint32_t get_lowest_run(uint32_t bits) { return bits & ~(bits + (bits & -bits)); }
INLINE uint32_t dilate_bits(uint32_t bits) { return bits | bits << 1 | bits >> 1; }
