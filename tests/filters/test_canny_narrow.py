"""Edge detection on tall, narrow images, whose rows are processed in batches."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import gofilters as gf

parametrize_widths = pytest.mark.parametrize("width", [1, 2, 7, 8, 13, 40, 63, 64, 65, 76, 77, 128, 156, 157])


def generate_tall_image(rng, width):
    return ndimage.uniform_filter1d(rng.integers(0, 256, (300 + 20_000 // width, width), np.uint8), 5, axis=0)


@parametrize_widths
@pytest.mark.parametrize("order", ["C", "F"])
def test_canny_equals_opencv(device, rng, width, order):
    image = generate_tall_image(rng, width)
    for dtype in (np.uint8, np.float32):
        edges = gf.canny(image.astype(dtype, order=order), 40, 300)
        np.testing.assert_array_equal(edges, cv2.Canny(image, 40, 300) > 0)


@parametrize_widths
def test_stages_equal_opencv(device, rng, width):
    image = generate_tall_image(rng, width)
    magnitude, angle = gf.image_gradient(image, norm="l1")
    gx, gy = (cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, borderType=cv2.BORDER_REPLICATE) for dx in (1, 0))
    np.testing.assert_array_equal(magnitude, abs(gx) + abs(gy))
    np.testing.assert_allclose(np.exp(1j * angle), np.exp(1j * np.arctan2(gy + 0, gx + 0)), atol=1e-5)
    edges = gf.hysteresis(gf.suppress_non_maximum(magnitude, angle), 40, 300)
    np.testing.assert_array_equal(edges, cv2.Canny(image, 40, 300) > 0)


@parametrize_widths
def test_hysteresis_links_last_row_to_first(device, width):
    magnitude = np.zeros((20_000, width), np.float32)
    rows = np.arange(len(magnitude))
    magnitude[rows, abs(rows % (2 * width) - width).clip(0, width - 1)] = 2
    magnitude[-1] *= 2
    np.testing.assert_array_equal(gf.hysteresis(magnitude, 1, 3), magnitude > 0)
