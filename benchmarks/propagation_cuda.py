"""Propagation and depth holograms on the GPU, with the data on the device, and `output` given to `propagate`.

The tuned baseline has planned, in-place cuFFT transforms, fused kernels between them, and buffers and frequency tables
that outlive a call.
"""

from functools import partial

import cupy
import numpy as np
from cupy.cuda import cufft
from cupyx.scipy.fft import get_fft_plan

import propagation_cases as cases
from harness import SECONDS, Row
from propagation_cases import COLOURS, GREEN, PITCH, Scene, make_rms_check

TUNED = "tuned CuPy"
SOURCE = r"""
#include <cupy/complex.cuh>
typedef complex<F> Z;
#define KERNEL extern "C" __global__ void
#define THREAD_INDEX(count) const int i = blockIdx.x * 256 + threadIdx.x; if (i >= (count)) return
__device__ Z phasor(double t) {
  F s, c;
  SINCOSPI(F(2 * (t - rint(t))), &s, &c);
  return Z(c, s);
}

KERNEL select_layer(Z* grid, const Z* light, const unsigned char* index, int layer, int h, int w, int gh, int gw) {
  THREAD_INDEX(gh * gw);
  const int y = i / gw, x = i % gw;
  grid[i] = y < h && x < w && index[y * w + x] == layer ? light[y * w + x] : Z(0);
}
KERNEL add(Z* total, const Z* grid, const double* kz_offset, double z, int n) {
  THREAD_INDEX(n);
  total[i] += grid[i] * phasor(z * kz_offset[i]);
}
KERNEL add_product(Z* total, const Z* grid, const Z* table, int n) {
  THREAD_INDEX(n);
  total[i] += grid[i] * table[i];
}
KERNEL pad(Z* grid, const Z* field, int n, int h, int w, int gh, int gw) {
  THREAD_INDEX(n);
  const int x = i % gw, y = i / gw % gh, item = i / gw / gh;
  grid[i] = y < h && x < w ? field[(item * h + y) * w + x] : Z(0);
}
KERNEL crop(Z* field, const Z* grid, int n, int h, int w, int gh, int gw) {
  THREAD_INDEX(n);
  field[i] = grid[(i / w / h * gh + i / w % h) * gw + i % w] / F(gh * gw);
}
KERNEL shift(Z* dst, const Z* src, const double* kz_offset, double z, double carrier, int n, int size) {
  THREAD_INDEX(n);
  dst[i] = src[i] * phasor(z * kz_offset[i % size] + carrier);
}
KERNEL multiply(Z* dst, const Z* src, const Z* table, int n, int size) {
  THREAD_INDEX(n);
  dst[i] = src[i] * table[i % size];
}
KERNEL response(Z* grid, double z, double carrier, double pitch, int gh, int gw) {
  THREAD_INDEX(gh * gw);
  const double y = min(i / gw, gh - i / gw) * pitch, x = min(i % gw, gw - i % gw) * pitch;
  const double r = sqrt(z * z + y * y + x * x);
  grid[i] = phasor(r - z + carrier) * Z(F(0.15915494309) / F(r), -1) * (F(pitch * pitch * z) / F(r * r));
}
"""
MODULES = {
    np.dtype(dtype): cupy.RawModule(code=f"#define F {name}\n#define SINCOSPI {function}\n{SOURCE}")
    for dtype, name, function in ((np.complex64, "float", "sincospif"), (np.complex128, "double", "sincospi"))
}


def bind_kernel(name, dst, *arguments):
    """Return a launch of the kernel `name` with a thread for each sample of `dst`."""
    values = [np.int32(a) if type(a) is int else a for a in arguments]
    return partial(MODULES[dst.dtype].get_function(name), (-(-dst.size // 256),), (256,), (dst, *values))


def bind_transforms(grid):
    plan = get_fft_plan(grid, axes=(-2, -1))
    return lambda x: partial(plan.fft, x, x, cufft.CUFFT_FORWARD), lambda x: partial(
        plan.fft, x, x, cufft.CUFFT_INVERSE
    )


def chain_steps(steps, result):
    def run():
        for step in steps:
            step()
        return result

    return run


def make_tuned_hologram(scene):
    source_fields, index, sizes = (
        cupy.asarray(scene.compute_source_fields()),
        cupy.asarray(scene.index),
        (*scene.shape, *scene.grid),
    )
    grid, total, table = cupy.empty((3, *scene.grid), source_fields.dtype)
    (forward, inverse), result, steps = bind_transforms(grid), cupy.empty_like(source_fields), []
    for light, field, wavelength in zip(source_fields, result, scene.wavelengths, strict=True):
        kz_offset = cases.compute_kz_offset(scene.grid, wavelength, cupy)
        steps += [partial(total.data.memset_async, 0, total.nbytes)]
        for layer, z in enumerate(np.linspace(scene.near, scene.far, scene.layers)):
            steps += [bind_kernel("select_layer", grid, light, index, layer, *sizes), forward(grid)]
            if z < cases.IMPULSE_FROM:
                steps += [bind_kernel("add", total, grid, kz_offset, z, total.size)]
            else:
                steps += [bind_kernel("response", table, z / wavelength, 0.0, PITCH / wavelength, *scene.grid)]
                steps += [forward(table), bind_kernel("add_product", total, grid, table, total.size)]
        steps += [inverse(total), bind_kernel("crop", field, total, light.size, *sizes)]
    return chain_steps(steps, result)


def build_hologram_row(target, *arguments, **options):
    scene = Scene(*arguments, **options)
    run_baseline = make_tuned_hologram(scene)
    return Row(scene.make_call(cupy.asarray, "cuda"), {TUNED: run_baseline}, make_rms_check(run_baseline), target)


def make_tuned_propagation(field, distances, pad):
    shape = cases.get_grid_shape(field.shape, pad)
    sizes, size = (*field.shape[-2:], *shape), shape[0] * shape[1]
    spectrum = cupy.empty(field.shape[:-2] + shape, field.dtype)
    product = spectrum if len(distances) == 1 else cupy.empty_like(spectrum)
    result, kz_offset = (
        cupy.empty((len(distances), *field.shape), field.dtype),
        cases.compute_kz_offset(shape, GREEN, cupy),
    )
    forward, inverse = bind_transforms(spectrum)
    steps = [bind_kernel("pad", spectrum, field, spectrum.size, *sizes), forward(spectrum)]
    for plane, z in zip(result, distances, strict=True):
        if z < cases.IMPULSE_FROM:
            steps += [bind_kernel("shift", product, spectrum, kz_offset, z, z / GREEN % 1, spectrum.size, size)]
        else:
            table = cupy.empty_like(spectrum)
            steps += [bind_kernel("response", table, z / GREEN, z / GREEN % 1, PITCH / GREEN, *shape), forward(table)]
            steps += [bind_kernel("multiply", product, spectrum, table, spectrum.size, size)]
        steps += [inverse(product), bind_kernel("crop", plane, product, field.size, *sizes)]
    return chain_steps(steps, result)


def build_propagation_row(target, shape, distance, pad, dtype=np.complex64):
    field = cupy.asarray(cases.make_random_field(shape, dtype))
    run_baseline = make_tuned_propagation(field, np.atleast_1d(distance), pad)
    output = cupy.empty(np.shape(distance) + shape, dtype)
    return Row(
        cases.make_call(field, distance, pad, "cuda", output),
        {TUNED: run_baseline},
        make_rms_check(run_baseline),
        target,
    )


def generate_headline_rows():
    yield "depth hologram 1080 x 1920, 256 layers, periodic", partial(build_hologram_row, (TUNED, 2.5), 256, False)
    yield (
        "depth hologram 1080 x 1920, 256 layers, periodic, random phases",
        partial(build_hologram_row, (TUNED, 2.5), 256, False, phase="random"),
    )
    yield (
        "depth hologram 1080 x 1920, 32 layers, colour",
        partial(build_hologram_row, (SECONDS, 1 / 30), 32, True, COLOURS),
    )
    for name, case in cases.PROPAGATIONS.items():
        yield f"`propagate` {name}", partial(build_propagation_row, (TUNED, 1.5), *case)


def generate_coverage_rows():
    for shape, pad in (((256, 256), True), ((500, 750), True), ((1200, 1920), False), ((2160, 3840), True)):
        name = f"depth hologram {shape[0]} x {shape[1]}, 64 layers{'' if pad else ', periodic'}"
        yield name, partial(build_hologram_row, None, 64, pad, shape=shape)
    yield (
        "depth hologram 1080 x 1920, 32 layers, 0.5 to 0.7 m",
        partial(build_hologram_row, None, 32, True, near=0.5, far=0.7),
    )
    yield (
        "depth hologram 1024², 64 layers, float64",
        partial(build_hologram_row, None, 64, True, shape=(1024, 1024), dtype=float),
    )
    for name, case in cases.ODD_PROPAGATIONS.items():
        yield f"`propagate` {name}", partial(build_propagation_row, None, *case)
    yield from cases.generate_encoding_rows(cupy, "CuPy", cupy.asarray, "cuda")
