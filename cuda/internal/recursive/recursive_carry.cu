// Computes the states that enter each tile of a line from the states that exit each tile. A thread scans halo_blocks
// tiles in one direction.
#include "state_scan.cuh"

constexpr int THREADS = 64;

struct Args {
  const State* exit_states;  // indexed by tile, direction and line
  State* entry_states;
  long line_count;
  int tile_count, halo_blocks;
  Tables<BlockTransition> transition;
};

typedef StateScan<long, ORDER <= 8 ? 7 : 1> TileScan;

INLINE TileScan make_scan(const Args& a, long line, bool backward) {
  const State* first = a.exit_states + (backward ? (2L * a.tile_count - 1) * a.line_count : 0) + line;
  const long stride = (backward ? -2 : 2) * a.line_count;
  return {a.transition.get(), first, stride, a.tile_count, a.halo_blocks, backward, backward};
}

extern "C" __global__ void __launch_bounds__(THREADS) recursive_carry(const __grid_constant__ Args a) {
  const long thread = blockIdx.x * long(THREADS) + threadIdx.x, segment = thread / a.line_count;
  const long line = thread % a.line_count;
  const TileScan scan = make_scan(a, line, segment % 2 == 1);
  scan.write_entry_states(
      a.entry_states + (scan.carries - a.exit_states), segment / 2 * a.halo_blocks, a.halo_blocks, [&] {
        return compute_boundary_state(scan.transition, make_scan(a, line, !scan.backward).compute_exit_state(true),
                                      scan.compute_exit_state(true));
      });
}
