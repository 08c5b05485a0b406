// A recursive filter along one axis.
//
// Each thread computes the carry of its chunk. A subset of the threads then scans the carries to find the states
// that enter each chunk, and each thread filters its chunk. ENTRY_STATE_SOURCE selects the states that enter the block.
#include "state_scan.cuh"
#include "thread_mapping.cuh"

enum EntryStateSource {
  WHOLE_LINES,  // the block holds whole lines, and applies their boundary conditions
  HALO,         // the block reads a halo as long as the impulse response
  ZERO_STATE,   // zero; the block writes only its exit states
  CARRIED,      // recursive_carry.cu has computed them from the exit states
};

struct LineTables {
  Weights weights;
  BlockTransition transition;  // for blocks of one chunk
  Real steady_state[ORDER];
};

struct Args {
  ChunkLayout layout;
  State* states;  // indexed by tile, direction and line
  double cval[2];
  int mode, trim_count;
  int halo_blocks;      // the length of the impulse response, in chunks
  int chunks_per_scan;  // chunks whose entry states one thread computes
  Divisor scan_count;   // 2 * layout.lane_count
  Tables<LineTables> tables;
};

INLINE Real get_cval(const Args& a, const ChunkPosition& p) { return a.cval[p.line & 1]; }

// Loads samples of the extended line. The line must be long enough that a thread's samples cross at most one end.
INLINE void load_extended_samples(Real (&x)[CHUNK], const Args& a, const ChunkPosition& p) {
  const ChunkLayout& c = a.layout;
  const long first = p.origin + p.io_offset;
  if (!p.is_active || (first >= 0 && p.io_offset + (CHUNK - 1) * GROUP < p.remaining_length))
    return load_samples(x, c, p);
  const BorderReflection<long> reflection(first < 0, c.length, a.mode);
  const int before_count = max(-first, 0L), inside_count = max(p.remaining_length - p.io_offset - before_count, 0);
  const int needed_count = a.mode == CONSTANT ? 0 : p.remaining_length - p.io_offset + c.halo * CHUNK;
  const long step = GROUP * get_sample_stride(c);
  const IN* inside = c.src + p.base + first * get_sample_stride(c);
  const IN* outside = c.src + p.base + (reflection.origin + reflection.slope * first) * get_sample_stride(c);
  const Real constant = get_cval(a, p);
#pragma unroll
  for (int j = 0; j < CHUNK; j++, inside += step, outside += reflection.slope * step) {
    const bool is_inside = unsigned(j * GROUP - before_count) < unsigned(inside_count);
    x[j] = is_inside || j * GROUP < needed_count ? widen_sample<Real>(*(is_inside ? inside : outside)) : constant;
  }
}

// Corrects the carry of a chunk whose sample at position `edge` is an end of the line.
template <int DIRECTION>
INLINE void apply_line_end(State& carry, const Args& a, const ChunkPosition& p, const Real (&x)[CHUNK], int edge) {
  const LineTables& t = a.tables.get();
  if (a.mode == CONSTANT || a.mode == NEAREST) {
    const long offset = p.base + (p.origin + p.chunk * CHUNK + edge) * get_sample_stride(a.layout);
    const Real border_value = a.mode == CONSTANT ? get_cval(a, p) : widen_sample<Real>(a.layout.src[offset]);
#pragma unroll STATE_UNROLL
    for (int k = 0; k < ORDER; k++) carry.at[k] = t.steady_state[k] * border_value;
  } else if (a.trim_count || edge != (DIRECTION > 0 ? CHUNK - 1 : 0)) {
    carry = compute_carry<DIRECTION>(t.weights, x, edge - DIRECTION * a.trim_count);
  }
}

// States in shared memory. First come `size` carries, indexed by direction, lane and chunk, with an odd pitch; then
// `size` entry states in the same order; then one exit state per direction and lane.
struct SharedStates {
  State* carries;
  int pitch, size;

  INLINE SharedStates(const ChunkLayout& c)
      : carries(reinterpret_cast<State*>(get_memory_after_staging<Real>())),
        pitch(c.chunk_count | 1),
        size(2 * c.lane_count * pitch) {}
};

// Computes the entry state of each chunk. All threads of the block must call it.
INLINE void scan_states(const Args& a, const ChunkPosition& p, const SharedStates& shared) {
  const ChunkLayout& c = a.layout;
  const int segment = a.scan_count.divide(threadIdx.x), row = threadIdx.x - segment * a.scan_count.value;
  const bool backward = row >= c.lane_count, last_tile = ENTRY_STATE_SOURCE != HALO && p.tile == c.tile_count - 1;
  const long line = p.first_line + row - backward * c.lane_count;
  const bool is_scanning = line < c.line_count && segment * a.chunks_per_scan <= p.last_chunk;
  State* const first = shared.carries + row * shared.pitch + (backward ? p.last_chunk : 0);
  const StateScan<int, ORDER * sizeof(Real) <= 16 ? 4 : 1> scan{
      a.tables.get().transition, first, backward ? -1 : 1, p.last_chunk + 1, a.halo_blocks, backward,
      backward && last_tile};
  State* const tile_state = a.states + (2L * p.tile + backward) * c.line_count + line;
  State* const exit_states = shared.carries + 2 * shared.size;
  if (ENTRY_STATE_SOURCE == ZERO_STATE) {
    if (is_scanning && segment == 0) *tile_state = scan.compute_exit_state(backward ? p.tile == 0 : last_tile);
    return;
  }
  if (ENTRY_STATE_SOURCE == WHOLE_LINES) {
    if (is_scanning && segment == 0) exit_states[row] = scan.compute_exit_state(true);
    __syncthreads();
  }
  if (!is_scanning) return;
  scan.write_entry_states(first + shared.size, segment * a.chunks_per_scan, a.chunks_per_scan, [&] {
    if (ENTRY_STATE_SOURCE == WHOLE_LINES)
      return compute_boundary_state(scan.transition, exit_states[backward ? row - c.lane_count : row + c.lane_count],
                                    exit_states[row]);
    return ENTRY_STATE_SOURCE == CARRIED ? *tile_state : State();
  });
}

extern "C" __global__ void __launch_bounds__(THREADS, MIN_BLOCKS) recursive_lines(const __grid_constant__ Args a) {
  const Weights& weights = a.tables.get().weights;
  const ChunkLayout& c = a.layout;
  const ChunkPosition p(c);
  Real x[CHUNK];
  if (ENTRY_STATE_SOURCE == HALO) {
    load_extended_samples(x, a, p);
  } else {
    load_samples(x, c, p);
  }
  transpose_to_chunks(x);

  const SharedStates shared(c);
  State* const forward = shared.carries + p.lane * shared.pitch + p.chunk;
  State* const backward = forward + shared.size / 2;
  const int count = ENTRY_STATE_SOURCE == HALO ? CHUNK : min(p.remaining_length - p.chunk * CHUNK, CHUNK);
  if (p.is_active) {
    State f = compute_carry<1>(weights, x), g = compute_carry<-1>(weights, x);
    if (ENTRY_STATE_SOURCE == WHOLE_LINES || ENTRY_STATE_SOURCE == ZERO_STATE) {
      if (p.chunk == p.last_chunk && p.tile == c.tile_count - 1) apply_line_end<1>(f, a, p, x, count - 1);
      if (p.chunk == 0 && p.tile == 0) apply_line_end<-1>(g, a, p, x, 0);
    }
    *forward = f;
    *backward = g;
  }
  __syncthreads();
  scan_states(a, p, shared);
  if (ENTRY_STATE_SOURCE == ZERO_STATE) return;
  __syncthreads();
  // Reloading x frees its registers during the scan.
  if (ALONG_LINE) read_chunk(x, reinterpret_cast<Real*>(shared_memory), threadIdx.x);
  if (p.is_active && p.chunk >= c.halo && p.chunk <= p.last_chunk - c.halo) {
    filter_chunk(weights, x, forward[shared.size], backward[shared.size], count);
  }
  store_chunks(x, c, p, [](OUT& y, Real value) { narrow_sample(y, value); });
}
