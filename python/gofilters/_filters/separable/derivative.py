"""Finite differences with three taps."""

from ..._core.annotations import Array, Floats, Ints, Modes, Output
from ..._core.dispatch import dispatch
from ..._core.docstrings import expand_docstring
from ..._core.dtypes import FLOATING_DTYPE
from ..._core.operation import define_filter

_SOBEL = define_filter("sobel")
_PREWITT = define_filter("prewitt")
_LAPLACE = define_filter("laplace")


@expand_docstring
def sobel(
    input: Array,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
    device: str | None = None,
) -> Array:
    """Apply the Sobel operator, like `scipy.ndimage.sobel`.

    It correlates with [-1, 0, 1] along `axis`, and with [1, 2, 1] along the other filtered axes.

    Parameters
    ----------
    {input}
    axis : int
        The axis of the derivative.
    {output}
    {modes}
    {cval}
    {axes}
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `axis` is out of range, or is not in `axes`.
    {type_error}

    See Also
    --------
    prewitt : The same with uniform smoothing weights.
    image_gradient : The magnitude and direction of the 2-D Sobel gradient.

    Examples
    --------
    >>> gf.sobel(np.array([[100, 100, 100, 0, 0, 0]], np.uint8))
    array([[   0.,    0., -400., -400.,    0.,    0.]], dtype=float32)
    """
    return dispatch(_SOBEL, (input,), output, device, (axes, mode, cval, axis), FLOATING_DTYPE)


@expand_docstring
def prewitt(
    input: Array,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
    device: str | None = None,
) -> Array:
    """Apply the Prewitt operator, like `scipy.ndimage.prewitt`.

    It correlates with [-1, 0, 1] along `axis`, and with [1, 1, 1] along the other filtered axes.

    Parameters
    ----------
    {input}
    axis : int
        The axis of the derivative.
    {output}
    {modes}
    {cval}
    {axes}
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `axis` is out of range, or is not in `axes`.
    {type_error}

    See Also
    --------
    sobel : The same with binomial smoothing weights.

    Examples
    --------
    >>> gf.prewitt([[0, 0, 10, 10]])
    array([[ 0., 30., 30.,  0.]])
    """
    return dispatch(_PREWITT, (input,), output, device, (axes, mode, cval, axis), FLOATING_DTYPE)


@expand_docstring
def laplace(
    input: Array,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
    spacing: Floats | None = None,
    device: str | None = None,
) -> Array:
    """Compute the Laplacian as the sum of second differences [1, -2, 1], like `scipy.ndimage.laplace`.

    Parameters
    ----------
    {input}
    {output}
    {modes}
    {cval}
    {axes}
    {spacing}
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `axes` is empty, or `spacing` is not positive.
    {type_error}

    See Also
    --------
    gaussian_laplace : The Laplacian with Gaussian smoothing.

    Examples
    --------
    >>> gf.laplace([0, 1, 4, 9, 16])
    array([ 1.,  2.,  2.,  2., -7.])
    """
    return dispatch(_LAPLACE, (input,), output, device, (axes, mode, cval, spacing), FLOATING_DTYPE)
