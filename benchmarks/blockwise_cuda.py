"""Host arrays that the GPU processes in blocks."""

from functools import partial

import numpy as np

import gofilters as gf
from harness import Row, make_noise, make_tolerance_check


def build_blockwise_row(shape, dtype, limit):
    x = make_noise(shape, dtype)
    run_whole = partial(gf.gaussian_filter, x, 2, device="cuda")

    def run_gofilters():
        with gf.config(memory_limit=limit):
            return run_whole()

    check = make_tolerance_check(partial(gf.gaussian_filter, x, 2, output=np.float32, device="cpu"), float(x.max()))
    return Row(run_gofilters, {"whole": run_whole}, check, ("whole", 0.7))


def generate_headline_rows():
    for shape, dtype, limit in (((512, 512, 512), np.float32, "256MiB"), ((16384, 16384), np.uint16, "256MiB")):
        name = f"Gaussian {' x '.join(map(str, shape))} {np.dtype(dtype)}, NumPy in and out, {limit} limit"
        yield name, partial(build_blockwise_row, shape, dtype, limit)
