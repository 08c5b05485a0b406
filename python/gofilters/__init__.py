"""Fast, exact filters for N-dimensional arrays, on the CPU and on CUDA GPUs."""

from . import holography
from ._core.device_array import DeviceArray
from ._core.devices import devices, free_memory, to_device
from ._core.settings import config
from ._filters.edges import canny, hysteresis, image_gradient, suppress_non_maximum
from ._filters.integral import box_sum, integral_image
from ._filters.moments import local_stats, local_threshold
from ._filters.recursive import recursive_filter, recursive_gaussian, spline_filter, spline_filter1d
from ._filters.separable.correlate import convolve1d, correlate1d
from ._filters.separable.derivative import laplace, prewitt, sobel
from ._filters.separable.gaussian import (
    discrete_gaussian,
    gaussian_filter,
    gaussian_filter1d,
    gaussian_gradient_magnitude,
    gaussian_laplace,
)
from ._filters.separable.uniform import uniform_filter, uniform_filter1d

__version__ = "0.1.0"

__all__ = [
    "DeviceArray",
    "box_sum",
    "canny",
    "config",
    "convolve1d",
    "correlate1d",
    "devices",
    "discrete_gaussian",
    "free_memory",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "holography",
    "hysteresis",
    "image_gradient",
    "integral_image",
    "laplace",
    "local_stats",
    "local_threshold",
    "prewitt",
    "recursive_filter",
    "recursive_gaussian",
    "sobel",
    "spline_filter",
    "spline_filter1d",
    "suppress_non_maximum",
    "to_device",
    "uniform_filter",
    "uniform_filter1d",
]
