// Unites each run of undecided pixels with the adjacent undecided runs, and with STRONG if a strong pixel is adjacent.
//
// A thread lists the unions of one cell. Each union is a chain of slow atomics, and most are in a few cells, so the
// block distributes them among its threads.
#include "forest.cuh"

// A parent has a lower priority than its child. Priorities are a bijective hash of the node, so trees stay shallow for
// any edge shape and thread order. STRONG has the lowest.
INLINE Node get_priority(Node node) {
  node *= Node(0x9E3779B97F4A7C15);
  return (node ^ node >> 4 * NODE_BYTES) * Node(0xD6E8FEB86659FD93);
}

constexpr int THREADS = 256, CAPACITY = 8 * THREADS;

struct Union {
  Node a, b;

  INLINE bool is_done() const { return a == b; }

  // Advances the node of higher priority to its parent, or links it to the other node if it is a root.
  INLINE void advance(Node* parents) {
    const bool is_swapped = get_priority(a) < get_priority(b);
    const Node child = is_swapped ? b : a;
    b = is_swapped ? a : b;
    a = atomicCAS(&parents[child], child, b);
    if (a == child) a = b;
  }
};

template <class Visit>
INLINE void for_each_union(const Forest& f, long cell, uint32_t undecided, Visit visit) {
  const Node line = Node(cell) / Node(f.pitch), band = line % Node(f.band_count);
  const long x = cell - line * f.pitch;
  Cell neighbors[3][3];
  uint32_t near_strong = 0;
#pragma unroll
  for (int i = 0; i < 3; i++) {
#pragma unroll
    for (int j = 0; j < 3; j++) {
      const bool exists = Node(x + i - 1) < Node(f.pitch) && Node(band + j - 1) < Node(f.band_count);
      neighbors[j][i] = exists ? f.cells[cell + (j - 1) * f.pitch + i - 1] : Cell{};
    }
    near_strong |= neighbors[0][i].strong >> 31 | dilate_bits(neighbors[1][i].strong) | neighbors[2][i].strong << 31;
  }

  const uint32_t left = neighbors[1][0].undecided;
  int run_index = 0;
  for (uint32_t remaining = undecided; remaining; run_index++) {
    const uint32_t run = get_lowest_run(remaining);
    const Node node = f.get_node(cell, run_index);
    remaining ^= run;
    if (run & near_strong) visit(node, STRONG);
    for (uint32_t touching = left & dilate_bits(run); touching; touching ^= get_lowest_run(touching))
      visit(node, f.get_node(cell - 1, count_runs(left & (touching ^ touching - 1)) - 1));
    // The pixel directly above is already united with its left neighbour.
    const bool is_directly_above = neighbors[0][1].undecided >> 31;
    const uint32_t above = is_directly_above ? neighbors[0][1].undecided : neighbors[0][0].undecided;
    if (run & above >> 31) visit(node, f.get_node(cell - f.pitch - !is_directly_above, count_runs(above) - 1));
    if (run >> 31 & neighbors[2][0].undecided) visit(node, f.get_node(cell + f.pitch - 1, 0));
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) edge_link(const __grid_constant__ Forest f) {
  __shared__ Union unions[CAPACITY];
  __shared__ int list_size;
  const long cell = long(blockIdx.x) * THREADS + threadIdx.x;
  const uint32_t undecided = cell < f.cell_count ? f.cells[cell].undecided : 0;
  if (threadIdx.x == 0) list_size = 0;
  if (!__syncthreads_or(undecided)) return;
  if (undecided) {
    for_each_union(f, cell, undecided, [&](Node a, Node b) {
      Union operation = {a, b};
      const int index = atomicAdd(&list_size, 1);
      if (index < CAPACITY) unions[index] = operation;
      while (index >= CAPACITY && !operation.is_done()) operation.advance(f.parents);
    });
  }
  __syncthreads();

  // A single loop, so that a lane starts its next union without waiting for the rest of the warp.
  const int count = min(list_size, CAPACITY);
  Union operation = {};
  for (int next = threadIdx.x; !operation.is_done() || next < count; operation.advance(f.parents))
    if (operation.is_done()) operation = unions[next], next += THREADS;
}
