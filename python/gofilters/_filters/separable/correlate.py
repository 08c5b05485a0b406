"""Correlation and convolution with a user-supplied 1-D kernel."""

from ..._core.annotations import Array, Output
from ..._core.arguments import to_builtin
from ..._core.dispatch import dispatch
from ..._core.docstrings import expand_docstring
from ..._core.dtypes import COMPLEX_DTYPE, FLOATING_DTYPE
from ..._core.operation import Operation, define_filter

_CORRELATE1D = define_filter("correlate1d")
_CONVOLVE1D = define_filter("convolve1d")

_REAL_TYPES = frozenset({int, float})


@expand_docstring
def correlate1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    device: str | None = None,
) -> Array:
    """Correlate with a kernel along one axis, like `scipy.ndimage.correlate1d`.

    Parameters
    ----------
    {input}
    weights : 1-D array
        The kernel. Complex weights are conjugated, and make the result complex.
    {axis}
    {output}
    {mode}
    {cval}
    origin : int
        The shift of the kernel towards lower indices, in samples.
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `weights` is empty or not finite, `axis` is out of range, or `origin` moves the kernel off its own sample.
    {type_error}

    See Also
    --------
    convolve1d : The same with the kernel reversed, and not conjugated.

    Examples
    --------
    >>> gf.correlate1d([2, 8, 0, 4, 1], [1, 3])
    array([ 8., 26.,  8., 12.,  7.])
    """
    return _apply_kernel(_CORRELATE1D, input, weights, output, device, (axis, mode, cval, origin))


@expand_docstring
def convolve1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    device: str | None = None,
) -> Array:
    """Convolve with a kernel along one axis, like `scipy.ndimage.convolve1d`.

    Parameters
    ----------
    {input}
    weights : 1-D array
        The kernel. Complex weights make the result complex.
    {axis}
    {output}
    {mode}
    {cval}
    origin : int
        The shift of the kernel towards higher indices, in samples.
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `weights` is empty or not finite, `axis` is out of range, or `origin` moves the kernel off its own sample.
    {type_error}

    See Also
    --------
    correlate1d : The same with the kernel reversed and conjugated.

    Examples
    --------
    >>> gf.convolve1d([2, 8, 0, 4, 1], [1, 3])
    array([14., 24.,  4., 13.,  4.])
    """
    return _apply_kernel(_CONVOLVE1D, input, weights, output, device, (axis, mode, cval, origin))


def _apply_kernel(
    operation: Operation,
    input: Array,
    weights: Array,
    output: Output,
    device: str | None,
    arguments: tuple[object, ...],
) -> Array:
    """Send the weights as trailing scalar arguments, which avoids a second scan of the list."""
    is_complex = False
    if type(weights) is not list or not _REAL_TYPES.issuperset(map(type, weights)):
        weights = to_builtin(weights)
        weights = weights if type(weights) is list else [weights]
        is_complex = complex in map(type, weights)
    dtype_rule = COMPLEX_DTYPE if is_complex else FLOATING_DTYPE
    return dispatch(operation, (input,), output, device, (*arguments, is_complex, *weights), dtype_rule)
