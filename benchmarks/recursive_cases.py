"""Unusual shapes, dtypes and layouts for the recursive filters and tables, and their baselines, on either device."""

from functools import partial, reduce

import numpy as np
from scipy import ndimage
from scipy.signal import butter

import gofilters as gf
from harness import Row, make_noise, make_tolerance_check, to_numpy

F4, F8, U1 = np.float32, np.float64, np.uint8
IMAGE = (2000, 2000)
ORDER_2, ORDER_8 = butter(2, 0.1, output="sos"), butter(8, 0.1, output="sos")

# name: shape, dtype, a function that returns the view, axes
LAYOUTS = {
    "2047 x 3001": ((2047, 3001), F4, None, (0, 1)),
    "colour u8": ((1080, 1920, 3), U1, None, (0, 1)),
    "2000 images of 28 x 28": ((2000, 28, 28), F4, None, (1, 2)),
    "1-D, 10 million": ((10_000_000,), F4, None, (0,)),
    "500000 x 3": ((500_000, 3), F4, None, (0, 1)),
    "3 x 500000": ((3, 500_000), F4, None, (0, 1)),
    "160³ u16": ((160, 160, 160), np.uint16, None, (0, 1, 2)),
    "f64": (IMAGE, F8, None, (0, 1)),
    "every other sample": ((3000, 3000), F4, lambda x: x[::2, ::-2], (0, 1)),
    "transposed": ((2048, 2048), F4, lambda x: x.T, (0, 1)),
}


class RowBuilder:
    """Builds rows against SciPy's interface. `xp` is NumPy or CuPy, with the matching `ndimage` and `signal`."""

    def __init__(self, device, name, xp, ndimage, signal):
        self.device, self.name, self.xp, self.ndimage, self.signal = device, name, xp, ndimage, signal

    def make_array(self, shape, dtype, view=None):
        x = self.xp.asarray(make_noise(shape, dtype))
        return view(x) if view else x

    def build_row(self, run_gofilters, run_baseline, check, target=None, **baselines):
        return Row(
            partial(run_gofilters, device=self.device),
            baselines | {self.name: run_baseline},
            check,
            target or (self.name, 2),
        )

    def build_spline_row(self, x, axes=(0, 1), output=F4, **options):
        def apply_spline_filter(module, y, dtype):
            return reduce(lambda y, axis: module.spline_filter1d(y, 3, axis, dtype), axes, y)

        check = make_tolerance_check(
            lambda: apply_spline_filter(ndimage, to_numpy(x), F8), 3 ** len(axes) * float(x.max())
        )
        dtype = output.dtype if isinstance(output, self.xp.ndarray) else output
        row = self.build_row(
            partial(gf.spline_filter, x, 3, output, axes=axes),
            partial(apply_spline_filter, self.ndimage, x, dtype),
            check,
            **options,
        )
        if self.name == "CuPy" and max(x.shape) >= 500_000:  # CuPy 14.2 fails to launch its kernel
            row.baselines, row.target = {}, None
        return row

    def build_zero_phase_row(self, x, sos, axes=(0, 1), output=None, **options):
        def run_baseline(y, **padding):
            sections = self.xp.asarray(sos, y.dtype)
            return reduce(lambda y, axis: self.signal.sosfiltfilt(sections, y, axis, **padding), axes, y)

        run_gofilters = partial(gf.recursive_filter, x, sos, mode="mirror", axes=axes, output=output)
        check = make_tolerance_check(lambda: run_baseline(x.astype(F8), padtype="even", padlen=500), 2)
        return self.build_row(run_gofilters, partial(run_baseline, x), check, **options)

    def build_gaussian_row(self, x, sigma, output=None, **options):
        """Compare with the direct filter, but check only a few columns, since wide kernels are slow."""
        run_gofilters = partial(gf.recursive_gaussian, x, sigma, output=output)
        smooth = partial(self.ndimage.gaussian_filter1d, sigma=sigma, truncate=6)

        def check(result):
            columns = smooth(self.xp.eye(x.shape[1], 8, dtype=F8), axis=0)
            error = float(abs(result[:, :8] - smooth(x.astype(F8) @ columns, axis=0)).max())
            if not error < 1e-3 * float(x.max()):
                raise AssertionError(f"the error is {error}")

        run_baseline = partial(self.ndimage.gaussian_filter, x, sigma) if sigma <= 32 else None
        return self.build_row(run_gofilters, run_baseline, check, **options)

    def build_table_row(self, x, axes=(0, 1), output=None, pad=False, **options):
        def run_baseline(dtype):
            return reduce(lambda y, axis: y.cumsum(axis, dtype), axes, x)

        reference_dtype = np.int64 if x.dtype.kind in "iu" else F8
        dtype = output.dtype if isinstance(output, self.xp.ndarray) else output or reference_dtype
        reference = partial(run_baseline, reference_dtype)
        scale = 0 if x.dtype.kind in "iu" else np.prod([x.shape[axis] for axis in axes]) / 50
        check = make_tolerance_check(lambda: self.xp.pad(reference(), (1, 0)) if pad else reference(), scale)
        run_gofilters = partial(gf.integral_image, x, axes=axes, pad=pad, output=output)
        return self.build_row(run_gofilters, partial(run_baseline, dtype), check, **options)

    def build_variance_row(self, x, axes=(0, 1), size=15):
        """Compare with the mean square minus the squared mean, in float64."""

        def run_baseline():
            y, sizes = x.astype(F8), [size if axis in axes else 1 for axis in range(x.ndim)]
            return self.ndimage.uniform_filter(y * y, sizes) - self.ndimage.uniform_filter(y, sizes) ** 2

        check = make_tolerance_check(run_baseline, float(x.max()) ** 2)
        return self.build_row(partial(gf.local_stats, x, size, axes=axes), run_baseline, lambda both: check(both[1]))

    def build_box_sum_row(self):
        table = gf.integral_image(self.make_array(IMAGE, U1), pad=True, device=self.device)
        start, stop = self.xp.asarray(np.sort(np.random.default_rng(0).integers(0, 2001, (2, 1_000_000, 2)), 0))

        def run_baseline():
            (top, left), (bottom, right) = start.T, stop.T
            return table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]

        return self.build_row(
            partial(gf.box_sum, table, start, stop, padded=True), run_baseline, make_tolerance_check(run_baseline, 0)
        )

    def generate_coverage_rows(self):
        def build(method, shape, dtype, view, axes, **options):
            return method(self.make_array(shape, dtype, view), axes=axes, **options)

        for title, method in (
            ("spline", self.build_spline_row),
            ("table", self.build_table_row),
            ("variance over 15", self.build_variance_row),
        ):
            for name, layout in LAYOUTS.items():
                yield f"{title}, {name}", partial(build, method, *layout)
        yield "spline 2000², f64 to f64", partial(build, self.build_spline_row, *LAYOUTS["f64"], output=F8)
        for name, sos in (("order 2", ORDER_2), ("order 8", ORDER_8)):
            for layout in ("2047 x 3001", "1-D, 10 million"):
                yield (
                    f"{name} forward and backward, {layout}",
                    partial(build, self.build_zero_phase_row, *LAYOUTS[layout], sos=sos),
                )
        yield "a million box sums", self.build_box_sum_row
