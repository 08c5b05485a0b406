"""Images for the tests of Canny's detector."""

import numpy as np
from skimage import data


def load_photographs():
    return {"camera": data.camera()[60:330, 100:460], "coins": data.coins()[:150, :251], "page": data.page()[:70]}


def generate_patterns(rng, shape):
    """Yield uint8 images with many tied magnitudes, and with gradient directions on the sector boundaries."""
    y, x = np.indices(shape)
    yield rng.integers(0, 256, shape, np.uint8)
    yield rng.integers(0, 2, shape, np.uint8) * 255
    yield rng.integers(0, 4, shape, np.uint8) * 9
    yield (5 * x + 12 * y).astype(np.uint8)
    yield np.uint8(100) * ((x // 4 + y // 5) % 2 == 0)
    yield np.uint8(200) * (x > y)


def make_serpentine(height, width, pitch=8):
    """Return the mask of one connected band that crosses the image once every `pitch` rows."""
    y, x = np.indices((height, width))
    inside = (x >= 2) & (x < width - 2) & (y >= 2) & (y < height - 2)
    turn = np.where((y - 2) // pitch % 2 == 0, x >= width - 2 - pitch // 2, x < 2 + pitch // 2)
    return inside & (((y - 2) % pitch < pitch // 2) | turn)


def make_weak_edge_with_strong_end(band):
    """Return an image of `band` whose edges are weak for thresholds of 50 and 150, except at one end."""
    y, x = np.indices(band.shape)
    return (band * (20 + np.where(y < 6, np.clip(40 - x, 0, None), 0))).astype(np.uint8)
