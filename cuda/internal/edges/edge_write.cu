// Adds the undecided runs whose root is STRONG to the strong pixels, and writes one byte per pixel. Each thread
// processes one cell.
#include "forest.cuh"

struct Args {
  Forest forest;
  Frames dst;
  long height, width;
};

constexpr int THREADS = 256;

// Returns the pixels of a cell's undecided runs whose root is STRONG. The block distributes the root searches among its
// threads, as in edge_link.cu.
INLINE uint32_t resolve_runs(const Forest& f, uint32_t undecided) {
  __shared__ uint16_t runs[THREADS * BAND / 2];  // run_index * THREADS + thread
  __shared__ uint32_t strong_runs[THREADS];      // one bit per run
  __shared__ int list_size;
  if (threadIdx.x == 0) list_size = 0;
  strong_runs[threadIdx.x] = 0;
  if (!__syncthreads_or(undecided)) return 0;
  const int run_count = count_runs(undecided), first = run_count ? atomicAdd(&list_size, run_count) : 0;
  for (int run_index = 0; run_index < run_count; run_index++)
    runs[first + run_index] = run_index * THREADS + threadIdx.x;
  __syncthreads();

  // Path compression races between threads, but every value written is an ancestor.
  volatile Node* parents = f.parents;
  const int count = list_size;
  Node child = STRONG, node = STRONG;
  for (int next = threadIdx.x, run = 0; node != STRONG || next < count;) {
    if (node == STRONG) {
      run = runs[next], next += THREADS;
      child = node = f.get_node(long(blockIdx.x) * THREADS + run % THREADS, run / THREADS);
    }
    const Node parent = parents[node];
    if (child != node && parent != node) parents[child] = parent;
    if (parent == STRONG) atomicOr(&strong_runs[run % THREADS], 1 << run / THREADS);
    child = node, node = parent == node ? STRONG : parent;
  }
  __syncthreads();

  uint32_t strong = 0;
  for (uint32_t remaining = strong_runs[threadIdx.x]; remaining; remaining /= 2, undecided ^= get_lowest_run(undecided))
    if (remaining % 2) strong |= get_lowest_run(undecided);
  return strong;
}

extern "C" __global__ void __launch_bounds__(THREADS) edge_write(const __grid_constant__ Args a) {
  const Forest& f = a.forest;
  const long cell = long(blockIdx.x) * THREADS + threadIdx.x;
  Cell thread_cell = cell < f.cell_count ? f.cells[cell] : Cell{};
  thread_cell.strong |= resolve_runs(f, thread_cell.undecided);

  // Four adjacent threads transpose their bytes, so that each has eight rows of all four columns.
  const int quarter = threadIdx.x % 4;
  uint32_t columns = 0;
#pragma unroll
  for (int i = 0; i < 4; i++)
    columns |= (__shfl_sync(FULL_MASK, thread_cell.strong, i, 4) >> 8 * quarter & 0xff) << 8 * i;
  if (cell >= f.cell_count) return;

  const Node line = Node(cell) / Node(f.pitch), frame = line / Node(f.band_count);
  const long x = cell - quarter - line * f.pitch, y = (line - frame * f.band_count) * BAND + 8 * quarter;
  uint8_t* corner = &a.dst.at<uint8_t>(frame, 0, y, x);
  const int row_count = min(a.height - y, 8L), width = min(a.width - x, 4L);
#pragma unroll
  for (int r = 0; r < 8 && r < row_count; r++) {
    const uint32_t pixels = columns >> r & 0x01010101;
    uint8_t* row = corner + r * a.dst.stride[2];
    if (ALIGNED) *(uint32_t*)row = pixels;
#pragma unroll
    for (int i = 0; i < (ALIGNED ? 0 : 4); i++)
      if (i < width) row[i * a.dst.stride[3]] = pixels >> 8 * i;
  }
}
