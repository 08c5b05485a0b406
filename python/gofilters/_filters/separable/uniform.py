"""Mean filters."""

from ..._core.annotations import Array, Ints, Modes, Output
from ..._core.dispatch import dispatch
from ..._core.docstrings import expand_docstring
from ..._core.dtypes import AVERAGE_DTYPE
from ..._core.operation import define_filter

_UNIFORM_FILTER = define_filter("uniform_filter")
_UNIFORM_FILTER1D = define_filter("uniform_filter1d")


@expand_docstring
def uniform_filter(
    input: Array,
    size: Ints = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
    nan_policy: str = "propagate",
    device: str | None = None,
) -> Array:
    """Compute the mean over a rectangular window, like `scipy.ndimage.uniform_filter`.

    With ``mode="nearest"`` it equals ITK's mean filter. It uses no running sum, so a NaN or an outlier affects only the
    windows that contain it. The run time is nearly independent of `size`.

    Parameters
    ----------
    {input}
    size : int or sequence of int
        The window's length in samples, for all filtered axes or for each. 0 or 1 skips an axis. An even length extends
        one sample further towards lower indices.
    {output}
    {modes}
    {cval}
    origin : int or sequence of int
        The shift of the window towards lower indices, in samples.
    {axes}
    {nan_policy}
    {device}

    Returns
    -------
    {average_result}

    Raises
    ------
    ValueError
        If `size` is negative or exceeds 4,194,305, or `origin` moves the window off its own sample.
    {type_error}

    See Also
    --------
    local_stats : The mean and the variance over the same window.

    Examples
    --------
    >>> gf.uniform_filter([3.0, 3, np.nan, 6, 6], 3, nan_policy="omit")
    array([3. , 3. , 4.5, 6. , 6. ])
    """
    arguments = axes, mode, cval, size, origin, nan_policy
    return dispatch(_UNIFORM_FILTER, (input,), output, device, arguments, AVERAGE_DTYPE)


@expand_docstring
def uniform_filter1d(
    input: Array,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    nan_policy: str = "propagate",
    device: str | None = None,
) -> Array:
    """Compute the moving average along one axis, like `scipy.ndimage.uniform_filter1d`.

    Parameters
    ----------
    {input}
    size : int
        The window's length in samples.
    {axis}
    {output}
    {mode}
    {cval}
    origin : int
        The shift of the window towards lower indices, in samples.
    {nan_policy}
    {device}

    Returns
    -------
    {average_result}

    Raises
    ------
    ValueError
        If `size` is less than 1, `axis` is out of range, or as in `uniform_filter`.
    {type_error}

    See Also
    --------
    uniform_filter : The same filter along several axes.

    Examples
    --------
    >>> gf.uniform_filter1d([2, 8, 0, 4, 1, 9, 9, 0], 3)
    array([4, 3, 4, 2, 5, 6, 6, 3])
    """
    arguments = axis, mode, cval, size, origin, nan_policy
    return dispatch(_UNIFORM_FILTER1D, (input,), output, device, arguments, AVERAGE_DTYPE)
