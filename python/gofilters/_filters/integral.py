"""Summed-area tables."""

from typing import Any

import numpy as np

from .._core.annotations import Array, Ints, Output, Shape
from .._core.arguments import to_builtin
from .._core.call import send_operation
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.dtypes import DTYPE_CODES, DTYPES, SAME_DTYPE
from .._core.operation import Operation, define_filter

_INTEGRAL_IMAGE = define_filter("integral_image")
_BOX_SUM = Operation("box_sum", ("table", "start", "stop"))

_SUM_DTYPE = tuple(
    DTYPE_CODES[np.dtype(np.int64) if dtype.kind in "biu" else np.result_type(dtype, np.float64)] for dtype in DTYPES
)


@expand_docstring
def integral_image(
    input: Array, *, pad: bool = False, axes: Ints | None = None, output: Output = None, device: str | None = None
) -> Array:
    """Compute a summed-area table: `numpy.cumsum` along each axis.

    Parameters
    ----------
    {input}
    pad : bool
        Whether to prepend a zero to every summed line, as OpenCV does.
    axes : int or sequence of int, optional
        The axes to sum along. The default is all axes, except the channel axis of a Pillow or SimpleITK image.
    output : array or dtype, optional
        The array to write to, which may overlap `input`, or the dtype of a new array.
    {device}

    Returns
    -------
    array
        The table, with the array type of `input`. Unless `output` is given, integers give exact int64 sums, and
        floating-point input gives float64. It has the shape of `input`, plus 1 along each summed axis with `pad`.

    Raises
    ------
    ValueError
        If an integer result could overflow: judged by the values of 64-bit input, and by the dtype and shape of
        other input.
    {type_error}

    See Also
    --------
    box_sum : Sum rectangular regions from the table.

    References
    ----------
    F. Crow, "Summed-area tables for texture mapping", SIGGRAPH 1984.

    Examples
    --------
    >>> gf.integral_image([[1, 2], [3, 4]], pad=True)
    array([[ 0,  0,  0],
           [ 0,  1,  3],
           [ 0,  4, 10]])
    """
    axes = to_builtin(axes)

    def get_shapes(shapes: list[Shape], channel_axis: int | None) -> tuple[Shape]:
        summed_axes = range(channel_axis) if axes is None and channel_axis else axes
        return (_compute_padded_shape(shapes[0], summed_axes, pad),)

    shape_rule = None if pad is False else get_shapes
    return dispatch(_INTEGRAL_IMAGE, (input,), output, device, (axes, pad), _SUM_DTYPE, shape_rule)


def _compute_padded_shape(shape: Shape, axes: Any, pad: bool) -> Shape:
    if pad is True and axes is None:  # the common case needs no native call
        return tuple([extent + 1 for extent in shape])
    return tuple(send_operation("get_integral_shape", None, 0, (), (shape, axes, pad)))


@expand_docstring
def box_sum(table: Array, start: Array, stop: Array, *, padded: bool = False, device: str | None = None) -> Array:
    """Sum an image over rectangular regions, with ``2 ** ndim`` table lookups for each.

    Parameters
    ----------
    table : array
        The image's `integral_image`, over all its axes.
    start, stop : integer array of shape (n, ndim)
        The corners, as indices of the image. Box i is ``image[start[i, 0]:stop[i, 0], start[i, 1]:stop[i, 1], ...]``,
        and may be empty. They must be on the host, or on the device of `table`.
    padded : bool
        Whether `table` was computed with ``pad=True``.
    {device}

    Returns
    -------
    array
        The n sums, with the array type and dtype of `table`.

    Raises
    ------
    ValueError
        If `start` or `stop` has the wrong shape, or a box is reversed or extends outside the image.
    TypeError
        If `start` or `stop` does not hold integers.

    See Also
    --------
    integral_image : Compute the table.

    Examples
    --------
    >>> table = gf.integral_image([[1, 2], [3, 4]])
    >>> gf.box_sum(table, [[0, 1], [1, 0]], [[2, 2], [2, 2]])
    array([6, 7])
    """
    return dispatch(_BOX_SUM, (table, start, stop), None, device, (padded,), SAME_DTYPE, _get_box_sum_shapes)


def _get_box_sum_shapes(shapes: list[Shape], _channel_axis: int | None) -> tuple[Shape]:
    _, start_shape, _ = shapes
    return (start_shape[:1],)
