"""Recursive (IIR) filters with exact boundary conditions."""

from typing import Any

import numpy as np

from .._core.annotations import Array, Floats, Ints, Modes, Output
from .._core.arguments import to_builtin
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.dtypes import FLOATING_DTYPE, build_promotion_rule, get_derivative_dtype_rule
from .._core.operation import Operation, define_filter

_RECURSIVE_FILTER = define_filter("recursive_filter")
_RECURSIVE_GAUSSIAN = define_filter("recursive_gaussian")
_SPLINE_FILTER = define_filter("spline_filter")
_SPLINE_FILTER1D = define_filter("spline_filter1d")

_DOUBLE_DTYPE = build_promotion_rule(np.float64)


@expand_docstring
def recursive_filter(
    input: Array,
    sos: Any,
    *,
    direction: str = "both",
    mode: Modes = "reflect",
    cval: complex = 0.0,
    axes: Ints | None = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Apply a recursive (IIR) filter along each axis, to the infinite extension of every line.

    There is no start-up transient and no padding length to choose. A NaN or an Inf can propagate along every line that
    contains it, in both directions.

    Parameters
    ----------
    {input}
    sos : array of shape (n, 6), or tuple (b, a)
        Second-order sections or a transfer function, in the format of `scipy.signal`. The filter must be real and
        stable, with an order of at most 32. A tuple of length 2 is always read as ``(b, a)``.
    direction : {"both", "forward", "backward"}
        "forward" is like `scipy.signal.sosfilt`. "both" adds a backward pass, like `scipy.signal.sosfiltfilt`. Unlike
        those functions, this one filters every axis unless `axes` is given.
    {modes}
    {cval}
    {axes}
    {output}
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `sos` is empty, not finite or unstable, or its order exceeds 32.
    {type_error}

    See Also
    --------
    recursive_gaussian : A recursive approximation of the Gaussian.
    correlate1d : A FIR filter along one axis.

    Examples
    --------
    >>> gf.recursive_filter([0.0, 8, 0, 0], ([0.5], [1, -0.5]), direction="forward", mode="constant")
    array([0., 4., 2., 1.])
    """
    is_transfer_function = isinstance(sos, tuple) and len(sos) == 2
    if is_transfer_function:  # SciPy accepts a scalar for b or a
        sos = [polynomial if isinstance(polynomial, list) else [polynomial] for polynomial in to_builtin(sos)]
    arguments = axes, mode, cval, direction, is_transfer_function, sos
    return dispatch(_RECURSIVE_FILTER, (input,), output, device, arguments, FLOATING_DTYPE)


@expand_docstring
def recursive_gaussian(
    input: Array,
    sigma: Floats,
    order: Ints = 0,
    *,
    spacing: Floats | None = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    axes: Ints | None = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Convolve with a recursive approximation of a Gaussian or its derivatives, in a time independent of sigma.

    The kernel's error is below 0.1% of the Gaussian's peak. A constant, the slope of a ramp and the curvature of a
    parabola are exact at every sigma. A NaN or an Inf can propagate to the whole result.

    Parameters
    ----------
    {input}
    {sigma}
    order : int or sequence of int
        The order of the derivative along each axis: 0, 1 or 2. With sigma 0 it is the central difference.
    {spacing}
    {modes}
    {cval}
    {axes}
    {output}
    {device}

    Returns
    -------
    {average_result}
        A derivative of integers is float32, or float64 for integers of more than 16 bits.

    Raises
    ------
    ValueError
        If `sigma` is negative, too large or not finite, or `order` is not 0, 1 or 2.
    {type_error}

    See Also
    --------
    gaussian_filter : The FIR Gaussian, which confines a NaN to its window.

    Examples
    --------
    >>> gf.recursive_gaussian(np.array([0, 0, 100, 0, 0], np.uint8), 1)
    array([ 6, 24, 40, 24,  6], dtype=uint8)
    """
    order = to_builtin(order)
    arguments = axes, mode, cval, sigma, order, spacing
    return dispatch(_RECURSIVE_GAUSSIAN, (input,), output, device, arguments, get_derivative_dtype_rule(order))


@expand_docstring
def spline_filter(
    input: Array,
    order: int = 3,
    output: Output = np.float64,
    mode: str = "mirror",
    *,
    axes: Ints | None = None,
    device: str | None = None,
) -> Array:
    """Compute the coefficients of the B-spline that interpolates the samples, like `scipy.ndimage.spline_filter`.

    Pass the result to SciPy's interpolation functions with ``prefilter=False`` and the same mode,
    except in the modes "nearest" and "grid-constant". In those modes SciPy pads the samples before prefiltering, so
    pass the samples instead.

    Parameters
    ----------
    {input}
    order : int
        The spline's degree, from 0 to 5. For 0 and 1 the coefficients equal the samples.
    {output}
    mode : str
        The mode in which the spline will be evaluated. As in SciPy, "reflect", "grid-mirror" and "nearest" reflect
        the array, "grid-wrap" repeats it, and all others mirror it.
    {axes}
    {device}

    Returns
    -------
    array
        The coefficients, with the array type and shape of `input`: float64 or complex128, unless `output` is given.
        With ``output=None``, floating-point input keeps its dtype.

    Raises
    ------
    ValueError
        If `order` is not from 0 to 5, or `mode` is unknown.
    {type_error}

    See Also
    --------
    spline_filter1d : The same filter along one axis.

    References
    ----------
    M. Unser, "Splines: a perfect fit for signal and image processing", IEEE Signal Processing Magazine 16(6), 1999.

    Examples
    --------
    >>> gf.spline_filter([0, 6, 0]).round(9)
    array([-6., 12., -6.])
    """
    return _apply_spline_filter(_SPLINE_FILTER, input, output, device, (axes, order, mode))


@expand_docstring
def spline_filter1d(
    input: Array,
    order: int = 3,
    axis: int = -1,
    output: Output = np.float64,
    mode: str = "mirror",
    *,
    device: str | None = None,
) -> Array:
    """Compute B-spline coefficients along one axis, like `scipy.ndimage.spline_filter1d`.

    Parameters
    ----------
    {input}
    order : int
        The spline's degree, from 0 to 5.
    {axis}
    {output}
    mode : str
        The mode in which the spline will be evaluated, as in `spline_filter`.
    {device}

    Returns
    -------
    array
        The coefficients, with the array type and shape of `input`: float64 or complex128, unless `output` is given.
        With ``output=None``, floating-point input keeps its dtype.

    Raises
    ------
    ValueError
        If `axis` is out of range, or as in `spline_filter`.
    {type_error}

    See Also
    --------
    spline_filter : The same filter along several axes.

    Examples
    --------
    >>> gf.spline_filter1d([[0, 6, 0], [1, 1, 1]]).round(9)
    array([[-6., 12., -6.],
           [ 1.,  1.,  1.]])
    """
    return _apply_spline_filter(_SPLINE_FILTER1D, input, output, device, (axis, order, mode))


def _apply_spline_filter(
    operation: Operation, input: Array, output: Output, device: str | None, arguments: tuple[Any, ...]
) -> Array:
    if output is np.float64:  # the default, which is promoted for complex input without a warning
        return dispatch(operation, (input,), None, device, arguments, _DOUBLE_DTYPE)
    return dispatch(operation, (input,), output, device, arguments, FLOATING_DTYPE)
