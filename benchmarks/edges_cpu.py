"""Canny's detector on the CPU. Every call allocates its result."""

from functools import partial

import numpy as np

import edges_cases
import gofilters as gf
from edges_cases import IMAGES, THRESHOLDS, make_edge_check, make_frames, make_opencv_call
from harness import Row


def build_opencv_row(make_image, target):
    image = make_image()
    run_baseline, _ = make_opencv_call(image)
    return Row(
        partial(gf.canny, image, *THRESHOLDS, device="cpu"),
        {"OpenCV": run_baseline},
        make_edge_check(run_baseline),
        target,
    )


def generate_headline_rows():
    for name, make_image in IMAGES.items():
        yield (
            f"Canny 4K u8, {name}",
            partial(build_opencv_row, make_image, None if "spiral" in name else ("OpenCV", 1.5)),
        )
    yield "Canny, 64 frames of 480 x 640 u8", partial(build_opencv_row, partial(make_frames, 64, 480, 640), None)


def generate_coverage_rows():
    return edges_cases.generate_rows("cpu", np.asarray)
