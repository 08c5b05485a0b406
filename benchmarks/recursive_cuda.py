"""Recursive filters and tables on the GPU. In the headline rows the data is on the device and `output` is given."""

from functools import partial

import cupy
import numpy as np
from cupyx.scipy import ndimage, signal

import npp
from harness import COPY
from recursive_cases import ORDER_2, RowBuilder

CUPY = RowBuilder("cuda", "CuPy", cupy, ndimage, signal)
IMAGE = (4096, 4096)


def build_copy_relative_row(method, max_copy_ratio, *arguments):
    x = CUPY.make_array(IMAGE, np.float32)
    out = cupy.empty_like(x)
    return method(x, *arguments, output=out, target=(COPY, max_copy_ratio), **{COPY: partial(cupy.copyto, out, x)})


def build_integer_table_row():
    x = CUPY.make_array(IMAGE, np.uint8)
    out = cupy.empty(np.add(IMAGE, 1).tolist(), np.uint32)
    run_baseline = npp.bind_function(
        "nppist", "nppiIntegral_8u32s_C1R", x, x.strides[0], out, out.strides[0], npp.Pair(*IMAGE), 0
    )
    return CUPY.build_table_row(x, output=out, pad=True, target=("NPP", 6), NPP=run_baseline)


def generate_headline_rows():
    yield "cubic spline prefilter 4096² f32", partial(build_copy_relative_row, CUPY.build_spline_row, 2)
    yield (
        "order 2 forward and backward, 4096² f32",
        partial(build_copy_relative_row, CUPY.build_zero_phase_row, 3, ORDER_2),
    )
    for sigma in (2, 8, 32, 1000):
        yield (
            f"recursive Gaussian 4096² f32, sigma {sigma}",
            partial(build_copy_relative_row, CUPY.build_gaussian_row, 5, sigma),
        )
    yield "table 4096², f32 to f32", partial(build_copy_relative_row, CUPY.build_table_row, 2)
    yield "table 4096², u8 to uint32, padded", build_integer_table_row


generate_coverage_rows = CUPY.generate_coverage_rows
