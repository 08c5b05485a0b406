"""Gaussian and mean filters on the CPU. Every call allocates its result."""

from functools import partial

import numpy as np
from scipy import ndimage

import gofilters as gf
import separable_cases
from harness import Row, import_optional, make_noise, make_tolerance_check

cv2, sitk = import_optional("cv2"), import_optional("SimpleITK")


def build_scipy_row(function, x, *arguments, gain=1, target=None, **baselines):
    run_baseline = getattr(ndimage, function)
    return Row(
        partial(getattr(gf, function), x, *arguments, device="cpu"),
        baselines | {"SciPy": partial(run_baseline, x, *arguments)},
        make_tolerance_check(lambda: run_baseline(x.astype(np.float64), *arguments), gain * float(x.max())),
        target,
    )


def build_gaussian_row(shape, dtype, sigma, speedup):
    x, taps = make_noise(shape, dtype), 2 * int(4 * sigma + 0.5) + 1
    opencv = cv2 and partial(cv2.GaussianBlur, x, (taps, taps), sigma, borderType=cv2.BORDER_REFLECT)
    return build_scipy_row("gaussian_filter", x, sigma, target=("OpenCV", speedup), OpenCV=opencv)


def build_single_thread_row():
    def run_single_threaded(call):
        threads = cv2.getNumThreads()
        cv2.setNumThreads(1)
        with gf.config(threads=1):
            result = call()
        cv2.setNumThreads(threads)
        return result

    row = build_gaussian_row((4096, 4096), np.float32, 2, 2)
    return Row(
        partial(run_single_threaded, row.run_gofilters),
        {"OpenCV": partial(run_single_threaded, row.baselines["OpenCV"])},
        row.check,
        row.target,
    )


def build_volume_row():
    x = make_noise((231, 320, 320), np.uint16)
    itk = sitk and partial(sitk.DiscreteGaussian, sitk.GetImageFromArray(x), 4.0)
    return build_scipy_row("gaussian_filter", x, 2, target=("SciPy", 15), SimpleITK=itk)


def build_mean_row(size, target):
    x = make_noise((4096, 4096), np.float32)
    opencv = cv2 and partial(cv2.blur, x, (size, size), borderType=cv2.BORDER_REFLECT)
    return build_scipy_row("uniform_filter", x, size, target=target, OpenCV=opencv)


def build_small_row(function, *arguments):
    return build_scipy_row(function, make_noise((32, 32), np.float32), *arguments, gain=8, target=("SciPy", 1))


def generate_headline_rows():
    for sigma, speedup in ((1, 2), (2, 3), (8, 4)):
        yield (
            f"Gaussian 4096² f32, sigma {sigma}",
            partial(build_gaussian_row, (4096, 4096), np.float32, sigma, speedup),
        )
    if cv2:
        yield "Gaussian 4096² f32, sigma 2, one thread", build_single_thread_row
    yield "Gaussian 2160 x 3840 u8, sigma 2", partial(build_gaussian_row, (2160, 3840), np.uint8, 2, 1)
    yield "Gaussian 231 x 320 x 320 u16, sigma 2", build_volume_row
    for size in (5, 31, 301, 1001):
        yield f"mean 4096² f32, size {size}", partial(build_mean_row, size, ("OpenCV", 1.5) if size <= 31 else None)
    for function, *arguments in (
        ("gaussian_filter", 2),
        ("gaussian_filter1d", 1),
        ("uniform_filter", 3),
        ("uniform_filter1d", 3),
        ("correlate1d", [1, 2, 1]),
        ("sobel",),
        ("laplace",),
    ):
        yield f"`{function}` 32 x 32", partial(build_small_row, function, *arguments)


def generate_coverage_rows():
    return separable_cases.generate_rows("cpu", "SciPy", ndimage, np.asarray)
