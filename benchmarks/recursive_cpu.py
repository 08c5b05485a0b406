"""Recursive filters, tables and local thresholds on the CPU. Every call allocates its result."""

from functools import partial

import numpy as np
from scipy import ndimage, signal

import gofilters as gf
from harness import Row, import_optional, make_noise
from recursive_cases import ORDER_2, RowBuilder

cv2, filters = import_optional("cv2"), import_optional("skimage.filters")
SCIPY = RowBuilder("cpu", "SciPy", np, ndimage, signal)
IMAGE, UHD = (4096, 4096), (2160, 3840)


def build_gaussian_row(sigma):
    x = make_noise(IMAGE, np.float32)
    row = SCIPY.build_gaussian_row(x, sigma, gaussian_filter=partial(gf.gaussian_filter, x, sigma, device="cpu"))
    row.target = None
    return row


def build_table_row():
    x = make_noise(UHD, np.uint8)
    return SCIPY.build_table_row(
        x, output=np.uint32, pad=True, target=("OpenCV", 1), OpenCV=cv2 and partial(cv2.integral, x)
    )


def build_sauvola_row(size):
    x = make_noise(UHD, np.uint8)

    def run_baseline():
        return x > filters.threshold_sauvola(x, size)

    run_gofilters = partial(gf.local_threshold, x, size, device="cpu")
    check = partial(np.testing.assert_array_equal, desired=run_baseline())
    return Row(run_gofilters, {"scikit-image": run_baseline}, check, ("scikit-image", 10))


def generate_headline_rows():
    yield (
        "cubic spline prefilter 4096² f32",
        lambda: SCIPY.build_spline_row(make_noise(IMAGE, np.float32), target=("SciPy", 15)),
    )
    yield (
        "order 2 forward and backward, 4096² f32",
        lambda: SCIPY.build_zero_phase_row(make_noise(IMAGE, np.float32), ORDER_2),
    )
    for sigma in (2, 32, 1000):
        yield f"recursive Gaussian 4096² f32, sigma {sigma}", partial(build_gaussian_row, sigma)
    yield "table 2160 x 3840, u8 to uint32, padded", build_table_row
    for size in (15, 101) if filters else ():
        yield f"Sauvola 2160 x 3840 u8, size {size}", partial(build_sauvola_row, size)
    small, target = make_noise((32, 32), np.float32), ("SciPy", 1)
    yield "cubic spline prefilter 32²", partial(SCIPY.build_spline_row, small, target=target)
    yield "recursive Gaussian 32², sigma 2", partial(SCIPY.build_gaussian_row, small, 2, target=target)
    yield "table 32²", partial(SCIPY.build_table_row, small, target=target)


generate_coverage_rows = SCIPY.generate_coverage_rows
