"""Draws the figure of docs/recursive.md: python examples/recursive.py docs/images/recursive.png."""

import sys

import matplotlib.pyplot as plt
import numpy as np
from skimage import data

import gofilters as gf

page = data.page()
figure, panels = plt.subplot_mosaic(
    [["page", "lighting"], ["global", "local"], ["kernel", "error"]], figsize=(8, 6.4), layout="constrained"
)
for name, title, image in (
    ("page", "page", page),
    ("lighting", "recursive_gaussian(page, 30)", gf.recursive_gaussian(page, 30)),
    ("global", "page > 128", page > 128),
    ("local", "local_threshold(page, 25)", gf.local_threshold(page, 25)),
):
    panels[name].imshow(image, cmap="gray", vmin=0, vmax=1 if image.dtype == bool else 255)
    panels[name].set(title=title, xticks=[], yticks=[])

sigma = 100
u = np.arange(-6 * sigma, 6 * sigma + 1) / sigma
gaussian = np.exp(-u * u / 2) / (sigma * np.sqrt(2 * np.pi))
for order, exact in enumerate((gaussian, -u * gaussian / sigma, (u * u - 1) * gaussian / sigma**2)):
    kernel = gf.recursive_gaussian((u == 0).astype(float), sigma, order, mode="constant")
    peak = np.abs(exact).max()
    panels["kernel"].plot(u, kernel / peak, label=f"order {order}")
    panels["error"].plot(u, 100 * (kernel - exact) / peak)
panels["kernel"].set(title="the recursive kernels, over their peaks", xlabel="distance / sigma")
panels["error"].set(title="their error, in % of the peak", xlabel="distance / sigma")
panels["kernel"].legend(frameon=False)
figure.savefig(sys.argv[1], dpi=90)
