// Prefix sums along both axes of an image.
//
// A block is one warp and processes one tile, with RUN columns per lane. With IS_REDUCTION it writes the sums of the
// tile's columns and rows. Otherwise it writes the tile's entries, and needs column_sums to have been scanned across
// tiles.
#include "accumulator.cuh"

constexpr int ROWS = 32, RUN = 4, COLUMNS = 32 * RUN, STAGED_ROWS = 4, BATCH = IS_REDUCTION ? 8 : STAGED_ROWS;

// A 4096 x 4096 image takes one wave on a large GPU if this many blocks fit in a multiprocessor's registers.
constexpr int MIN_BLOCKS = sizeof(IN) < 8 ? 32 : 16;

struct Args {
  const IN* src;
  OUT* dst;
  Sum* column_sums;  // per row of tiles: the sum of each column, and then the sum of each tile
  Sum* row_sums;     // per column of tiles: the sum of each row
  long height;
  int width, pad;
  int tile_count_y, tile_count_x;
  int row_sums_scanned;  // whether row_sums has been scanned across tiles too
};

// Sums each of N values over the warp. A lane returns the sum of x[lane * N / 32].
template <int N>
INLINE Sum reduce_warp_values(Sum (&x)[N]) {
#pragma unroll
  for (int distance = 16, kept = N / 2; distance > 0; distance /= 2, kept /= 2) {
    if (kept == 0) x[0] += __shfl_xor_sync(~0u, x[0], distance);
    const bool upper = threadIdx.x & distance;
#pragma unroll
    for (int i = 0; i < N / 2; i++) {
      if (i < kept) x[i] = (upper ? x[i + kept] : x[i]) + __shfl_xor_sync(~0u, upper ? x[i] : x[i + kept], distance);
    }
  }
  return x[0];
}

// Returns the sum of x over the lower lanes. It does not subtract, so an Inf does not affect the sums before it.
INLINE Sum scan_warp_exclusive(Sum x) {
  x = __shfl_up_sync(~0u, x, 1);
  if (threadIdx.x == 0) x = 0;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const Sum predecessor = __shfl_up_sync(~0u, x, distance);
    if (threadIdx.x >= distance) x += predecessor;
  }
  return x;
}

struct Tile {
  long plane, band, top;
  int x, left;
  int row_count, column_count;  // within the image

  INLINE Tile(const Args& a) {
    // The second launch starts where the first ended, which is still in the L2 cache.
    const unsigned index = IS_REDUCTION ? blockIdx.x : gridDim.x - 1 - blockIdx.x, band_index = index / a.tile_count_x;
    band = band_index, plane = band_index / a.tile_count_y, top = long(band_index % a.tile_count_y) * ROWS;
    x = index % a.tile_count_x, left = x * COLUMNS;
    row_count = min(long(ROWS), a.height - top), column_count = min(COLUMNS, a.width - left);
  }

  INLINE Sum* get_column_sums(const Args& a, int bands_above) const {
    return a.column_sums + (band - bands_above) * (a.tile_count_x * (COLUMNS + 1));
  }

  INLINE Sum* get_row_sums(const Args& a, int tile_x) const {
    return a.row_sums + (plane * a.tile_count_x + tile_x) * a.tile_count_y * ROWS + top;
  }

  // Loads the lane's samples of BATCH rows, starting at `row`. Samples outside the image are zero.
  INLINE void load_rows(Pack<IN, RUN> (&raw)[BATCH], const Args& a, int row) const {
    const IN* src = a.src + (plane * a.height + top + row) * a.width + left + threadIdx.x * RUN;
    const int remaining = column_count - threadIdx.x * RUN;
#pragma unroll
    for (int i = 0; i < BATCH; i++, src += a.width) {
      raw[i] = {};
      if (ALIGNED && row + i < row_count && remaining > 0) raw[i] = *reinterpret_cast<const Pack<IN, RUN>*>(src);
#pragma unroll
      for (int j = 0; j < RUN; j++) {
        if (!ALIGNED && row + i < row_count && j < remaining) raw[i].at[j] = src[j];
      }
    }
  }
};

INLINE void write_tile_sums(const Args& a, const Tile& tile) {
  Sum columns[RUN] = {};
#pragma unroll(sizeof(IN) == 1 && ALIGNED ? ROWS / BATCH : 1)
  for (int row = 0; row < ROWS; row += BATCH) {
    Pack<IN, RUN> raw[BATCH];
    tile.load_rows(raw, a, row);
    Sum rows[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
#pragma unroll
      for (int j = 0; j < RUN; j++) {
        const Sum x = widen_sample<Sum>(raw[i].at[j]);
        columns[j] += x;
        rows[i] = j == 0 ? x : rows[i] + x;
      }
    }
    const Sum row_sum = reduce_warp_values(rows);
    if (threadIdx.x % (32 / BATCH) == 0) tile.get_row_sums(a, tile.x)[row + threadIdx.x * BATCH / 32] = row_sum;
  }
  Sum tile_sum[1] = {};
#pragma unroll
  for (int j = 0; j < RUN; j++)
    tile_sum[0] += tile.get_column_sums(a, 0)[tile.left + threadIdx.x * RUN + j] = columns[j];
  reduce_warp_values(tile_sum);
  if (threadIdx.x == 0) tile.get_column_sums(a, 0)[a.tile_count_x * COLUMNS + tile.x] = tile_sum[0];
}

// Returns the table entry immediately left of the tile, in the row whose index is the lane index.
INLINE Sum compute_left_entry(const Args& a, const Tile& tile) {
  Sum corner[1] = {}, row = 0;
  for (int x = threadIdx.x; x < tile.x && tile.top > 0; x += 32) {
    corner[0] += tile.get_column_sums(a, 1)[a.tile_count_x * COLUMNS + x];
  }
#pragma unroll 8
  for (int x = a.row_sums_scanned ? max(tile.x - 1, 0) : 0; x < tile.x; x++)
    row += tile.get_row_sums(a, x)[threadIdx.x];
  return reduce_warp_values(corner) + scan_warp_exclusive(row) + row;
}

INLINE void write_entries(const Args& a, const Tile& tile) {
  const int lane = threadIdx.x, pitch = a.width + a.pad;
  Pack<IN, RUN> raw[BATCH];
  tile.load_rows(raw, a, 0);
  Sum columns[RUN];
#pragma unroll
  for (int j = 0; j < RUN; j++) columns[j] = tile.top > 0 ? tile.get_column_sums(a, 1)[tile.left + lane * RUN + j] : 0;
  const Sum left_entry = compute_left_entry(a, tile);

  OUT* const corner = a.dst + (tile.plane * (a.height + a.pad) + tile.top + a.pad) * pitch + tile.left + a.pad;
  if (a.pad && tile.left == 0 && lane < tile.row_count) corner[long(lane) * pitch - 1] = OUT();
  for (int j = lane - (tile.left == 0); a.pad && tile.top == 0 && j < tile.column_count; j += 32)
    corner[j - pitch] = OUT();

  OUT* dst = corner + lane;
  auto* const staged = reinterpret_cast<Pack<OUT, RUN>*>(shared_memory);
#pragma unroll 1
  for (int row = 0; row < tile.row_count; row += BATCH) {
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      Sum sums[RUN];
#pragma unroll
      for (int j = 0; j < RUN; j++) {
        columns[j] += widen_sample<Sum>(raw[i].at[j]);
        sums[j] = j == 0 ? columns[j] : sums[j - 1] + columns[j];
      }
      const Sum start = __shfl_sync(~0u, left_entry, row + i) + scan_warp_exclusive(sums[RUN - 1]);
      Pack<OUT, RUN> entries;
#pragma unroll
      for (int j = 0; j < RUN; j++) store_sum(entries.at[j], start + sums[j]);
      staged[i * 32 + lane] = entries;
    }
    tile.load_rows(raw, a, row + BATCH);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < BATCH; i++, dst += pitch) {
      const int valid_count = row + i < tile.row_count ? tile.column_count - lane : 0;
#pragma unroll
      for (int j = 0; j < COLUMNS; j += 32) {
        const OUT entry = reinterpret_cast<const OUT*>(staged)[i * COLUMNS + lane + j];
        if (j < valid_count) dst[j] = entry;
      }
    }
    __syncwarp();
  }
}

extern "C" __global__ void __launch_bounds__(32, MIN_BLOCKS) integral_plane(const __grid_constant__ Args a) {
  if (IS_REDUCTION) {
    write_tile_sums(a, Tile(a));
  } else {
    write_entries(a, Tile(a));
  }
}
