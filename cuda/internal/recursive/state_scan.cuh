// A sequential scan that propagates a state across the blocks of a line.
#pragma once
#include "state_space.cuh"

struct BlockTransition {
  Matrix across_block, across_last, exit_first, exit_last, same_end, opposite_end;
};

// Returns the state that enters one end of a line, given the exit states at the same end and at the opposite end.
INLINE State compute_boundary_state(const BlockTransition& transition, const State& same, const State& opposite) {
  return advance_state(transition.same_end, same, advance_state(transition.opposite_end, opposite, State()));
}

// A sequence of blocks, indexed in the direction of the scan. BATCH carries are loaded at a time.
template <class Index, int BATCH>
struct StateScan {
  const BlockTransition& transition;
  const State* carries;  // the carry of block i is carries[i * stride]
  Index stride;
  int block_count, halo_blocks;  // halo_blocks is the length of the impulse response, in blocks
  bool backward;
  bool from_line_end;  // whether block 0 is the last of the line, which may be partial

  // Advances s across the blocks [start, stop). entry_states, unless null, receives the state that enters each block.
  INLINE State advance_blocks(State s, int start, int stop, State* entry_states = nullptr) const {
    if (from_line_end && start == 0 && stop > 0) {
      if (entry_states) entry_states[0] = s;
      s = advance_state(transition.across_last, s, carries[start++]);
    }
    for (; BATCH > 1 && start + BATCH <= stop; start += BATCH) {
      State batch[BATCH];
#pragma unroll
      for (int k = 0; k < BATCH; k++) batch[k] = carries[(start + k) * stride];
#pragma unroll
      for (int k = 0; k < BATCH; k++) {
        if (entry_states) entry_states[(start + k) * stride] = s;
        s = advance_state(transition.across_block, s, batch[k]);
      }
    }
#pragma unroll 1
    for (; start < stop; start++) {
      if (entry_states) entry_states[start * stride] = s;
      s = advance_state(transition.across_block, s, carries[start * stride]);
    }
    return s;
  }

  // Returns the state that exits the last block if a zero state enters block 0. ends_line says whether the last block
  // is at an end of the line.
  INLINE State compute_exit_state(bool ends_line) const {
    const State last = carries[(block_count - 1) * stride];
    const State s = advance_blocks(State(), max(block_count - 1 - halo_blocks, 0), block_count - 1);
    if (!ends_line) return advance_state(transition.across_block, s, last);
    return backward ? advance_state(transition.exit_first, s, last) : advance_state(transition.exit_last, s, last);
  }

  // Writes the states that enter the blocks [start, start + count), after a warm-up over the preceding halo_blocks.
  // get_initial_state() returns the state that enters block 0.
  template <class GetInitialState>
  INLINE void write_entry_states(State* entry_states, int start, int count, GetInitialState get_initial_state) const {
    if (start >= block_count) return;
    const int warm_up_start = max(start - halo_blocks - from_line_end, 0);
    advance_blocks(advance_blocks(warm_up_start == 0 ? get_initial_state() : State(), warm_up_start, start), start,
                   min(start + count, block_count), entry_states);
  }
};
