// A state-space filter on one chunk of samples. COMPUTE is the compute type, and ORDER the length of a state.
#pragma once
#include "border.cuh"
#include "chunk.cuh"

typedef COMPUTE Real;
typedef Pack<Real, ORDER> State;

// Loops over a state are not unrolled if it does not fit in registers.
constexpr int STATE_UNROLL = ORDER <= 12 ? ORDER : 1;

struct Matrix {
  Real at[ORDER][ORDER];
};

// tables.go writes the tables below, field by field.
struct Weights {
  Real forward, backward;
  Real taps[2 * CHUNK - 1];  // indexed by lag + CHUNK - 1
  Real pole, inverse_gain;   // A and 1 / B, if ORDER is 1
  Real input_response[CHUNK][ORDER], output_response[CHUNK][ORDER];
};

// Tables are kernel arguments if they fit, so that their values are constant operands and need no load.
template <class T>
struct Tables {
  const T* pointer;
  static_assert(sizeof(T) == TABLE_LENGTH * sizeof(Real), "tables.go lists a different number of values");
  Real values[TABLES_INLINE ? sizeof(T) / sizeof(Real) : 1];
  INLINE const T& get() const { return TABLES_INLINE ? *reinterpret_cast<const T*>(values) : *pointer; }
};

// Returns m * s + total.
INLINE State advance_state(const Matrix& m, const State& s, State total) {
#pragma unroll STATE_UNROLL
  for (int i = 0; i < ORDER; i++) {
#pragma unroll
    for (int k = 0; k < ORDER; k++) total.at[i] += m.at[i][k] * s.at[k];
  }
  return total;
}

// Returns the state at position `edge` that x produces from a zero state. DIRECTION is 1 or -1. Samples beyond `edge`
// in that direction are skipped.
template <int DIRECTION>
INLINE State compute_carry(const Weights& w, const Real (&x)[CHUNK], int edge = DIRECTION > 0 ? CHUNK - 1 : 0) {
  State s = State();
#pragma unroll
  for (int i = 0; i < CHUNK; i++) {
    const int steps = DIRECTION * (edge - i);
    if (steps < 0) continue;
#pragma unroll STATE_UNROLL
    for (int k = 0; k < ORDER; k++) s.at[k] += w.input_response[steps][k] * x[i];
  }
  return s;
}

// Filters x in place, given the forward state f and the backward state g that enter the chunk. x[count:] must be zero.
INLINE void filter_chunk(const Weights& w, Real (&x)[CHUNK], const State& f, const State& g, int count = CHUNK) {
  Real y[CHUNK];
  if (ORDER == 1) {  // the recurrence is cheaper than the convolution with its taps
    Real forward_state = f.at[0] * w.inverse_gain, backward_state = count == CHUNK ? g.at[0] * w.inverse_gain : 0;
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
      y[i] = w.taps[CHUNK - 1] * x[i] + w.taps[CHUNK] * forward_state;
      forward_state = w.pole * forward_state + x[i];
    }
#pragma unroll
    for (int i = CHUNK - 1; i >= 0; i--) {
      y[i] += w.taps[CHUNK - 2] * backward_state;
      backward_state = w.pole * backward_state + x[i];
    }
  } else {
#pragma unroll
    for (int j = 0; j < CHUNK; j++) {
#pragma unroll
      for (int i = 0; i < CHUNK; i++) y[i] = w.taps[CHUNK - 1 + i - j] * x[j] + (j == 0 ? 0 : y[i]);
    }
    const Real backward = count == CHUNK ? w.backward : 0;
#pragma unroll STATE_UNROLL
    for (int k = 0; k < ORDER; k++) {
      const Real forward_state = w.forward * f.at[k], backward_state = backward * g.at[k];
#pragma unroll
      for (int i = 0; i < CHUNK; i++) {
        y[i] += w.output_response[i][k] * forward_state;
        y[CHUNK - 1 - i] += w.output_response[i][k] * backward_state;
      }
    }
  }
#pragma unroll 1
  for (int k = 0; k < ORDER && count < CHUNK; k++) {  // the backward state enters at position count - 1
    const Real backward_state = w.backward * g.at[k];
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
      if (i < count) y[i] += w.output_response[count - 1 - i][k] * backward_state;
    }
  }
#pragma unroll
  for (int i = 0; i < CHUNK; i++) x[i] = y[i];
}

// The extension of a line within one line length of an end: position i holds sample origin + slope * i.
template <class Index>
struct BorderReflection {
  Index origin;
  int slope;

  INLINE BorderReflection(bool is_before, Index n, int mode) {
    const Index edge = is_before ? 0 : n - 1, outward_step = is_before ? -1 : 1;
    slope = mode == WRAP ? 1 : mode == REFLECT || mode == MIRROR ? -1 : 0;
    origin = mode == WRAP      ? -outward_step * n
             : mode == REFLECT ? 2 * edge + outward_step
             : mode == MIRROR  ? 2 * edge
                               : edge;
  }
};
