"""Canny's edge detector and its stages."""

import operator
from typing import Any

import numpy as np

from .._core.annotations import Array, Output, Shape
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.dtypes import BOOL, FIXED_DTYPE, FLOATING_DTYPE, get_output_dtype_code
from .._core.operation import Operation, ShapeRule

_CANNY = Operation("canny", ("image", "mask"), supports_color=True, supports_dask=True)
_IMAGE_GRADIENT = Operation("image_gradient", ("image",), output_count=2, supports_color=True)
_SUPPRESS_NON_MAXIMUM = Operation("suppress_non_maximum", ("magnitude", "angle"))
_HYSTERESIS = Operation("hysteresis", ("magnitude",))


@expand_docstring
def canny(
    image: Array,
    low: float | None = None,
    high: float | None = None,
    *,
    method: str = "opencv",
    sigma: float | None = None,
    aperture: int = 3,
    norm: str | None = None,
    mode: str | None = None,
    cval: float = 0.0,
    mask: Array = None,
    quantiles: bool = False,
    channel_axis: int | None = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Detect edges with Canny's algorithm. For uint8 input the result equals ``cv2.Canny(image, low, high) > 0``.

    Parameters
    ----------
    image : array
        One image, or a batch along the leading axes, of any real dtype. It is not modified.
    low, high : float, optional
        The hysteresis thresholds, in units of the unnormalised Sobel magnitude of `image`: a step of 100 gives 400. An
        edge is a connected set of local maxima above `low` that contains one above `high`. If one threshold is
        omitted, `low` is 0.4 times `high`. If both are, they are estimated from each image's gradient magnitudes.
    method : {"opencv", "skimage"}
        The library whose rules for non-maximum suppression, ties and borders apply, and whose defaults for `sigma`,
        `norm` and `mode`.
    sigma : float, optional
        The standard deviation in pixels of a Gaussian filter that precedes the gradient. The default is 0 for "opencv"
        and 1 for "skimage".
    aperture : {3, 5, 7}
        The size of the Sobel kernel in pixels. A step of 1 gives a magnitude of 4, 48 or 640.
    norm : {"l1", "l2"}, optional
        The magnitude: ``|gx| + |gy|`` (the default for "opencv") or the Euclidean norm (the default for "skimage").
    mode : {"reflect", "constant", "nearest", "mirror", "wrap"}, optional
        The border extension. The default for "opencv" is "nearest". For "skimage" it applies only to the Gaussian
        filter, and the default, "constant", normalises by the weight of the pixels inside the image.
    {cval}
    mask : array, optional
        True or non-zero where the image is valid, with the shape of the result or of one image. Invalid pixels are not
        read, and there is no edge within the Sobel kernel's radius of them.
    quantiles : bool
        Whether `low` and `high` are quantiles, from 0 to 1, of each image's gradient magnitudes.
    channel_axis : int or False, optional
        The channel axis of a colour image. Each pixel uses the channel with the largest magnitude. It is required if
        `image` has three or more axes and the last has at most 4 entries; False declares that there is no channel axis.
        The default for a Pillow or SimpleITK image is its own channel axis.
    output : array or dtype, optional
        The array to fill with 0 and 1, which may overlap `image`, or the dtype of a new array.
    {device}

    Returns
    -------
    array
        The edges, with the array type of `image` and its shape without `channel_axis`: bool, unless `output` is given.

    Raises
    ------
    ValueError
        If `image` has fewer than two spatial axes or needs `channel_axis`, `mask` has the wrong shape, a threshold is
        NaN, or `low` exceeds `high` with "skimage".
    TypeError
        If `image` or `mask` is complex, or an argument has the wrong type.

    See Also
    --------
    image_gradient, suppress_non_maximum, hysteresis : The three stages as separate functions.

    References
    ----------
    J. Canny, "A computational approach to edge detection", IEEE Trans. PAMI 8(6), 1986.

    Examples
    --------
    >>> step = np.uint8([[0, 0, 0, 100, 100, 100]] * 2)
    >>> gf.canny(step, 50, 150).astype(int)
    array([[0, 0, 1, 0, 0, 0],
           [0, 0, 1, 0, 0, 0]])
    """
    arguments = aperture, norm, sigma, mode, cval, channel_axis, method, low, high, quantiles
    shape_rule = _DEFAULT_CANNY_SHAPES if channel_axis is None else _build_shape_rule(channel_axis, 1)
    return dispatch(_CANNY, (image, mask), output, device, arguments, FIXED_DTYPE[BOOL], shape_rule)


@expand_docstring
def image_gradient(
    image: Array,
    *,
    aperture: int = 3,
    norm: str = "l1",
    sigma: float | None = None,
    mode: str = "nearest",
    cval: float = 0.0,
    channel_axis: int | None = None,
    output: Output = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """Compute the magnitude and the direction of an image's unnormalised Sobel gradient.

    Parameters
    ----------
    image : array
        One image, or a batch along the leading axes, of any real dtype. It is not modified.
    aperture : {3, 5, 7}
        The size of the Sobel kernel in pixels.
    norm : {"l1", "l2"}
        The magnitude: ``|gx| + |gy|`` or the Euclidean norm.
    sigma : float, optional
        The standard deviation in pixels of a Gaussian filter that precedes the gradient. The default is 0.
    {mode}
    {cval}
    channel_axis : int or False, optional
        The channel axis of a colour image, as in `canny`.
    output : pair of arrays, or dtype, optional
        The arrays to write the magnitude and the angle to, or the dtype of new arrays.
    {device}

    Returns
    -------
    magnitude, angle : array
        Arrays with the array type of `image` and its shape without `channel_axis`. Floating-point input keeps its
        dtype, integers of up to 16 bits give float32, and wider integers give float64. The angle is
        ``arctan2(gy, gx)`` in radians, where y is the row index.

    Raises
    ------
    ValueError
        If `image` has fewer than two spatial axes or needs `channel_axis`, or `output` has the same array twice.
    TypeError
        If `image` is complex, or `output` is neither a dtype nor a pair.

    See Also
    --------
    suppress_non_maximum : The next stage of `canny`.
    gaussian_gradient_magnitude : The gradient magnitude of an N-D array.

    Examples
    --------
    >>> magnitude, angle = gf.image_gradient(np.uint8([[100, 100, 0, 0]]))
    >>> magnitude, np.degrees(angle).round()
    (array([[  0., 400., 400.,   0.]], dtype=float32), array([[  0., 180., 180.,   0.]], dtype=float32))
    """
    if get_output_dtype_code(output, BOOL) is None:
        if not isinstance(output, (tuple, list)) or len(output) != 2:
            raise TypeError(f"output must be a dtype or a pair of arrays, got a {type(output).__name__}")
        output = tuple(output)
    arguments = aperture, norm, sigma, mode, cval, channel_axis
    shape_rule = _build_shape_rule(channel_axis, 2)
    magnitude, angle = dispatch(_IMAGE_GRADIENT, (image,), output, device, arguments, FLOATING_DTYPE, shape_rule)
    return magnitude, angle


@expand_docstring
def suppress_non_maximum(magnitude: Array, angle: Array, *, output: Output = None, device: str | None = None) -> Array:
    """Set a gradient magnitude to 0 except at its local maxima along the gradient direction, by OpenCV's rule.

    The direction is quantised to a multiple of 45 degrees, and a pixel is kept if it exceeds its two neighbours in that
    direction. Of two equal pixels along a row or a column, the first is kept. The magnitude outside the image is 0.

    Parameters
    ----------
    magnitude : array
        The gradient magnitude of one image, or of a batch along the leading axes.
    angle : array
        The gradient direction in radians, with the shape of `magnitude`. It need not be wrapped.
    output : array or dtype, optional
        The array to write to, which may overlap the inputs, or the dtype of a new array.
    {device}

    Returns
    -------
    {floating_result}

    Raises
    ------
    ValueError
        If `magnitude` has fewer than two axes, or `angle` has a different shape.
    TypeError
        If an input is complex.

    See Also
    --------
    image_gradient : The previous stage of `canny`.
    hysteresis : The next stage of `canny`.

    Examples
    --------
    >>> gf.suppress_non_maximum([[1.0, 4, 4, 2, 3]], np.zeros((1, 5)))
    array([[0., 4., 0., 0., 3.]])
    """
    return dispatch(_SUPPRESS_NON_MAXIMUM, (magnitude, angle), output, device, (), FLOATING_DTYPE)


@expand_docstring
def hysteresis(magnitude: Array, low: float, high: float, *, output: Output = None, device: str | None = None) -> Array:
    """Select the 8-connected components of the pixels above `low` that contain a pixel above `high`.

    There is no limit on the length of a path within a component.

    Parameters
    ----------
    magnitude : array
        One image, or a batch along the leading axes. NaN exceeds neither threshold.
    low, high : float
        The thresholds, in the unit of `magnitude`.
    output : array or dtype, optional
        The array to fill with 0 and 1, which may overlap `magnitude`, or the dtype of a new array.
    {device}

    Returns
    -------
    array
        The selected pixels, with the array type and shape of `magnitude`: bool, unless `output` is given.

    Raises
    ------
    ValueError
        If `magnitude` has fewer than two axes, a threshold is NaN, or `low` exceeds `high`.
    TypeError
        If `magnitude` or `output` is complex.

    See Also
    --------
    suppress_non_maximum : The previous stage of `canny`.

    Examples
    --------
    >>> gf.hysteresis([[2, 2, 9, 0, 2, 2]], 1, 5)
    array([[ True,  True,  True, False, False, False]])
    """
    return dispatch(_HYSTERESIS, (magnitude,), output, device, (low, high), FIXED_DTYPE[BOOL])


def _build_shape_rule(channel_axis: Any, output_count: int) -> ShapeRule:
    """Return the rule that removes `channel_axis`, or by default an image object's channel axis, from the shape."""

    def get_shapes(shapes: list[Shape], default_axis: int | None) -> tuple[Shape, ...]:
        axis = default_axis if channel_axis is None else channel_axis
        return (shapes[0] if axis is None else _remove_axis(shapes[0], axis),) * output_count

    return get_shapes


def _remove_axis(shape: Shape, axis: Any) -> Shape:
    """Return `shape` without `axis`. An invalid `axis` leaves it unchanged, and the Go library reports the error."""
    if isinstance(axis, (bool, np.bool_)):
        return shape
    extents = list(shape)
    try:
        del extents[operator.index(axis)]
    except (TypeError, IndexError):
        return shape
    return tuple(extents)


_DEFAULT_CANNY_SHAPES = _build_shape_rule(None, 1)
