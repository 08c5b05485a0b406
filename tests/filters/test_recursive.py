"""Recursive filters, spline prefilters and the recursive Gaussian."""

import numpy as np
import pytest
from scipy import ndimage, signal

import gofilters as gf
from support import MODES, REAL_DTYPES, assert_accurate, generate_noise, to_double

pytestmark = pytest.mark.usefixtures("device")

NUMPY_PAD_MODES = {
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}
LOW_PASS = signal.butter(2, 0.1, output="sos")
FILTERS = {
    "one pole": [[0.1, 0, 0, 1, -0.9, 0]],
    "Butterworth 2": LOW_PASS,
    "high-pass 3": signal.butter(3, 0.3, "high", output="sos"),
    "elliptic 8": signal.ellip(8, 1, 60, 0.4, output="sos"),
    "band-pass 16": signal.butter(8, [0.2, 0.5], "band", output="sos"),
    "repeated poles": [[0.04, 0, 0, 1, -1.6, 0.64]] * 2,
    "no poles": [[1, 2, 3, 1, 0, 0]],
    "gain only": [[3, 0, 0, 1, 0, 0]],
}


def run_sosfilt(x, sos, direction, axis=-1):
    if direction != "backward":
        x = signal.sosfilt(sos, x, axis)
    if direction != "forward":
        x = np.flip(signal.sosfilt(sos, np.flip(x, axis), axis), axis)
    return x


def compute_reference(x, sos, direction="both", mode="reflect", cval=0.0, axes=None, margin=400):
    """Filter explicitly padded data. Return the result, and the absolute gain."""
    x, axes = to_double(x), range(x.ndim) if axes is None else axes
    response = run_sosfilt(signal.unit_impulse(2 * margin, "mid"), sos, direction)
    # An array surrounded by cval is cval everywhere, plus an array surrounded by 0.
    cval = cval if mode == "constant" else 0
    x = x - cval
    for axis in axes:
        padded = np.pad(x, [(margin, margin) if a == axis else (0, 0) for a in range(x.ndim)], NUMPY_PAD_MODES[mode])
        x = np.take(run_sosfilt(padded, sos, direction, axis), range(margin, margin + x.shape[axis]), axis)
    return x + cval * response.sum() ** len(axes), np.abs(response).sum() ** len(axes)


def assert_matches_reference(x, sos, margin=400, **options):
    expected, gain = compute_reference(x, sos, margin=margin, **options)
    assert_accurate(gf.recursive_filter(x, sos, **options), expected, x, gain)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", FILTERS)
def test_equals_sosfilt_on_padded_data(rng, name, dtype):
    x = generate_noise(rng, (21, 37), dtype)
    for mode in MODES:
        for direction in ("both", "forward", "backward"):
            assert_matches_reference(
                x, FILTERS[name], 9000 if "elliptic" in name else 900, direction=direction, mode=mode, cval=0.5
            )


@pytest.mark.parametrize("mode", MODES)
def test_lengths_on_and_off_block_boundaries(rng, mode):
    boundaries = (16, 32, 128, 256, 512, 1024, 2048, 4096, 8192)
    for n in (1, 2, 3, *(boundary + step for boundary in boundaries for step in (-1, 0, 1))):
        assert_matches_reference(generate_noise(rng, (2, n)), LOW_PASS, mode=mode, cval=0.5, axes=[1])
        assert_matches_reference(generate_noise(rng, (n, 17)), LOW_PASS, mode=mode, cval=0.5, axes=[0])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("shape", "axis"), [((70001,), 0), ((3, 4097), 1), ((1025, 18), 0), ((9000, 3), 0), ((5,), 0)])
def test_poles_near_one_stay_accurate_in_float32(rng, shape, axis, mode):
    x = 1 + generate_noise(rng, shape)
    for cutoff in (0.002, 0.0002):
        assert_matches_reference(
            x, signal.butter(2, cutoff, output="sos"), int(9 / cutoff), mode=mode, cval=0.5, axes=[axis]
        )


def test_order_8_transfer_function_in_float32(rng):
    x, (b, a) = generate_noise(rng, 3000), signal.cheby1(8, 1, 0.08)
    expected = signal.lfilter(b, a, to_double(x))
    assert_accurate(gf.recursive_filter(x, (b, a), direction="forward", mode="constant"), expected, x)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_highest_order(rng, dtype):
    assert_matches_reference(generate_noise(rng, (140, 600), dtype), signal.butter(32, 0.5, output="sos"), 1500)


def test_coefficient_formats(rng):
    x = generate_noise(rng, 50, np.float64)
    expected = gf.recursive_filter(x, LOW_PASS)
    for sos in (LOW_PASS[0], LOW_PASS.tolist(), 3 * LOW_PASS, (LOW_PASS[0, :3], LOW_PASS[0, 3:])):
        assert_accurate(gf.recursive_filter(x, sos), expected, x)
    assert_accurate(gf.recursive_filter(x, ([1, 1], 2), direction="forward", mode="wrap"), (x + np.roll(x, 1)) / 2, x)


@pytest.mark.parametrize("dtype", [*REAL_DTYPES, np.dtype("c8"), np.dtype("c16")], ids=str)
def test_every_dtype(rng, dtype):
    x = generate_noise(rng, (19, 40), dtype)
    assert_matches_reference(x, LOW_PASS, mode="constant", cval=0.5 - 0.25j if dtype.kind == "c" else 0.5)
    assert gf.recursive_filter(x, LOW_PASS).dtype == (dtype if dtype.kind in "fc" else np.result_type(dtype, "f4"))


def test_layouts_and_overlap(rng):
    x = generate_noise(rng, (9, 60, 150))
    for view in (x[::-1], x[:, ::2, 1:], x.T, x.astype(">f4"), np.broadcast_to(x[0], x.shape)):
        np.testing.assert_array_equal(gf.recursive_gaussian(view, 2), gf.recursive_gaussian(view.copy("C"), 2))
    expected = gf.recursive_gaussian(x[:-1], 2)
    for start in (0, 1):
        y = x.copy()
        assert_accurate(gf.recursive_gaussian(y[:-1], 2, output=y[start : start + 8]), expected, x)
    assert gf.recursive_gaussian(np.empty((0, 4)), 2).shape == (0, 4)


@pytest.mark.parametrize("shape", [(300_000,), (700, 900), (40, 50, 60)])
def test_result_is_bitwise_identical_for_any_thread_count(rng, shape):
    x = generate_noise(rng, shape)
    results = []
    for threads in (1, 5, 5):
        with gf.config(threads=threads):
            results.append(np.stack([gf.recursive_gaussian(x, 30), gf.spline_filter(x, output=np.float32)]))
    assert all(np.array_equal(result, results[0]) for result in results)


def test_scratch_is_at_most_one_working_copy(rng):
    x = generate_noise(rng, (2048, 2048))
    with gf.config(memory_limit=3 * x.nbytes + x.nbytes // 8):  # a GPU also holds the input and the result
        assert gf.recursive_gaussian(x, 100).shape == x.shape
    with gf.config(memory_limit=100), pytest.raises(MemoryError):
        gf.recursive_gaussian(x, 100)


def test_nan_propagates_only_along_its_lines(rng):
    x = generate_noise(rng, (40, 50))
    x[7, 9] = np.nan
    is_nan = np.isnan(gf.recursive_filter(x, LOW_PASS, axes=1))
    assert is_nan[7, 9]
    assert is_nan.any(1).sum() == 1


@pytest.mark.parametrize("order", range(6))
@pytest.mark.parametrize("mode", [*MODES, "grid-mirror", "grid-constant", "grid-wrap"])
def test_spline_equals_scipy(rng, order, mode):
    x = generate_noise(rng, (65, 270), np.float64)
    expected = ndimage.spline_filter1d(ndimage.spline_filter1d(x, order, 0, mode=mode), order, 1, mode=mode)
    for output in (np.float64, np.float32):
        assert_accurate(gf.spline_filter(x.astype(output), order, output, mode), expected, x, gain=9)
    assert_accurate(gf.spline_filter1d(x, order, 0, mode=mode), ndimage.spline_filter1d(x, order, 0, mode=mode), x, 3)


@pytest.mark.parametrize("mode", ["reflect", "mirror", "grid-wrap"])
@pytest.mark.parametrize("shape", [(1, 2), (2, 3, 5), (33, 17)])
def test_spline_interpolates_samples(rng, shape, mode):
    x = generate_noise(rng, shape, np.uint8)
    coefficients = gf.spline_filter(x, 5, mode=mode)
    assert_accurate(ndimage.map_coordinates(coefficients, np.indices(shape), None, 5, mode, prefilter=False), x, x)


@pytest.mark.parametrize("mode", MODES)
def test_short_impulse_response_on_long_lines(rng, mode):
    for shape in ((3, 700), (300, 260)):
        for direction in ("both", "backward"):
            assert_matches_reference(
                generate_noise(rng, shape), [[1, 0.5, 0, 1, 0.2, 0]], 40, direction=direction, mode=mode, cval=0.5
            )


def test_spline_of_complex_input(rng):
    x = generate_noise(rng, (20, 30), np.complex64)
    assert_accurate(gf.spline_filter(x), ndimage.spline_filter(x, output=np.complex128), x, gain=9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("sigma", [0.5, 0.8, 0.999, 1, 1.2, 2, 5.5, 32, 200, 1000])
def test_gaussian_is_within_a_thousandth_of_its_peak(sigma, dtype):
    u = np.arange(-int(12 * sigma), int(12 * sigma) + 1) / sigma
    gaussian = np.exp(-u * u / 2) / np.exp(-u * u / 2).sum()
    kernels = [gaussian, -u * gaussian / sigma, (u * u - 1) * gaussian / sigma**2]
    for order in range(3 if sigma >= 1 else 1):  # sampled derivatives lose their moments below 1
        result = gf.recursive_gaussian((u == 0).astype(dtype), sigma, order, mode="constant")
        assert np.abs(result - kernels[order]).max() < 1e-3 * np.abs(kernels[order]).max()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sigma", [0.5, 3, 32, 300, 1000, 1e6])
def test_gaussian_preserves_constant(sigma, mode):
    for shape in ((3, 16, 16), (1100, 130), (30000,)):
        result = gf.recursive_gaussian(np.full(shape, 0.7, np.float32), sigma, mode=mode, cval=0.7)
        np.testing.assert_allclose(result, 0.7, rtol=1e-5)


@pytest.mark.parametrize("sigma", [1e-9, 0.2, 0.7, 3])
def test_gaussian_derivatives_of_a_parabola(sigma):
    x = 0.5 * np.arange(-300, 301)
    for order, expected in ((1, 6 * x + 2), (2, 6 + 0 * x)):
        result = gf.recursive_gaussian(3 * x * x + 2 * x + 100, sigma, order, spacing=0.5)
        np.testing.assert_allclose(result[200:-200], expected[200:-200], atol=1e-8)


def test_gaussian_matches_scipy_on_short_axes(rng):
    x = generate_noise(rng, (3, 16, 16), np.float64)
    for sigma, order in ((2, 0), ((1, 1, 0), 0), ((0, 2, 3), (0, 1, 2))):
        expected = ndimage.gaussian_filter(x, sigma, order, truncate=8)
        np.testing.assert_allclose(gf.recursive_gaussian(x, sigma, order), expected, atol=1e-3)
    np.testing.assert_array_equal(gf.recursive_gaussian(x, 0), x)


def test_gaussian_rounds_integers_once(rng):
    x = generate_noise(rng, (20, 50, 140), np.uint16)
    result = gf.recursive_gaussian(x, 2)
    assert result.dtype == np.uint16
    assert_accurate(result, gf.recursive_gaussian(to_double(x), 2), x)


@pytest.mark.parametrize(
    ("function", "arguments", "error", "message"),
    [
        (gf.recursive_filter, {"sos": [[1, 0, 0, 1, -1, 0]]}, ValueError, "sos is unstable"),
        (gf.recursive_filter, {"sos": ([1], [1, -2.5, 0.9])}, ValueError, r"unstable.* a = \[1 -2.5 0.9\]"),
        (gf.recursive_filter, {"sos": ([1], [1, -1.9, 0.9])}, ValueError, "sos is unstable"),
        (gf.recursive_filter, {"sos": [[1, 0, 0, 0, 1, 0]]}, ValueError, "denominator"),
        (gf.recursive_filter, {"sos": [[1, np.nan, 0, 1, 0, 0]]}, ValueError, "sos must be finite"),
        (gf.recursive_filter, {"sos": [[1e200, 0, 0, 1, 0, 0]]}, ValueError, "overflows"),
        (gf.recursive_filter, {"sos": [[1, 0, 0, 1, 0]]}, ValueError, "a row of 5"),
        (gf.recursive_filter, {"sos": []}, ValueError, "at least one section"),
        (gf.recursive_filter, {"sos": ([], [1])}, ValueError, "both b and a"),
        (gf.recursive_filter, {"sos": np.tile(LOW_PASS, (17, 1))}, ValueError, "order 34"),
        (gf.recursive_filter, {"sos": ([1j], [1])}, TypeError, "sos must be"),
        (gf.recursive_filter, {"sos": LOW_PASS, "direction": "up"}, ValueError, 'direction.*"up"'),
        (gf.recursive_gaussian, {"sigma": -1}, ValueError, "sigma.*-1"),
        (gf.recursive_gaussian, {"sigma": np.nan}, ValueError, "sigma.*NaN"),
        (gf.recursive_gaussian, {"sigma": 1e12}, ValueError, "sigma must be at most"),
        (gf.recursive_gaussian, {"sigma": 1, "order": 3}, ValueError, "order.*3"),
        (gf.recursive_gaussian, {"sigma": 1, "cval": 1j}, ValueError, "cval"),
        (gf.spline_filter, {"order": 6}, ValueError, "order.*6"),
        (gf.spline_filter, {"mode": "edge"}, ValueError, "mode.*edge"),
        (gf.spline_filter1d, {"order": 1, "axis": 2}, ValueError, "axis 2"),
    ],
)
def test_invalid_arguments_leave_output_unmodified(function, arguments, error, message):
    output = np.full((4, 5), 7.0)
    with pytest.raises(error, match=message):
        function(np.ones((4, 5)), output=output, **arguments)
    assert (output == 7).all()


@pytest.mark.large
def test_more_than_two_billion_samples(rng):
    image = generate_noise(rng, (768, 768), np.uint8)
    result = gf.recursive_gaussian(np.tile(image, (3700, 1, 1)), (0, 0, 2))
    np.testing.assert_array_equal(result[-1], gf.recursive_gaussian(image, (0, 2)))
