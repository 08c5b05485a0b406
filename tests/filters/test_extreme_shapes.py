"""Kernels that are long relative to their axes, short rows, and arrays with few lines, compared with SciPy."""

import numpy as np
import pytest
from scipy import ndimage

import filter_reference
import gofilters as gf
from support import MODES, assert_accurate, generate_noise


def make_layout_variants(x):
    strided = np.repeat(x, 2, axis=-1)[..., ::2]
    return [np.asfortranarray(x), strided, np.ascontiguousarray(x[::-1, ..., ::-1])[::-1, ..., ::-1]]


def assert_matches_reference(name, x, *arguments, gain=1.0, **options):
    result = getattr(gf, name)(x, *arguments, **options)
    double_precision = x.astype(complex if x.dtype.kind == "c" else float)
    assert_accurate(result, getattr(filter_reference, name)(double_precision, *arguments, **options), x, gain)
    for view in make_layout_variants(x):
        np.testing.assert_array_equal(getattr(gf, name)(view, *arguments, **options), result)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_volumes_with_wide_kernels(device, rng, mode, dtype):
    assert_matches_reference("gaussian_filter", generate_noise(rng, (41, 30, 35), dtype), 3, mode=mode, cval=0.5)
    assert_matches_reference(
        "gaussian_filter", generate_noise(rng, (2, 33, 29, 37, 3), dtype), 7, mode=mode, axes=(1, 2, 3)
    )
    assert_matches_reference(
        "gaussian_gradient_magnitude", generate_noise(rng, (13, 14, 9, 22), dtype), 2, gain=8, mode=mode
    )
    assert_matches_reference(
        "gaussian_laplace", generate_noise(rng, (23, 17, 90), dtype), (1, 2, 1.5), gain=8, mode=mode
    )
    assert_matches_reference(
        "uniform_filter", generate_noise(rng, (29, 42, 37), dtype), (20, 50, 17), mode=mode, origin=(-9, 3, 8)
    )
    assert_matches_reference(
        "uniform_filter", generate_noise(rng, (75, 67, 21), dtype), (131, 22, 19), mode=mode, origin=(5, -3, 0)
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("width", [3, 24, 33, 71, 160])
def test_many_short_rows(device, rng, mode, width):
    for dtype in (np.int16, np.float32, np.float64):
        x = generate_noise(rng, (150, width), dtype)
        assert_matches_reference("gaussian_filter", x, (2, 5), mode=mode, cval=0.5)
        assert_matches_reference("correlate1d", x, rng.uniform(-1, 1, 40), gain=40, mode=mode, origin=-7)
    assert_matches_reference("gaussian_filter", generate_noise(rng, (3000, width)), 5, order=(0, 1), mode=mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.float64])
def test_three_taps_on_long_rows(device, rng, mode, dtype):
    for shape, cval in [((23, 531), 0), ((9, 1030), 0.5), ((3, 14, 600), 0)]:
        x = generate_noise(rng, shape, dtype)
        assert_matches_reference("gaussian_filter", x, 0.3, mode=mode, cval=cval)
        assert_matches_reference("uniform_filter", x, 3, mode=mode, cval=cval)
        x = x.astype(np.result_type(dtype, np.float32))
        assert_matches_reference("sobel", x, -1, gain=32, mode=mode, cval=cval)
        assert_matches_reference("laplace", x, gain=12, mode=mode, cval=cval)
    assert_matches_reference("gaussian_filter", generate_noise(rng, (19, 250, 3), dtype), 0.3, mode=mode, axes=(0, 1))


def test_complex_volume(device, rng):
    assert_matches_reference(
        "gaussian_filter", generate_noise(rng, (33, 34, 35), np.complex64), 3, mode="constant", cval=1 - 2j
    )


def test_volume_omits_nan(device, rng):
    x = generate_noise(rng, (33, 34, 35))
    valid = rng.random(x.shape) < 0.9
    expected = ndimage.gaussian_filter(np.where(valid, x, 0).astype(float), 3) / ndimage.gaussian_filter(1.0 * valid, 3)
    assert_accurate(gf.gaussian_filter(np.where(valid, x, np.nan), 3, nan_policy="omit"), expected, x)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_color_image_with_transposed_spatial_axes(device, rng, dtype, channels):
    x = generate_noise(rng, (83, 131, channels), dtype)
    for view in (np.ascontiguousarray(x.swapaxes(0, 1)).swapaxes(0, 1), np.repeat(x, 2, axis=1)[:, ::2]):
        np.testing.assert_array_equal(gf.gaussian_filter(view, 1, axes=(0, 1)), gf.gaussian_filter(x, 1, axes=(0, 1)))
        np.testing.assert_array_equal(gf.gaussian_filter(view, 0), x)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [2, 3, 25, 200, 1001])
def test_local_stats_of_a_long_signal(device, rng, mode, size):
    x = generate_noise(rng, 70_001, np.float64)
    mean, squares = (ndimage.uniform_filter1d(x**power, size, mode=mode, cval=0.5**power) for power in (1, 2))
    np.testing.assert_allclose(gf.local_stats(x, size, mode=mode, cval=0.5), [mean, squares - mean**2], atol=1e-12)
