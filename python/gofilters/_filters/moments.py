"""Local means and variances, and the thresholds that are derived from them."""

import numpy as np

from .._core.annotations import Array, Ints, Modes
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.dtypes import BOOL, FIXED_DTYPE, build_promotion_rule
from .._core.operation import define_filter

_LOCAL_STATS = define_filter("local_stats", output_count=2)
_LOCAL_THRESHOLD = define_filter("local_threshold", "image")

_STATISTICS_DTYPE = build_promotion_rule(np.float32)


@expand_docstring
def local_stats(
    input: Array,
    size: Ints,
    *,
    mode: Modes = "reflect",
    cval: float = 0.0,
    axes: Ints | None = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """Compute the mean and the variance over a rectangular window around each sample.

    The variance is never negative, is exactly 0 in a constant window, and does not lose precision to a large offset.
    A NaN, an Inf or an outlier affects only the windows that contain it.

    Parameters
    ----------
    {input}
    size : int or sequence of int
        The window's length in samples, aligned as in `uniform_filter`. 0 or 1 skips an axis.
    {modes}
    {cval}
    {axes}
    {device}

    Returns
    -------
    mean, variance : array
        Arrays with the array type and shape of `input`: float32, or float64 for float64 and for integers of more than
        16 bits. The variance is divided by the number of samples, as in `numpy.var`.

    Raises
    ------
    ValueError
        If `size` is negative or exceeds 4,194,305.
    TypeError
        If `input` is complex, or an argument has the wrong type.

    See Also
    --------
    uniform_filter : The mean alone.
    local_threshold : A threshold from the same statistics.

    Examples
    --------
    >>> mean, variance = gf.local_stats(1e12 + np.array([0, 0, 3, 3, 3]), 3)
    >>> variance
    array([0., 2., 2., 0., 0.])
    """
    mean, variance = dispatch(_LOCAL_STATS, (input,), None, device, (axes, mode, cval, size), _STATISTICS_DTYPE)
    return mean, variance


@expand_docstring
def local_threshold(
    image: Array,
    size: Ints,
    *,
    method: str = "sauvola",
    k: float | None = None,
    r: float | None = None,
    offset: float = 0.0,
    mode: Modes = "mirror",
    cval: float = 0.0,
    axes: Ints | None = None,
    device: str | None = None,
) -> Array:
    """Compare each sample with a threshold that is computed from the window around it.

    With the defaults the result is ``image > skimage.filters.threshold_sauvola(image, size)``.

    Parameters
    ----------
    image : array
        A real array of any supported library, with any number of axes. It is not modified.
    size : int or sequence of int
        The window's length in samples.
    method : {"sauvola", "niblack", "mean"}
        With the window's mean m and standard deviation s, the threshold is ``m * (1 + k * (s / r - 1))``,
        ``m - k * s`` or ``m``.
    k : float, optional
        The weight of the standard deviation, for "sauvola" and "niblack". The default is 0.2.
    r : float, optional
        For "sauvola": the maximum standard deviation, in the unit of `image`. The default is half the range of an 8-bit
        or 16-bit dtype, and 1 for floating-point input. Pass it for data that uses only part of its dtype's range,
        such as 2048 for 12 bits in uint16.
    offset : float
        A value to subtract from the threshold, in the unit of `image`.
    {modes}
    {cval}
    {axes}
    {device}

    Returns
    -------
    array of bool
        True where `image` exceeds the threshold, with the array type and shape of `image`. It is False where the window
        contains a NaN or an Inf.

    Raises
    ------
    ValueError
        If "sauvola" has no `r` for integers of more than 16 bits or for floating-point values outside [-2, 2], or if
        `k` or `r` does not apply to `method`.
    TypeError
        If `image` is complex, or an argument has the wrong type.

    See Also
    --------
    local_stats : The mean and the variance of the windows.

    References
    ----------
    J. Sauvola and M. Pietikäinen, "Adaptive document image binarization", Pattern Recognition 33(2), 2000.

    Examples
    --------
    >>> gf.local_threshold(np.array([200, 120, 190, 90, 40, 80], np.uint8), 3)
    array([ True, False,  True, False, False,  True])
    """
    arguments = axes, mode, cval, size, method, k, r, offset
    return dispatch(_LOCAL_THRESHOLD, (image,), None, device, arguments, FIXED_DTYPE[BOOL])
