"""Phase holograms on the GPU. An iteration's time is that of a whole call on CuPy arrays, divided by its iterations."""

import time
from functools import partial

import cupy
import numpy as np
from cupyx.scipy.fft import get_fft_plan

import gofilters as gf
import retrieval_cases as cases
from gofilters import holography
from harness import SECONDS, Result, Row, make_noise, measure_median_time

ITERATIONS = 150
synchronize = cupy.cuda.runtime.deviceSynchronize


def make_projection_kernel(dtype):
    """Return a kernel that replaces a field's amplitude with `amplitude`, which is an array or a scalar."""
    body = "z = z * (amplitude * rsqrt(z.real() * z.real() + z.imag() * z.imag()))"
    return cupy.ElementwiseKernel(f"{dtype} amplitude", f"{np.result_type(dtype, 1j)} z", body, "project")


class TunedLoop:
    """The fastest CuPy loop: planned in-place cuFFT, fused projections and a CUDA graph. It records no history."""

    def __init__(self, amplitude, field):
        self.amplitude, self.start, self.field = amplitude, field, field.copy()
        self.plan, self.stream = get_fft_plan(field, axes=(0, 1)), cupy.cuda.Stream(non_blocking=True)
        self.project = make_projection_kernel(amplitude.dtype)
        self(1)
        synchronize()
        with self.stream:
            self.stream.begin_capture()
            self.iterate(ITERATIONS)
            self.graph = self.stream.end_capture()

    def iterate(self, iterations):
        for _ in range(iterations):
            self.plan.fft(self.field, self.field, cupy.cuda.cufft.CUFFT_FORWARD)
            self.project(self.amplitude, self.field)
            self.plan.fft(self.field, self.field, cupy.cuda.cufft.CUFFT_INVERSE)
            self.project(self.amplitude.dtype.type(1), self.field)

    def __call__(self, iterations):
        self.field[...] = self.start
        self.iterate(iterations)
        return self.field


def measure_gs_iteration(shape, dtype, speed_target):
    target, start = cases.make_image_target(shape).astype(dtype), 7 * make_noise(shape, dtype, 1)
    amplitude, field = cupy.asarray(np.sqrt(np.fft.ifftshift(target))), cupy.asarray(np.exp(1j * start))
    solve, tuned = partial(holography.phase_hologram, cupy.asarray(target), method="gs"), TunedLoop(amplitude, field)
    cases.check_gs(solve, cupy.asarray(start), tuned)
    seconds = measure_median_time(partial(solve, iterations=ITERATIONS, seed=0), synchronize) / ITERATIONS
    baselines = {
        "tuned cuFFT loop": measure_median_time(partial(tuned.graph.launch, tuned.stream), synchronize) / ITERATIONS
    }
    if speed_target:
        baselines["plain CuPy"] = (
            measure_median_time(partial(cases.run_plain_gs, cupy, cupy.fft, amplitude, field, 30), synchronize) / 30
        )
    name = f"GS iteration {shape[0]} x {shape[1]} {np.dtype(dtype)} (mean of {ITERATIONS})"
    return Result(name, seconds, baselines, speed_target)


def build_spot_frame_row(upload, download):
    spots, latest = upload(cases.make_spots()), []

    def compute_frame():
        latest[:] = [holography.spot_hologram(spots, cases.MODULATOR, seed=0, device="cuda", **cases.OPTICS)]
        return download(holography.to_slm(latest[0].phase))

    def check(levels):
        cases.check_spots(latest[0])
        np.testing.assert_array_equal(levels, holography.to_slm(np.asarray(latest[0].phase), device="cpu"))

    return Row(compute_frame, {}, check, (SECONDS, 5e-3))


def build_tutorial_row():
    target = np.float32(cases.make_image_target((512, 512)) > 0.8)

    def check(hologram):
        intensity = np.fft.fftshift(abs(np.fft.fft2(np.exp(1j * hologram.phase.astype(float)))) ** 2) / target.size**2
        np.testing.assert_allclose(intensity[target > 0].sum(), hologram.efficiency, rtol=1e-4)

    return Row(partial(holography.phase_hologram, target, iterations=150, seed=0, device="cuda"), {}, check)


def generate_headline_rows():
    name = "100 spots in 3-D, 1152 x 1920, 30 iterations, to an 8-bit NumPy frame"
    yield f"{name}; the phase stays on the device", partial(build_spot_frame_row, gf.to_device, gf.DeviceArray.get)
    yield f"{name}; NumPy throughout", partial(build_spot_frame_row, np.asarray, np.asarray)
    yield "GS 512 x 512, 150 iterations, NumPy in and out", build_tutorial_row


def measure_frames(name, solve):
    """Time 1000 frames, each from a new target on the host to an 8-bit NumPy array."""
    times = []
    for frame in range(-3, 1000):
        start = time.perf_counter()
        hologram = solve(frame)
        holography.to_slm(hologram.phase).get()
        times.append(time.perf_counter() - start)
        if frame >= 0 and not hologram.uniformity > 0.95:
            raise AssertionError(f"frame {frame} is {hologram}")
    yield Result(f"{name}: the median of 1000 warm-started frames", float(np.median(times[3:])), {}, None)
    yield Result(f"{name}: the slowest of 1000 warm-started frames", max(times[3:]), {}, (SECONDS, 30e-3))


def measure_moving_traps():
    spots, latest = cases.make_spots(), [None]

    def solve(frame):
        moved = gf.to_device(spots + 1e-6 * frame)
        latest[0] = holography.spot_hologram(
            moved, cases.MODULATOR, start=latest[0], iterations=5, freeze=0, **cases.OPTICS
        )
        return latest[0]

    return measure_frames("100 moving traps, 1152 x 1920, 5 iterations", solve)


def measure_changing_target():
    solver, target = holography.PhaseSolver((1080, 1920), seed=0), np.uint8(cases.make_sparse_target((1080, 1920)))

    def solve(frame):
        target.flat[7919 * (frame % 50 + 1)] ^= 1
        return solver.solve(gf.to_device(target))

    return measure_frames("`PhaseSolver` 1080 x 1920, 30 iterations of weighted GS", solve)


def measure_self_timed():
    headline_shapes = (512, 512), (1024, 1024), (1080, 1920), (2048, 2048)
    for shape in headline_shapes:
        yield measure_gs_iteration(shape, np.float32, ("tuned cuFFT loop", 2))
    for shape in (256, 256), (600, 792), (1152, 1920), (2160, 3840), (4096, 4096), (1024, 1272), (1009, 1013):
        yield measure_gs_iteration(shape, np.float32, None)
    yield measure_gs_iteration((1024, 1024), np.float64, None)
    for shape in headline_shapes:
        yield from cases.measure_other_methods(shape, cupy.asarray, ITERATIONS, synchronize, None)
    yield from measure_moving_traps()
    yield from measure_changing_target()
