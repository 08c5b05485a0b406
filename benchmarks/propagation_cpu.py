"""Propagation and depth holograms on the CPU, against loops over scipy.fft with all cores."""

from functools import partial

import numpy as np
from scipy import fft

import propagation_cases as cases
from harness import Row
from propagation_cases import GREEN, PITCH, Scene, make_rms_check

TARGET = ("scipy.fft", 3)


def compute_scipy_hologram(scene, source_fields, kz_offsets):
    """Sum the layers by Horner's rule, so that each costs one transform and no exponential."""
    fields = []
    for light, kz_offset in zip(source_fields, kz_offsets, strict=True):
        step, total = (
            np.exp(2j * np.pi * scene.layer_spacing * kz_offset).astype(light.dtype),
            np.zeros(scene.grid, light.dtype),
        )
        for layer in reversed(range(scene.layers)):
            total *= step
            total += fft.fft2(light * (scene.index == layer), scene.grid, overwrite_x=True, workers=-1)
        total *= np.exp(2j * np.pi * scene.near * kz_offset)
        fields.append(fft.ifft2(total, overwrite_x=True, workers=-1)[: scene.shape[0], : scene.shape[1]])
    return np.stack(fields)


def build_hologram_row(*arguments, **options):
    scene = Scene(*arguments, **options)
    run_baseline = partial(
        compute_scipy_hologram,
        scene,
        scene.compute_source_fields(),
        [cases.compute_kz_offset(scene.grid, w) for w in scene.wavelengths],
    )
    return Row(scene.make_call(np.asarray, "cpu"), {"scipy.fft": run_baseline}, make_rms_check(run_baseline), TARGET)


def compute_transfer_function(grid, kz_offset, distance, dtype):
    if distance < cases.IMPULSE_FROM:
        turns = (distance * kz_offset + distance / GREEN % 1) % 1
        angle = (2 * np.pi * turns).astype(np.finfo(dtype).dtype)
        return np.cos(angle) + 1j * np.sin(angle)
    y, x = (fft.fftfreq(n, 1 / (n * PITCH)) for n in grid)
    r = np.sqrt(distance**2 + y[:, None] ** 2 + x**2)
    response = PITCH**2 * distance / r**2 * (1 / (2 * np.pi * r) - 1j / GREEN) * np.exp(2j * np.pi * (r / GREEN % 1))
    return fft.fft2(response.astype(dtype), overwrite_x=True, workers=-1)


def build_propagation_row(shape, distance, pad, dtype=np.complex64):
    field, grid = cases.make_random_field(shape, dtype), cases.get_grid_shape(shape, pad)
    kz_offset = cases.compute_kz_offset(grid, GREEN)

    def generate_transfer_functions():
        return (compute_transfer_function(grid, kz_offset, z, dtype) for z in np.atleast_1d(distance))

    def run_baseline(functions):
        spectrum = fft.fft2(field, grid, workers=-1)
        planes = (fft.ifft2(spectrum * h, overwrite_x=True, workers=-1) for h in functions)
        return np.stack([plane[..., : shape[-2], : shape[-1]] for plane in planes])

    cached = list(generate_transfer_functions())
    baselines = {
        "scipy.fft": lambda: run_baseline(generate_transfer_functions()),
        "with a cached transfer function": partial(run_baseline, cached),
    }
    return Row(
        cases.make_call(field, distance, pad, "cpu"), baselines, make_rms_check(partial(run_baseline, cached)), TARGET
    )


def generate_headline_rows():
    yield "depth hologram 1080 x 1920, 256 layers, periodic", partial(build_hologram_row, 256, False)
    yield (
        "depth hologram 1080 x 1920, 256 layers, periodic, random phases",
        partial(build_hologram_row, 256, False, phase="random"),
    )
    yield "depth hologram 1080 x 1920, 32 layers", partial(build_hologram_row, 32, True)
    for name, case in cases.PROPAGATIONS.items():
        yield f"`propagate` {name}", partial(build_propagation_row, *case)


def generate_coverage_rows():
    yield "depth hologram 256², 64 layers", partial(build_hologram_row, 64, True, shape=(256, 256))
    yield (
        "depth hologram 500 x 750, 32 layers, float64",
        partial(build_hologram_row, 32, True, shape=(500, 750), dtype=float),
    )
    for name, case in cases.ODD_PROPAGATIONS.items():
        yield f"`propagate` {name}", partial(build_propagation_row, *case)
    for shape in (1, 65536), (1, 65521), (4096, 8, 8):  # the paths for thin fields, and for batches of small ones
        yield f"`propagate` {' x '.join(map(str, shape))}, periodic", partial(build_propagation_row, shape, 0.01, False)
    yield from cases.generate_encoding_rows(np, "NumPy", np.asarray, "cpu")
