// Multiplies contiguous spectra by transfer functions. It writes one plane of products per function, in place if there
// is one plane and dst is src. If `accumulates` is set, src has one spectrum per function, and dst is the sum of the
// products.
#include "pixels.cuh"
#include "transfer_function.cuh"

using F = REAL;
using Z = Complex<F>;

struct Args {
  Z* dst;
  const Z* src;
  long field_count, height, width, accumulates, is_first_batch;
  TransferBatch<F> transfers;
};

extern "C" __global__ void __launch_bounds__(PIXEL_THREADS) multiply_spectra(const __grid_constant__ Args a) {
  const long size = a.field_count * a.height * a.width;
  const auto load = [&](long row, long kx) { return a.src[row * a.width + kx]; };
  for_each_pixel(a.field_count * a.height, a.width, load, [&](long row, long kx, Z first) {
    const long i = row * a.width + kx, ky = get_row_in_frame(row, a.height);
    const PhaseLag<F> lag =
        a.transfers.table ? PhaseLag<F>{} : compute_phase_lag(a.transfers, ky, a.height, kx, a.width);
    Z sum = a.accumulates && !a.is_first_batch ? a.dst[i] : Z{};
    for (int plane = 0; plane < a.transfers.count; plane++) {
      const Z h = a.transfers.table ? look_up_transfer(a.transfers, ky, kx) : lag.get_factor(a.transfers.planes[plane]);
      const Z product = (a.accumulates && plane ? a.src[plane * size + i] : first) * h * F(a.transfers.gain);
      if (a.accumulates) {
        sum = sum + product;
      } else {
        a.dst[plane * size + i] = product;
      }
    }
    if (a.accumulates) a.dst[i] = sum;
  });
}
