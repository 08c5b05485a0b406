"""Draws the stages of Canny's detector: python examples/edges.py docs/images/edges.png."""

import sys

import numpy as np
from PIL import Image
from skimage import data

import gofilters as gf


def main(output_path):
    image = data.camera()[50:290, 130:370]
    magnitude, angle = gf.image_gradient(image, sigma=1)
    thinned = gf.suppress_non_maximum(magnitude, angle)
    edges = gf.hysteresis(thinned, 40, 120)
    assert np.array_equal(edges, gf.canny(image, 40, 120, sigma=1))
    panels = [image, *(255 - np.clip(stage, 0, 255) for stage in (magnitude, 3 * thinned, 255 * edges))]
    padded = [np.pad(panel.astype(np.uint8), 2, constant_values=128) for panel in panels]
    Image.fromarray(np.hstack(padded)).quantize(32).save(output_path, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "edges.png")
