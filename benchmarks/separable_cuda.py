"""Gaussian and mean filters on the GPU. In the headline rows the data is on the device and `output` is given."""

from functools import partial

import cupy
import numpy as np
from cupyx.scipy import ndimage

import first_call
import gofilters as gf
import npp
import separable_cases
from harness import COPY, Row, import_optional, make_noise, make_tolerance_check

torch = import_optional("torch")
measure_self_timed = first_call.measure_self_timed
IMAGE, VOLUME = (4096, 4096), (231, 320, 320)


def allocate_arrays(shape, dtype):
    x = cupy.asarray(make_noise(shape, dtype))
    return x, cupy.empty_like(x)


def build_cupy_row(function, x, out, argument, target, **baselines):
    mode = "nearest" if baselines else "reflect"  # NPP lacks the default mode
    run_baseline = partial(getattr(ndimage, function), mode=mode)
    return Row(
        partial(getattr(gf, function), x, argument, output=out, mode=mode),
        baselines | {"CuPy": partial(run_baseline, x, argument, output=out), COPY: partial(cupy.copyto, out, x)},
        make_tolerance_check(lambda: run_baseline(x.astype(np.float64), argument), float(x.max())),
        target,
    )


def build_gaussian_row(shape, dtype, sigma, target):
    return build_cupy_row("gaussian_filter", *allocate_arrays(shape, dtype), sigma, target)


def build_gaussian_image_row(sigma):
    x, out = allocate_arrays(IMAGE, np.float32)
    intermediate, radius = cupy.empty_like(x), 4 * sigma
    taps = cupy.exp(-0.5 * (cupy.arange(-radius, radius + 1, dtype=np.float32) / sigma) ** 2)
    kernel = taps / taps.sum(), len(taps), radius, npp.REPLICATE
    filter_rows = npp.bind_function(
        "nppif", "nppiFilterRowBorder_32f_C1R", *npp.get_border_arguments(x, intermediate), *kernel
    )
    filter_columns = npp.bind_function(
        "nppif", "nppiFilterColumnBorder_32f_C1R", *npp.get_border_arguments(intermediate, out), *kernel
    )
    target = ("NPP", 4) if sigma >= 2 else None
    return build_cupy_row(
        "gaussian_filter", x, out, sigma, target, NPP=filter_rows and (lambda: (filter_rows(), filter_columns()))
    )


def build_mean_row(size):
    x, out = allocate_arrays(IMAGE, np.float32)
    window = npp.Pair(size, size), npp.Pair(size // 2, size // 2), npp.REPLICATE
    box = (
        npp.bind_function("nppif", "nppiFilterBoxBorder_32f_C1R", *npp.get_border_arguments(x, out), *window)
        if size <= 31
        else None
    )
    return build_cupy_row("uniform_filter", x, out, size, ("NPP", 2) if size == 5 else (COPY, 2.5), NPP=box)


def build_host_array_row():
    x = make_noise(VOLUME, np.uint16)
    return Row(
        partial(gf.gaussian_filter, x, 2, device="cuda"),
        {
            "CuPy": lambda: ndimage.gaussian_filter(cupy.asarray(x), 2).get(),
            "our CPU path": partial(gf.gaussian_filter, x, 2, device="cpu"),
        },
        make_tolerance_check(lambda: ndimage.gaussian_filter(cupy.asarray(x, np.float64), 2), 65535),
        ("CuPy", 4),
    )


def build_interface_row(convert, shape):
    x = make_noise(shape, np.float32)
    on_cupy = cupy.asarray(x)
    return Row(
        partial(gf.gaussian_filter, convert(x), 2),
        {"CuPy": partial(ndimage.gaussian_filter, on_cupy, 2)},
        make_tolerance_check(lambda: ndimage.gaussian_filter(on_cupy.astype(np.float64), 2)),
    )


def generate_headline_rows():
    for sigma in (1, 2, 8, 32):
        yield f"Gaussian 4096² f32, sigma {sigma}", partial(build_gaussian_image_row, sigma)
    yield "Gaussian 512³ f32, sigma 2", partial(build_gaussian_row, (512,) * 3, np.float32, 2, ("CuPy", 12))
    yield "Gaussian 231 x 320 x 320 u16, sigma 2", partial(build_gaussian_row, VOLUME, np.uint16, 2, ("CuPy", 12))
    yield "Gaussian 231 x 320 x 320 u16, sigma 2, NumPy in and out", build_host_array_row
    yield "Gaussian 256² f32, sigma 2", partial(build_gaussian_row, (256, 256), np.float32, 2, ("CuPy", 5))
    for size in (5, 31, 101, 301, 1001):
        yield f"mean 4096² f32, size {size}", partial(build_mean_row, size)
    converters = {"CuPy": cupy.asarray, "DeviceArray": gf.to_device}
    if torch:
        converters["PyTorch"] = lambda x: torch.from_numpy(x).cuda()
    for name, convert in converters.items():
        for side in (256, 4096):
            yield (
                f"Gaussian {side}² f32, sigma 2, new {name} result",
                partial(build_interface_row, convert, (side, side)),
            )


def generate_coverage_rows():
    return separable_cases.generate_rows("cuda", "CuPy", ndimage, cupy.asarray)
