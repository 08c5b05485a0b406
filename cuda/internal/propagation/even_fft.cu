// Transforms even-symmetric lines, of which only the first halves are stored. dst may be src if their strides are
// equal.
#include "fft.cuh"
#include "transfer_function.cuh"

using Z = Complex<REAL>;
using Fft = LineFft<REAL, RADICES, LINES, THREADS>;

struct Args {
  Z* dst;
  const Z* src;
  const Z* factors;
  int line_count, dst_pitch, src_pitch, src_step;
};

extern "C" __global__ void __launch_bounds__(LINES * THREADS, MIN_BLOCKS) even_fft(const __grid_constant__ Args a) {
  const int line = blockIdx.x * LINES + Fft::get_line();
  const Z* const src = a.src + min(line, a.line_count - 1) * a.src_pitch;
  Fft::Values v;
  Fft::for_each_sample([&](int slot, int i) { v[slot] = src[get_mirrored_index(i, Fft::N) * a.src_step]; });
  Fft::forward(v, (Z*)shared_memory, {a.factors, a.factors});
  Z* const dst = a.dst + line * a.dst_pitch;
  Fft::for_each_frequency([&](int slot, int k) {
    if (line < a.line_count && 2 * k <= Fft::N) dst[k] = v[slot];
  });
}
