"""The discrete Gaussian and the mean, against SimpleITK and the Bessel functions."""

import numpy as np
import pytest
from scipy import special

import gofilters as gf
from support import assert_accurate, generate_noise, to_double

pytestmark = pytest.mark.usefixtures("device")


def run_itk_filter(name, x, *arguments, spacing=None):
    sitk = pytest.importorskip("SimpleITK")
    image = sitk.GetImageFromArray(to_double(x))
    if spacing:
        image.SetSpacing(spacing[::-1])
    return sitk.GetArrayFromImage(getattr(sitk, name)(image, *arguments))


def compute_impulse_response(variance, **keywords):
    impulse = np.zeros(2001)
    impulse[1000] = 1
    return np.trim_zeros(gf.discrete_gaussian(impulse, variance, **keywords))


@pytest.mark.parametrize("variance", [0.25, 1, 4, 25])
@pytest.mark.parametrize("shape", [(50, 61), (13, 30, 41)], ids=str)
def test_equals_simpleitk(rng, shape, variance):
    x = generate_noise(rng, shape)
    assert_accurate(gf.discrete_gaussian(x, variance), run_itk_filter("DiscreteGaussian", x, variance), x)


@pytest.mark.parametrize(("max_radius", "max_error"), [(1, 0.01), (3, 0.01), (32, 1e-4), (32, 0.3)])
def test_options_equal_simpleitk(rng, max_radius, max_error):
    x, spacing = generate_noise(rng, (13, 30, 41)), (2.0, 0.7, 1.0)
    reference = run_itk_filter("DiscreteGaussian", x, 4.0, max_radius, max_error, spacing=spacing)
    assert_accurate(
        gf.discrete_gaussian(x, 4, spacing=spacing, max_error=max_error, max_radius=max_radius), reference, x
    )


def test_mean_equals_simpleitk(rng):
    x = generate_noise(rng, (13, 30, 41), "f8")
    assert_accurate(gf.uniform_filter(x, (3, 5, 19), mode="nearest"), run_itk_filter("Mean", x, (9, 2, 1)), x)


@pytest.mark.parametrize(
    ("variance", "tap_count"),
    [(0.25, 5), (1, 7), (2, 9), (4, 11), (9, 17), (25, 27), (144, 63), (400, 105), (9e4, 1547)],
)
def test_kernel_is_the_bessel_kernel(variance, tap_count):
    expected = special.ive(np.arange(tap_count) - tap_count // 2, variance)
    np.testing.assert_allclose(compute_impulse_response(variance), expected / expected.sum(), rtol=1e-11)


@pytest.mark.parametrize(("sigma", "expected_sigma"), [(20, 19.3), (27, 26.0)])
def test_standard_deviation_of_wide_kernels(sigma, expected_sigma):
    taps = compute_impulse_response(sigma**2)
    assert np.sqrt(taps @ (np.arange(len(taps)) - len(taps) // 2) ** 2) == pytest.approx(expected_sigma, abs=0.06)


@pytest.mark.parametrize("variance", [0, 0.1, 4, 900])
def test_derivatives_are_exact_on_polynomials(variance):
    for order in [(0, 1), (2, 0), (1, 2), (3, 0)]:
        assert not gf.discrete_gaussian(np.full((40, 50), 1234.567, np.float32), variance, order=order).any()
    t = np.arange(-600.0, 601) / 2
    assert gf.discrete_gaussian(3 * t, variance, order=1, spacing=0.5)[600] == pytest.approx(3, rel=1e-12)
    assert gf.discrete_gaussian(t**2, variance, order=2, spacing=0.5)[600] == pytest.approx(2, rel=1e-9)
