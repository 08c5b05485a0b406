// The transfer functions that one launch applies to a spectrum. Package internal/op/propagation gives the formulas.
#pragma once
#include "complex.cuh"

constexpr int MAX_PLANES = 16;

// The parameters of the transfer function to one plane.
struct TransferPlane {
  double distance, carrier;
  float distance_high, distance_low, carrier_single;
  int layer;
};

// Either `count` functions of the form PurePhase, or one tabulated function.
template <class F>
struct TransferBatch {
  const Complex<F>* table;
  long table_strides[2];   // along y and x, as in the next two fields
  long mirror_lengths[2];  // the table is mirrored about half of each length
  double steps[2];
  double gain;  // normalises a transform and its inverse; the functions do not include it
  long count;
  TransferPlane planes[MAX_PLANES];
};

// Returns the distance of index from 0 on a periodic axis of the given length.
template <class Index>
INLINE Index get_mirrored_index(Index index, Index length) { return min(index, length - index); }

// The phase of a plane wave relative to the axial wave, in turns per wavelength of distance. It is not positive.
template <class F>
struct PhaseLag {
  double turns;

  static INLINE PhaseLag from_turns(double turns) { return {turns}; }
  INLINE Complex<double> get_factor(const TransferPlane& p) const {
    return make_phasor(fma(p.distance, turns, p.carrier));
  }
};

// Phases reach millions of turns, so single precision represents both factors as sums of two floats, and removes the
// integer turns inside a fused multiply-add. Most GPUs are slow in double precision.
template <>
struct PhaseLag<float> {
  float high, low;

  static INLINE PhaseLag from_turns(double turns) { return {float(turns), float(turns - float(turns))}; }

  INLINE Complex<float> get_factor(const TransferPlane& p) const {
    constexpr float ROUNDING_BIAS = 0x1.8p23f;  // adding it rounds to an integer
    const float whole_turns = fmaf(p.distance_high, high, ROUNDING_BIAS) - ROUNDING_BIAS;
    const float correction = fmaf(p.distance_high, low, fmaf(p.distance_low, high, p.carrier_single));
    Complex<float> z;
    __sincosf((fmaf(p.distance_high, high, -whole_turns) + correction) * 6.28318530718f, &z.im, &z.re);
    return z;
  }
};

template <class F, class Index>
INLINE PhaseLag<F> compute_phase_lag(const TransferBatch<F>& transfers, Index ky, Index height, Index kx, Index width) {
  const double sine_y = get_mirrored_index(ky, height) * transfers.steps[0];
  const double sine_x = get_mirrored_index(kx, width) * transfers.steps[1];
  const double square = 1 - sine_x * sine_x - sine_y * sine_y;
  return PhaseLag<F>::from_turns(square * rsqrt(square) - 1);
}

template <class F, class Index>
INLINE Complex<F> look_up_transfer(const TransferBatch<F>& transfers, Index ky, Index kx) {
  return transfers
      .table[get_mirrored_index(ky, Index(transfers.mirror_lengths[0])) * Index(transfers.table_strides[0]) +
             get_mirrored_index(kx, Index(transfers.mirror_lengths[1])) * Index(transfers.table_strides[1])];
}
