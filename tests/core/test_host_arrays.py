"""Host arrays of any layout and library produce the same result as a contiguous, native-endian copy."""

import array

import numpy as np
import PIL.Image
import pytest
from scipy import ndimage

import gofilters as gf
from support import assert_accurate, generate_noise, to_double

pytestmark = pytest.mark.usefixtures("device")


def make_unaligned(x):
    records = np.zeros(x.shape, [("pad", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


def make_read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


LAYOUTS = {
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder()),
    "reversed rows": lambda x: x[::-1].copy()[::-1],
    "reversed columns": lambda x: x[..., ::-1].copy()[..., ::-1],
    "column-major": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 3, -1)[..., ::3],
    "cropped": lambda x: np.pad(x, 2)[(slice(2, -2),) * x.ndim],
    "unaligned": make_unaligned,
}


@pytest.mark.parametrize("layout", [*LAYOUTS, "read-only"])
@pytest.mark.parametrize("shape", [(410, 530), (30, 41, 150), (90, 101, 3)], ids=str)
def test_result_is_bitwise_identical_for_any_layout(rng, shape, layout):
    x = generate_noise(rng, shape, np.uint16)
    view = LAYOUTS.get(layout, make_read_only)(x)
    for function, width in ((gf.gaussian_filter, 2), (gf.uniform_filter, 19)):
        result = function(view, width)
        np.testing.assert_array_equal(result, function(x, width), strict=True)
        assert result.flags.c_contiguous
    np.testing.assert_array_equal(view, x)


ORDER_SENSITIVE_CASES = {
    "colour integral image": ((64, 50, 3), lambda x: gf.integral_image(x, axes=(0, 1))),
    "padded colour integral image": ((64, 50, 3), lambda x: gf.integral_image(x, axes=(0, 1), pad=True)),
    "mean before two short axes": ((200, 3, 2), lambda x: gf.uniform_filter1d(x, 17, axis=0)),
    "batch of small images": ((300, 9, 8), lambda x: gf.gaussian_laplace(x, 1, axes=(1, 2))),
    "variance with a remainder of two lanes": ((39, 5, 130), lambda x: gf.local_stats(x, 31, axes=0)[1]),
    "encoding": ((7, 90, 130), lambda x: gf.holography.encode(x, "real")),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("case", ORDER_SENSITIVE_CASES)
def test_summation_order_is_independent_of_layout(rng, case, layout):
    shape, function = ORDER_SENSITIVE_CASES[case]
    x = generate_noise(rng, shape, np.float64)
    np.testing.assert_array_equal(function(LAYOUTS[layout](x)), function(x))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_output_of_any_layout(rng, layout):
    x = generate_noise(rng, (20, 41, 50))
    output = LAYOUTS[layout](np.zeros_like(x))
    assert gf.gaussian_filter(x, 2, output=output) is output
    np.testing.assert_array_equal(output, gf.gaussian_filter(x, 2))


@pytest.mark.parametrize("call", [gf.laplace, gf.sobel, lambda x, **k: gf.gaussian_filter(x, 0, **k)])
@pytest.mark.parametrize("target", [np.s_[:-7], np.s_[7:], np.s_[:6:-1]], ids=["same", "shifted", "reversed"])
def test_output_may_overlap_the_input(rng, call, target):
    memory = generate_noise(rng, (307, 300))
    expected = call(memory[:-7].copy())
    np.testing.assert_array_equal(call(memory[:-7], output=memory[target]), expected)


def test_broadcast_input(rng):
    x = np.broadcast_to(generate_noise(rng, 50), (40, 50))
    np.testing.assert_array_equal(gf.gaussian_filter(x, 2), gf.gaussian_filter(x.copy(), 2))


def test_memory_maps(rng, tmp_path):
    x = generate_noise(rng, (40, 50))
    np.save(tmp_path / "in.npy", x)
    output = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", x.dtype, x.shape)
    gf.gaussian_filter(np.load(tmp_path / "in.npy", mmap_mode="r"), 2, output=output).flush()
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), gf.gaussian_filter(x, 2))


@pytest.mark.parametrize("shape", [(0,), (0, 5), (4, 0, 3), ()], ids=str)
def test_empty_and_zero_dimensional(shape):
    x = np.full(shape, 3, np.float32)
    for result in (gf.gaussian_filter(x, 2), gf.uniform_filter(x, 30), gf.discrete_gaussian(x, 2)):
        np.testing.assert_array_equal(result, x, strict=True)


def test_many_dimensions(rng):
    x = generate_noise(rng, (2, 3, 1, 2, 2, 3, 2, 1, 2, 3, 2)).transpose(rng.permutation(11))
    assert_accurate(gf.gaussian_filter(x, 1), ndimage.gaussian_filter(to_double(x), 1), x)


def test_lists_buffers_and_images(rng):
    x = generate_noise(rng, (20, 30), np.uint8)
    expected = gf.gaussian_filter(x, 1)
    for array_like in (PIL.Image.fromarray(x), memoryview(x), list(x)):
        np.testing.assert_array_equal(gf.gaussian_filter(array_like, 1), expected, strict=True)
    np.testing.assert_array_equal(gf.gaussian_filter(x.tolist(), 1), gf.gaussian_filter(x.astype(int), 1))
    np.testing.assert_array_equal(gf.gaussian_filter(array.array("B", x[0]), 1), gf.gaussian_filter(x[0], 1))


def test_simpleitk_image(rng):
    x = generate_noise(rng, (5, 20, 30), np.int16)
    image = pytest.importorskip("SimpleITK").GetImageFromArray(x)
    np.testing.assert_array_equal(gf.gaussian_filter(image, 1), gf.gaussian_filter(x, 1), strict=True)


def test_numpy_scalars_and_other_sequences_as_arguments(rng):
    x = generate_noise(rng, (20, 30))
    expected = gf.gaussian_filter(x, [1.0, 2.0], axes=[0, 1], mode="wrap")
    for sigma in (np.array([1, 2]), (np.float32(1), np.int64(2)), range(1, 3), np.array([1, 2], np.longdouble)):
        np.testing.assert_array_equal(gf.gaussian_filter(x, sigma, axes=range(2), mode=np.str_("wrap")), expected)


@pytest.mark.parametrize("output", [np.float64, "float64", float, np.dtype(">f8")], ids=str)
def test_output_dtype(rng, output):
    x = generate_noise(rng, (20, 30), np.uint8)
    result = gf.gaussian_filter(x, 1, output=output)
    assert result.dtype == np.float64
    assert_accurate(result, ndimage.gaussian_filter(to_double(x), 1), x)


def test_torch_tensors_on_the_host(rng):
    torch = pytest.importorskip("torch")
    x = generate_noise(rng, (30, 40), np.complex64)
    result = gf.gaussian_filter(torch.from_numpy(x).T.conj(), 2)
    assert isinstance(result, torch.Tensor)
    np.testing.assert_array_equal(result.numpy(), gf.gaussian_filter(x.T.conj(), 2))
    assert gf.sobel(torch.ones(4, 4), output=torch.int16).dtype == torch.int16
    with pytest.raises(ValueError, match="requires gradients"):
        gf.sobel(torch.ones(4, 4, requires_grad=True))
    with pytest.raises(TypeError, match="bfloat16"):
        gf.sobel(torch.ones(4, 4, dtype=torch.bfloat16))
    with pytest.raises(TypeError, match="sparse"):
        gf.sobel(torch.ones(4, 4).to_sparse())


def test_autograd_detects_overwritten_tensor():
    torch = pytest.importorskip("torch")
    saved = torch.rand(8, 8)
    loss = (torch.ones(8, 8, requires_grad=True) * saved).sum()
    gf.sobel(saved, output=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_jax_arrays_on_the_host(rng):
    jax = pytest.importorskip("jax")
    x = generate_noise(rng, (30, 40), np.int32)
    on_host = jax.device_put(x, jax.devices("cpu")[0])
    result = gf.gaussian_filter(on_host, 2)
    assert isinstance(result, jax.Array)
    assert result.device == on_host.device
    np.testing.assert_array_equal(result, gf.gaussian_filter(x, 2))
    with pytest.raises(TypeError, match="JAX would narrow"):
        gf.sobel(on_host)
    with pytest.raises(ValueError, match="read-only"):
        gf.sobel(on_host, output=on_host)
    with pytest.raises(TypeError, match="traced"):
        jax.jit(gf.sobel)(on_host)
