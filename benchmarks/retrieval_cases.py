"""The targets and checks that the phase-retrieval benchmarks of both devices share."""

import numpy as np

from gofilters import holography
from harness import Result, make_noise, measure_median_time, to_numpy

OPTICS = {"wavelength": 1064e-9, "pitch": 9.2e-6, "focal_length": 0.2}
MODULATOR = (1152, 1920)
CHECKED_ITERATIONS = 3  # rounding errors grow too fast for a comparison after many


def make_image_target(shape):
    return 0.1 + make_noise(shape, np.float32)


def make_sparse_target(shape):
    target = np.zeros(shape, np.float32)
    target.flat[np.random.default_rng(0).choice(target.size, 100, replace=False)] = 1
    return target


def make_spots(count=100):
    return np.random.default_rng(0).uniform(-1, 1, (count, 3)) * [5e-3, 8e-3, 8e-3]


def run_plain_gs(xp, fft, amplitude, field, iterations):
    """Run GS as a user of NumPy or CuPy writes it. The amplitude is not centred."""
    for _ in range(iterations):
        field = fft.fft2(field)
        field *= amplitude / xp.abs(field)
        field = fft.ifft2(field)
        field *= 1 / xp.abs(field)
    return field


def check_gs(solve, start, run_baseline):
    """Compare a few of our iterations with a baseline's from the same phase."""
    actual, expected = (
        to_numpy(solve(iterations=CHECKED_ITERATIONS, phase=start).phase),
        to_numpy(run_baseline(CHECKED_ITERATIONS)),
    )
    error = np.abs(np.angle(expected * np.exp(-1j * actual))).mean()
    if not error < 1e-3:
        raise AssertionError(f"the mean phase error is {error}")


def check_spots(hologram):
    """Sum the first spot's field from the phase."""
    phase, (z, spot_y, spot_x) = to_numpy(hologram.phase), make_spots()[0]
    y, x = np.ix_(*[(np.arange(n) - (n - 1) / 2) * OPTICS["pitch"] for n in phase.shape])
    path = spot_y * y + spot_x * x + z * (x * x + y * y) / (2 * OPTICS["focal_length"])
    power = abs(np.exp(1j * (phase - 2 * np.pi * path / (OPTICS["wavelength"] * OPTICS["focal_length"]))).mean()) ** 2
    if not (abs(100 * power / hologram.efficiency - 1) < 0.01 and hologram.uniformity > 0.99):
        raise AssertionError(f"the first spot has the power {power} in {hologram}")


def measure_other_methods(shape, upload, iterations, synchronize, device):
    """Yield the time of an iteration of RAAR and of weighted GS, which may take 1.5 times that of GS."""
    for method, kind, target in (
        ("raar", "image", make_image_target(shape)),
        ("wgs", "100 spots", make_sparse_target(shape)),
    ):
        target = upload(target)

        def measure_iteration(method, target=target):
            options = {"method": method, "iterations": iterations, "seed": 0, "device": device}
            return measure_median_time(lambda: holography.phase_hologram(target, **options), synchronize) / iterations

        name = f"`{method}` iteration {shape[0]} x {shape[1]}, {kind}"
        yield Result(name, measure_iteration(method), {"our GS": measure_iteration("gs")}, ("our GS", 0.667))
