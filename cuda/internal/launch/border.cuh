// Extension of a line beyond its ends, as plan.Mode defines it.
#pragma once
#include "sample.cuh"

enum Mode { REFLECT, CONSTANT, NEAREST, MIRROR, WRAP };

constexpr int OUTSIDE = -1;

// Returns the period of a line of n samples that is extended by mode, or 0 if it is not periodic.
template <class Index>
INLINE Index get_border_period(Index n, int mode) {
  return mode == WRAP ? n : mode == REFLECT ? 2 * n : mode == MIRROR ? max(2 * n - 2, Index(1)) : 0;
}

// Returns position i reduced to [0, period), or i if period is 0.
template <class Index>
INLINE Index wrap_to_period(Index i, Index period) {
  if (period == 0) return i;
  if (i < -period || i >= period) i %= period;
  return i < 0 ? i + period : i;
}

template <class Index>
INLINE Index get_index_in_period(Index i, Index n, Index period, int mode) {
  if (i >= 0 && i < n) return i;
  return period > 0 ? period - i - (mode == REFLECT) : mode == CONSTANT ? OUTSIDE : i < 0 ? 0 : n - 1;
}

// Returns the index of the sample at position i of an extended line of n samples, or OUTSIDE for the constant.
template <class Index>
INLINE Index get_border_index(Index i, Index n, int mode) {
  if (i >= 0 && i < n) return i;
  const Index period = get_border_period(n, mode);
  return get_index_in_period(wrap_to_period(i, period), n, period, mode);
}

// Yields get_border_index of consecutive positions, with at most one division.
struct BorderIterator {
  int n, mode, period, position;

  INLINE BorderIterator(int first, int n, int mode)
      : n(n), mode(mode), period(get_border_period(n, mode)), position(wrap_to_period(first, period)) {}

  INLINE int next_index() {
    const int index = get_index_in_period(position, n, period, mode);
    if (++position == period) position = 0;
    return index;
  }
};
