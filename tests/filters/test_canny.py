"""Canny's detector, compared with OpenCV and scikit-image."""

from functools import partial

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import data, feature

import gofilters as gf
from edge_images import generate_patterns, load_photographs, make_serpentine, make_weak_edge_with_strong_end
from support import MODES, REAL_DTYPES

GAINS = {3: 1, 5: 12, 7: 160}
parametrize_aperture_and_norm = pytest.mark.parametrize(
    ("aperture", "norm"), [(a, n) for a in GAINS for n in ("l1", "l2")]
)


def run_opencv_canny(image, low, high, aperture=3, norm="l1"):
    return cv2.Canny(np.ascontiguousarray(image), low, high, apertureSize=aperture, L2gradient=norm == "l2") > 0


def assert_equals_opencv(image, low, high, aperture=3, norm="l1"):
    channel_axis = -1 if image.ndim == 3 else None
    edges = gf.canny(image, low, high, aperture=aperture, norm=norm, channel_axis=channel_axis)
    np.testing.assert_array_equal(edges, run_opencv_canny(image, low, high, aperture, norm), strict=True)


def compute_jaccard_index(a, b):
    return (a & b).sum() / (a | b).sum()


@parametrize_aperture_and_norm
def test_photographs_equal_opencv(device, aperture, norm):
    gain = GAINS[aperture]
    for image in [*load_photographs().values(), data.astronaut()[40:140, 130:330]]:
        assert_equals_opencv(image, 50 * gain, 150 * gain, aperture, norm)
        assert_equals_opencv(image, 300.7 * gain, 10.3 * gain, aperture, norm)


@parametrize_aperture_and_norm
def test_patterns_of_every_size_equal_opencv(device, rng, aperture, norm):
    shapes = [(1, 1), (1, 9), (9, 1), (2, 2), (3, 4), (31, 63), (32, 64), (33, 65), (17, 120), (66, 121), (130, 244)]
    for shape in shapes:
        for image in generate_patterns(rng, shape):
            assert_equals_opencv(image, *rng.uniform(0, 4 * int(image.max()) * GAINS[aperture], 2), aperture, norm)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_colour_equals_opencv_on_any_axis(device, rng, channels):
    image = rng.integers(0, 8, (37, 140, channels), np.uint8) * 30
    expected = run_opencv_canny(image, 300, 800)
    for axis in range(3):
        moved = np.ascontiguousarray(np.moveaxis(image, -1, axis))
        np.testing.assert_array_equal(gf.canny(moved, 300, 800, channel_axis=axis), expected)


def test_gradients_near_sector_boundaries_equal_opencv(device, rng):
    """Each 3 x 3 patch has a chosen gradient at its centre, and the surrounding noise decides if it is a maximum."""
    slope = np.tan(np.pi / 8)
    gradients = [(x, round(slope * x) + d) for x in range(2, 760) for d in (-1, 0, 1)]
    patches = []
    for x, y in gradients:
        if (x + y) % 2 == 0:  # gx = a + 2 b + c and gy = c - a + 2 d have the same parity
            c = min(y, 254 + y % 2)
            a = max(x - c - 510, 0)
            b, d = (x - a - c) // 2, (y - c + a) // 2
            patches += [np.array([[0, 0, a], [0, 0, b], [0, d, c]])] * 4
    image = rng.integers(0, 256, (len(patches), 5, 5), np.uint8)
    image[:, 1:4, 1:4] = patches
    image = image[: len(image) // 40 * 40].reshape(-1, 40, 5, 5).transpose(0, 2, 1, 3).reshape(-1, 200)
    for oriented in (image, image.T, image[::-1]):
        assert_equals_opencv(np.ascontiguousarray(oriented), 0, 0)


@pytest.mark.parametrize(("low", "high"), [(-5, -1), (0, 0), (0, 1e9), (-1, 399), (399.9, 400), (400, 400)])
@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_boundary_thresholds_equal_opencv(device, rng, low, high, norm):
    for image in generate_patterns(rng, (20, 24)):
        assert_equals_opencv(image, low, high, norm=norm)


def test_wide_image_equals_opencv(device):
    assert_equals_opencv(np.tile(data.camera()[200:240], 9)[:, :4500], 30, 200)


@pytest.mark.parametrize("dtype", REAL_DTYPES, ids=str)
def test_every_dtype_matches_uint8(device, dtype):
    image = data.camera()[100:170, 200:331] // (128 if dtype.kind == "b" else 2)
    low, high = (1, 3) if dtype.kind == "b" else (25, 75)
    np.testing.assert_array_equal(gf.canny(image.astype(dtype), low, high), run_opencv_canny(image, low, high))


@pytest.mark.parametrize(("aperture", "norm"), [(3, "l1"), (3, "l2"), (5, "l1"), (5, "l2")])
def test_uint16_preserves_ties(device, aperture, norm):
    image, gain = load_photographs()["coins"], GAINS[aperture]
    edges = gf.canny(image * np.uint16(257), 257 * 50.5 * gain, 257 * 150.5 * gain, aperture=aperture, norm=norm)
    np.testing.assert_array_equal(edges, run_opencv_canny(image, 50.5 * gain, 150.5 * gain, aperture, norm))


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 2.0**-100), ("f4", 2.0**100), ("f8", 2.0**-900), ("f8", 2.0**900)])
def test_l2_norm_neither_overflows_nor_underflows(device, dtype, scale):
    image = load_photographs()["coins"]
    scaled = (image * scale).astype(dtype)
    np.testing.assert_array_equal(
        gf.canny(scaled, 50 * scale, 150 * scale, norm="l2"), run_opencv_canny(image, 50, 150, norm="l2")
    )
    np.testing.assert_array_equal(gf.canny(scaled, norm="l2"), gf.canny(image, norm="l2"))


@pytest.mark.parametrize("mode", MODES)
def test_modes_extend_the_image(device, rng, mode):
    for shape, aperture in [((1, 2), 5), ((40, 130), 3), ((35, 9), 5)]:
        image, gain = rng.integers(0, 256, shape, np.uint8), GAINS[aperture]
        factors = cv2.getDerivKernels(1, 0, aperture)
        difference, smoothing = (factor.ravel() for factor in factors)
        gx, gy = (
            ndimage.correlate(image.astype(np.int16), np.outer(*pair), mode=mode, cval=70)
            for pair in [(smoothing, difference), (difference, smoothing)]
        )
        edges = gf.canny(image, 200 * gain, 600 * gain, aperture=aperture, mode=mode, cval=70)
        np.testing.assert_array_equal(edges, cv2.Canny(gx, gy, 200 * gain, 600 * gain) > 0)


def test_sigma_blurs_first(device):
    image = load_photographs()["coins"]
    blurred = gf.gaussian_filter(image, 1.5, output=np.float32, mode="nearest")
    np.testing.assert_array_equal(gf.canny(image, 20, 60, sigma=1.5), gf.canny(blurred, 20, 60))


def break_ties(rng, image):
    return image + rng.uniform(0, 0.01, image.shape)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sigma", [0, 1, 2.5])
def test_scikit_image_method(device, rng, mode, sigma):
    image = break_ties(rng, load_photographs()["coins"])
    y, x = np.indices(image.shape)
    for mask in (None, np.hypot(y - 60, x - 100) < 90):
        for low, high, quantiles in [(20, 60, False), (0.7, 0.9, True)]:
            edges = gf.canny(image, low, high, method="skimage", sigma=sigma, mode=mode, mask=mask, quantiles=quantiles)
            np.testing.assert_array_equal(edges, feature.canny(image, sigma, low, high, mask, quantiles, mode=mode))


def test_scikit_image_defaults_and_cval(device, rng):
    image = break_ties(rng, load_photographs()["camera"]) / 255
    for mask in (None, image > 0.2):
        for cval in (0, 0.5):
            edges = gf.canny(image, 0.1, 0.2, method="skimage", cval=cval, mask=mask)
            np.testing.assert_array_equal(edges, feature.canny(image, cval=cval, mask=mask))


def test_scikit_image_method_on_integers_and_ties(device):
    image = load_photographs()["camera"]
    assert compute_jaccard_index(gf.canny(image, 20, 60, method="skimage"), feature.canny(image, 1, 20, 60)) > 0.999
    step = np.repeat([[0.0] * 4 + [100.0] * 4], 8, axis=0)
    edges = gf.canny(step, 400, 400, method="skimage", sigma=0)
    assert np.array_equal(np.argwhere(edges), [(y, x) for y in range(1, 7) for x in (3, 4)])


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_quantiles_are_computed_per_frame(device, dtype):
    frames = np.stack([data.camera()[:140, :300], data.coins()[:140, :300] // 3]).astype(dtype)
    for low, high in [(0.6, 0.93), (0, 0.5), (0.2, 1)]:
        for frame, edges in zip(frames, gf.canny(frames, low, high, quantiles=True), strict=True):
            thresholds = np.quantile(gf.image_gradient(frame)[0], [low, high])
            np.testing.assert_array_equal(edges, run_opencv_canny(frame.astype(np.uint8), *thresholds))


def test_quantiles_of_large_frame_ignore_nan(device):
    image = np.tile(data.camera(), (1, 3))[:360].astype(np.float32)
    image[:100] = np.nan
    thresholds = np.nanquantile(gf.image_gradient(image)[0], [0.7, 0.9])
    np.testing.assert_array_equal(gf.canny(image, 0.7, 0.9, quantiles=True), gf.canny(image, *thresholds))


@pytest.mark.parametrize("method", ["opencv", "skimage"])
def test_default_thresholds_on_photograph_at_any_bit_depth(device, method):
    image = data.camera()
    edges = gf.canny(image, method=method)
    run_reference = partial(run_opencv_canny, image) if method == "opencv" else partial(feature.canny, image, 1)
    strong_edges, weak_edges = (
        (run_reference(100, 250), run_reference(40, 100))
        if method == "opencv"
        else (run_reference(50, 125), run_reference(20, 50))
    )
    assert edges[strong_edges].mean() > 0.999
    assert weak_edges[edges].mean() > 0.999
    for other in (image * np.uint16(16), image / np.float32(256), image / 255):
        assert compute_jaccard_index(gf.canny(other, method=method), edges) > 0.9


@pytest.mark.parametrize("method", ["opencv", "skimage"])
def test_default_thresholds_on_synthetic_images(device, method):
    x = np.tile(np.arange(64), (40, 1))
    for flat in (np.zeros((40, 64), np.uint8), np.full((40, 64), 0.1, np.float32), np.full((40, 64), 1000.1)):
        assert not gf.canny(flat, method=method).any()
        assert not gf.canny(flat, method=method, sigma=2, mask=x < 50).any()
    assert not gf.canny(x * 0.1, method=method).any()
    for period in (8, 64):
        edge_row = gf.canny(np.uint8(100) * (x % period >= period // 2), method=method)[20]
        steps = np.arange(period // 2, 64, period // 2)
        assert (edge_row[steps - 1] | edge_row[steps]).all()
        assert edge_row.sum() <= 2 * len(steps)


def test_default_thresholds_are_the_same_on_both_devices(gpu):
    image = load_photographs()["camera"]
    for mask in (None, image > 20):
        np.testing.assert_array_equal(gf.canny(image, mask=mask, device=gpu), gf.canny(image, mask=mask, device="cpu"))


def test_omitted_threshold_is_derived_from_the_other(device):
    image = load_photographs()["coins"]
    np.testing.assert_array_equal(gf.canny(image, 60), run_opencv_canny(image, 60, 150))
    np.testing.assert_array_equal(gf.canny(image, high=150), run_opencv_canny(image, 60, 150))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.float32])
def test_masked_pixels_are_not_read(device, dtype):
    image = load_photographs()["coins"].astype(np.float32)
    valid = np.indices(image.shape).sum(axis=0) < 200
    mask = (valid * (-0.25 if dtype is np.float32 else 7)).astype(dtype)
    for sigma in (0, 1.5):
        edges = gf.canny(image, 40, 40, sigma=sigma, mask=mask)
        np.testing.assert_array_equal(gf.canny(np.where(valid, image, np.nan), 40, 40, sigma=sigma, mask=mask), edges)
        assert not edges[~ndimage.binary_erosion(valid, np.ones((3, 3)), border_value=True)].any()
        unaffected = ndimage.binary_erosion(valid, np.ones((19, 19)), border_value=True)
        assert compute_jaccard_index(edges[unaffected], gf.canny(image, 40, 40, sigma=sigma)[unaffected]) > 0.995


@pytest.mark.parametrize("options", [{}, {"method": "skimage"}, {"low": 50, "high": 150}], ids=str)
def test_batch_equals_individual_frames(device, rng, options):
    batch = data.astronaut()[:300, :200].reshape(2, 3, 50, 200, 3)[:, :2, :, ::-1]
    for mask in (None, rng.random((50, 200)) < 0.99, rng.random(batch.shape[:-1]) < 0.99):
        edges = gf.canny(batch, channel_axis=-1, mask=mask, **options)
        assert edges.any()
        for index in np.ndindex(2, 2):
            frame_mask = mask[index] if mask is not None and mask.ndim > 2 else mask
            np.testing.assert_array_equal(
                edges[index], gf.canny(batch[index], channel_axis=-1, mask=frame_mask, **options)
            )


def test_layouts_and_outputs(device):
    image = np.ascontiguousarray(load_photographs()["coins"])
    expected = run_opencv_canny(image, 50, 150)
    for array_like in (np.asfortranarray(image), image.astype(">u2"), image[::-1].copy()[::-1], image.tolist()):
        np.testing.assert_array_equal(gf.canny(array_like, 50, 150), expected)
    for output in (np.uint8, np.float32, np.empty(image.shape[::-1], bool).T, np.empty(image.shape, ">i2")[::-1]):
        np.testing.assert_array_equal(gf.canny(image, 50, 150, output=output), expected)
    assert gf.canny(image, 50, 150, output=image) is image
    np.testing.assert_array_equal(image, expected)
    for shape in [(0, 5), (5, 0), (0, 8, 8)]:
        assert gf.canny(np.zeros(shape), method="skimage").shape == shape
    assert gf.canny(np.zeros((5, 6, 3)), channel_axis=False).shape == (5, 6, 3)


def test_result_is_independent_of_thread_count():
    image, results = np.tile(data.camera(), (2, 2)), []
    for threads in (1, 3, 16):
        with gf.config(device="cpu", threads=threads):
            results.append([gf.canny(image), gf.canny(image, 0.5, 0.9, method="skimage", quantiles=True)])
    assert (np.array(results) == results[0]).all()


def test_tied_step_keeps_one_column(device):
    step = np.repeat(np.uint8([[0] * 4 + [100] * 4]), 8, axis=0)
    for image in (step, step[:, ::-1]):
        assert np.array_equal(np.argwhere(gf.canny(image, 50, 150)), [(y, 3) for y in range(8)])
    assert gf.canny(step, 50, 399).any()
    assert not gf.canny(step, 50, 400).any()


def test_weak_serpentine_edge_is_fully_linked(device):
    image = make_weak_edge_with_strong_end(make_serpentine(400, 300))
    for oriented in (image, np.ascontiguousarray(image.T)):
        edges = gf.canny(oriented, 50, 150)
        np.testing.assert_array_equal(edges, run_opencv_canny(oriented, 50, 150))
        assert edges.sum() > 0.99 * run_opencv_canny(oriented, 50, 50).sum() > 25000


@pytest.mark.parametrize("outlier", [np.nan, np.inf, -3e38])
@pytest.mark.parametrize("method", ["opencv", "skimage"])
def test_outlier_affects_only_its_neighborhood(device, outlier, method):
    clean = load_photographs()["coins"][:100, :150].astype(np.float32)
    image, unaffected = clean.copy(), np.ones(clean.shape, bool)
    image[50, 70], unaffected[44:57, 64:77] = outlier, False
    edges, expected = (gf.canny(x, 90, 90, method=method) for x in (image, clean))
    np.testing.assert_array_equal(edges[unaffected], expected[unaffected])
    assert (
        compute_jaccard_index(gf.canny(image, method=method)[unaffected], gf.canny(clean, method=method)[unaffected])
        > 0.7
    )


def test_concurrent_streams(gpu_library):
    cupy = gpu_library("cupy")
    frames = [np.tile(image, (3, 4)) for image in (data.camera(), data.coins())]
    on_gpu, streams = [cupy.asarray(f) for f in frames], [cupy.cuda.Stream(non_blocking=True) for _ in frames]
    cupy.cuda.Device().synchronize()
    results = []
    for index in range(40):
        with streams[index % 2]:
            results.append(gf.canny(on_gpu[index % 2], 20, 200))
    cupy.cuda.Device().synchronize()
    expected = [run_opencv_canny(frame, 20, 200) for frame in frames]
    for index, result in enumerate(results):
        assert np.array_equal(result.get(), expected[index % 2])


def test_batch_of_tensors(gpu_library):
    torch = gpu_library("torch")
    frames = data.camera().reshape(4, 128, 512)
    edges = gf.canny(torch.from_numpy(frames).cuda()[:, None, :, 1:], 50, 150)
    assert (edges.is_cuda, edges.dtype) == (True, torch.bool)
    np.testing.assert_array_equal(
        edges.cpu().numpy()[:, 0], [run_opencv_canny(frame[:, 1:], 50, 150) for frame in frames]
    )


@pytest.mark.large
def test_more_than_two_to_the_31_pixels(device):
    tile = np.pad(data.camera()[2:-2, 2:-2], 2)  # the zero border disconnects the tiles
    image = np.tile(tile, (92, 92))
    edges = gf.canny(image, 50, 150, output=image)
    np.testing.assert_array_equal(edges[-1024:, -1024:], run_opencv_canny(np.tile(tile, (2, 2)), 50, 150))


@pytest.mark.large
def test_run_count_exceeds_32_bits(gpu_library):
    cupy = gpu_library("cupy")
    tile = np.pad(data.camera(), 32)
    image = cupy.zeros((1 << 17, (1 << 16) + 1024), np.uint8)
    image[-576:, -576:] = cupy.asarray(tile)
    edges = gf.canny(image, 20, 200, output=image)
    np.testing.assert_array_equal(edges[-576:, -576:].get(), run_opencv_canny(tile, 20, 200))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"aperture": 4}, ValueError, "aperture must be 3, 5 or 7, got 4"),
        ({"aperture": 0}, ValueError, "aperture must be 3, 5 or 7, got 0"),
        ({"aperture": 3.5}, TypeError, "aperture must be an integer, got 3.5"),
        ({"low": np.nan, "high": 1}, ValueError, "low must be a number, got NaN"),
        ({"high": np.nan}, ValueError, "high must be a number, got NaN"),
        ({"low": "a"}, TypeError, "low must be a real number"),
        ({"low": 2, "high": 1, "method": "skimage"}, ValueError, "low must not exceed high, got low=2 and high=1"),
        ({"low": 0.5, "high": 2, "quantiles": True}, ValueError, "from 0 to 1 with quantiles=True, got 0.5 and 2"),
        ({"low": 0.5, "quantiles": True}, ValueError, "needs both low and high"),
        ({"mask": np.ones((8, 7), bool)}, ValueError, r"mask must have shape \(8, 9\), got \(8, 7\)"),
        ({"mask": np.ones((8, 9), complex)}, TypeError, "mask must be bool or real"),
        ({"sigma": -1}, ValueError, "sigma must be finite and not negative, got -1"),
        ({"sigma": np.nan}, ValueError, "sigma must be finite"),
        ({"method": "arm"}, ValueError, "method must be one of"),
        ({"norm": "max"}, ValueError, "norm must be one of"),
        ({"mode": "edge"}, ValueError, "mode must be one of"),
        ({"channel_axis": 0}, ValueError, "at least two axes besides any channel_axis"),
        ({"channel_axis": True}, TypeError, "channel_axis must be an integer, False or None"),
        ({"image": np.zeros((8, 9, 3)), "channel_axis": 3}, ValueError, "channel_axis: axis 3 is out of range"),
        ({"image": np.zeros((8, 9, 0)), "channel_axis": 2}, ValueError, "no channels"),
        ({"image": np.zeros((8, 9, 3))}, ValueError, r"shape \(8, 9, 3\), which looks like colour: pass channel_axis"),
        ({"image": np.zeros(9)}, ValueError, "at least two axes"),
        ({"image": np.zeros((8, 9), complex)}, TypeError, "image must be real, got complex128"),
        ({"image": np.zeros((9, 9))}, ValueError, r"output has shape \(8, 9\)"),
    ],
)
def test_invalid_arguments(device, options, error, message):
    output = np.full((8, 9), 7, np.uint8)
    with pytest.raises(error, match=message):
        gf.canny(**{"image": np.zeros((8, 9)), "output": output} | options)
    assert (output == 7).all()


def test_call_succeeds_after_memory_error(device):
    image = data.camera()
    for options in ({}, {"method": "skimage", "mask": image > 9, "low": 0.1, "high": 0.2, "quantiles": True}):
        for limit in (1000, 30_000):
            with gf.config(memory_limit=limit), pytest.raises(MemoryError, match="memory_limit"):
                gf.canny(image, **options)
    assert_equals_opencv(image[:64], 50, 150)
