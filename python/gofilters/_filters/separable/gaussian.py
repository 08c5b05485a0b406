"""Gaussian smoothing and derivatives."""

from collections.abc import Sequence

from ..._core.annotations import Array, Floats, Ints, Modes, Output
from ..._core.arguments import to_builtin
from ..._core.dispatch import dispatch
from ..._core.docstrings import expand_docstring
from ..._core.dtypes import FLOATING_DTYPE, get_derivative_dtype_rule
from ..._core.operation import define_filter

_GAUSSIAN_FILTER = define_filter("gaussian_filter")
_GAUSSIAN_FILTER1D = define_filter("gaussian_filter1d")
_GAUSSIAN_LAPLACE = define_filter("gaussian_laplace")
_GAUSSIAN_GRADIENT_MAGNITUDE = define_filter("gaussian_gradient_magnitude")
_DISCRETE_GAUSSIAN = define_filter("discrete_gaussian")


@expand_docstring
def gaussian_filter(
    input: Array,
    sigma: Floats,
    order: Ints = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Ints | None = None,
    spacing: Floats | None = None,
    nan_policy: str = "propagate",
    device: str | None = None,
) -> Array:
    """Convolve with a Gaussian or its derivatives, like `scipy.ndimage.gaussian_filter`.

    Parameters
    ----------
    {input}
    {sigma}
    order : int or sequence of int
        The order of the derivative along each axis, up to 64. Order n is exact for polynomials of degree n at every
        sigma, and tends to the central difference as sigma tends to 0.
    {output}
    {modes}
    {cval}
    {truncate}
    {radius}
    {axes}
    {spacing}
    {nan_policy}
    {device}

    Returns
    -------
    {average_result}
        A derivative of integers is float32, or float64 for integers of more than 16 bits.

    Raises
    ------
    ValueError
        If `sigma`, `order`, `truncate` or `radius` is negative or not finite, a sequence has the wrong length, or a
        kernel would have more than 4,194,305 taps.
    {type_error}

    See Also
    --------
    recursive_gaussian : An approximation whose run time is independent of sigma.
    discrete_gaussian : The discrete Gaussian kernel of ITK.

    Examples
    --------
    >>> gf.gaussian_filter(np.array([0, 0, 100, 0, 0], np.uint8), 1)
    array([ 6, 24, 40, 24,  6], dtype=uint8)
    """
    order = to_builtin(order)
    arguments = axes, mode, cval, sigma, truncate, radius, spacing, order, nan_policy
    return dispatch(_GAUSSIAN_FILTER, (input,), output, device, arguments, get_derivative_dtype_rule(order))


@expand_docstring
def gaussian_filter1d(
    input: Array,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
    spacing: Floats | None = None,
    nan_policy: str = "propagate",
    device: str | None = None,
) -> Array:
    """Convolve with a Gaussian or its derivative along one axis, like `scipy.ndimage.gaussian_filter1d`.

    Parameters
    ----------
    {input}
    sigma : float
        The standard deviation: in samples, or in the unit of `spacing`.
    {axis}
    order : int
        The order of the derivative, as in `gaussian_filter`.
    {output}
    {mode}
    {cval}
    {truncate}
    radius : int, optional
        The kernel's radius in samples, as in `gaussian_filter`.
    spacing : float or sequence of float, optional
        The distance between samples, in any unit of length: along `axis`, or for each axis of the array. The default
        is 1, or the spacing of a SimpleITK image.
    {nan_policy}
    {device}

    Returns
    -------
    {average_result}
        A derivative of integers is float32, or float64 for integers of more than 16 bits.

    Raises
    ------
    ValueError
        If `axis` is out of range, or as in `gaussian_filter`.
    {type_error}

    See Also
    --------
    gaussian_filter : The same filter along several axes.

    Examples
    --------
    >>> gf.gaussian_filter1d(np.arange(20) * 3, 2, order=1)[8:12].round(2)
    array([3., 3., 3., 3.])
    """
    order = to_builtin(order)
    arguments = axis, mode, cval, sigma, truncate, radius, spacing, order, nan_policy
    return dispatch(_GAUSSIAN_FILTER1D, (input,), output, device, arguments, get_derivative_dtype_rule(order))


@expand_docstring
def gaussian_laplace(
    input: Array,
    sigma: Floats,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Ints | None = None,
    truncate: float = 4.0,
    radius: int | Sequence[int | None] | None = None,
    spacing: Floats | None = None,
    device: str | None = None,
) -> Array:
    """Compute the Laplacian from Gaussian second derivatives, like `scipy.ndimage.gaussian_laplace`.

    An axis whose sigma is 0 is neither smoothed nor differentiated. As in SciPy, if `mode` is a sequence, the
    derivative along an axis uses that axis's mode for all axes.

    Parameters
    ----------
    {input}
    {sigma}
    {output}
    {modes}
    {cval}
    {axes}
    {truncate}
    {radius}
    {spacing}
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `sigma` is 0 for every axis, or as in `gaussian_filter`.
    {type_error}

    See Also
    --------
    laplace : The Laplacian from second differences, without smoothing.
    gaussian_gradient_magnitude : The norm of the first derivatives.

    Examples
    --------
    >>> impulse = np.zeros((9, 9))
    >>> impulse[4, 4] = 1
    >>> float(gf.gaussian_laplace(impulse, 1)[4, 4].round(3))
    -0.318
    """
    arguments = axes, mode, cval, sigma, truncate, radius, spacing
    return dispatch(_GAUSSIAN_LAPLACE, (input,), output, device, arguments, FLOATING_DTYPE)


@expand_docstring
def gaussian_gradient_magnitude(
    input: Array,
    sigma: Floats,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    *,
    axes: Ints | None = None,
    truncate: float = 4.0,
    radius: int | Sequence[int | None] | None = None,
    spacing: Floats | None = None,
    device: str | None = None,
) -> Array:
    """Compute the Euclidean norm of the Gaussian gradient, like `scipy.ndimage.gaussian_gradient_magnitude`.

    The input must be real. Axes with sigma 0, and a sequence of modes, are treated as in `gaussian_laplace`.

    Parameters
    ----------
    {input}
    {sigma}
    {output}
    {modes}
    {cval}
    {axes}
    {truncate}
    {radius}
    {spacing}
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `sigma` is 0 for every axis, or as in `gaussian_filter`.
    {type_error}

    See Also
    --------
    image_gradient : The magnitude and direction of the 2-D Sobel gradient.
    gaussian_laplace : The sum of the second derivatives.

    Examples
    --------
    >>> y, x = np.mgrid[:20, :20]
    >>> float(gf.gaussian_gradient_magnitude(3 * y + 4 * x, 1)[10, 10].round(2))
    5.0
    """
    arguments = axes, mode, cval, sigma, truncate, radius, spacing
    return dispatch(_GAUSSIAN_GRADIENT_MAGNITUDE, (input,), output, device, arguments, FLOATING_DTYPE)


@expand_docstring
def discrete_gaussian(
    input: Array,
    variance: Floats,
    *,
    order: Ints = 0,
    spacing: Floats | None = None,
    max_error: Floats = 0.01,
    max_radius: int | None = None,
    mode: Modes = "nearest",
    cval: complex = 0.0,
    axes: Ints | None = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Convolve with the discrete Gaussian kernel exp(-t) I_n(t), like ITK's DiscreteGaussianImageFilter.

    Unlike a sampled Gaussian, this kernel has the requested variance even below one sample squared, except for the
    variance of the tails that `max_error` truncates.

    Parameters
    ----------
    {input}
    variance : float or sequence of float
        The square of sigma: in samples squared, or in the unit of `spacing` squared. Sequences are in array order,
        the reverse of ITK's.
    order : int or sequence of int
        The order of the central difference that is applied to the kernel. The derivative of a constant is exactly 0,
        and that of a ramp is its slope.
    {spacing}
    max_error : float or sequence of float
        The fraction of the kernel's weight that may be truncated, in (0, 1).
    max_radius : int, optional
        The maximum radius in samples, like ITK's MaximumKernelWidth. It never limits the radius to less than 2. By
        default there is no maximum.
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
        If `variance` is negative, `max_error` is outside (0, 1), `max_radius` is less than 1, or a kernel would have
        more than 4,194,305 taps.
    {type_error}

    See Also
    --------
    gaussian_filter : The sampled Gaussian kernel of SciPy.

    References
    ----------
    T. Lindeberg, "Scale-space for discrete signals", IEEE Trans. PAMI 12(3), 1990.

    Examples
    --------
    >>> gf.discrete_gaussian([0.0, 0, 0, 1, 0, 0, 0], 1).round(3)
    array([0.008, 0.05 , 0.208, 0.467, 0.208, 0.05 , 0.008])
    """
    order = to_builtin(order)
    arguments = axes, mode, cval, variance, order, spacing, max_error, max_radius
    return dispatch(_DISCRETE_GAUSSIAN, (input,), output, device, arguments, get_derivative_dtype_rule(order))
