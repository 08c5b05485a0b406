"""Phase retrieval for image targets."""

import numpy as np
import pytest
import skimage.data

import gofilters as gf
from gofilters.holography import PhaseSolver, phase_hologram
from holography_reference import compute_far_field, compute_metrics, compute_phase_distance, run_reference_retrieval

pytestmark = pytest.mark.usefixtures("device")


def generate_target(rng, shape, has_free_pixels=False, density=0.3):
    target = (0.2 + rng.random(shape)) * (rng.random(shape) < density)
    target.flat[0] = 1
    if has_free_pixels:
        target[shape[0] // 2 :] = np.nan
    return target


def load_photograph():
    return np.float32(skimage.data.camera()[::4, ::4] / 255) ** 2


def assert_consistent(hologram, target, source=None):
    """Assert that the reported intensity and metrics match those computed from the returned phase."""
    tolerance = 1e-4 if hologram.phase.dtype == np.float32 else 1e-10
    assert hologram.phase.min() >= 0
    assert float(hologram.phase.max()) < 2 * np.pi
    intensity = abs(compute_far_field(hologram.phase, target.shape, source)) ** 2
    np.testing.assert_allclose(hologram.intensity, intensity, rtol=0, atol=tolerance * intensity.max())
    for name, value in compute_metrics(intensity, target).items():
        assert getattr(hologram, name) == pytest.approx(value, rel=tolerance, abs=tolerance), name
        assert hologram.iterations == 0 or hologram.history[name][-1] == getattr(hologram, name)


@pytest.mark.parametrize("method", ["gs", "raar", "wgs", "mraf"])
@pytest.mark.parametrize(
    ("grid", "shape", "has_source"), [((64, 64), None, False), ((37, 53), None, True), ((90, 120), (45, 61), True)]
)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 2e-4)])
def test_matches_reference_implementation(rng, method, grid, shape, has_source, dtype, tolerance):
    target = generate_target(rng, grid, method == "mraf", 0.01 if method == "wgs" else 0.3)
    start = rng.uniform(-20, 20, shape or grid)
    source = 0.1 + rng.random(start.shape) if has_source else None
    options = {"source": source, "freeze": 2, "beta": (0.8, 0.6), "mixing": 0.4}
    hologram = phase_hologram(target, method=method, iterations=5, shape=shape, phase=start, dtype=dtype, **options)
    phase, history = run_reference_retrieval(target, start, method, 5, **options)
    assert hologram.phase.dtype == hologram.intensity.dtype == dtype
    assert compute_phase_distance(hologram.phase, phase).mean() < tolerance
    for name, values in hologram.history.items():
        np.testing.assert_allclose(values, [row[name] for row in history], rtol=10 * tolerance, atol=tolerance)
    assert_consistent(hologram, target, source)


@pytest.mark.parametrize("shape", [(512, 512), (1080, 1920), (1024, 1272), (544, 503)])
def test_modulator_sizes(rng, shape):
    target, start = generate_target(rng, shape), rng.uniform(0, 7, shape)
    hologram = phase_hologram(target, method="gs", iterations=1, phase=start, dtype=np.float32)
    assert compute_phase_distance(hologram.phase, run_reference_retrieval(target, start, "gs", 1)[0]).mean() < 1e-5
    assert_consistent(hologram, target)


def test_any_shape_type_and_layout(rng):
    for dtype in ["?", "u1", "i2", "u4", "i8", "f2", "f4", ">f4", "f8"]:
        grid = tuple(rng.integers(1, 31, 2))
        shape = tuple(rng.integers(1, np.add(grid, 1)))
        target = (100 * generate_target(rng, grid[::-1])).astype(dtype)[::-1].T
        source = rng.integers(1, 9, (shape[0], 2 * shape[1]), np.uint8)[:, ::-2]
        hologram = phase_hologram(target, shape=shape, source=source, iterations=3, seed=1)
        assert hologram.phase.shape == shape
        assert hologram.phase.dtype == (np.float64 if dtype == "f8" else np.float32)
        assert_consistent(hologram, target, source)


@pytest.mark.parametrize("shape", [(64, 64), (45, 70), (37, 53)])
def test_one_spot_gives_a_blazed_grating(shape):
    target = np.zeros(shape, np.float32)
    target[shape[0] // 2 - 3, shape[1] // 2 + 11] = 1
    hologram = phase_hologram(target)
    y, x = np.indices(shape)
    ramp = 2 * np.pi * (-3 * y / shape[0] + 11 * x / shape[1])
    assert compute_phase_distance(hologram.phase, ramp + hologram.phase[0, 0]).max() < 1e-4
    assert hologram.efficiency == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("pattern", "efficiency"), [("array", 0.89), ("scattered", 0.78)])
def test_default_quality_of_spots(rng, seed, pattern, efficiency):
    target = np.zeros((128, 128), np.float32)
    if pattern == "array":
        target[30:80:5, 50:100:5] = 1
    else:
        target.flat[rng.choice(target.size, 100, replace=False)] = 1
    hologram = phase_hologram(target, seed=seed)
    assert hologram.method == "wgs"
    assert hologram.uniformity >= 0.99
    assert hologram.efficiency >= efficiency
    assert_consistent(hologram, target)


@pytest.mark.parametrize("powers", [(2, 1), (1, 1), (1.2, 1), (100, 1), (1, 2, 3), (1, 1, 1, 1, 1)])
def test_few_spots_reach_requested_powers(powers):
    target = np.zeros((128, 128), np.float32)
    target[40, 21::7][: len(powers)] = powers
    assert phase_hologram(target, seed=0).uniformity > 0.98


def test_default_quality_of_images():
    default, gs, raar = (phase_hologram(load_photograph(), method=m, seed=0) for m in (None, "gs", "raar"))
    assert default.error <= gs.error < 0.13
    assert raar.error < 0.6 * gs.error


def test_default_method_is_wgs_only_for_small_components():
    y, x = np.indices((64, 64))
    lines = [x == 9, y == 9, x == y, x + y == 60, np.pad(load_photograph()[:8, :8], 28)]
    spots = [(y % 16 < side) & (x % 16 < side) for side in (1, 3)] + [((y + 1) % 16 < 3) & (x % 16 == 5)]
    assert [phase_hologram(target, iterations=0).method for target in lines + spots] == ["gs"] * 5 + ["wgs"] * 3


def test_free_pixels_reduce_error():
    target = np.pad(0.1 + load_photograph()[::2, ::2], 32, constant_values=np.nan)
    mraf = phase_hologram(target, seed=0)
    assert mraf.method == "mraf"
    assert mraf.error < 0.3 * phase_hologram(np.nan_to_num(target), seed=0).error
    assert mraf.efficiency > 0.2


def test_seed_gives_same_initial_phase_on_every_device():
    target = load_photograph()
    start = phase_hologram(target, iterations=0, seed=7)
    assert (
        compute_phase_distance(start.phase, phase_hologram(target, iterations=0, seed=7, device="cpu").phase).max()
        < 2e-6
    )
    assert abs(np.exp(1j * start.phase).mean()) < 0.03
    unseeded = phase_hologram(target, iterations=2)
    assert not np.array_equal(unseeded.phase, phase_hologram(target, iterations=2).phase)
    np.testing.assert_array_equal(unseeded.phase, phase_hologram(target, iterations=2, seed=unseeded.seed).phase)


def test_result_is_bitwise_identical_for_any_thread_count(rng):
    target, holograms = np.float32(generate_target(rng, (250, 402))), []
    for threads in (1, 3):
        with gf.config(threads=threads):
            holograms.append(phase_hologram(target, method="wgs", iterations=2, seed=0))
    np.testing.assert_array_equal(holograms[0].phase, holograms[1].phase)
    assert holograms[0].error == holograms[1].error


def test_best_realisation_is_returned(rng):
    target, errors = generate_target(rng, (64, 64)), {}
    options = {"iterations": 3, "realisations": 6, "seed": 2}
    with_callback = phase_hologram(target, callback=lambda h: errors.update({h.realisation: h.error}), **options)
    best = phase_hologram(target, **options)
    assert len(set(errors.values())) == 6
    assert best.realisation == with_callback.realisation == min(errors, key=errors.get) != 5
    np.testing.assert_array_equal(best.phase, with_callback.phase)
    assert_consistent(best, target)


@pytest.mark.parametrize("shape", [(64, 64), (37, 53)])
def test_iteration_stops_at_tolerance(rng, shape):
    target = generate_target(rng, shape)
    errors = phase_hologram(target, iterations=8, seed=0).history["error"]
    hologram = phase_hologram(target, iterations=20, seed=0, tolerance=errors[4:6].mean(), realisations=3)
    assert (hologram.iterations, hologram.realisation) == (6, 0)
    assert_consistent(hologram, target)


def test_long_run_records_full_history(rng):
    target = generate_target(rng, (9, 10))
    hologram = phase_hologram(target, method="raar", iterations=300, seed=0)
    assert hologram.history["error"].shape == (300,)
    assert (hologram.history["efficiency"] > 0.3).all()
    assert_consistent(hologram, target)


def test_callback_receives_each_iteration_and_can_stop(rng):
    target, iterates = generate_target(rng, (64, 64)), []
    hologram = phase_hologram(target, seed=0, callback=lambda h: iterates.append(h) or h.iterations == 4)
    assert [h.iterations for h in iterates] == [1, 2, 3, 4]
    for h in iterates:
        assert_consistent(h, target)
    np.testing.assert_array_equal(hologram.phase, phase_hologram(target, seed=0, iterations=4).phase)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_callback_exception_propagates(error):
    def fail(_):
        raise error

    with pytest.raises(error):
        phase_hologram(np.ones((8, 8)), callback=fail)


def test_solver_continues_from_previous_phase(rng):
    target = generate_target(rng, (64, 64))
    solver = PhaseSolver((64, 64), iterations=3, seed=0)
    solver.solve(target)
    assert (
        compute_phase_distance(
            solver.solve(target, iterations=2).phase, phase_hologram(target, iterations=5, seed=0).phase
        ).max()
        < 1e-9
    )
    solver.phase = None
    assert solver.solve(target).error == phase_hologram(target, iterations=3, seed=0).error
    with pytest.raises(TypeError, match="iteration"):
        PhaseSolver((64, 64), iteration=3)


def test_reconstruction_oversamples_far_field(rng):
    target, source = generate_target(rng, (21, 30)), 1 + rng.random((20, 15))
    hologram = phase_hologram(target, shape=(20, 15), source=source, seed=0)
    np.testing.assert_allclose(hologram.reconstruct(1), hologram.intensity, atol=1e-14)
    np.testing.assert_allclose(
        hologram.reconstruct(3), abs(compute_far_field(hologram.phase, (63, 90), source)) ** 2, atol=1e-14
    )


@pytest.mark.parametrize("method", ["gs", "raar", "wgs", "mraf"])
@pytest.mark.parametrize("shape", [(64, 64), (11, 13)])
def test_no_input_yields_nan(rng, method, shape):
    y, x = np.indices(shape)
    single_pixel, flat = np.float32((y == 3) & (x == 4)), np.zeros(shape)
    for target, options in [
        (single_pixel, {"phase": flat}),  # the first far field is zero on the target
        (np.ones(shape, np.float32), {"phase": flat, "source": single_pixel}),
        (np.exp(-1.0 * (x * x + y * y)), {"dtype": np.float32, "exponent": 1, "beta": 1, "iterations": 60}),
        (np.float32(3e38) * rng.random(shape, np.float32), {"source": np.full(shape, 1e-100)}),
        (np.float32(1e-44) * single_pixel, {"phase": np.full(shape, 1e300)}),
    ]:
        hologram = phase_hologram(target, method=method, seed=0, **{"iterations": 4} | options)
        assert np.isfinite(hologram.phase).all()
        assert hologram.intensity.sum() == pytest.approx(1, abs=1e-4)
        assert not np.isnan(list(hologram.history.values())).any()


ONES = np.ones((4, 6))


@pytest.mark.parametrize(
    ("target", "options", "error", "message"),
    [
        (0 * ONES, {}, ValueError, "target must contain a value > 0"),
        (np.nan * ONES, {}, ValueError, "target must contain a value > 0"),
        ([[1, -0.5]], {}, ValueError, "target .* not be negative, got -0.5"),
        ([[1, np.inf]], {}, ValueError, r"target must be finite.*\+Inf"),
        ([[1, np.nan]], {"method": "gs"}, ValueError, 'must be "mraf", got "gs"'),
        (1j * ONES, {}, TypeError, "target .* must be real"),
        (np.ones((4, 6, 3)), {}, ValueError, r"target must have two axes.*\(4, 6, 3\)"),
        (np.ones((0, 6)), {}, ValueError, "not be empty"),
        (ONES, {"source": ONES.T}, ValueError, r"source has shape \(6, 4\), but the modulator has shape \(4, 6\)"),
        (ONES, {"source": 0 * ONES}, ValueError, "source must contain a value > 0"),
        (ONES, {"source": np.nan * ONES}, ValueError, "source must be finite"),
        (ONES, {"phase": np.inf * ONES}, ValueError, "phase must be finite"),
        (ONES, {"phase": ONES, "realisations": 2}, ValueError, "realisations must be 1"),
        (ONES, {"shape": (5, 6)}, ValueError, "smaller than the modulator"),
        (ONES, {"shape": (0, 6)}, ValueError, "shape must be two positive"),
        (ONES, {"shape": (-1, 6)}, ValueError, "shape must be two positive"),
        (ONES, {"shape": 4}, TypeError, "shape must be two positive"),
        (ONES, {"method": "hio"}, ValueError, "method must be one of"),
        (ONES, {"iterations": -1}, ValueError, "iterations .* got -1"),
        (ONES, {"realisations": 0}, ValueError, "realisations .* got 0"),
        (ONES, {"tolerance": -1}, ValueError, "tolerance .* got -1"),
        (ONES, {"seed": -1}, ValueError, "seed .* got -1"),
        (ONES, {"seed": "a"}, TypeError, "seed must be"),
        (ONES, {"beta": 1.5}, ValueError, "beta .* got"),
        (ONES, {"beta": (1, 1, 1)}, ValueError, "beta must be one value or a pair"),
        (ONES, {"beta_switch": 0}, ValueError, "beta_switch .* got 0"),
        (ONES, {"mixing": np.nan}, ValueError, "mixing .* got NaN"),
        (ONES, {"exponent": 3}, ValueError, "exponent .* got 3"),
        (ONES, {"freeze": -2}, ValueError, "freeze .* got -2"),
        (ONES, {"dtype": int}, TypeError, "dtype must be one of"),
        (ONES, {"callback": 1}, TypeError, "callback must be a function"),
    ],
)
def test_invalid_arguments(target, options, error, message):
    with pytest.raises(error, match=message):
        phase_hologram(target, **options)


def test_memory_limit_is_enforced():
    with gf.config(memory_limit=10_000), pytest.raises(MemoryError, match="memory_limit"):
        phase_hologram(load_photograph())


@pytest.mark.large
def test_pixel_count_exceeds_32_bits():
    shape = 32768, 65610
    target = np.zeros(shape, np.uint8)
    target[-1, -1] = 1
    hologram = phase_hologram(target, method="gs", iterations=1, seed=0)
    assert hologram.intensity[-1, -1] == pytest.approx(1, abs=1e-3)
    assert compute_phase_distance(np.diff(hologram.phase[-1, -9:]), np.pi - 2 * np.pi / shape[1]).max() < 1e-3


def test_solver_accepts_shape_override():
    solver = PhaseSolver((32, 32), iterations=2)
    assert solver.solve(np.ones((32, 32)), shape=(16, 24)).phase.shape == (16, 24)
    assert solver.shape == (32, 32)
