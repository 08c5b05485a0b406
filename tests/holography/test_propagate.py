"""`propagate`, compared with closed-form solutions and with NumPy."""

import numpy as np
import pytest

import gofilters as gf
from gofilters.holography import propagate
from propagation_reference import (
    OPTICS,
    PITCH,
    WAVELENGTH,
    compute_relative_error,
    generate_smooth_field,
    make_coordinates,
    make_gaussian_beam,
    propagate_angular_spectrum,
    sum_rayleigh_sommerfeld,
)
from support import REAL_DTYPES, generate_noise

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("z", [1e-3, 0.01, 0.04, 0.05, 0.065, 0.1, 0.3, 1.0, -0.05, -1.0])
@pytest.mark.parametrize(("shape", "pitch"), [((175, 257), PITCH), ((257, 175), PITCH), ((201, 200), (6e-6, 9e-6))])
def test_gaussian_beam_has_the_analytic_width_and_phase(shape, pitch, z):
    waist = 150e-6
    field = propagate(
        make_gaussian_beam(shape, waist, 0, pitch).astype(np.complex64), z, wavelength=WAVELENGTH, pitch=pitch
    )
    assert field.dtype == np.complex64
    assert compute_relative_error(field, make_gaussian_beam(shape, waist, z, pitch)) < 2e-5


def test_circular_beam_stays_circular_and_centered_on_odd_grid():
    shape, waist, z = (151, 233), 60e-6, 0.04
    intensity = abs(propagate(make_gaussian_beam(shape, waist, 0), z, **OPTICS)) ** 2
    width = waist * np.hypot(1, z * WAVELENGTH / (np.pi * waist**2))
    for position in make_coordinates(shape):
        assert abs((intensity * position).sum() / intensity.sum()) < 1e-6 * PITCH
        assert 2 * np.sqrt((intensity * position**2).sum() / intensity.sum()) == pytest.approx(width, rel=1e-5)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.complex64, 5e-6), (np.complex128, 1e-8)])
@pytest.mark.parametrize("z", [1e-4, -0.3, 1.0])
def test_plane_wave_has_exact_phase(z, dtype, tolerance):
    y, x = make_coordinates((48, 60))
    fy, fx = -19 / (48 * PITCH), 27 / (60 * PITCH)
    wave = np.exp(2j * np.pi * (fy * y + fx * x))
    expected = wave * np.exp(2j * np.pi * z * np.sqrt(WAVELENGTH**-2 - fy**2 - fx**2))
    assert compute_relative_error(propagate(wave.astype(dtype), z, pad=False, **OPTICS), expected) < tolerance


def test_single_precision_phase_is_accurate_at_one_meter():
    point = np.zeros((256, 256), np.float32)
    point[0, 0] = 1
    ratio = np.fft.fft2(propagate(point, 1.0, pad=False, **OPTICS)) / np.fft.fft2(
        propagate_angular_spectrum(point, 1.0)
    )
    assert abs(np.angle(ratio)).max() < 1e-5


def test_grating_images_itself_at_the_talbot_distance():
    period = 32
    grating = np.tile((np.arange(256) % period < 8).astype(np.float32), (4, 1))
    talbot = 2 * (period * PITCH) ** 2 / WAVELENGTH
    grating = np.fft.ifft(np.fft.fft(grating) * (abs(np.fft.fftfreq(256)) < 0.13)).real
    quarter, half, full = abs(propagate(grating, [talbot / 4, talbot / 2, talbot], pad=False, **OPTICS))
    assert compute_relative_error(full, abs(grating)) < 2e-3
    assert compute_relative_error(half, np.roll(abs(grating), period // 2, 1)) < 2e-3
    assert compute_relative_error(quarter, abs(grating)) > 0.3


def test_energy_is_conserved_and_back_propagation_restores_field(rng):
    field = generate_noise(rng, (90, 77), np.complex64)
    propagated = propagate(field, 0.7, pad=False, **OPTICS)
    assert np.linalg.norm(propagated) == pytest.approx(np.linalg.norm(field), rel=1e-6)
    assert compute_relative_error(propagated, field) > 0.5
    assert compute_relative_error(propagate(propagated, -0.7, pad=False, **OPTICS), field) < 3e-6


@pytest.mark.parametrize("z", [0.06, 0.08, 0.125, 0.25, 1.0])
@pytest.mark.parametrize("shape", [(256, 256), (256, 700), (700, 256)])
def test_padding_prevents_wrap_around(shape, z):
    axis = np.argmin(shape)
    tilt = np.exp(2j * np.pi * 0.25 * make_coordinates(shape)[axis] / PITCH)
    beam = np.roll(make_gaussian_beam(shape, 140e-6, 0), 62, axis) * tilt
    assert np.sum(abs(propagate(beam.astype(np.complex64), z, **OPTICS)) ** 2) < 1e-7 * np.sum(abs(beam) ** 2)


@pytest.mark.parametrize(
    ("shape", "pitch", "z"),
    [((40, 50), PITCH, 0.02), ((1, 1), PITCH, 0.5), ((64, 40), 0.2e-6, 1e-6), ((50, 50), 0.4e-6, 30e-6)],
)
def test_far_field_is_the_rayleigh_sommerfeld_sum(rng, shape, pitch, z):
    field, indices = generate_noise(rng, shape, np.complex128), rng.integers(0, shape, (12, 2))
    result = propagate(field, z, wavelength=WAVELENGTH, pitch=pitch)
    assert (
        compute_relative_error(result[tuple(indices.T)], sum_rayleigh_sommerfeld(field, z, indices, pitch=pitch)) < 1e-8
    )


@pytest.mark.parametrize("pitch", [PITCH, 1e-6, 0.45e-6])
@pytest.mark.parametrize("shape", [(40, 160), (160, 40)])
def test_accuracy_is_uniform_across_distances(rng, shape, pitch):
    """The reference grid is too wide for wrap-around. The distances lie on both sides of each change of method."""
    y, x = make_coordinates(shape, 1)
    field = generate_smooth_field(rng, shape, 0.15) * np.exp(-((5 * y / shape[0]) ** 4) - (5 * x / shape[1]) ** 4)
    critical = 80 * pitch**2 / WAVELENGTH
    distances = critical * np.array([0.01, 0.5, 0.8, 0.99, 1.01, 2, 3.2, 3.99, 4.01, -2])
    for z, plane in zip(distances, propagate(field, distances, wavelength=WAVELENGTH, pitch=pitch), strict=True):
        assert compute_relative_error(plane, propagate_angular_spectrum(field, z, pitch=pitch, grid=(384, 384))) < 1e-3


@pytest.mark.parametrize("z", [0.2e-6, -0.2e-6, 1e-3])
def test_evanescent_waves_decay_in_both_directions(rng, z):
    field = generate_noise(rng, (36, 50), np.complex64)
    result = propagate(field, z, wavelength=WAVELENGTH, pitch=0.1e-6, pad=False)
    assert compute_relative_error(result, propagate_angular_spectrum(field, z, pitch=0.1e-6)) < 1e-5
    assert np.linalg.norm(result) < np.linalg.norm(field)


def test_stacks_channels_and_batches_equal_single_calls(rng):
    fields, wavelengths = generate_noise(rng, (3, 2, 33, 70), np.complex64), [638e-9, 520e-9, 450e-9]
    distances = [*np.linspace(-2e-3, 4e-3, 10), 0.012, 0.3, 0]
    stack = propagate(fields, distances, wavelength=wavelengths, pitch=PITCH)
    assert stack.shape == (13, 3, 2, 33, 70)
    for plane, channel, item in zip(range(13), rng.integers(3, size=13), rng.integers(2, size=13), strict=True):
        single = propagate(fields[channel, item], distances[plane], wavelength=wavelengths[channel], pitch=PITCH)
        assert compute_relative_error(stack[plane, channel, item], single) < 3e-6
    assert compute_relative_error(stack[-1], fields) < 2e-6


@pytest.mark.parametrize(
    ("shape", "pad"), [((600, 512), True), ((1080, 1000), False), ((300, 40, 50), True), ((509, 636), False)]
)
def test_large_fields_agree_with_numpy(rng, shape, pad):
    field, grid = generate_noise(rng, shape, np.complex64), [n * (1 + pad) for n in shape[-2:]]
    for z, plane in zip([2e-3, -5e-3], propagate(field, [2e-3, -5e-3], pad=pad, **OPTICS), strict=True):
        assert compute_relative_error(plane, propagate_angular_spectrum(field, z, grid=grid)) < 3e-6


@pytest.mark.parametrize("dtype", [*REAL_DTYPES, np.dtype("c8"), np.dtype("c16"), np.dtype(">c8")], ids=str)
def test_any_dtype_and_layout(rng, dtype):
    shape = (2, *rng.integers(1, 40, 2))
    field = generate_noise(rng, (shape[2], 2 * shape[1], 2), dtype).T[:, ::-2]
    result = propagate(field, 3e-3, pad=False, **OPTICS)
    assert result.dtype == (np.complex128 if dtype.char in "dD" else np.complex64)
    assert compute_relative_error(result, propagate_angular_spectrum(field, 3e-3)) < (
        1e-10 if dtype.char in "dD" else 3e-6
    )


def test_dtype_output_and_empty_arrays(rng):
    field = generate_noise(rng, (20, 30), np.complex64)
    expected = propagate(field, 1e-3, **OPTICS)
    assert (
        compute_relative_error(propagate(field, 1e-3, dtype=np.complex128, **OPTICS), expected.astype(complex)) < 2e-6
    )
    assert propagate(field.astype(complex), 1e-3, dtype="complex64", **OPTICS).dtype == np.complex64
    reversed_view = field[::-1]
    assert propagate(field, 1e-3, output=reversed_view, **OPTICS) is reversed_view
    np.testing.assert_array_equal(reversed_view, expected)
    assert propagate(np.ones((0, 4, 5)), 1e-3, **OPTICS).shape == (0, 4, 5)
    assert propagate(np.ones((4, 0)), [1e-3], **OPTICS).shape == (1, 4, 0)
    assert propagate(field, [], **OPTICS).shape == (0, 20, 30)


@pytest.mark.parametrize("shape", [(300, 280), (40, 30, 30)])
def test_result_is_bitwise_identical_for_any_thread_count(rng, shape):
    field, results = generate_noise(rng, shape, np.complex64), []
    for threads in (1, 5):
        with gf.config(threads=threads):
            results.append(propagate(field, [1e-3, 0.5], **OPTICS))
    np.testing.assert_array_equal(*results)


def test_call_succeeds_after_memory_error():
    field = np.ones((300, 300), np.complex64)
    with gf.config(memory_limit=1 << 19), pytest.raises(MemoryError):
        propagate(field, 1e-3, **OPTICS)
    assert compute_relative_error(propagate(field, 0, **OPTICS), field) < 1e-6


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_result_has_array_type_of_input(library, rng):
    xp, image = pytest.importorskip(library), rng.random((20, 33), np.float32)

    def compute_pattern(image):
        field = gf.holography.depth_hologram(image, 1e-3 + 1e-3 * (image > 0.5), layers=2, **OPTICS)
        return gf.holography.encode(propagate(field, -1e-3, **OPTICS), "real")

    result = compute_pattern(xp.asarray(image))
    assert type(result) is type(xp.asarray(image))
    np.testing.assert_allclose(result, compute_pattern(image), atol=1e-5)


def test_gpu_arrays_stay_on_the_gpu(gpu_library, rng):
    cupy, field = gpu_library("cupy"), generate_noise(rng, (2, 50, 64), np.complex64)
    with cupy.cuda.Stream(non_blocking=True):
        result = propagate(cupy.asarray(field)[:, ::-1], 2e-3, pad=False, **OPTICS)
        assert compute_relative_error(result.get(), propagate_angular_spectrum(field[:, ::-1], 2e-3)) < 3e-6


@pytest.mark.parametrize(
    ("overrides", "error", "message"),
    [
        ({"wavelength": 0}, ValueError, "wavelength .* got 0"),
        ({"wavelength": -532e-9}, ValueError, "wavelength .* got -5.32e-07"),
        ({"wavelength": 532}, ValueError, "wavelength .*metres.* got 532"),
        ({"wavelength": 0.532}, ValueError, "wavelength .*metres.* got 0.532"),
        ({"wavelength": np.nan}, ValueError, "wavelength .* got NaN"),
        ({"wavelength": 1e-300}, ValueError, "wavelength and pitch"),
        ({"wavelength": [532e-9] * 4}, ValueError, r"wavelength has 4 values.* got \(4, 5\)"),
        ({"wavelength": "green"}, TypeError, "wavelength .*green"),
        ({"pitch": 8}, ValueError, "pitch .*metres.* got 8"),
        ({"pitch": (8e-6, 0)}, ValueError, "pitch .* got 0"),
        ({"pitch": [8e-6] * 3}, ValueError, "pitch must be one value or a pair"),
        ({"distance": [0.1, np.inf]}, ValueError, r"distance .* got \+Inf"),
        ({"distance": [[0.1]]}, TypeError, "distance"),
        ({"pad": 2}, TypeError, "pad must be True or False, got 2"),
        ({"field": np.ones(5)}, ValueError, r"field .* \(5,\)"),
        ({"dtype": np.int32}, TypeError, "dtype"),
        ({"dtype": np.complex128, "output": np.zeros((4, 5), np.complex64)}, TypeError, "dtype is"),
        ({"output": np.zeros((4, 5))}, TypeError, "output.* got float64"),
        ({"output": np.zeros((5, 4), complex)}, ValueError, r"output has shape \(5, 4\)"),
    ],
)
def test_invalid_arguments(overrides, error, message):
    with pytest.raises(error, match=message):
        propagate(**{"field": np.ones((4, 5)), "distance": 0.1} | OPTICS | overrides)


@pytest.mark.large
def test_more_than_two_to_the_31_samples(rng):
    field = generate_noise(rng, (1024, 1024), np.complex64)
    distances = np.linspace(0, 0.01, 2049)
    stack = propagate(field, distances, pad=False, **OPTICS)
    for plane in (1, 2048):
        assert compute_relative_error(stack[plane], propagate_angular_spectrum(field, distances[plane])) < 3e-6
