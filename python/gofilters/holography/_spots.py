"""Phase holograms of spots at continuous 3-D positions."""

from typing import Any

import numpy as np

from .._core.adapters import is_on_host, to_numpy
from .._core.annotations import Array, Floats, Ints, NumPyArray
from .._core.docstrings import expand_docstring
from .._core.dtypes import FIXED_DTYPE, FLOAT32, FLOAT64
from .._core.operation import Operation
from .._core.views import get_host_view
from ._arguments import get_precision_code, parse_shape
from ._hologram import Hologram
from ._solver import Callback, Solver

# The first input only determines the array type and the device of the results.
_SPOT_HOLOGRAM = Operation("spot_hologram", ("spots", "source"), output_count=2, is_iterative=True)


@expand_docstring
def spot_hologram(
    spots: Array,
    shape: Ints,
    *,
    wavelength: float,
    pitch: Floats,
    focal_length: float,
    power: Array | None = None,
    iterations: int = 30,
    source: Array | None = None,
    start: Hologram | None = None,
    seed: int | None = None,
    realisations: int = 1,
    tolerance: float | None = None,
    callback: Callback | None = None,
    exponent: float = 0.8,
    freeze: int | None = 17,
    dtype: Any = None,
    progress: bool | None = None,
    device: str | None = None,
) -> Hologram:
    """Compute a phase that a lens focuses into spots at arbitrary 3-D positions, by weighted Gerchberg-Saxton.

    The model is paraxial, with the modulator in the lens's front focal plane, or imaged onto that plane.

    Parameters
    ----------
    spots : array of shape (n, 2) or (n, 3)
        The positions (y, x) or (z, y, x), in metres from the focus; z increases away from the lens. The results have
        the array type of `spots`, or that of `source` if only `source` is on a GPU.
    shape : (int, int)
        The modulator's height and width in pixels.
    wavelength : float
        The wavelength in metres.
    pitch : float or (float, float)
        The distance between the modulator's pixels in metres, or the distances along y and x.
    focal_length : float
        The lens's focal length in metres.
    power : sequence of float, optional
        The spots' relative powers. By default they are equal.
    iterations : int
        The maximum number of iterations.
    source : array, optional
        The beam's intensity on the modulator, in any unit. By default it is uniform.
    start : Hologram, optional
        A previous result with the same number of spots, which supplies each spot's initial weight and phase. Moving
        traps then need few iterations.
    seed, realisations, tolerance, callback, exponent, freeze : optional
        As in `phase_hologram`.
    dtype : dtype, optional
        The precision of the computation and the results: float32, the default, or float64.
    {progress}
    {device}

    Returns
    -------
    Hologram
        The phase and its quality metrics. Its `Hologram.intensity` holds each spot's fraction of the power: the spot's
        peak intensity divided by that of an ideal single spot.

    Raises
    ------
    ValueError
        If `spots` is empty or has the wrong shape, a spot's phase would alias on the modulator, `power` or `start` has
        a different number of spots, or a length is not plausible in metres.
    TypeError
        If `spots` or `power` is complex, or `start` is not a result of this function.

    See Also
    --------
    phase_hologram : Targets on the grid of the discrete Fourier transform.
    to_slm : Quantise the phase to drive levels.

    References
    ----------
    R. Di Leonardo, F. Ianni and G. Ruocco, "Computer generation of optimal holograms for optical trap arrays", Optics
    Express 15(4), 2007.

    Examples
    --------
    >>> optics = {"wavelength": 1064e-9, "pitch": 9.2e-6, "focal_length": 0.2}
    >>> spots = [[0, 1.1e-3, -2e-3], [5e-3, -3e-3, 0.4e-3]]
    >>> hologram = gf.holography.spot_hologram(spots, (96, 128), power=[2, 1], seed=0, **optics)
    >>> round(float(hologram.intensity[0] / hologram.intensity[1]), 2)
    2.0
    """
    solver = Solver(source, iterations, realisations, seed, exponent, freeze, tolerance, progress, callback)
    if start is not None and not (isinstance(start, Hologram) and start.gains is not None):
        raise TypeError(f"start must be a Hologram from spot_hologram, got a {type(start).__name__} without spots")
    positions = _to_float64(spots, "spots")
    powers = None if power is None else _to_float64(power, "power")
    gains = None if start is None else np.ascontiguousarray(start.gains, np.complex128).view(np.float64)
    views = [None if values is None else get_host_view(values, FLOAT64) for values in (positions, powers, gains)]
    is_only_source_on_gpu = source is not None and is_on_host(spots, "spots") and not is_on_host(source, "source")
    dtype_rule = FIXED_DTYPE[FLOAT32 if dtype is None else get_precision_code(dtype)]
    result_shapes = parse_shape(shape), positions.shape[:1]
    inputs = source if is_only_source_on_gpu else spots, source
    arguments = *views, wavelength, pitch, focal_length
    return solver.run(_SPOT_HOLOGRAM, inputs, device, arguments, dtype_rule, lambda *_: result_shapes)


def _to_float64(array: Array, name: str) -> NumPyArray:
    values = to_numpy(array, name)
    if values.dtype.kind == "c":
        raise TypeError(f"{name} must be real, got dtype {values.dtype}")
    return values.astype(np.float64)
