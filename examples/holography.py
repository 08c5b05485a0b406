"""Turns an image file into a frame for a phase-only modulator.

    python examples/holography.py --image cells.png --shape 1152 1920 --frame frame.png --plot plot.png

Without an image it uses scikit-image's photographer. It needs Pillow, and Matplotlib for the plot.
"""

import argparse

import numpy as np
from PIL import Image, ImageOps

from gofilters import holography


def read_image(path):
    if path is None:
        from skimage.data import camera

        return Image.fromarray(camera())
    image = ImageOps.exif_transpose(Image.open(path))
    return image.convert("F" if image.mode.startswith(("I", "F")) else "L")  # "L" would clip to 8 bits


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--image")
    parser.add_argument("--shape", type=int, nargs=2, default=(512, 512), help="the modulator's rows and columns")
    parser.add_argument("--frame", default="frame.png")
    parser.add_argument("--plot")
    options = parser.parse_args()

    # Oversampling by 2 constrains the speckle between samples, and the NaN margin receives the excess power.
    height, width = options.shape
    image = read_image(options.image)
    gray = np.asarray(ImageOps.contain(image, (width, height), Image.Resampling.BILINEAR), np.float32)
    target = np.full((2 * height, 2 * width), np.nan, np.float32)
    top, left = height - gray.shape[0] // 2, width - gray.shape[1] // 2
    target[top : top + gray.shape[0], left : left + gray.shape[1]] = gray**2.2 if image.mode == "L" else gray

    # A random initial phase causes vortices that no iteration removes. A quadratic phase causes far fewer.
    y, x = np.ogrid[-0.5 : 0.5 : height * 1j, -0.5 : 0.5 : width * 1j]
    quadratic_phase = np.pi / 2 * (gray.shape[0] * y**2 + gray.shape[1] * x**2)
    hologram = holography.phase_hologram(target, shape=options.shape, phase=quadratic_phase, iterations=100)
    print(hologram)
    Image.fromarray(holography.to_slm(hologram.phase)).save(options.frame)
    if options.plot:
        hologram.plot().savefig(options.plot, dpi=70)


if __name__ == "__main__":
    main()
