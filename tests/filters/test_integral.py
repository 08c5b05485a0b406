"""Summed-area tables, local statistics and local thresholds."""

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from skimage import data, filters, transform

import gofilters as gf
from support import MODES, REAL_DTYPES, assert_accurate, generate_noise, to_double

pytestmark = pytest.mark.usefixtures("device")


def compute_reference_integral(x, axes=None):
    x = x.astype(np.int64) if x.dtype.kind in "biu" else to_double(x)
    for axis in range(x.ndim) if axes is None else axes:
        x = x.cumsum(axis)
    return x


def extract_windows(x, size):
    padded = np.pad(to_double(x), size // 2, "symmetric")
    return sliding_window_view(padded, (size,) * x.ndim).reshape(*x.shape, -1)


@pytest.mark.parametrize("dtype", [*REAL_DTYPES, np.dtype("c8")], ids=str)
def test_integral_image_of_every_dtype(rng, dtype):
    x = generate_noise(rng, (3, 40, 131), dtype)
    if dtype.kind in "iu" and dtype.itemsize == 8:
        x >>= 15  # the sums still exceed the precision of float64
    result, expected = gf.integral_image(x), compute_reference_integral(x)
    assert result.dtype == expected.dtype
    if dtype.kind in "biu":
        np.testing.assert_array_equal(result, expected)
    else:
        np.testing.assert_allclose(result, expected, rtol=0, atol=1e-11)


def test_sizes_on_and_off_block_boundaries(rng):
    sides = [1, 2, *(edge + step for edge in (8, 24, 32, 128, 512) for step in (-1, 0, 1))]
    for shape in [*zip(sides, rng.permutation(sides), strict=True), (4097, 3), (2, 140_000), (513, 1025)]:
        x = generate_noise(rng, shape, np.uint8)
        np.testing.assert_array_equal(gf.integral_image(x), transform.integral_image(x))
        np.testing.assert_array_equal(gf.integral_image(x, pad=True, output=np.int32), cv2.integral(x))


@pytest.mark.parametrize("axes", [(), (0,), (1,), (2,), (0, 1), (2, 0), (-1, -2)])
def test_integral_image_along_selected_axes(rng, axes):
    x = generate_noise(rng, (300, 33, 30), np.int16)[::-1]
    np.testing.assert_array_equal(gf.integral_image(x, axes=axes), compute_reference_integral(x, axes))
    widths = [(int(axis in axes or axis - 3 in axes), 0) for axis in range(3)]
    np.testing.assert_array_equal(
        gf.integral_image(x, axes=axes, pad=True), np.pad(compute_reference_integral(x, axes), widths)
    )


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_batch_of_large_tables(rng, threads):
    x = generate_noise(rng, (3, 800, 700), np.uint8)
    expected = compute_reference_integral(x, (1, 2))
    with gf.config(threads=threads):
        np.testing.assert_array_equal(gf.integral_image(x, axes=(1, 2), pad=True)[:, 1:, 1:], expected)
        y = x.astype(np.int64)
        np.testing.assert_array_equal(gf.integral_image(y, axes=(1, 2), output=y), expected)


def test_table_in_place_empty_and_narrow(rng):
    x = generate_noise(rng, (70, 300), np.float64)
    expected = compute_reference_integral(x)
    np.testing.assert_allclose(gf.integral_image(x, output=x), expected, rtol=0, atol=1e-11)
    np.testing.assert_array_equal(gf.integral_image(np.empty((0, 3)), pad=True), np.zeros((1, 4)))
    assert gf.integral_image(5) == 5
    small = generate_noise(rng, (10, 25), np.int8)
    np.testing.assert_array_equal(gf.integral_image(small, output=np.int16), compute_reference_integral(small))


def test_float32_table_is_rounded_once(rng):
    x = 1 + generate_noise(rng, (700, 900))
    np.testing.assert_allclose(gf.integral_image(x, output=np.float32), compute_reference_integral(x), rtol=6e-8)


def test_inf_propagates_only_to_sums_that_include_it(rng):
    x = generate_noise(rng, (70, 300))
    x[40, 141] = np.inf
    np.testing.assert_allclose(gf.integral_image(x), compute_reference_integral(x), atol=1e-9)


def test_table_overflow():
    x = np.full((2160, 4096), 255, np.uint8)
    assert gf.integral_image(x, output=np.uint32)[-1, -1] == 2_256_076_800
    with pytest.raises(ValueError, match=r"output of int32 could overflow.*2256076800"):
        gf.integral_image(x, output=np.int32)


def test_wide_integers_are_checked_by_value():
    large, output = 2**62 + 1, np.full(3, 7)
    np.testing.assert_array_equal(gf.integral_image([large, -large, large]), [large, 0, large])
    np.testing.assert_array_equal(gf.integral_image([100, 27, -255], output=np.int8), [100, 127, -128])
    for x in ([large, large, 0], [-large, -large, large], np.array([2**63, 0, 0], np.uint64)):
        with pytest.raises(ValueError, match="output of int64 would overflow"):
            gf.integral_image(x, output=output)
    assert (output == 7).all()
    with pytest.raises(ValueError, match="output of int8 would overflow"):
        gf.integral_image([100, 28], output=np.int8)


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(("shape", "dtype"), [((50,), "f4"), ((30, 40), "u1"), ((5, 6, 7), "i4"), ((6, 7), "c8")])
def test_box_sum_equals_slicing(rng, shape, dtype, padded):
    x = generate_noise(rng, shape, dtype)
    start, stop = np.sort(rng.integers(0, np.add(shape, 1), (2, 300, len(shape))), 0)
    expected = [to_double(x)[tuple(map(slice, *box))].sum() for box in zip(start, stop, strict=True)]
    table = gf.integral_image(x, pad=padded)
    result = gf.box_sum(table, start, stop.astype(np.uint8), padded=padded)
    assert result.dtype == table.dtype
    np.testing.assert_allclose(result, expected, rtol=0, atol=1e-12)


def test_box_sum_with_empty_inputs():
    assert gf.box_sum(np.ones((3, 3)), np.empty((0, 2), int), np.empty((0, 2), int)).shape == (0,)
    assert gf.box_sum(np.ones((0, 3)), [[0, 0]], [[0, 2]]).tolist() == [0]


def test_box_sum_with_the_table_on_the_gpu(gpu):
    table = gf.integral_image(gf.to_device(np.arange(12, dtype=np.uint8).reshape(3, 4)))
    assert gf.box_sum(table, [[1, 1]], gf.to_device(np.array([[3, 3]]))).get().tolist() == [30]
    with pytest.raises(ValueError, match=r"got \(1, 1\) and \(3, 5\)"):
        gf.box_sum(table, [[1, 1]], gf.to_device(np.array([[3, 5]])))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("shape", "size"), [((9000,), 31), ((150, 260), (4, 15)), ((3, 16, 16), 9), ((90, 70, 3), (7, 7, 1))]
)
def test_local_stats_equal_scipy(rng, shape, size, mode):
    x = generate_noise(rng, shape, np.float64)
    mean, variance = gf.local_stats(x, size, mode=mode, cval=0.5)
    expected = ndimage.uniform_filter(x, size, mode=mode, cval=0.5)
    assert_accurate(mean, expected, x)
    assert_accurate(variance, ndimage.uniform_filter(x * x, size, mode=mode, cval=0.25) - expected**2, x)


@pytest.mark.parametrize(("dtype", "offset"), [(np.float32, 3e4), (np.uint16, 6e4), (np.float64, 1e9)])
def test_variance_is_accurate_with_large_offset(rng, dtype, offset):
    x = (offset + rng.normal(0, 2, (60, 70))).astype(dtype)
    np.testing.assert_allclose(gf.local_stats(x, 15)[1], extract_windows(x, 15).var(-1), rtol=1e-6)


@pytest.mark.parametrize("outlier", [np.nan, np.inf, 1e30])
def test_outlier_affects_only_its_windows(outlier):
    x = np.full((100, 100), 0.1)
    x[10, 10] = outlier
    mean, variance = gf.local_stats(x, 9)
    assert (mean != 0.1).sum() == (variance != 0).sum() == 81


@pytest.mark.parametrize("image", [data.page(), data.camera() / 255, data.coins().astype(np.uint16) * 257])
@pytest.mark.parametrize("size", [15, (3, 51)])
def test_thresholds_equal_scikit_image(image, size):
    for options, threshold in (
        ({}, filters.threshold_sauvola(image, size)),
        ({"k": 0.4, "r": 90}, filters.threshold_sauvola(image, size, 0.4, 90)),
        ({"method": "niblack"}, filters.threshold_niblack(image, size)),
        ({"method": "mean", "offset": 0.01}, filters.threshold_local(to_double(image), size, "mean", 0.01, "mirror")),
    ):
        is_unambiguous = np.abs(image - threshold) > 1e-6  # the others depend on rounding
        assert is_unambiguous.mean() > 0.99
        np.testing.assert_array_equal(
            gf.local_threshold(image, size, **options)[is_unambiguous], (image > threshold)[is_unambiguous]
        )


def test_ties_are_not_above_the_threshold(rng):
    x = rng.integers(0, 3, (80, 90), np.uint8)
    result = gf.local_threshold(x, 7, method="mean", mode="reflect")
    np.testing.assert_array_equal(result, 49 * to_double(x) > extract_windows(x, 7).sum(-1))


def test_result_is_bitwise_identical_for_any_thread_count(rng):
    x = generate_noise(rng, (1100, 1000))
    results = []
    for threads in (1, 5):
        with gf.config(threads=threads):
            results.append([gf.integral_image(x), gf.integral_image(x.ravel()).reshape(x.shape), *gf.local_stats(x, 9)])
    np.testing.assert_array_equal(*results)
    assert_accurate(results[0][2], ndimage.uniform_filter(to_double(x), 9), x)


ONES = np.ones((4, 5))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gf.integral_image(ONES, output=np.int64), TypeError, "output cannot be int64"),
        (lambda: gf.integral_image(ONES, pad=True, output=ONES.copy()), ValueError, r"shape \(5, 6\)"),
        (lambda: gf.integral_image(ONES, pad="yes"), TypeError, "pad"),
        (lambda: gf.integral_image(ONES, pad=True, axes=2), ValueError, "axis 2"),
        (lambda: gf.integral_image(np.ones(3, np.int8), output=np.uint32), ValueError, "could overflow"),
        (lambda: gf.box_sum(ONES, [[0, 0], [0, 0]], [[4, 5], [4, 6]]), ValueError, r"box 1 .*\(4, 5\).*\(4, 6\)"),
        (lambda: gf.box_sum(ONES, [[0, 0]], [[4, 5]], padded=True), ValueError, r"box 0 .*\(3, 4\)"),
        (lambda: gf.box_sum(ONES, [[-1, 0]], [[1, 1]]), ValueError, r"\(-1, 0\)"),
        (lambda: gf.box_sum(ONES, [[2, 0]], [[1, 1]]), ValueError, "reversed"),
        (lambda: gf.box_sum(ONES, [0, 0], [1, 1]), ValueError, r"start must have shape \(n, 2\)"),
        (lambda: gf.box_sum(ONES, [[0, 0]], [[1.5, 1]]), TypeError, "stop must hold integers"),
        (lambda: gf.box_sum(ONES, [[0, 0]], [[1, 1], [2, 2]]), ValueError, "stop has 2"),
        (lambda: gf.local_stats(ONES, -3), ValueError, "size.*-3"),
        (lambda: gf.local_stats(ONES * 1j, 3), TypeError, "must be real"),
        (lambda: gf.local_threshold(ONES, 3, method="otsu"), ValueError, "method.*otsu"),
        (lambda: gf.local_threshold(ONES, 3, r=0), ValueError, "r must be"),
        (lambda: gf.local_threshold(ONES, 3, k=np.nan), ValueError, "k and offset"),
        (lambda: gf.local_threshold(ONES, 3, method="mean", k=1), ValueError, "k does not apply"),
        (lambda: gf.local_threshold(255 * ONES, 3), ValueError, "255: pass r"),
        (lambda: gf.local_threshold(ONES.astype(np.int32), 3), ValueError, "int32: pass r"),
    ],
)
def test_invalid_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.large
def test_more_than_two_billion_samples(rng):
    image = generate_noise(rng, (768, 768), np.uint8)
    volume = np.tile(image, (3700, 1, 1))
    np.testing.assert_array_equal(gf.local_threshold(volume, (1, 1, 9))[-1], gf.local_threshold(image, (1, 9)))
    np.testing.assert_array_equal(
        gf.integral_image(volume, axes=(1, 2), output=np.uint32)[-1], compute_reference_integral(image)
    )
