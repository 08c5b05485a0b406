"""The result of phase retrieval."""

import io
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._core.adapters import to_numpy
from .._core.annotations import Array, NumPyArray, Shape
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.dtypes import SAME_DTYPE
from .._core.operation import Operation

_FAR_FIELD = Operation("far_field", ("phase", "source"), output_count=2)


@dataclass(eq=False, repr=False)
class Hologram:
    """A modulator phase, its far-field intensity, and its quality metrics.

    The far field is ``fftshift(fft2(sqrt(source) * exp(1j * phase)))``, on a grid of the target's shape. A notebook
    displays a hologram as its `plot`.

    Attributes
    ----------
    phase : array
        The phase in radians, in [0, 2 pi), with the modulator's shape.
    intensity : array
        The fraction of the power in each far-field pixel, which sums to 1. For `spot_hologram`, the fraction in each
        spot.
    error : float
        The RMS of ``intensity / efficiency - target`` divided by the RMS of the target, which is normalised to a sum
        of 1. Free pixels are excluded.
    twilight : float
        An error metric that ignores small deviations. It sums, over dark pixels, the intensity above 0.033% of the
        target's maximum, in units of that maximum; and over the other pixels, 1/300 of the relative error above 10%.
    efficiency : float
        The fraction of the power in the pixels where the target is positive.
    uniformity : float
        ``1 - (max - min) / (max + min)`` of ``intensity / target``, where the target is positive. It is meant for
        spots: in an image, one pixel without light reduces it to 0.
    history : dict of numpy.ndarray
        "efficiency", "uniformity", "error" and "twilight" after each iteration.
    method : str
        The algorithm that was used.
    realisation : int
        The index of the random initial phase that led to this result.
    seed : int
        The seed that reproduces the result.
    source : array or None
        The `source` argument.
    gains : numpy.ndarray or None
        For `spot_hologram`, the complex weight of each spot, which its `start` argument uses.

    See Also
    --------
    phase_hologram, spot_hologram : Compute a hologram.
    to_slm : Quantise the phase to drive levels.

    Examples
    --------
    >>> target = np.zeros((64, 64), np.float32)
    >>> target[32, 40] = 1
    >>> gf.holography.phase_hologram(target)
    <Hologram 64 x 64, 30 iterations of wgs: efficiency 1.000, uniformity 1.000, error 0.000>
    """

    phase: Array
    intensity: Array
    error: float
    twilight: float
    efficiency: float
    uniformity: float
    history: dict[str, NumPyArray]
    method: str
    realisation: int
    seed: int
    source: Array | None
    gains: NumPyArray | None

    @property
    def iterations(self) -> int:
        """The number of iterations that produced the phase."""
        return len(self.history["error"])

    @expand_docstring
    def reconstruct(self, oversample: int = 2, *, device: str | None = None) -> Array:
        """Compute the intensity in the focal plane on an oversampled grid.

        The solver constrains only the target's samples. Unless the modulator was padded, there is speckle between
        them, which oversampling reveals.

        Parameters
        ----------
        oversample : int
            The grid's size along each axis, as a multiple of the target's, or for `spot_hologram` of the modulator's.
        {device}

        Returns
        -------
        array
            The intensity, which sums to 1.

        Raises
        ------
        ValueError
            If `oversample` is not a positive integer.
        """
        if not hasattr(oversample, "__index__") or oversample < 1:
            raise ValueError(f"oversample must be a positive integer, got {oversample!r}")

        def get_shapes(shapes: list[Shape], _channel_axis: int | None) -> tuple[Shape, Shape]:
            grid_shape = self.intensity.shape if self.gains is None else shapes[0]
            return shapes[0], tuple(operator.index(oversample) * extent for extent in grid_shape)

        _, intensity = dispatch(_FAR_FIELD, (self.phase, self.source), None, device, (), SAME_DTYPE, get_shapes)
        return intensity

    def plot(self, oversample: int = 2) -> Any:
        """Plot the phase, the intensity from `reconstruct`, and the convergence of the metrics.

        Parameters
        ----------
        oversample : int
            The oversampling factor of `reconstruct`.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Raises
        ------
        ImportError
            If Matplotlib is not installed.
        """
        from . import _plot

        return self._draw_figure(oversample, _plot.create_pyplot_figure)

    def _draw_figure(self, oversample: int, create_figure: Callable[..., Any]) -> Any:
        from . import _plot

        phase, intensity = to_numpy(self.phase, "phase"), to_numpy(self.reconstruct(oversample), "intensity")
        return _plot.plot_hologram(phase, intensity, oversample, self.history, self.method, create_figure)

    def __repr__(self) -> str:
        height, width = self.phase.shape
        return (
            f"<Hologram {height} x {width}, {self.iterations} iterations of {self.method}: "
            f"efficiency {self.efficiency:.3f}, uniformity {self.uniformity:.3f}, error {self.error:.3f}>"
        )

    def _repr_png_(self) -> bytes | None:
        """Return the plot for a notebook, or None without Matplotlib."""
        try:
            from . import _plot
        except ImportError:
            return None
        buffer = io.BytesIO()
        self._draw_figure(2, _plot.Figure).savefig(buffer, format="png")
        return buffer.getvalue()
