"""The stages of Canny's detector, compared with OpenCV, SciPy and scikit-image."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gofilters as gf
from edge_images import generate_patterns, load_photographs, make_serpentine
from support import MODES, generate_noise


def compute_reference_hysteresis(magnitude, low, high):
    labels, _ = ndimage.label(magnitude > low, np.ones((3, 3)))
    return np.isin(labels, labels[magnitude > high])


def assert_gradient_close(result, gx, gy, norm, scale):
    magnitude, angle = result
    tolerance = 1e-6 if magnitude.dtype == np.float32 else 1e-14
    length = np.hypot(gx, gy)
    np.testing.assert_allclose(magnitude, length if norm == "l2" else abs(gx) + abs(gy), 0, tolerance * scale)
    np.testing.assert_allclose(length * np.exp(1j * angle.astype(float)), gx + 1j * gy, 0, tolerance * scale)
    assert np.abs(angle).max() <= np.float32(np.pi)


@pytest.mark.parametrize("aperture", [3, 5, 7])
@pytest.mark.parametrize(("dtype", "result", "norm"), [("u1", "f4", "l1"), ("f4", "f4", "l2"), ("f8", "f8", "l2")])
def test_gradient_agrees_with_opencv(device, rng, aperture, dtype, result, norm):
    for shape in [(1, 1), (2, 70), (67, 1100)]:
        image = generate_noise(rng, shape, dtype)
        gx, gy = (
            cv2.Sobel(image.astype(float), -1, *order, ksize=aperture, borderType=cv2.BORDER_REPLICATE)
            for order in [(1, 0), (0, 1)]
        )
        gradient = gf.image_gradient(image, aperture=aperture, norm=norm)
        assert gradient[0].dtype == gradient[1].dtype == result
        assert_gradient_close(gradient, gx, gy, norm, 4.0 ** (aperture - 1) * np.abs(image).max())


@pytest.mark.parametrize("mode", MODES)
def test_gradient_with_blur_and_modes(device, rng, mode):
    image = rng.random((20, 31))
    blurred = ndimage.gaussian_filter(image, 1.2, mode=mode)
    gy, gx = (ndimage.sobel(blurred, axis, mode=mode) for axis in (0, 1))
    assert_gradient_close(gf.image_gradient(image, sigma=1.2, mode=mode), gx, gy, "l1", 16)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_angle_of_gradient_near_overflow(dtype):
    y, x = np.mgrid[-1:2, -1:2]
    image = ((0.1 * x + 0.05 * y) * np.finfo(dtype).max).astype(dtype)
    assert gf.image_gradient(image, norm="l2", device="cpu")[1][1, 1] == pytest.approx(np.arctan(0.5))


def test_gradient_selects_channel_with_largest_magnitude(device):
    image = data.astronaut()[100:160, 100:200]
    magnitudes, angles = gf.image_gradient(np.moveaxis(image, -1, 0))
    magnitude, angle = gf.image_gradient(image, channel_axis=-1)
    np.testing.assert_array_equal(magnitude, magnitudes.max(axis=0))
    np.testing.assert_array_equal(angle, np.take_along_axis(angles, magnitudes.argmax(axis=0)[None], 0)[0])


def test_outputs_may_overlap_or_convert(device, rng):
    image = generate_noise(rng, (70, 90))
    magnitude, angle = gf.image_gradient(image)
    thinned = gf.suppress_non_maximum(magnitude, angle)
    edges = gf.hysteresis(thinned, 2, 4)
    assert gf.image_gradient(image.astype(np.float16))[1].dtype == np.float16
    np.testing.assert_array_equal(gf.image_gradient(image, output=np.uint8)[0], np.rint(magnitude))
    other = np.empty((90, 70), np.float32).T
    gf.image_gradient(image, output=(image, other))
    np.testing.assert_array_equal([image, other], [magnitude, angle])
    np.testing.assert_array_equal(gf.suppress_non_maximum(image, other, output=image), thinned)
    np.testing.assert_array_equal(gf.hysteresis(image, 2, 4, output=image), edges)


@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_composed_stages_equal_opencv(device, rng, norm):
    for image in [*load_photographs().values(), *generate_patterns(rng, (40, 70))]:
        edges = gf.hysteresis(gf.suppress_non_maximum(*gf.image_gradient(image, norm=norm)), 50, 150)
        np.testing.assert_array_equal(edges, cv2.Canny(image, 50, 150, L2gradient=norm == "l2") > 0)


def test_suppression_accepts_any_angle_and_dtype(device, rng):
    magnitude, angle = rng.integers(0, 9, (2, 30, 40), np.uint8), rng.uniform(0, np.pi, (2, 30, 40))
    thinned = gf.suppress_non_maximum(magnitude, angle)
    assert thinned.dtype == np.float32
    assert 0.1 < (thinned > 0).mean() < 0.5
    np.testing.assert_array_equal(gf.suppress_non_maximum(magnitude, angle + np.pi * rng.integers(-9, 9, 40)), thinned)
    assert not gf.suppress_non_maximum(magnitude, angle * np.nan).any()


@pytest.mark.parametrize("density", [0.2, 0.41, 0.6, 0.95])  # 8-connected sites percolate from 0.41
def test_hysteresis_equals_connected_components(device, rng, density):
    for shape in [(1, 300), (300, 1), (2, 65, 129), (270, 364)]:
        magnitude = rng.random(shape, np.float32)
        frames = magnitude.reshape(-1, *shape[-2:])
        for high in (0.99, float(np.sort(magnitude, axis=None)[-2]), 2):
            expected = [compute_reference_hysteresis(frame.astype(float), 1 - density, high) for frame in frames]
            np.testing.assert_array_equal(gf.hysteresis(magnitude, 1 - density, high), np.reshape(expected, shape))


def test_hysteresis_follows_any_path_from_either_end(device):
    y, x = np.indices((290, 250))
    for path in (make_serpentine(290, 250, 2), make_serpentine(250, 290, 2).T, (x + y) % 2 == 0, x == y, x + y == 249):
        for end in (0, -1):
            magnitude = path.astype(np.uint8)
            magnitude[tuple(np.argwhere(path)[end])] = 2
            np.testing.assert_array_equal(gf.hysteresis(magnitude, 0, 1), path)


def test_hysteresis_compares_exactly(device):
    values = np.float32([[0.1, 5, np.nan, 0.1, -np.inf, np.inf]])
    assert gf.hysteresis(values, 0.1, 1).tolist() == [[True, True, False, False, False, True]]
    assert gf.hysteresis(values, float(values[0, 0]), 5).tolist() == [[False] * 5 + [True]]
    assert gf.hysteresis(np.int32([[-(2**30), 2**30 + 1]]), -(2**30), 2**30).tolist() == [[False, True]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: gf.hysteresis(x, 2, 1), ValueError, "low must not exceed high"),
        (lambda x: gf.hysteresis(x, 0, np.nan), ValueError, "high must be a number"),
        (lambda x: gf.hysteresis(x[0], 0, 1), ValueError, "magnitude must have at least two axes"),
        (lambda x: gf.hysteresis(x, 0, 1, output=complex), TypeError, "output must be real"),
        (lambda x: gf.suppress_non_maximum(x, x.T), ValueError, r"angle must have the magnitude's shape \(4, 5\)"),
        (lambda x: gf.suppress_non_maximum(x, x * 1j), TypeError, "angle must be real"),
        (lambda x: gf.image_gradient(x, aperture=9), ValueError, "aperture must be 3, 5 or 7, got 9"),
        (lambda x: gf.image_gradient(x, output=x), TypeError, "a pair of arrays"),
        (lambda x: gf.image_gradient(x, output=(x, x)), ValueError, "two arrays"),
    ],
)
def test_invalid_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(np.zeros((4, 5)))
