"""The random benchmark's separable filters, recursive filters and tables."""

from functools import partial, reduce

import numpy as np
from scipy import ndimage, signal, special

import gofilters as gf
from harness import import_optional, load_filter_reference, make_tolerance_check, to_numpy
from random_sampler import COMPLEX, MODES, REAL, Trial

cv2, skimage_filters = import_optional("cv2"), import_optional("skimage.filters")
filter_reference = load_filter_reference()
LINEAR = REAL + COMPLEX
MAX_MULTIPLY_ADDS = 2e9  # limits the baselines' direct sums to seconds
MAX_CUPY_SPLINE_LENGTH = 1 << 15  # its launch fails on longer lines


def to_scipy_dtype(x):
    """Return the array in the nearest dtype that SciPy supports."""
    return x.astype(np.float32) if x.dtype in (bool, np.float16) else x


def to_double(x):
    return x.astype(complex if x.dtype.kind == "c" else float)


def make_scaled_check(reference, x, gain=1.0):
    return make_tolerance_check(reference, gain * float(abs(to_double(x)).max()))


def bind_opencv(x, axes, mode, call):
    """Return `call(image, border)` if OpenCV supports this array and border, and None otherwise."""
    is_image = x.ndim == 2 or (x.ndim == 3 and x.shape[2] <= 4 and 2 not in axes)
    if not (cv2 and isinstance(x, np.ndarray) and is_image and x.dtype.char in "BHhfd" and mode != "wrap"):
        return None
    borders = (cv2.BORDER_REFLECT, cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT_101)
    return partial(call, x, borders[MODES.index(mode)])


def get_opencv_size(axes, side):
    """Return OpenCV's (width, height)."""
    return tuple(side if axis in axes else 1 for axis in (1, 0))


def get_opencv_depth(x):
    return cv2.CV_64F if x.dtype == np.float64 else cv2.CV_32F


def get_axis_arguments(name, axes):
    return {"axis": axes[0]} if name.endswith("1d") else {"axes": axes}


def make_scipy_trial(sampler, name, x, axes, *arguments, gain=1.0, opencv_call=None, **options):
    """Return a trial of one of SciPy's functions. `opencv_call` receives an image and a border."""
    mode = sampler.choose(MODES, "mode")
    options = {"mode": mode} | (options or get_axis_arguments(name, axes))
    device_arguments = [sampler.baseline.xp.asarray(a) if isinstance(a, np.ndarray) else a for a in arguments]

    def run_baseline(y):
        return getattr(sampler.baseline.ndimage, name)(y, *device_arguments, **options)

    def compute_reference():
        if name in ("gaussian_laplace", "gaussian_gradient_magnitude"):  # the baselines' kernels are not exact
            return getattr(filter_reference, name)(to_double(to_numpy(x)), *arguments, **options)
        return run_baseline(to_double(x))

    baselines = {
        sampler.baseline.name: lambda: run_baseline(to_scipy_dtype(x)),
        "OpenCV": opencv_call and bind_opencv(x, axes, mode, opencv_call),
    }
    return Trial(
        lambda y, device=None: getattr(gf, name)(y, *arguments, **options, device=device),
        [x],
        baselines,
        make_scaled_check(compute_reference, x, gain),
    )


def draw_sigma(sampler, x, axes):
    return sampler.draw_log_uniform(0.5, min(64, MAX_MULTIPLY_ADDS / (8 * x.size * len(axes))), "sigma")


def make_gaussian_trial(sampler, name):
    x, axes = sampler.draw_array(LINEAR, name.endswith("1d"))
    sigma = draw_sigma(sampler, x, axes)

    def blur(image, border):
        return cv2.GaussianBlur(image, get_opencv_size(axes, 2 * int(4 * sigma + 0.5) + 1), sigma, borderType=border)

    return make_scipy_trial(sampler, name, x, axes, sigma, opencv_call=blur)


def make_gaussian_derivative_trial(sampler, name):
    x, axes = sampler.draw_array_with_all_axes(REAL) if name.endswith("magnitude") else sampler.draw_array()
    return make_scipy_trial(sampler, name, x, axes, draw_sigma(sampler, x, axes * len(axes)), gain=8 * len(axes))


def make_uniform_trial(sampler, name):
    x, axes = sampler.draw_array(LINEAR, name.endswith("1d"))
    size = sampler.draw_count(2, 1000 if sampler.baseline.xp is np else MAX_MULTIPLY_ADDS / x.size, "size")
    size = min(size, 2 * max(x.shape))

    def blur(image, border):
        return cv2.blur(image, get_opencv_size(axes, size), borderType=border)

    return make_scipy_trial(sampler, name, x, axes, size, opencv_call=blur)


def make_weights_trial(sampler, name):
    x, axes = sampler.draw_array(LINEAR, one_axis=True)
    taps = sampler.rng.uniform(-1, 1, sampler.draw_count(2, min(500, MAX_MULTIPLY_ADDS / x.size), "taps"))

    def correlate(image, border):
        return cv2.filter2D(
            image, get_opencv_depth(image), taps.reshape(get_opencv_size(axes, -1)[::-1]), borderType=border
        )

    return make_scipy_trial(sampler, name, x, axes, taps, gain=abs(taps).sum(), opencv_call=correlate)


def make_difference_trial(sampler, name):
    x, _ = sampler.draw_array_with_all_axes(LINEAR)
    axis = sampler.choose(range(x.ndim), "axis")

    def sobel(image, border):
        return cv2.Sobel(image, get_opencv_depth(image), axis, 1 - axis, borderType=border)

    opencv_call = sobel if name == "sobel" and x.ndim == 2 else None
    return make_scipy_trial(sampler, name, x, (axis,), gain=4**x.ndim, opencv_call=opencv_call, axis=axis)


def make_laplace_trial(sampler):
    x, axes = sampler.draw_array(LINEAR)

    def laplacian(image, border):
        return cv2.Laplacian(image, get_opencv_depth(image), borderType=border)

    return make_scipy_trial(
        sampler, "laplace", x, axes, gain=4 * len(axes), opencv_call=laplacian if axes == (0, 1) else None
    )


def apply_along_axes(function, x, axes):
    return reduce(lambda y, axis: function(y, axis=axis), axes, x)


def make_discrete_gaussian_trial(sampler):
    x, axes = sampler.draw_array()
    variance = draw_sigma(sampler, x, axes) ** 2
    half = special.ive(np.arange(int(8 * variance**0.5) + 9), variance)
    half = half[: max(np.searchsorted(2 * half.cumsum() - half[0], 0.99), 1) + 1]
    taps = sampler.baseline.xp.asarray(np.r_[half[:0:-1], half] / (2 * half.sum() - half[0]))
    run_baseline = partial(
        apply_along_axes, partial(sampler.baseline.ndimage.correlate1d, weights=taps, mode="nearest"), axes=axes
    )
    run_gofilters = partial(gf.discrete_gaussian, variance=variance, axes=axes)
    return Trial(
        run_gofilters,
        [x],
        {sampler.baseline.name: lambda: run_baseline(to_scipy_dtype(x))},
        make_scaled_check(lambda: run_baseline(to_double(x)), x),
    )


def make_spline_trial(sampler, name):
    x, axes = sampler.draw_array(LINEAR, name.endswith("1d"))
    order, output = sampler.choose([2, 3, 3, 3, 4, 5], "order"), np.dtype(sampler.choose(["f4", "f8"]))
    options = {"order": order, "mode": sampler.choose(["mirror", "grid-wrap"], "mode")}
    options["output"] = sampler.record(np.result_type(output, np.complex64) if x.dtype.kind == "c" else output, "to")

    def run_baseline(y, library=sampler.baseline.ndimage, **changes):
        return apply_along_axes(partial(library.spline_filter1d, **options | changes), y, axes)

    run_gofilters = partial(getattr(gf, name), **options, **get_axis_arguments(name, axes))
    check = make_scaled_check(
        lambda: run_baseline(to_double(to_numpy(x)), ndimage, output=to_double(x[:0]).dtype), x, 8 ** len(axes)
    )
    is_supported = sampler.baseline.xp is np or max(x.shape[axis] for axis in axes) <= MAX_CUPY_SPLINE_LENGTH
    return Trial(
        run_gofilters,
        [x],
        {sampler.baseline.name: (lambda: run_baseline(to_scipy_dtype(x))) if is_supported else None},
        check,
    )


def filter_by_fft(sampler, x, axes, response):
    """Return the filtered array in mode "wrap". `response` receives radians per sample."""
    xp, y = sampler.baseline.xp, to_double(x)
    for axis in axes:
        gains = xp.asarray(response(2 * np.pi * np.fft.fftfreq(x.shape[axis])))
        y = xp.moveaxis(sampler.baseline.fft.ifft(sampler.baseline.fft.fft(xp.moveaxis(y, axis, -1)) * gains), -1, axis)
    return y if x.dtype.kind == "c" else y.real


def make_recursive_filter_trial(sampler):
    x, axes = sampler.draw_array(LINEAR)
    sos = signal.butter(
        sampler.choose([1, 2, 2, 4, 8], "order"), sampler.draw_log_uniform(0.01, 0.5, "cutoff"), output="sos"
    )
    both = sampler.choose(["both", "both", "forward"], "direction") == "both"

    def response(frequencies):
        gains = signal.freqz_sos(sos, frequencies)[1]
        return abs(gains) ** 2 if both else gains

    def run_baseline():
        y = x if x.dtype.char in "fdFD" else x.astype(np.result_type(x.dtype, np.float32))
        run = partial(sampler.baseline.signal.sosfiltfilt, padlen=0) if both else sampler.baseline.signal.sosfilt
        return apply_along_axes(partial(run, sampler.baseline.xp.asarray(sos, y.real.dtype)), y, axes)

    run_gofilters = partial(
        gf.recursive_filter, sos=sos, direction="both" if both else "forward", mode="wrap", axes=axes
    )
    check = make_scaled_check(partial(filter_by_fft, sampler, x, axes, response), x, 3 ** len(axes))
    return Trial(run_gofilters, [x], {sampler.baseline.name: run_baseline}, check)


def make_recursive_gaussian_trial(sampler):
    x, axes = sampler.draw_array()
    sigma = draw_sigma(sampler, x, axes)
    run_baseline = partial(
        sampler.baseline.ndimage.gaussian_filter, sigma=sigma, mode=sampler.choose(MODES, "mode"), axes=axes
    )

    def check(result):
        error = abs(to_numpy(result) - to_numpy(run_baseline(to_double(x), truncate=6))).max()
        if not error <= 2e-3 * len(axes) * float(x.max()) + 0.5 * (x.dtype.kind in "iu"):
            raise AssertionError(f"the error is {error}")

    run_gofilters = partial(gf.recursive_gaussian, **run_baseline.keywords)
    return Trial(run_gofilters, [x], {sampler.baseline.name: lambda: run_baseline(to_scipy_dtype(x))}, check)


def make_integral_image_trial(sampler):
    x, axes = sampler.draw_array()
    run_baseline = partial(
        apply_along_axes, partial(sampler.baseline.xp.cumsum, dtype=float if x.dtype.kind == "f" else int), x, axes
    )
    opencv_call = bind_opencv(x, axes, "constant", lambda image, _: cv2.integral(image, sdepth=cv2.CV_64F))
    baselines = {sampler.baseline.array_library_name: run_baseline, "OpenCV": opencv_call if axes == (0, 1) else None}
    return Trial(
        partial(gf.integral_image, axes=axes),
        [x],
        baselines,
        make_tolerance_check(run_baseline, x.size * (x.dtype.kind == "f")),
    )


def make_box_sum_trial(sampler):
    xp, shape = sampler.baseline.xp, sampler.draw_shape()[0]
    table = sampler.apply_layout(gf.integral_image(sampler.draw_noise(shape, REAL), pad=True, device="cpu"))
    count = sampler.draw_count(10, 1e6, "boxes")
    corners = xp.asarray(np.sort(sampler.rng.integers(0, np.add(shape, 1), (2, count, len(shape))), 0))

    def run_baseline():
        return sum(
            (-1) ** (len(shape) - sum(far)) * table[tuple(corners[side, :, axis] for axis, side in enumerate(far))]
            for far in np.ndindex((2,) * len(shape))
        )

    check = make_tolerance_check(run_baseline, table.size * (table.dtype.kind == "f"))
    return Trial(
        partial(gf.box_sum, padded=True), [table, *corners], {sampler.baseline.array_library_name: run_baseline}, check
    )


def draw_moments(sampler, x, axes):
    """Return a size, and the usual formula for the mean and the variance."""
    size = sampler.draw_count(3, 200) | 1
    mean = partial(sampler.baseline.ndimage.uniform_filter, size=sampler.record(size, "size"), mode="mirror", axes=axes)

    def run_baseline():
        y = to_double(x)
        average = mean(y)
        return average, mean(y * y) - average * average

    return size, run_baseline


def make_local_stats_trial(sampler):
    x, axes = sampler.draw_array()
    size, run_baseline = draw_moments(sampler, x, axes)
    check = make_scaled_check(lambda: run_baseline()[1], x, float(x.max()))
    run_gofilters = partial(gf.local_stats, size=size, mode="mirror", axes=axes)
    return Trial(run_gofilters, [x], {sampler.baseline.name: run_baseline}, lambda both: check(both[1]))


def make_local_threshold_trial(sampler):
    x, axes = sampler.draw_array()
    size, both = draw_moments(sampler, x, axes)
    spread = float(x.max()) / 2

    def threshold():
        mean, variance = both()
        return mean * (1 + 0.2 * (sampler.baseline.xp.sqrt(variance.clip(0)) / spread - 1))

    def check(result):
        margin = to_numpy(to_double(x) - threshold())
        if np.any((to_numpy(result) != (margin > 0)) & (abs(margin) > 1e-4 * spread)):
            raise AssertionError("a sample is on the wrong side of its threshold")

    def sauvola():
        return x > skimage_filters.threshold_sauvola(x, size, r=spread)

    is_supported = skimage_filters and sampler.baseline.xp is np and len(axes) == x.ndim <= 2 and size < min(x.shape)
    baselines = {sampler.baseline.name: lambda: x > threshold(), "scikit-image": sauvola if is_supported else None}
    return Trial(partial(gf.local_threshold, size=size, r=spread, axes=axes), [x], baselines, check)


FAMILIES = {
    make_gaussian_trial: ["gaussian_filter", "gaussian_filter1d"],
    make_gaussian_derivative_trial: ["gaussian_laplace", "gaussian_gradient_magnitude"],
    make_uniform_trial: ["uniform_filter", "uniform_filter1d"],
    make_weights_trial: ["correlate1d", "convolve1d"],
    make_difference_trial: ["sobel", "prewitt"],
    make_spline_trial: ["spline_filter", "spline_filter1d"],
}
TRIALS = {name: partial(family, name=name) for family, names in FAMILIES.items() for name in names}
TRIALS |= {
    "laplace": make_laplace_trial,
    "discrete_gaussian": make_discrete_gaussian_trial,
    "recursive_filter": make_recursive_filter_trial,
    "recursive_gaussian": make_recursive_gaussian_trial,
    "integral_image": make_integral_image_trial,
    "box_sum": make_box_sum_trial,
    "local_stats": make_local_stats_trial,
    "local_threshold": make_local_threshold_trial,
}
