"""Derivatives are exact on polynomials, are zero on constants, and do not overflow or underflow their dtype."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, signal

import gofilters as gf
from support import assert_accurate, generate_noise

pytestmark = pytest.mark.usefixtures("device")

CT_SPACING = (5, 0.45, 0.45)
GAUSSIANS = [gf.gaussian_filter, gf.recursive_gaussian, gf.discrete_gaussian]


@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.float64])
def test_laplacian_of_constant_is_zero(dtype):
    assert not gf.gaussian_laplace(np.full((9, 9, 9), 1000, dtype), 1, spacing=CT_SPACING).any()
    for sigma in (0.3, 2, 20):
        assert not gf.gaussian_laplace(np.full((200, 300), 30001, dtype), sigma).any()


def test_gradient_with_anisotropic_spacing():
    ramp = np.broadcast_to(5.0 * np.arange(9)[:, None, None], (9, 9, 9))
    np.testing.assert_allclose(gf.gaussian_gradient_magnitude(ramp, 1, spacing=CT_SPACING)[1:-1], 1, rtol=1e-12)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_second_derivative_is_independent_of_offset(dtype, tolerance):
    parabola = (1e5 + np.arange(-50, 51) ** 2 / 2).astype(dtype)
    np.testing.assert_allclose(gf.gaussian_filter(parabola, 2, 2)[8:-8], 1, rtol=tolerance)


@pytest.mark.parametrize("order", range(1, 7))
@pytest.mark.parametrize("sigma", [0, 1e-20, 0.05, 0.2, 0.37, 0.5, 1, 2.3, 4, 17.5, 1100])
def test_derivative_is_exact_on_polynomials_of_its_order(rng, sigma, order):
    for options in ({}, {"truncate": 1.5}, {"truncate": 0}, {"radius": int(5 * sigma) + 4}):
        radius = max(options.get("radius", int(options.get("truncate", 4) * sigma + 0.5)), (order + 1) // 2)
        coefficients, spacing = rng.uniform(1, 2, order + 1), 1 / radius
        samples = np.polyval(coefficients, np.arange(-radius - 2, radius + 3) * spacing)
        result = gf.gaussian_filter1d(samples, sigma * spacing, order=order, spacing=spacing, **options)
        np.testing.assert_allclose(result[radius + 1 : -radius - 1], coefficients[0] * math.factorial(order), rtol=1e-8)


@pytest.mark.parametrize("function", GAUSSIANS)
@pytest.mark.parametrize("width", [0, 1e-15])
@pytest.mark.parametrize(("order", "weights"), [(1, [-1, 0, 1]), (2, [4, -8, 4])])
def test_zero_sigma_gives_central_difference(rng, function, width, order, weights):
    x = generate_noise(rng, (7, 40), np.float64)
    assert_accurate(
        function(x, width, order=(0, order), spacing=0.5, mode="reflect"), ndimage.correlate1d(x, weights), x, 16
    )


@pytest.mark.parametrize("sigma", [1, 1.6, 3, 12])
@pytest.mark.parametrize(("order", "tolerance"), [(1, 1e-3), (2, 5e-3)])
def test_well_sampled_kernels_are_close_to_scipy(sigma, order, tolerance):
    impulse = signal.unit_impulse(201, "mid")
    expected = ndimage.gaussian_filter1d(impulse, sigma, order=order)
    assert np.abs(gf.gaussian_filter1d(impulse, sigma, order=order) - expected).max() < tolerance * abs(expected).max()


def load_scan(name):
    """Return the samples and the spacing of a scan that ships with nibabel or pydicom."""
    nibabel, pydicom = pytest.importorskip("nibabel"), pytest.importorskip("pydicom")
    if name == "MRI":
        image = nibabel.load(Path(nibabel.__file__).parent / "tests/data/example4d.nii.gz").slicer[..., 0]
        return image.get_fdata(), [float(length) for length in image.header.get_zooms()]
    series = Path(pydicom.__file__).parent / "data/test_files/dicomdirtests/98892001/CT5N"
    slices = sorted(map(pydicom.dcmread, series.iterdir()), key=lambda dataset: dataset.ImagePositionPatient[2])
    spacing = [float(length) for length in (slices[0].SliceThickness, *slices[0].PixelSpacing)]
    return np.float64([dataset.pixel_array for dataset in slices]), spacing


@pytest.mark.parametrize("sigma", [1, 2, 4])
@pytest.mark.parametrize("name", ["CT", "MRI"])
def test_laplacian_of_scan_is_within_two_percent_of_itk(name, sigma):
    sitk = pytest.importorskip("SimpleITK")
    volume, spacing = load_scan(name)
    image = sitk.GetImageFromArray(volume)
    image.SetSpacing(spacing[::-1])
    expected = sitk.GetArrayFromImage(sitk.LaplacianRecursiveGaussian(image, sigma))
    result = gf.gaussian_laplace(np.float32(volume), sigma, spacing=spacing, mode="nearest")
    assert np.linalg.norm(result - expected) < 0.02 * np.linalg.norm(expected)


def test_laplace_with_spacing():
    y, x = np.meshgrid(np.arange(20) * 0.5, np.arange(30) * 0.25, indexing="ij")
    np.testing.assert_allclose(gf.laplace(x**2 + 2 * y**2, spacing=(0.5, 0.25))[1:-1, 1:-1], 6)
    with pytest.raises(ValueError, match="spacing"):
        gf.laplace(x, spacing=1e-200)


DERIVATIVES = {
    "sobel 0": lambda x, **options: gf.sobel(x, 0, **options),
    "sobel 1": lambda x, **options: gf.sobel(x, 1, **options),
    "prewitt": gf.prewitt,
    "laplace": gf.laplace,
    "gaussian": lambda x, **options: gf.gaussian_filter(x, 2, 1, **options),
    "wide gaussian": lambda x, **options: gf.gaussian_filter(x, 12, [2] + [0] * (x.ndim - 1), **options),
    "gaussian laplace": lambda x, **options: gf.gaussian_laplace(x, 1.5, **options),
    "gradient magnitude": lambda x, **options: gf.gaussian_gradient_magnitude(x, 3, **options),
    "discrete": lambda x, **options: gf.discrete_gaussian(x, 2, order=1, **options),
    "recursive": lambda x, **options: gf.recursive_gaussian(x, 3, [1] + [0] * (x.ndim - 1), **options),
    "short recursive": lambda x, **options: gf.recursive_gaussian(x, 0.6, 2, **options),
    "high-pass": lambda x, **options: gf.recursive_filter(x, signal.butter(2, 0.5, "high"), **options),
}


@pytest.mark.parametrize("shape", [(40, 40), (150, 600), (35, 33, 37)], ids=str)
@pytest.mark.parametrize("name", DERIVATIVES)
def test_derivative_of_constant_equal_to_cval_is_zero(name, shape):
    x = np.full(shape, 5, np.float32)
    assert_accurate(DERIVATIVES[name](x, mode="constant", cval=5), np.zeros(shape), x)


@pytest.mark.parametrize("limit", [None, "1MB"])
@pytest.mark.parametrize("name", DERIVATIVES)
def test_mode_constant_equals_padding_with_cval(rng, name, limit):
    x, margin = generate_noise(rng, (330, 250), np.float64), 100
    expected = DERIVATIVES[name](np.pad(x, margin, constant_values=3))[margin:-margin, margin:-margin]
    with gf.config(memory_limit=limit):
        assert_accurate(DERIVATIVES[name](x, mode="constant", cval=3), expected, np.array([3.0]), 16)


@pytest.mark.parametrize(("dtype", "slope"), [("f4", 1e20), ("f4", 1e-23), ("f4", 1e35), ("f8", 1e200), ("f8", 1e-200)])
@pytest.mark.parametrize("direction", [(-1,), (0.6, -0.8), (2 / 7, 3 / 7, 6 / 7)], ids=len)
def test_gradient_magnitude_neither_overflows_nor_underflows(dtype, slope, direction):
    ramp = (slope * np.tensordot(direction, np.indices((21,) * len(direction)), 1)).astype(dtype)
    interior = (slice(4, -4),) * len(direction)
    np.testing.assert_allclose(gf.gaussian_gradient_magnitude(ramp, 1)[interior], slope, rtol=1e-5)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("sigma", [0.5, 2, 11])
def test_nan_propagates_exactly_to_derivative_window(sigma, order):
    x = np.ones((200, 300), np.float32)
    x[100, 150] = np.nan
    assert np.isnan(gf.gaussian_filter(x, sigma, order)).sum() == (2 * int(4 * sigma + 0.5) + 1) ** 2


@pytest.mark.parametrize(("output", "expected"), [("f4", "c8"), (np.uint8, "c8"), (float, "c16")])
def test_real_output_dtype_is_promoted_for_complex_result(rng, output, expected):
    x = generate_noise(rng, (9, 11), np.complex64)
    with pytest.warns(UserWarning, match="promoting specified output dtype to complex") as caught:
        results = gf.gaussian_filter(x, 1, output=output), gf.correlate1d(x.real, [1j], output=output)
    assert [warning.filename for warning in caught] == [__file__] * 2
    np.testing.assert_array_equal(results[0], gf.gaussian_filter(x, 1, output=expected), strict=True)
    np.testing.assert_array_equal(results[1], (-1j * x.real).astype(expected), strict=True)


def test_spline_docstring_lists_modes_in_which_scipy_pads(rng):
    x, positions = generate_noise(rng, 12, np.float64), [np.linspace(0, 11, 45)]
    exceptions = gf.spline_filter.__doc__.split("except in the modes")[1].split(".")[0]
    for mode in ("reflect", "grid-mirror", "constant", "grid-constant", "nearest", "mirror", "grid-wrap", "wrap"):
        result = ndimage.map_coordinates(gf.spline_filter(x, mode=mode), positions, mode=mode, prefilter=False)
        assert np.allclose(result, ndimage.map_coordinates(x, positions, mode=mode)) != (f'"{mode}"' in exceptions)
