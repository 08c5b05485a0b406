"""SciPy's separable filters, with the two definitions in which gofilters differs.

Gaussian derivatives are exact on polynomials, and `cval` surrounds the array. Inputs are float64 or complex128.
"""

import math

import numpy as np
from scipy import ndimage


def build_derivative_kernel(sigma, order, radius):
    """Return correlation weights, by least squares on monomials. That is accurate for low orders."""
    radius = max(radius, (order + 1) // 2)
    unit, support = max(sigma, 1), max(radius, int(15 * sigma) + order)
    x = np.arange(-support, support + 1)
    powers = (x / unit) ** np.arange(order + 1)[:, None]
    moments = np.eye(order + 1)[order] * math.factorial(order) / unit**order
    kernel = np.zeros(len(x))
    if radius > (order + 1) // 2:
        root = np.exp(-((x / sigma) ** 2) / 4)
        kernel = root * np.linalg.lstsq(powers * root, moments, rcond=None)[0]
    kernel, powers = kernel[abs(x) <= radius], powers[:, abs(x) <= radius]
    return kernel + np.linalg.lstsq(powers, moments - powers @ kernel, rcond=None)[0]


def broadcast_to_axes(value, axes):
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value] * len(axes)


def resolve_axes(x, axes):
    return list(range(x.ndim)) if axes is None else [axis % x.ndim for axis in np.atleast_1d(axes)]


def gaussian_filter(x, sigma, order=0, mode="reflect", cval=0.0, truncate=4.0, radius=None, axes=None):
    axes = resolve_axes(x, axes)
    sigmas, orders, modes, radii = (broadcast_to_axes(value, axes) for value in (sigma, order, mode, radius))
    if not any(orders):
        return ndimage.gaussian_filter(x, sigma, 0, None, mode, cval, truncate, radius=radius, axes=axes)
    x = x - cval  # the derivative of a constant is 0
    for axis, sigma, order, mode, radius in zip(axes, sigmas, orders, modes, radii, strict=True):
        radius = int(truncate * sigma + 0.5) if radius is None else radius
        if order:
            x = ndimage.correlate1d(x, build_derivative_kernel(sigma, order, radius), axis, mode=mode)
        elif sigma:
            x = ndimage.gaussian_filter1d(x, sigma, axis, mode=mode, radius=radius)
    return x


def gaussian_filter1d(x, sigma, axis=-1, order=0, **options):
    return gaussian_filter(x, sigma, order, axes=[axis], **options)


def compute_axis_derivatives(x, sigma, order, mode="reflect", axes=None, **options):
    axes = resolve_axes(x, axes)
    for orders, axis_mode in zip(order * np.eye(len(axes), dtype=int), broadcast_to_axes(mode, axes), strict=True):
        yield gaussian_filter(x, sigma, orders, axis_mode, axes=axes, **options)


def gaussian_laplace(x, sigma, **options):
    return sum(compute_axis_derivatives(x, sigma, 2, **options))


def gaussian_gradient_magnitude(x, sigma, **options):
    return np.sqrt(sum(derivative**2 for derivative in compute_axis_derivatives(x, sigma, 1, **options)))


def sobel(x, axis=-1, mode="reflect", cval=0.0):
    return ndimage.sobel(x - cval, axis, mode=mode)


def prewitt(x, axis=-1, mode="reflect", cval=0.0):
    return ndimage.prewitt(x - cval, axis, mode=mode)


def __getattr__(name):
    """Return SciPy's own function for every other name."""
    return getattr(ndimage, name)
