"""The random benchmark's Canny detector and its stages. Their baselines run on the CPU."""

import math
from functools import partial

import cv2
import numpy as np
from skimage import feature, filters

import edges_cases
import gofilters as gf
from harness import make_tolerance_check, to_numpy
from random_sampler import FLOATS, Trial

DTYPES = ["u1", "u1", "u1", "u2", "i2", "i4", "f4", "f4", "f8"]


def draw_image(sampler, colour=False, max_samples=math.inf):
    """Return a photograph or noise as uint8, and whether its last axis is colour."""
    shape, axes = sampler.draw_shape(["colour"] * colour, max_samples)
    has_colour = axes[-1] != len(shape) - 1
    if sampler.choose(["photograph", "photograph", "noise"], "of") == "noise":
        return sampler.rng.integers(0, 256, shape, np.uint8), has_colour
    return edges_cases.make_detail((math.prod(shape[:-1]), shape[-1])).reshape(shape), has_colour


def map_frames(function, *images):
    """Call `function` on one image, or on each frame of a batch."""
    return function(*images) if images[0].ndim == 2 else [function(*frames) for frames in zip(*images, strict=True)]


def make_mask_check(reference, max_fraction=0.0):
    def check(result):
        expected = to_numpy(reference()) > 0
        mismatch_count = np.count_nonzero((to_numpy(result) > 0) != expected)
        if mismatch_count > max_fraction * expected.size:
            raise AssertionError(f"{mismatch_count} pixels differ")

    return check


def make_canny_trial(sampler):
    """OpenCV takes only uint8, so it receives uint8 for every dtype of the trial."""
    image, colour = draw_image(sampler, colour=True)
    x = sampler.apply_layout(image.astype(sampler.choose(DTYPES)))
    aperture = sampler.choose([3, 3, 3, 5, 7], "aperture") if x.dtype == np.uint8 else 3
    source = to_numpy(x) if x.dtype == np.uint8 else image
    run_baseline, options = edges_cases.make_opencv_call(
        source, aperture, sampler.choose(["l1", "l1", "l2"], "norm"), colour
    )
    options["channel_axis"] = -1 if colour else False
    check = make_mask_check(run_baseline, 0 if x.dtype == np.uint8 else 1e-3)
    return Trial(partial(gf.canny, **options), [x], {"OpenCV": run_baseline}, check)


def make_skimage_canny_trial(sampler):
    """Add noise to the image, to prevent ties between magnitudes."""
    image, _ = draw_image(sampler, max_samples=1 << 23)
    x = sampler.apply_layout((image + sampler.rng.random(image.shape)).astype(sampler.choose(["f4", "f8"])))
    sigma = sampler.draw_log_uniform(0.7, 5, "sigma")
    run_baseline = partial(
        map_frames, partial(feature.canny, sigma=sigma, low_threshold=15, high_threshold=40), to_numpy(x)
    )
    run_gofilters = partial(gf.canny, low=15, high=40, method="skimage", sigma=sigma, channel_axis=False)
    return Trial(run_gofilters, [x], {"scikit-image": run_baseline}, make_mask_check(run_baseline, 2e-3))


def make_image_gradient_trial(sampler):
    x = sampler.apply_layout(
        draw_image(sampler)[0].astype(sampler.choose([dtype for dtype in DTYPES if dtype != "i4"]))
    )
    sobel = partial(cv2.Sobel, ddepth=cv2.CV_64F if x.dtype == float else cv2.CV_32F, borderType=cv2.BORDER_REPLICATE)

    def compute_magnitude(frame):
        return cv2.cartToPolar(sobel(frame, dx=1, dy=0), sobel(frame, dx=0, dy=1))[0]

    run_baseline = partial(map_frames, compute_magnitude, to_numpy(x))
    check = make_tolerance_check(
        run_baseline, 1e9 if x.dtype == float else 2000
    )  # OpenCV computes the square root in single precision
    run_gofilters = partial(gf.image_gradient, norm="l2", channel_axis=False)
    return Trial(run_gofilters, [x], {"OpenCV": run_baseline}, lambda both: check(both[0]))


def draw_gradient(sampler, max_samples=math.inf):
    return gf.image_gradient(draw_image(sampler, max_samples=max_samples)[0], channel_axis=False, device="cpu")


def make_suppress_non_maximum_trial(sampler):
    magnitude, angle = draw_gradient(sampler, 1 << 24)
    dtype = sampler.choose(["f4", "f4", "f8"])
    magnitude, angle = sampler.apply_layout(magnitude.astype(dtype)), sampler.baseline.xp.asarray(angle, dtype)

    def run_baseline():
        xp, (height, width) = sampler.baseline.xp, angle.shape[-2:]
        padded = xp.pad(magnitude, [(0, 0)] * (angle.ndim - 2) + [(1, 1)] * 2)
        sector, is_maximum = xp.rint(angle * (4 / np.pi)).astype(np.int8) & 3, xp.zeros(angle.shape, bool)
        for index, (y, x) in enumerate([(0, 1), (1, 1), (1, 0), (1, -1)]):
            before, after = (padded[..., 1 + s * y :, 1 + s * x :][..., :height, :width] for s in (-1, 1))
            is_maximum |= (
                (sector == index) & (magnitude > before) & (magnitude > after if x and y else magnitude >= after)
            )
        return magnitude * is_maximum

    return Trial(
        gf.suppress_non_maximum,
        [magnitude, angle],
        {sampler.baseline.array_library_name: run_baseline},
        make_mask_check(run_baseline, 1e-4),
    )


def make_hysteresis_trial(sampler):
    x = sampler.apply_layout(
        gf.suppress_non_maximum(*draw_gradient(sampler), device="cpu").astype(sampler.choose([*FLOATS, "u2", "i4"]))
    )
    magnitude = to_numpy(x)

    def label_components(frame):
        count, labels = cv2.connectedComponents((frame > 50).view(np.uint8))
        return (np.bincount(labels[frame > 150], minlength=count) > 0)[labels]

    baselines = {"OpenCV": partial(map_frames, label_components, magnitude)}
    if magnitude.ndim == 2:
        baselines["scikit-image"] = partial(filters.apply_hysteresis_threshold, magnitude, 50, 150)
    return Trial(partial(gf.hysteresis, low=50, high=150), [x], baselines, make_mask_check(baselines["OpenCV"]))


TRIALS = {
    "canny": make_canny_trial,
    "image_gradient": make_image_gradient_trial,
    "suppress_non_maximum": make_suppress_non_maximum_trial,
    "hysteresis": make_hysteresis_trial,
}
TRIALS['canny(method="skimage")'] = make_skimage_canny_trial
