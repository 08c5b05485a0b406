// The code shared by the kernels that fuse propagation with their own FFTs.
//
// Between a row pass and a column pass, a field is stored as columns of tiles. A tile has 4 x 4 samples and consists of
// 2 x 2 squares, so that two adjacent rows, or two adjacent columns, fill whole memory sectors.
#pragma once
#include "fft.cuh"
#include "transfer_function.cuh"

using F = REAL;
using Z = Complex<F>;
using Fft = LineFft<F, RADICES, LINES, THREADS>;
constexpr int N = Fft::N, BLOCK = LINES * THREADS;
constexpr int TILE_SIDE = 4;

// A layer, or a pair of layers, and the range of rows that contains its pixels.
struct LayerSlot {
  int layer, paired_layer, first_row, row_count;
};

struct Args {
  Z* dst;
  const Z* src;
  const Z* factors;
  const int* layers;  // the layer index of each pixel of a scene
  Z* accumulator;     // the sum of the layers' spectra, in thread order
  long field_count;   // fields per plane, or used layer_slots
  long plane_stride;  // between the planes of contiguous fields
  long tiled_size;    // samples in a tiled field
  int height, width;  // of a field
  int grid_width;
  int is_first_batch, is_last_batch;  // of a sum over layers
  int blocks_per_row_group;           // blocks among which the layer_slots of the same rows are divided
  int merges_parts;                   // whether two fields give the real and imaginary parts of one output
  TransferBatch<F> transfers;
  LayerSlot layer_slots[MAX_PLANES / 2];
};

static_assert(TILE_SIDE == 4, "the offsets below are for tiles of 4 x 4 samples");
INLINE unsigned get_row_offset(unsigned y) { return y / 4 * 16 + (y & 1) + (y & 2) * 2; }
INLINE unsigned get_column_offset(unsigned x) { return x / 4 * (4 * TILED_ROWS) + (x & 1) * 2 + (x & 2) * 4; }

// These separate the whole tiles in a slot's index, which are a constant and so fold into the address.
template <class T>
INLINE T* get_sample_address(T* column, int slot, int y) {
  const int tiles = Fft::get_sample_operand_offset(slot) / 4;
  return column + get_row_offset(y - 4 * tiles) + 16 * tiles;
}

template <class T>
INLINE T* get_frequency_address(T* row, int slot, int k) {
  const int tiles = Fft::get_frequency_operand_offset(slot) / 4;
  return row + get_column_offset(k - 4 * tiles) + 4 * TILED_ROWS * tiles;
}

// Returns false for a slot that always holds padding, so that the compiler eliminates its work.
INLINE bool may_be_nonzero(int slot) { return !PADDED || 2 * Fft::get_sample_operand_offset(slot) < N; }

INLINE Z* get_exchange_buffer() { return (Z*)shared_memory; }

// Copies the twiddle factors to shared memory after the exchange buffer. A barrier must precede their first use.
INLINE FactorTables<F> copy_twiddles_to_shared(const Args& a) {
  Z* const copy = get_exchange_buffer() + Fft::EXCHANGE_SIZE;
  for (int i = threadIdx.x; i < Fft::TWIDDLE_COUNT; i += BLOCK) copy[i] = a.factors[i];
  return {a.factors, copy};
}

// The index of the block's field, and of this thread's row or column, which may be out of range.
struct LinePosition {
  unsigned field, index;

  INLINE explicit LinePosition(unsigned line_count) {
    const unsigned block_count = (line_count + LINES - 1) / LINES;
    field = blockIdx.x / block_count, index = blockIdx.x % block_count * LINES + Fft::get_line();
  }
};

// load_column and store_column transfer row_count rows of a tiled column. load_column sets the other rows to zero.
INLINE void load_column(Fft::Values& v, const Z* column, int first, unsigned row_count) {
  Fft::for_each_sample([&](int slot, int y) {
    const Z* const sample = get_sample_address(column, slot, y);
    v[slot] = may_be_nonzero(slot) && unsigned(y - first) < row_count ? *sample : Z{};
  });
}

INLINE void store_column(Z* column, const Fft::Values& v, int row_count) {
  Fft::for_each_sample([&](int slot, int y) {
    Z* const sample = get_sample_address(column, slot, y);
    if (may_be_nonzero(slot) && y < row_count) *sample = v[slot];
  });
}

INLINE void store_row(Z* row, const Fft::Values& v) {
  Fft::for_each_frequency([&](int slot, int k) { *get_frequency_address(row, slot, k) = v[slot]; });
}
