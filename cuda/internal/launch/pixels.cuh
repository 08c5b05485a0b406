// A grid-stride loop over the pixels of a 2-D array of any width. Launch it with Call.GetPixelGrid.
#pragma once
#include "sample.cuh"

constexpr int PIXEL_THREADS = 256, PIXEL_BATCH = 4;  // threads per block, and loads in flight per thread

// Calls consume(y, x, load(y, x)) for each pixel of this thread. It issues BATCH loads before it consumes the first.
template <class Load, class Consume>
INLINE void for_each_pixel(long height, long width, Load load, Consume consume) {
  constexpr int THREADS = PIXEL_THREADS, BATCH = PIXEL_BATCH;
  struct Position { long y, x; };
  const auto get_position = [&](unsigned i) {
    const unsigned y = width > i ? 0 : i / unsigned(width);
    return Position{y, i - y * unsigned(width)};
  };
  const Position step = get_position(THREADS), grid_step = get_position((gridDim.x - 1) * THREADS * BATCH + THREADS);
  for (Position next = get_position(blockIdx.x * THREADS * BATCH + threadIdx.x); next.y < height;) {
    Position positions[BATCH];
    decltype(load(0, 0)) values[BATCH] = {};
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      positions[i] = next;
      if (next.y < height) values[i] = load(next.y, next.x);
      const Position increment = i + 1 < BATCH ? step : grid_step;
      next.y += increment.y, next.x += increment.x;
      if (next.x >= width) next.y++, next.x -= width;
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      if (positions[i].y < height) consume(positions[i].y, positions[i].x, values[i]);
    }
  }
}

// Calls visit(y, x) for each pixel of this thread.
template <class Visit>
INLINE void for_each_pixel(long height, long width, Visit visit) {
  for_each_pixel(height, width, [](long, long) { return 0; }, [&](long y, long x, int) { visit(y, x); });
}

// Returns row % height: the index within its frame of a row of a stack of frames.
INLINE long get_row_in_frame(long row, long height) {
  return row < height ? row : row >> 32 ? row % height : unsigned(row) % unsigned(height);
}
