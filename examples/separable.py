"""Draws the results of five separable filters: python examples/separable.py docs/images/separable.jpg."""

import sys

import matplotlib.pyplot as plt
from skimage import data

import gofilters as gf


def main(output_path: str) -> None:
    x = data.camera()[50:290, 130:370]
    panels = {
        "x": x,
        "gaussian_filter(x, 3)": gf.gaussian_filter(x, 3),
        "uniform_filter(x, (1, 25))": gf.uniform_filter(x, (1, 25)),
        "sobel(x, axis=1)": gf.sobel(x, axis=1),
        "gaussian_laplace(x, 2)": gf.gaussian_laplace(x, 2),
        "gaussian_gradient_magnitude(x, 2)": gf.gaussian_gradient_magnitude(x, 2),
    }
    figure, grid = plt.subplots(2, 3, figsize=(8, 5.7), layout="constrained")
    for axes, (title, image) in zip(grid.flat, panels.items(), strict=True):
        display_max = 255 if image.dtype == x.dtype else 0.7 * abs(image).max()
        axes.imshow(image, cmap="gray", vmin=-display_max if image.min() < 0 else 0, vmax=display_max)
        axes.set_title(title, fontsize=10)
        axes.set_axis_off()
    figure.savefig(output_path, dpi=95)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "separable.jpg")
