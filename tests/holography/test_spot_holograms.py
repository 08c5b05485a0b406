"""Holograms of spots at continuous 3-D positions."""

from functools import partial

import numpy as np
import pytest

from gofilters import holography
from holography_reference import (
    MAX_SPOT_OFFSET,
    OPTICS,
    compute_far_field,
    compute_metrics,
    compute_phase_distance,
    compute_spot_powers,
)

pytestmark = pytest.mark.usefixtures("device")
spot_hologram = partial(holography.spot_hologram, **OPTICS)


def generate_spots(rng, count, depth=0.02):
    return rng.uniform(-1, 1, (count, 3)) * [depth, 0.8 * MAX_SPOT_OFFSET, 0.8 * MAX_SPOT_OFFSET]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-10)])
@pytest.mark.parametrize(
    ("shape", "count", "has_source"), [((64, 64), 8, False), ((37, 131), 19, True), ((1, 70), 2, False)]
)
def test_reported_powers_match_phase(rng, dtype, tolerance, shape, count, has_source):
    spots, power, pitch = generate_spots(rng, count), rng.uniform(1, 3, count), (8e-6, 9.2e-6)
    source = 1e4 * (0.1 + rng.random(shape)) if has_source else None
    hologram = spot_hologram(spots, shape, power=power, source=source, pitch=pitch, seed=0, dtype=dtype)
    expected_powers = compute_spot_powers(hologram.phase, spots, source, pitch=pitch)
    assert hologram.phase.dtype == dtype
    np.testing.assert_allclose(hologram.intensity, expected_powers, rtol=tolerance)
    for name, value in compute_metrics(expected_powers, power).items():
        assert getattr(hologram, name) == pytest.approx(value, abs=tolerance), name
    assert hologram.uniformity > 0.99


def test_single_precision_matches_double(rng):
    options = {"spots": generate_spots(rng, 21), "shape": (70, 90), "seed": 3, "iterations": 6, "freeze": 3}
    single, double = spot_hologram(**options), spot_hologram(**options, dtype=float, device="cpu")
    assert compute_phase_distance(single.phase, double.phase).mean() < 2e-3
    for name in ("efficiency", "uniformity"):
        np.testing.assert_allclose(single.history[name], double.history[name], atol=1e-3)


def test_spots_on_grid_match_far_field_pixels():
    shape, steps = (48, 64), np.array([[-7, 20], [11, 3]])
    hologram = spot_hologram(steps / shape * 2 * MAX_SPOT_OFFSET, shape, power=[2, 1], seed=0)
    powers = (abs(compute_far_field(hologram.phase)) ** 2)[tuple((steps + np.array(shape) // 2).T)]
    np.testing.assert_allclose(hologram.intensity, powers, rtol=1e-4)
    assert powers[0] / powers[1] == pytest.approx(2, rel=0.01)
    np.testing.assert_allclose(
        hologram.reconstruct(), abs(compute_far_field(hologram.phase, (96, 128))) ** 2, atol=1e-6
    )


@pytest.mark.parametrize(("pattern", "efficiency"), [("array", 0.89), ("scattered", 0.78)])
def test_default_quality(rng, pattern, efficiency):
    lattice = (np.indices((10, 10)).reshape(2, -1).T * 0.0713 - 0.21) * MAX_SPOT_OFFSET
    hologram = spot_hologram(lattice if pattern == "array" else generate_spots(rng, 100), (128, 192), seed=0)
    assert hologram.uniformity >= 0.99
    assert hologram.efficiency >= efficiency


def test_spots_focus_at_requested_positions():
    """Propagate the field from the focal plane by the angular spectrum, with the exact kz."""
    shape, grid = (128, 128), (512, 512)
    spots = np.array([[-0.3, 2.1e-3, -4e-3], [0, -5e-3, 0.7e-3], [0.45, 3.3e-3, 6.2e-3]])
    phase = spot_hologram(spots, shape, seed=0).phase
    centered = np.fft.ifftshift(np.pad(np.exp(1j * phase), 192))
    spectrum, step = np.fft.fft2(np.fft.fft2(centered)), 2 * MAX_SPOT_OFFSET / grid[0]
    fy, fx = np.ix_(*[np.fft.fftfreq(n, step) for n in grid])
    kz = 2 * np.pi * np.sqrt(OPTICS["wavelength"] ** -2 - fy**2 - fx**2)
    depths = np.arange(-0.6, 0.61, 0.075)
    stack = np.array([np.fft.fftshift(abs(np.fft.ifft2(spectrum * np.exp(1j * kz * z)))) for z in depths])
    for z, *position in spots:
        top, left = np.rint(np.array(position) / step).astype(int) + 256 - 20
        neighborhood = stack[:, top : top + 41, left : left + 41]
        plane, *pixel = np.unravel_index(neighborhood.argmax(), neighborhood.shape)
        assert depths[plane] == pytest.approx(z, abs=1e-9)
        assert pixel == [20, 20]


@pytest.mark.parametrize("count", [2, 3, 20])
def test_moving_traps_need_few_iterations(rng, count):
    spots = generate_spots(rng, count)
    hologram = spot_hologram(spots, (64, 64), seed=0)
    for _ in range(12):
        spots += rng.normal(0, 1e-5, spots.shape)
        previous, hologram = hologram, spot_hologram(spots, (64, 64), start=hologram, iterations=3, freeze=0)
        assert hologram.uniformity > 0.99
        assert abs(np.angle(hologram.gains / previous.gains)).max() < 1e-5


def test_tolerance_callback_and_realisations(rng):
    solve, iterates = partial(spot_hologram, generate_spots(rng, 9), (40, 50), seed=1, dtype=float), []
    errors = solve(iterations=6, callback=iterates.append).history["error"]
    assert [h.error for h in iterates] == list(errors)
    stopped = solve(tolerance=1.001 * errors[3])
    first = iterates[np.argmax(errors <= errors[3])]
    np.testing.assert_array_equal(stopped.phase, first.phase)
    np.testing.assert_array_equal(stopped.intensity, first.intensity)
    assert solve(iterations=6, realisations=5).error < errors[-1]


def test_degenerate_spots_yield_no_nan():
    spots = [[1e-3, 0], [1e-3, 0], [0, 0], [MAX_SPOT_OFFSET, -MAX_SPOT_OFFSET], [1e-3, 1e-9]]
    hologram = spot_hologram(spots, (32, 32), power=[1, 9, 0, 1e-30, 1], exponent=1, iterations=50, seed=0)
    assert np.isfinite(hologram.phase).all()
    assert np.isfinite(spot_hologram(spots, (32, 32), start=hologram, iterations=2).phase).all()


@pytest.mark.parametrize(
    ("spots", "options", "error", "message"),
    [
        ([[0, 0], [0, 0.012]], {}, ValueError, r"spots\[1\] has x = 0.012 m, .* at most 0.01157 m"),
        ([[100, 0, 0]], {}, ValueError, r"spots\[0\] has z = 100 m"),
        ([[np.nan, 0]], {}, ValueError, r"spots\[0\] has y = NaN"),
        ([0, 0], {}, ValueError, r"spots must have shape .* got shape \(2,\)"),
        (np.zeros((0, 2)), {}, ValueError, "at least one spot"),
        ([[0j, 0]], {}, TypeError, "spots must be real"),
        ([[0, 0]], {"wavelength": 1064}, ValueError, "wavelength is in metres.* got 1064"),
        ([[0, 0]], {"pitch": (8e-6, 0)}, ValueError, "pitch is in metres.* got 0"),
        ([[0, 0]], {"pitch": (8e-6,) * 3}, ValueError, "pitch"),
        ([[0, 0]], {"focal_length": -1}, ValueError, "focal_length is in metres"),
        ([[0, 0]], {"power": [1, 1]}, ValueError, "power must have a value for each of the 1 spots, got 2"),
        ([[0, 0]], {"power": [0]}, ValueError, "power must contain a value > 0"),
        ([[0, 0]], {"power": [-1]}, ValueError, "power .* got -1"),
        ([[0, 0]], {"source": np.ones((3, 3))}, ValueError, "source has shape"),
        ([[0, 0]], {"start": np.ones((16, 16))}, TypeError, "start must be a Hologram"),
    ],
)
def test_invalid_arguments(spots, options, error, message):
    with pytest.raises(error, match=message):
        spot_hologram(spots, (16, 16), **options)


def test_start_must_have_same_spot_count():
    with pytest.raises(ValueError, match="start was computed for 1 spots, but there are 2"):
        spot_hologram([[0, 0], [0, 1e-3]], (8, 8), start=spot_hologram([[0, 0]], (8, 8)))
