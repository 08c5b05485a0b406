"""The random benchmark's holography. The baselines are plain loops over the library's own FFT, on all cores."""

from functools import partial
from types import SimpleNamespace

import numpy as np

import propagation_cases
import retrieval_cases
from gofilters import holography
from harness import to_numpy
from propagation_cases import GREEN, PITCH, make_rms_check
from random_sampler import COMPLEX, Trial

OPTICS = {"wavelength": GREEN, "pitch": PITCH}
PRECISIONS = ["f4", "f4", "f8"]


def get_fft_functions(sampler):
    options = {"workers": -1} if sampler.baseline.xp is np else {}
    return SimpleNamespace(
        fft2=partial(sampler.baseline.fft.fft2, **options), ifft2=partial(sampler.baseline.fft.ifft2, **options)
    )


def draw_frame_shape(sampler, max_samples):
    return tuple(
        sampler.draw_extents(
            sampler.draw_log_uniform(min(sampler.samples[0], max_samples), min(sampler.samples[1], max_samples)), 2
        )
    )


def compute_transfer_function(xp, kz_offset, distance, dtype):
    angle = (2 * np.pi * (distance * kz_offset % 1)).astype(np.finfo(dtype).dtype)
    return xp.cos(angle) + 1j * xp.sin(angle)


def make_propagate_trial(sampler):
    """Use a distance so short that the baseline's plain transfer function does not alias."""
    field = sampler.apply_layout(sampler.draw_noise(sampler.draw_shape((), 1 << 24)[0], COMPLEX))
    pad = sampler.choose([True, False], "pad") if min(field.shape[-2:]) >= 64 else False
    grid, distance, fft = propagation_cases.get_grid_shape(field.shape, pad), 100 * GREEN, get_fft_functions(sampler)
    kz_offset = propagation_cases.compute_kz_offset(grid, GREEN, sampler.baseline.xp)

    def run_baseline():
        spectrum = fft.fft2(field, grid) * compute_transfer_function(
            sampler.baseline.xp, kz_offset, distance, field.dtype
        )
        return fft.ifft2(spectrum, overwrite_x=True)[..., : field.shape[-2], : field.shape[-1]]

    run_gofilters = partial(holography.propagate, distance=distance, pad=pad, **OPTICS)
    return Trial(run_gofilters, [field], {sampler.baseline.name: run_baseline}, make_rms_check(run_baseline, 1e-3))


def make_depth_hologram_trial(sampler):
    xp, fft = sampler.baseline.xp, get_fft_functions(sampler)
    image = sampler.apply_layout(sampler.draw_noise(draw_frame_shape(sampler, 1 << 22), PRECISIONS))
    layers = sampler.draw_count(2, min(256, 3e7 / image.size), "layers")
    index = xp.asarray(sampler.rng.integers(0, layers, image.shape, np.uint8))
    kz_offset, dtype = (
        propagation_cases.compute_kz_offset(image.shape, GREEN, xp),
        np.result_type(image.dtype, np.complex64),
    )

    def run_baseline():
        step, amplitude, total = (
            compute_transfer_function(xp, kz_offset, 1e-4, dtype),
            xp.sqrt(image),
            xp.zeros(image.shape, dtype),
        )
        for layer in range(layers):
            total += fft.fft2(amplitude * (index == layer))
            total *= step
        return fft.ifft2(total, overwrite_x=True)

    options = {"near": 1e-4, "far": layers * 1e-4, "layers": layers, "depth_max": layers - 1, "pad": False}
    run_gofilters = partial(holography.depth_hologram, **options, **OPTICS)
    return Trial(run_gofilters, [image, index], {sampler.baseline.name: run_baseline}, make_rms_check(run_baseline))


def make_phase_hologram_trial(sampler):
    xp, target = (
        sampler.baseline.xp,
        sampler.apply_layout(0.1 + sampler.draw_noise(draw_frame_shape(sampler, 1 << 23), PRECISIONS)),
    )
    start = xp.asarray(7 * sampler.draw_noise(target.shape, [target.dtype]))
    iterations = sampler.draw_count(5, min(100, 5e7 / target.size), "iterations")

    def run_baseline(iterations=iterations):
        amplitude = xp.sqrt(xp.fft.ifftshift(target))
        return retrieval_cases.run_plain_gs(xp, get_fft_functions(sampler), amplitude, xp.exp(1j * start), iterations)

    def check(_):
        retrieval_cases.check_gs(partial(holography.phase_hologram, target, method="gs"), start, run_baseline)

    def run_gofilters(target, start, device=None):
        return holography.phase_hologram(target, method="gs", iterations=iterations, phase=start, device=device)

    return Trial(run_gofilters, [target, start], {sampler.baseline.name: lambda: xp.angle(run_baseline())}, check)


def make_spot_hologram_trial(sampler):
    """Compare with weighted GS as two matrix products an iteration."""
    xp, shape, optics = sampler.baseline.xp, draw_frame_shape(sampler, 1 << 22), retrieval_cases.OPTICS
    sampler.descriptions.append(" x ".join(map(str, shape)))
    spots, iterations = retrieval_cases.make_spots(sampler.draw_count(1, 300, "spots")), 10
    scale = 2 * np.pi / (optics["wavelength"] * optics["focal_length"])

    def generate_ramps():
        for n, spot_positions in zip(shape, xp.asarray(spots.T[1:]), strict=True):
            position = (xp.arange(n)[:, None] - (n - 1) / 2) * optics["pitch"]
            path = position * spot_positions + position**2 * xp.asarray(spots[:, 0]) / (2 * optics["focal_length"])
            yield xp.exp(1j * scale * path).astype(np.complex64)

    def run_baseline():
        (along_y, along_x), weights = generate_ramps(), xp.ones(len(spots), np.float32)
        amplitudes = xp.exp(1j * xp.arange(len(spots), dtype=np.float32) ** 2)
        for _ in range(iterations):
            field = (along_y * (weights * amplitudes / abs(amplitudes))) @ along_x.T
            field /= abs(field)
            amplitudes = ((field @ along_x.conj()) * along_y.conj()).sum(0)
            weights *= abs(amplitudes).mean() / abs(amplitudes)
        return xp.angle(field)

    def check(hologram):
        along_y, along_x = map(to_numpy, generate_ramps())
        sums = ((np.exp(1j * to_numpy(hologram.phase)) @ along_x.conj()) * along_y.conj()).sum(0)
        make_rms_check(lambda: abs(sums / np.prod(shape)) ** 2, 1e-3)(hologram.intensity)

    run_gofilters = partial(holography.spot_hologram, shape=shape, iterations=iterations, seed=0, **optics)
    return Trial(run_gofilters, [xp.asarray(spots)], {sampler.baseline.array_library_name: run_baseline}, check)


def make_encode_trial(sampler):
    xp, field = (
        sampler.baseline.xp,
        sampler.apply_layout(sampler.draw_noise(sampler.draw_shape(())[0], COMPLEX) - (0.5 + 0.5j)),
    )
    formulas = {
        "phase": lambda: xp.angle(field) % (2 * np.pi),
        "amplitude": lambda: (magnitude := xp.abs(field)) / magnitude.max(),
        "real": lambda: (1 + field.real / xp.abs(field).max()) / 2,
        "interference": lambda: xp.abs(1 + field / xp.abs(field).max()) ** 2 / 4,
    }
    method = sampler.choose(list(formulas), "method")
    check = make_rms_check(lambda: np.exp(1j * to_numpy(formulas[method]())))
    run_gofilters = partial(holography.encode, method=method)
    return Trial(
        run_gofilters,
        [field],
        {sampler.baseline.array_library_name: formulas[method]},
        lambda got: check(np.exp(1j * to_numpy(got))),
    )


def make_to_slm_trial(sampler):
    xp, phase = sampler.baseline.xp, sampler.apply_layout(7 * sampler.draw_noise(sampler.draw_shape(())[0], PRECISIONS))

    def run_baseline(phase=phase):
        return xp.rint(phase * (128 / np.pi)).astype(np.int32).astype(np.uint8)

    def check(frames):
        np.testing.assert_array_equal(to_numpy(frames), to_numpy(run_baseline(phase.astype(float))))

    return Trial(holography.to_slm, [phase], {sampler.baseline.array_library_name: run_baseline}, check)


TRIALS = {
    "propagate": make_propagate_trial,
    "depth_hologram": make_depth_hologram_trial,
    "phase_hologram": make_phase_hologram_trial,
    "spot_hologram": make_spot_hologram_trial,
    "encode": make_encode_trial,
    "to_slm": make_to_slm_trial,
}
