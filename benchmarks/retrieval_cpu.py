"""Transforms and phase holograms on the CPU. SciPy uses all cores too."""

from functools import partial

import numpy as np
from scipy import fft

import retrieval_cases as cases
from gofilters import holography
from gofilters._core.dispatch import dispatch
from gofilters._core.dtypes import COMPLEX_DTYPE
from gofilters._core.operation import Operation
from harness import Result, Row, make_noise, make_tolerance_check, measure_median_time

ITERATIONS = 30


def run_on_all_cores(function, *arguments):
    with fft.set_workers(-1):
        return function(*arguments)


def build_fft_row(shape, dtype):
    x = (make_noise(shape, np.float32) - make_noise(shape, np.float32, 1) * (1 + 1j) + 0.5j).astype(dtype)
    return Row(
        partial(dispatch, Operation("fourier"), (x,), None, "cpu", (False,), COMPLEX_DTYPE),
        {"SciPy": partial(run_on_all_cores, fft.fft2, x)},
        make_tolerance_check(lambda: fft.fft2(x.astype(complex)), x.size**0.5),
        ("SciPy", 1),
    )


def build_to_slm_row():
    phase = 7 * make_noise(cases.MODULATOR, np.float32)

    def check(frame):
        np.testing.assert_array_equal(frame, np.rint(phase.astype(float) * (128 / np.pi)) % 256)

    baselines = {"NumPy": lambda: np.rint(phase % (2 * np.pi) * (128 / np.pi)).astype(np.uint16).astype(np.uint8)}
    return Row(partial(holography.to_slm, phase, device="cpu"), baselines, check)


def generate_headline_rows():
    def build_spot_row():
        solve = partial(
            holography.spot_hologram, cases.make_spots(), cases.MODULATOR, seed=0, device="cpu", **cases.OPTICS
        )
        return Row(solve, {}, cases.check_spots)

    yield "100 spots in 3-D, 1152 x 1920, 30 iterations", build_spot_row
    yield "`to_slm` 1152 x 1920", build_to_slm_row


def generate_coverage_rows():
    for shape, dtype in (
        ((512, 512), np.complex64),
        ((1080, 1920), np.complex64),
        ((1080, 1920), np.complex128),
        ((4096, 4096), np.complex64),
        ((1024, 1272), np.complex64),
        ((1009, 1013), np.complex64),
    ):
        yield f"FFT {shape[0]} x {shape[1]} {np.dtype(dtype)}", partial(build_fft_row, shape, dtype)


def measure_gs_iteration(shape, dtype, speedup):
    target, start = cases.make_image_target(shape).astype(dtype), 7 * make_noise(shape, dtype, 1)
    amplitude, field = np.sqrt(fft.ifftshift(target)), np.exp(1j * start)
    solve = partial(holography.phase_hologram, target, method="gs", device="cpu")
    run_baseline = partial(run_on_all_cores, cases.run_plain_gs, np, fft, amplitude, field)
    cases.check_gs(solve, start, run_baseline)
    seconds = measure_median_time(partial(solve, iterations=ITERATIONS, seed=0), lambda: None) / ITERATIONS
    baseline_seconds = measure_median_time(partial(run_baseline, 4), lambda: None) / 4
    name = f"GS iteration {shape[0]} x {shape[1]} {np.dtype(dtype)} (mean of {ITERATIONS})"
    return Result(name, seconds, {"`scipy.fft` loop": baseline_seconds}, ("`scipy.fft` loop", speedup))


def measure_self_timed():
    yield measure_gs_iteration((1080, 1920), np.float32, 3)
    for shape, dtype in (((512, 512), np.float32), ((1080, 1920), np.float64), ((1024, 1272), np.float32)):
        yield measure_gs_iteration(shape, dtype, 2)
    yield from cases.measure_other_methods((1080, 1920), np.asarray, ITERATIONS, lambda: None, "cpu")
