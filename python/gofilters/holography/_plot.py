"""Plots a hologram. Only this module needs Matplotlib."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.annotations import NumPyArray

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("plotting needs Matplotlib: install gofilters with the extra plot") from error

__all__ = ["Figure", "create_pyplot_figure", "plot_hologram"]

_PANEL_PIXELS = 256  # the approximate width of a panel on screen


def create_pyplot_figure(**options: Any) -> Figure:
    """Return a figure that ``plt.show`` displays."""
    from matplotlib import pyplot

    return pyplot.figure(**options)


def plot_hologram(
    phase: NumPyArray,
    intensity: NumPyArray,
    oversample: int,
    history: dict[str, NumPyArray],
    method: str,
    create_figure: Callable[..., Figure],
) -> Figure:
    """Plot `phase`, the far-field `intensity`, which is oversampled by `oversample`, and the metrics in `history`."""
    figure = create_figure(figsize=(11, 3.4), layout="constrained")
    phase_axes, intensity_axes, convergence_axes = figure.subplots(1, 3)

    phase_image = phase_axes.imshow(phase, "twilight", vmin=0, vmax=2 * np.pi, interpolation="nearest")
    figure.colorbar(phase_image, ax=phase_axes, label="radians", shrink=0.8)
    phase_axes.set_title("phase")

    half_height, half_width = (extent / oversample / 2 for extent in intensity.shape)
    intensity = _bin_pixels(intensity)
    # Perceived brightness is about the square root of intensity. The quantile keeps outliers from setting the scale.
    display_max = np.quantile(intensity[intensity > intensity.mean() / 2], 0.995) ** 0.5
    bounds = -half_width, half_width, half_height, -half_height
    intensity_axes.imshow(np.sqrt(intensity), "gray", vmin=0, vmax=display_max, extent=bounds)
    intensity_axes.set_title("focal plane")

    for name in ("efficiency", "uniformity", "error"):
        convergence_axes.plot(np.arange(1, len(history[name]) + 1), history[name], label=name)
    convergence_axes.set(title=method, xlabel="iteration", ylim=(0, 1.05))
    convergence_axes.legend()
    return figure


def _bin_pixels(image: NumPyArray) -> NumPyArray:
    """Sum blocks of pixels, so that downsampling for the screen drops no spot."""
    bin_size = max(max(image.shape) // _PANEL_PIXELS, 1)
    for axis, extent in enumerate(image.shape):
        image = np.add.reduceat(image, np.arange(0, extent, bin_size), axis)
    return image
