"""Canny's detector on the GPU. In the headline rows the data is on the device and `output` is given."""

import ctypes
from functools import partial

import cupy
import numpy as np

import edges_cases
import gofilters as gf
import npp
from edges_cases import IMAGES, THRESHOLDS, make_edge_check, make_frames, make_opencv_call, make_photograph
from harness import Row, import_optional

torch = import_optional("torch")


def make_npp_call(image):
    """Return NPP's call for an image, or for each of a batch, on the device."""
    sobel, three_by_three, l1 = 0, 200, 1
    batch = image.reshape(-1, *image.shape[-2:])
    out, scratch = cupy.empty_like(batch), cupy.empty(32 * batch[0].size, np.uint8)  # more than NPP requires
    options = sobel, three_by_three, *map(ctypes.c_short, THRESHOLDS), l1, npp.REPLICATE, scratch
    calls = [
        npp.bind_function("nppif", "nppiFilterCannyBorder_8u_C1R", *npp.get_border_arguments(frame, edges), *options)
        for frame, edges in zip(batch, out, strict=True)
    ]
    return calls[0] if len(calls) == 1 or calls[0] is None else lambda: [call() for call in calls]


def build_npp_row(make_image, target, convert=cupy.asarray):
    image = make_image()
    run_baseline, _ = make_opencv_call(image)
    return Row(
        partial(gf.canny, convert(image), *THRESHOLDS, output=convert(np.empty(image.shape, bool))),
        {"NPP": make_npp_call(cupy.asarray(image)), "OpenCV": run_baseline},
        make_edge_check(run_baseline),
        target,
    )


def build_host_array_row():
    image = make_photograph()
    run_baseline, _ = make_opencv_call(image)
    run_gofilters = partial(gf.canny, image, *THRESHOLDS)
    return Row(
        partial(run_gofilters, device="cuda"),
        {"OpenCV": run_baseline, "our CPU path": partial(run_gofilters, device="cpu")},
        make_edge_check(run_baseline),
    )


def generate_headline_rows():
    for name, make_image in IMAGES.items():
        yield (
            f"Canny 4K u8, {name}",
            partial(build_npp_row, make_image, ("NPP", 2) if make_image is make_photograph else None),
        )
    if torch:
        batch = partial(
            build_npp_row, partial(make_frames, 64, 480, 640), ("NPP", 2), lambda x: torch.from_numpy(x).cuda()
        )
        yield "Canny, 64 frames of 480 x 640 u8, PyTorch", batch
    yield "Canny 4K u8, NumPy in and out", build_host_array_row


def generate_coverage_rows():
    return edges_cases.generate_rows("cuda", cupy.asarray)
