"""A Dask input produces a lazy Dask result that equals the result for the in-memory array."""

from functools import partial

import numpy as np
import pytest
import skimage.data

import gofilters as gf
from support import MODES, generate_noise

da = pytest.importorskip("dask.array")

FILTERS = {
    "gaussian": lambda x, mode: gf.gaussian_filter(x, (2, 1), mode=mode, cval=0.5),
    "shifted mean": lambda x, mode: gf.uniform_filter(x, 6, origin=2, mode=mode),
    "longer than the axis": lambda x, mode: gf.gaussian_filter1d(x, 30, 0, mode=mode),
    "laplace": lambda x, mode: gf.gaussian_laplace(x, 1, mode=[mode, "reflect"]),
    "recursive": lambda x, mode: gf.recursive_gaussian(x, 1, mode=mode),
    "spline": lambda x, mode: gf.spline_filter(x, mode=mode),
    "variance": lambda x, mode: gf.local_stats(x, 5, mode=mode)[1],
    "threshold": lambda x, mode: gf.local_threshold(x, 7, method="niblack", mode=mode),
}
CHUNKS = [(31, 50), (3, 150), ((1, 58, 1), (149, 1))]


def check_and_compute(lazy, expected):
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    return lazy.compute(scheduler="synchronous")


@pytest.mark.parametrize("chunks", CHUNKS, ids=str)
@pytest.mark.parametrize("name", FILTERS)
def test_filters(rng, name, chunks):
    x = generate_noise(rng, (60, 150))
    lazy = da.from_array(x, chunks)
    for mode in MODES:
        expected, result = FILTERS[name](x, mode), FILTERS[name](lazy, mode)
        assert result.chunks == lazy.chunks
        np.testing.assert_allclose(check_and_compute(result, expected), expected, atol=1e-5)


@pytest.mark.parametrize("chunks", CHUNKS, ids=str)
@pytest.mark.parametrize("options", [{}, {"pad": True, "output": "u4"}, {"axes": 1, "output": "f4"}], ids=str)
def test_integral_image(rng, chunks, options):
    x = generate_noise(rng, (60, 150), np.uint8)
    expected = gf.integral_image(x, **options)
    np.testing.assert_array_equal(
        check_and_compute(gf.integral_image(da.from_array(x, chunks), **options), expected), expected
    )


@pytest.mark.parametrize("function", [gf.integral_image, lambda x: gf.gaussian_filter(x, 2)])
def test_empty_chunks_and_no_axes(rng, function):
    x = generate_noise(rng, (40, 50), "f8")
    lazy = da.from_array(x, ((0, 20, 0, 20), (50, 0)))
    for index in (np.s_[:], np.s_[:0], np.s_[3, 4]):
        expected = function(x[index])
        np.testing.assert_allclose(check_and_compute(function(lazy[index]), expected), expected, atol=1e-12)


@pytest.mark.parametrize("shape", [(0, 6, 3), (5, 0, 3)], ids=str)
@pytest.mark.parametrize(
    "function", [partial(gf.integral_image, pad=True, axes=0), partial(gf.canny, channel_axis=-1), gf.sobel]
)
def test_empty_input(function, shape):
    expected = function(np.ones(shape))
    np.testing.assert_array_equal(check_and_compute(function(da.ones(shape, chunks=2)), expected), expected)


def test_integral_image_overflow_across_chunks():
    with pytest.raises(ValueError, match="overflow"):
        gf.integral_image(da.full(8, 2**61, chunks=2)).compute()


@pytest.mark.parametrize("options", [{}, {"pad": True}, {"axes": ()}], ids=str)
def test_integral_image_overflow_of_output_dtype(options):
    x = da.full((3000, 3000), 255 if options != {"axes": ()} else 2**31, chunks=1000, dtype=np.int64)
    with pytest.raises(ValueError, match="overflow"):
        gf.integral_image(x, output=np.int32, **options).compute()
    small = gf.integral_image(da.ones((30, 30), chunks=7, dtype=np.int64), output=np.int32).compute()
    np.testing.assert_array_equal(small, np.outer(*[np.arange(1, 31, dtype=np.int32)] * 2), strict=True)


def test_arguments_are_copied_at_call_time(rng):
    x, sigma, size, low, mask = (
        generate_noise(rng, (60, 70)),
        [1.0, 2.0],
        np.array([3, 5]),
        np.array(0.5),
        np.ones((60, 70), bool),
    )
    calls = [
        lambda x: gf.gaussian_filter(x, sigma),
        lambda x: gf.local_stats(x, size)[0],
        lambda x: gf.canny(x, low, 4, mask=mask),
    ]
    pairs = [(call(da.from_array(x, 25)), call(x)) for call in calls]
    sigma[0], size[0], low[...], mask[:30] = 0.5, 1, 4, False
    for lazy, expected in pairs:
        np.testing.assert_allclose(check_and_compute(lazy, expected), expected, atol=1e-6)


@pytest.mark.parametrize("function", [gf.sobel, gf.integral_image, gf.canny, gf.image_gradient])
def test_masked_chunks_are_rejected(function):
    x = da.ones((40, 40), chunks=10)
    with pytest.raises(TypeError, match="is a masked array"):
        function(da.ma.masked_equal(x, 1))
    with pytest.raises(TypeError, match="is a masked array"):
        da.compute(function(x.map_blocks(np.ma.masked_equal, 1, meta=np.empty((0, 0)))))


def test_canny():
    frames = np.stack([skimage.data.astronaut()[i : i + 100, :120] for i in (0, 100, 200)])
    mask = np.tri(100, 120, 30, bool)
    for x, options in ((frames, {"channel_axis": -1}), (frames[..., 0], {"mask": mask, "sigma": 1})):
        expected = gf.canny(x, **options)
        np.testing.assert_array_equal(
            check_and_compute(gf.canny(da.from_array(x, (2, 40, 40, 2)[: x.ndim]), **options), expected), expected
        )


@pytest.mark.parametrize("channel_axis", range(4))
def test_canny_with_any_channel_axis_and_a_lazy_mask(rng, channel_axis):
    x, mask = np.moveaxis(generate_noise(rng, (5, 30, 40, 3)), -1, channel_axis), rng.random((5, 30, 40)) < 0.99
    expected = gf.canny(x, 1, 4, mask=mask, channel_axis=channel_axis, output="u1")
    lazy = gf.canny(da.from_array(x, 2), 1, 4, mask=da.from_array(mask, 11), channel_axis=channel_axis, output="u1")
    assert expected.any()
    assert lazy.chunksize == (2, 2, 2)
    np.testing.assert_array_equal(check_and_compute(lazy, expected), expected)


def test_canny_reads_zarr_mask_lazily(rng):
    x, mask = generate_noise(rng, (3, 60, 70)), np.tri(60, 70, 20, bool)
    zarr_mask = pytest.importorskip("zarr").zeros(mask.shape, dtype=bool)
    lazy = gf.canny(da.from_array(x, 25), 0.5, 1, mask=zarr_mask)
    zarr_mask[...] = mask
    expected = gf.canny(x, 0.5, 1, mask=mask)
    assert expected.any()
    np.testing.assert_array_equal(check_and_compute(lazy, expected), expected)


def test_canny_with_cupy_mask(gpu_library, rng):
    cupy = gpu_library("cupy")
    x, mask = cupy.asarray(generate_noise(rng, (3, 60, 70))), cupy.tri(60, 70, 20, bool)
    lazy, expected = gf.canny(da.from_array(x, 25), 0.5, 1, mask=mask), gf.canny(x, 0.5, 1, mask=mask)
    mask[...] = False
    assert expected.any()
    np.testing.assert_array_equal(check_and_compute(lazy, expected).get(), expected.get())


def test_evaluation_is_lazy_and_validation_is_eager():
    def fail(block):
        raise AssertionError("computed")

    x = da.ones((40, 40), chunks=10).map_blocks(fail, meta=np.empty((0, 0)))
    assert gf.canny(gf.integral_image(gf.sobel(x))).shape == x.shape
    with pytest.raises(ValueError, match="sigma"):
        gf.gaussian_filter(x, -1)
    with pytest.raises(ValueError, match="aperture"):
        gf.canny(x, aperture=4)
    with pytest.raises(TypeError, match="output must be a dtype"):
        gf.sobel(x, output=np.empty(x.shape))
    with pytest.raises(ValueError, match="unknown shape"):
        gf.sobel(x[x > 0])


def test_distributed_cluster(device, rng):
    distributed = pytest.importorskip("distributed")
    x = generate_noise(rng, (40, 90, 90), np.uint16)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster):
        smoothed = gf.gaussian_filter(da.from_array(x, 30), 2, output="f4", device=device)
        results = da.compute(smoothed, gf.integral_image(da.from_array(x, 30)))
    np.testing.assert_allclose(results[0], gf.gaussian_filter(x, 2, output="f4"), rtol=1e-5)
    np.testing.assert_array_equal(results[1], gf.integral_image(x))
