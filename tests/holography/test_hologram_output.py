"""Drive levels, plots, the progress bar, and the array types of hologram results."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gofilters as gf
from gofilters._core.adapters import to_numpy
from gofilters.holography import PhaseSolver, phase_hologram, spot_hologram, to_slm
from holography_reference import OPTICS
from support import REAL_DTYPES


def quantize_phase(phase, level_count):
    return np.floor(np.asarray(phase, float) / (2 * np.pi) % 1 * level_count + 0.5).astype(int) % level_count


@pytest.mark.parametrize("bits", [1, 8, 10, 16])
@pytest.mark.parametrize("shape", [(), (7,), (33, 1100), (3, 5, 9), (2, 3, 4, 5), (0, 4)])
def test_levels(device, rng, bits, shape):
    phase, correction = np.float32(rng.uniform(-1000, 1000, shape)), rng.uniform(-9, 9, shape[-2:])
    frame = to_slm(phase, bits=bits, correction=correction)
    assert frame.dtype == (np.uint8 if bits <= 8 else np.uint16)
    np.testing.assert_array_equal(frame, quantize_phase(phase + correction, 2**bits))
    np.testing.assert_array_equal(to_slm(phase.T, bits=bits), quantize_phase(phase.T, 2**bits))


@pytest.mark.parametrize("dtype", REAL_DTYPES, ids=str)
def test_lookup_table(device, rng, dtype):
    phase, lut = rng.uniform(0, 100, (20, 30)).astype(dtype)[::-1, ::2], rng.integers(0, 4096, 300)
    np.testing.assert_array_equal(to_slm(phase, bits=12, lut=lut), lut[quantize_phase(phase, 300)])


def test_levels_wrap_and_map_non_finite_to_zero(device):
    assert list(to_slm([2 * np.pi - 1e-9, -1e-30, np.nan, np.inf, 1e300, np.pi])) == [0, 0, 0, 0, 0, 128]


@pytest.mark.parametrize(
    ("phase", "options", "error", "message"),
    [
        ([0.0], {"bits": 17}, ValueError, "bits must be from 1 to 16, got 17"),
        ([0.0], {"bits": "8"}, TypeError, "bits must be an integer"),
        ([0.0], {"lut": [0, 256]}, ValueError, r"lut\[1\] must be from 0 to 255"),
        ([0.0], {"lut": [0, 0.5]}, TypeError, "lut must be"),
        ([0.0], {"lut": []}, ValueError, "lut must have at least 2"),
        ([[0.0]], {"correction": [[0, 0]]}, ValueError, r"correction has shape \(1, 2\)"),
        ([1j], {}, TypeError, "phase must be real"),
    ],
)
def test_invalid_arguments(phase, options, error, message):
    with pytest.raises(error, match=message):
        to_slm(phase, **options)


def test_plots():
    pytest.importorskip("matplotlib").use("agg")
    hologram = phase_hologram(np.eye(32), iterations=4, seed=0)
    phase_axes, intensity_axes, convergence_axes = hologram.plot().axes[:3]
    np.testing.assert_array_equal(phase_axes.images[0].get_array(), hologram.phase)
    np.testing.assert_allclose(intensity_axes.images[0].get_array() ** 2, hologram.reconstruct(2))
    np.testing.assert_array_equal(convergence_axes.lines[0].get_ydata(), hologram.history["efficiency"])
    assert spot_hologram([[0, 1e-3]], (16, 24), **OPTICS)._repr_png_().startswith(b"\x89PNG")


def test_progress_bar_shows_only_when_enabled(device, capsys, monkeypatch):
    phase_hologram(np.eye(8), progress=True, device="cpu")  # too short
    monkeypatch.setattr("gofilters._core.progress.INITIAL_DELAY_SECONDS", 0)
    phase_hologram(np.eye(8))  # not in a terminal
    assert capsys.readouterr().err == ""
    phase_hologram(np.eye(8), realisations=2, progress=True)
    bar = capsys.readouterr().err
    assert bar.startswith("\rphase_hologram [")
    assert "/60" in bar
    assert bar.endswith(" \r")


@pytest.mark.parametrize("library", ["gofilters", "cupy", "torch", "jax.numpy"])
@pytest.mark.parametrize("compute_device", [None, "cpu"])
def test_gpu_arrays_stay_on_the_gpu(gpu_library, rng, library, compute_device):
    module = gpu_library(library)
    upload = {"gofilters": gf.to_device, "torch": lambda x: module.asarray(x, device="cuda")}.get(library)
    upload = upload or module.asarray
    target, source, iterates = rng.random((64, 64), np.float32), 1 + rng.random((64, 64), np.float32), []
    options = {"iterations": 2, "seed": 0, "device": compute_device or "cuda"}
    solver = PhaseSolver((64, 64), source=upload(source), **options | {"device": compute_device})
    hologram = solver.solve(upload(target), callback=iterates.append)
    spots = spot_hologram([[0, 1e-3]], (64, 64), source=upload(source), **OPTICS, **options)
    for result in (hologram.phase, hologram.reconstruct(), iterates[0].intensity, spots.phase, to_slm(spots.phase)):
        assert type(result) is type(upload(target))
    for iterations, result in ((1, iterates[0]), (2, hologram)):
        expected = phase_hologram(target, source=source, **options | {"iterations": iterations})
        np.testing.assert_array_equal(to_numpy(result.phase, "phase"), expected.phase)
    assert solver.solve(upload(target)).error < hologram.error


@pytest.mark.parametrize("shape", [(1024, 1024), (37, 53)])
def test_solvers_on_concurrent_streams(gpu_library, rng, shape):
    cupy, targets = gpu_library("cupy"), rng.random((4, *shape), np.float32)

    def solve(target):
        with cupy.cuda.Stream(non_blocking=True):
            return phase_hologram(cupy.asarray(target), iterations=100, seed=0).phase.get()

    with ThreadPoolExecutor(len(targets)) as pool:
        np.testing.assert_array_equal(list(pool.map(solve, targets)), [solve(target) for target in targets])


def test_transposed_frames_fit_small_memory_limit(rng):
    phase = rng.uniform(0, 7, (600, 700)).T
    with gf.config(device="cpu", memory_limit="64KiB"):
        frame = gf.holography.to_slm(phase)
    np.testing.assert_array_equal(frame, np.rint(phase * (128 / np.pi)) % 256)
