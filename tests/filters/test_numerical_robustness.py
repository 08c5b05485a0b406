"""Inputs for which other libraries' separable filters return incorrect results without an error."""

import numpy as np
import pytest
import skimage.data
from scipy import ndimage, special

import gofilters as gf
from support import assert_accurate, generate_noise, to_double

pytestmark = pytest.mark.usefixtures("device")
VOLUME_SHAPE = (231, 320, 320)


def assert_unbiased(result, reference):
    error = result - reference
    assert np.abs(error).max() < 0.6
    assert abs(error.mean()) < 0.005


def test_int16_volume_uses_floating_point_weights(rng):
    x = rng.integers(-1024, 3072, VOLUME_SHAPE, np.int16)
    taps = special.ive(np.arange(-5, 6), 4)
    reference = to_double(x)
    for axis in range(3):
        reference = ndimage.correlate1d(reference, taps / taps.sum(), axis, mode="nearest")
    assert_unbiased(gf.discrete_gaussian(x, 4), reference)


def test_uint16_volume_has_no_rounding_bias(rng):
    x = generate_noise(rng, VOLUME_SHAPE, np.uint16)
    assert_unbiased(gf.gaussian_filter(x, 2), ndimage.gaussian_filter(to_double(x), 2))


def test_photograph():
    x = skimage.data.astronaut()
    assert_unbiased(gf.gaussian_filter(x, (3, 3, 0)), ndimage.gaussian_filter(to_double(x), (3, 3, 0)))


@pytest.mark.parametrize("variance", [1, 9, 16])
@pytest.mark.parametrize(("dtype", "value"), [(np.uint8, 255), (np.int16, 1000), (np.uint16, 65535)])
def test_constants_are_preserved(dtype, value, variance):
    x = np.full((30, 30, 30), value, dtype)
    np.testing.assert_array_equal(gf.discrete_gaussian(x, variance), x)


def test_sobel_does_not_wrap_around():
    x = np.tile(np.array([100, 100, 100, 0, 0, 0], np.uint8), (5, 1))
    np.testing.assert_array_equal(gf.sobel(x), np.tile([0, 0, -400, -400, 0, 0], (5, 1)))


@pytest.mark.parametrize("size", [3, 18, 31, 70])
@pytest.mark.parametrize("outlier", [np.nan, np.inf, 1e30])
def test_outlier_affects_only_its_windows(size, outlier):
    x = np.ones((200, 200), np.float32)
    x[90, 101] = outlier
    affected = np.zeros(x.shape, bool)
    affected[90 - (size - 1) // 2 : 91 + size // 2, 101 - (size - 1) // 2 : 102 + size // 2] = True
    np.testing.assert_array_equal(~(np.abs(gf.uniform_filter(x, size) - 1) < 1e-5), affected)


def test_nan_propagates_exactly_to_gaussian_window():
    x = np.ones((100, 100), np.float32)
    x[40, 50] = np.nan
    assert np.isnan(gf.gaussian_filter(x, (1, 2))).sum() == 9 * 17


@pytest.mark.parametrize("size", [3, 25])
def test_zeros_after_a_signal_are_exact(size):
    result = gf.uniform_filter1d(np.r_[0.1, 0.7, 0.3, np.zeros(300)], size)
    assert result[2 + size // 2] > 0
    assert not result[3 + size // 2 :].any()


@pytest.mark.parametrize("width", [5, 9, 40, 300])
@pytest.mark.parametrize("function", [gf.uniform_filter, gf.gaussian_filter])
def test_average_of_large_values_does_not_overflow(function, width):
    x = np.full((400, 400), 3e38, np.float32)
    np.testing.assert_allclose(function(x, width), x, rtol=1e-5)
    np.testing.assert_allclose(function(x, width, mode="constant", cval=3e38), x, rtol=1e-5)


def test_holes_in_a_disparity_map():
    disparity = skimage.data.stereo_motorcycle()[2]
    holes = ~np.isfinite(disparity)
    non_finite = ~np.isfinite(gf.uniform_filter(disparity, 9))
    np.testing.assert_array_equal(non_finite, ndimage.maximum_filter(holes, 9))
    assert non_finite.mean() == pytest.approx(0.43, abs=0.01)
    remaining = ~np.isfinite(gf.uniform_filter(disparity, 9, nan_policy="omit"))
    np.testing.assert_array_equal(remaining, ndimage.minimum_filter(holes, 9))


def test_short_axes_and_zero_sigma(rng):
    x = generate_noise(rng, (3, 16, 16))
    for sigma in (2, (1, 1, 0)):
        assert_accurate(gf.gaussian_filter(x, sigma), ndimage.gaussian_filter(to_double(x), sigma), x)


def test_gradient_of_constant_is_exactly_zero():
    assert not gf.gaussian_gradient_magnitude(np.full((50, 60), 30000.1, np.float32), 2).any()


@pytest.mark.large
@pytest.mark.parametrize(("function", "width"), [("gaussian_filter", 1), ("uniform_filter", 70)])
def test_last_slice_beyond_32_bit_indices(rng, function, width):
    tail = generate_noise(rng, (50, 768, 768), np.uint8)
    x = np.tile(tail, (100, 1, 1))
    reference = getattr(ndimage, function)(to_double(tail), width)[-1]
    assert_accurate(getattr(gf, function)(x, width)[-1], reference, tail)


@pytest.mark.large
def test_end_of_line_beyond_32_bit_indices(rng):
    tail = generate_noise(rng, 1 << 16, np.uint8)
    result = gf.gaussian_filter(np.tile(tail, (1 << 16) + 1), 2)
    assert_accurate(result[-1000:], ndimage.gaussian_filter(to_double(tail), 2)[-1000:], tail)
