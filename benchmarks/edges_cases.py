"""The images and the rows that Canny's benchmarks share between devices."""

from functools import partial

import cv2
import numpy as np
from skimage import data, feature

import gofilters as gf
from harness import Row, make_noise, to_numpy

FRAME = (2160, 3840)
THRESHOLDS = (50, 150)


def tile_image(image, shape):
    return np.pad(image, [(0, max(n - m, 0)) for n, m in zip(shape, image.shape, strict=True)], "wrap")[
        tuple(map(slice, shape))
    ].copy()


def make_photograph(shape=FRAME):
    return tile_image(data.camera(), shape)


def make_detail(shape):
    """Return the photograph shifted to its detailed centre, so that a small image has edges too."""
    return tile_image(np.roll(data.camera(), (-130, -250), (0, 1)), shape)


def make_frames(count, height, width):
    return make_detail((count * height, width)).reshape(count, height, width)


def make_spiral(shape=FRAME, pitch=8):
    """Return a low-contrast spiral, of which only the outer end is a strong edge."""
    y, x = np.indices(shape)
    depth = np.minimum.reduce([y, x + pitch * (y < shape[0] // 2), shape[0] - 1 - y, shape[1] - 1 - x])
    band = depth % pitch >= pitch // 2
    return (band * (20 + np.where(y < pitch, np.clip(40 - x, 0, None), 0))).astype(np.uint8)


IMAGES = {
    "tiled `camera`": make_photograph,
    "noise": partial(make_noise, FRAME, np.uint8),
    "low-contrast spiral": make_spiral,
}


def make_edge_check(reference, max_fraction=0.0):
    """Return a check that at most `max_fraction` of the edge pixels differ."""

    def check(result):
        expected = np.asarray(reference()) > 0
        mismatch_count = np.count_nonzero(to_numpy(result) != expected)
        if not expected.any() or mismatch_count > max_fraction * expected.sum():
            raise AssertionError(f"{mismatch_count} pixels differ, of {expected.sum()} edge pixels")

    return check


def make_opencv_call(image, aperture=3, norm="l1", colour=False):
    """Return OpenCV's call for an image or a batch, and the equivalent gofilters arguments."""
    low, high = (t * {3: 1, 5: 12, 7: 160}[aperture] for t in THRESHOLDS)
    run_on_frame = partial(cv2.Canny, threshold1=low, threshold2=high, apertureSize=aperture, L2gradient=norm == "l2")
    run_baseline = (
        partial(run_on_frame, image) if image.ndim == 2 + colour else lambda: [run_on_frame(frame) for frame in image]
    )
    return run_baseline, {
        "low": low,
        "high": high,
        "aperture": aperture,
        "norm": norm,
        "channel_axis": -1 if colour else None,
    }


def generate_rows(device, upload):
    """Yield the rows that are the same on both devices. Each call allocates its result."""
    canny = partial(gf.canny, device=device)

    def build_opencv_row(make_image, dtype=np.uint8, **options):
        image = make_image()
        run_baseline, arguments = make_opencv_call(image, **options)
        return Row(
            partial(canny, upload(image.astype(dtype)), **arguments),
            {"OpenCV": run_baseline},
            make_edge_check(run_baseline),
        )

    def build_automatic_row():
        image = make_photograph()
        run_baseline, _ = make_opencv_call(image)
        return Row(partial(canny, upload(image)), {"OpenCV, 50/150": run_baseline}, make_edge_check(run_baseline, 0.3))

    def build_skimage_row(low, high, quantiles):
        image = make_photograph((1080, 1920)).astype(np.float32)
        run_baseline = partial(feature.canny, image, 1, low, high, use_quantiles=quantiles)
        run_gofilters = partial(canny, upload(image), low, high, method="skimage", quantiles=quantiles)
        return Row(run_gofilters, {"scikit-image": run_baseline}, make_edge_check(run_baseline, 0.002))

    def build_stage_row(index):
        image = make_photograph()
        run_baseline, _ = make_opencv_call(image)
        steps = [gf.image_gradient, gf.suppress_non_maximum, partial(gf.hysteresis, low=50, high=150)]

        def run(arrays, selected_steps):
            for step in selected_steps:
                arrays = step(*(arrays if isinstance(arrays, tuple) else [arrays]), device=device)
            return arrays

        def compute_polar_gradient():
            return cv2.cartToPolar(cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1))

        return Row(
            partial(run, run(upload(image), steps[:index]), steps[index : index + 1]),
            {"OpenCV": compute_polar_gradient if index == 0 else None},
            lambda result: make_edge_check(run_baseline)(run(result, steps[index + 1 :])),
        )

    yield "4K u8, automatic thresholds", build_automatic_row
    yield "4K u8, L2", partial(build_opencv_row, make_photograph, norm="l2")
    for aperture in (5, 7):
        yield f"4K u8, aperture {aperture}", partial(build_opencv_row, make_photograph, aperture=aperture)
    yield "4K u8, colour", partial(build_opencv_row, lambda: tile_image(data.astronaut(), (*FRAME, 3)), colour=True)
    for dtype in ("uint16", "float32", "float64"):
        yield f"4K {dtype} (OpenCV on u8)", partial(build_opencv_row, make_photograph, dtype)
    for height, width in [(32, 32), (480, 640), (1079, 1921), (8192, 8192), (65536, 16), (16, 65536)]:
        yield f"{height} x {width} u8", partial(build_opencv_row, partial(make_detail, (height, width)))
    yield "2000 frames of 28 x 28 u8", partial(build_opencv_row, partial(make_frames, 2000, 28, 28))
    yield '1080 x 1920 f32, `method="skimage"`', partial(build_skimage_row, 25, 50, False)
    yield '1080 x 1920 f32, `method="skimage"`, quantiles', partial(build_skimage_row, 0.8, 0.9, True)
    for index, name in enumerate(["image_gradient", "suppress_non_maximum", "hysteresis"]):
        yield f"`{name}` 4K", partial(build_stage_row, index)
