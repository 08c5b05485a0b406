"""Unusual shapes, dtypes and layouts for the separable filters, on either device."""

from functools import partial

import numpy as np

import gofilters as gf
from harness import Row, load_filter_reference, make_noise, make_tolerance_check, to_numpy

filter_reference = load_filter_reference()
F4, F8 = np.float32, np.float64
IMAGE = (2000, 2000)

# name: shape, dtype, a function that returns the view, function, arguments
CASES = {
    "Gaussian 2047 x 3001": ((2047, 3001), F4, None, "gaussian_filter", {"sigma": 2}),
    "Gaussian 1000 x 1000, sigma 0.5": ((1000, 1000), F4, None, "gaussian_filter", {"sigma": 0.5}),
    "Gaussian, colour u8": ((1080, 1920, 3), np.uint8, None, "gaussian_filter", {"sigma": (2, 2, 0)}),
    "Gaussian, colour, all 3 axes": ((1080, 1920, 3), F4, None, "gaussian_filter", {"sigma": 1.5}),
    "Gaussian, 2000 images of 28 x 28": ((2000, 28, 28), F4, None, "gaussian_filter", {"sigma": (0, 1, 1)}),
    "Gaussian, 20000 images of 8 x 8": ((20000, 8, 8), F4, None, "gaussian_filter", {"sigma": (0, 1, 1)}),
    "Gaussian, 1-D, 10 million": ((10_000_000,), F4, None, "gaussian_filter", {"sigma": 3}),
    "Gaussian 500000 x 3": ((500_000, 3), F4, None, "gaussian_filter", {"sigma": 2}),
    "Gaussian 3 x 500000": ((3, 500_000), F4, None, "gaussian_filter", {"sigma": 2}),
    "Gaussian 20 x 30 x 60 x 70": ((20, 30, 60, 70), F4, None, "gaussian_filter", {"sigma": 1}),
    "Gaussian, f64": (IMAGE, F8, None, "gaussian_filter", {"sigma": 2}),
    "Gaussian, i32": (IMAGE, np.int32, None, "gaussian_filter", {"sigma": 2}),
    "Gaussian, every other sample": ((3000, 3000), F4, lambda x: x[::2, ::-2], "gaussian_filter", {"sigma": 2}),
    "Gaussian, transposed": ((2048, 2048), F4, lambda x: x.T, "gaussian_filter", {"sigma": 2}),
    "Gaussian, column-major volume": ((150, 160, 170), np.int16, lambda x: x.T, "gaussian_filter", {"sigma": 1}),
    "Gaussian along axis 0": (IMAGE, F4, None, "gaussian_filter1d", {"sigma": 4, "axis": 0}),
    "Gaussian Laplace": (IMAGE, F4, None, "gaussian_laplace", {"sigma": 2}),
    "gradient magnitude 160³": ((160, 160, 160), F4, None, "gaussian_gradient_magnitude", {"sigma": 1.5}),
    "mean, size 3, u8": (IMAGE, np.uint8, None, "uniform_filter", {"size": 3}),
    "mean, size 101, f64": (IMAGE, F8, None, "uniform_filter", {"size": 101}),
    "mean 160³, size 21": ((160, 160, 160), F4, None, "uniform_filter", {"size": 21}),
    "mean, 1-D, size 10001": ((2_000_000,), F4, None, "uniform_filter1d", {"size": 10001}),
    "mean along rows, size 25": (IMAGE, F4, None, "uniform_filter1d", {"size": 25}),
    "Sobel": (IMAGE, F4, None, "sobel", {}),
    "Sobel, constant border of 1": (IMAGE, F4, None, "sobel", {"mode": "constant", "cval": 1.0}),
    "Laplace": (IMAGE, F4, None, "laplace", {}),
    "3 weights along rows": (IMAGE, F4, None, "correlate1d", {"weights": [0.25, 0.5, 0.25]}),
}


def generate_rows(device, baseline, ndimage, upload):
    """Yield every case against SciPy's interface in `ndimage`. `upload` copies a NumPy array to the device."""

    def build_row(shape, dtype, view, function, arguments):
        x = upload(make_noise(shape, dtype))
        x = view(x) if view else x
        baseline_arguments = {
            name: upload(np.array(value)) if name == "weights" else value for name, value in arguments.items()
        }
        scale = {"sobel": 8, "laplace": 8}.get(function, 1) * float(x.max())
        return Row(
            partial(getattr(gf, function), x, **arguments, device=device),
            {baseline: partial(getattr(ndimage, function), x, **baseline_arguments)},
            make_tolerance_check(
                lambda: getattr(filter_reference, function)(to_numpy(x).astype(F8), **arguments), scale
            ),
            (baseline, 2),
        )

    for name, case in CASES.items():
        yield name, partial(build_row, *case)
