"""Arrays in GPU memory."""

import gc
import pickle

import numpy as np
import pytest

import gofilters as gf
from support import generate_noise


@pytest.fixture
def x(rng):
    return generate_noise(rng, (300, 401))


@pytest.fixture
def expected(gpu, x):
    return gf.gaussian_filter(x, 2, device=gpu)


def test_chained_device_arrays(x, expected):
    result = gf.sobel(gf.gaussian_filter(gf.to_device(x), 2))
    assert (type(result), result.device, result.shape, result.dtype) == (gf.DeviceArray, "cuda:0", x.shape, x.dtype)
    np.testing.assert_array_equal(result.get(), gf.sobel(expected, device="cuda"))


def test_device_array_in_place(x, expected):
    on_gpu = gf.to_device(x)
    assert gf.gaussian_filter(on_gpu, 2, output=on_gpu) is on_gpu
    np.testing.assert_array_equal(on_gpu, expected)


@pytest.mark.parametrize("shape", [(), (0, 3), (1500, 1001)], ids=str)
def test_upload_download_round_trip(gpu, rng, shape):
    x = generate_noise(rng, shape, np.complex64)
    for source in (x, x.T, x.astype(">c8"), gf.to_device(x), pickle.loads(pickle.dumps(gf.to_device(x)))):
        np.testing.assert_array_equal(gf.to_device(source).get(), np.asarray(source))


def test_gpu_array_filtered_on_cpu(gpu, x):
    result = gf.gaussian_filter(gf.to_device(x), 2, device="cpu")
    assert result.device == "cuda:0"
    np.testing.assert_array_equal(result.get(), gf.gaussian_filter(x, 2, device="cpu"))


def test_output_on_another_device(gpu, x):
    host, on_gpu = x.copy(), gf.to_device(x)
    with pytest.raises(ValueError, match="output is on cpu, but the input is on cuda:0"):
        gf.sobel(on_gpu, output=host)
    with pytest.raises(ValueError, match="output is on cuda:0, but the input is on cpu"):
        gf.sobel(host, output=on_gpu)
    np.testing.assert_array_equal(host, x)
    np.testing.assert_array_equal(on_gpu, x)


def test_gpu_memory_error(gpu, x, expected):
    with pytest.raises(MemoryError, match="cannot allocate"):
        gf.to_device(np.broadcast_to(x[0, 0], (1 << 20, 1 << 20)))
    np.testing.assert_array_equal(gf.gaussian_filter(gf.to_device(x), 2), expected)


class CudaArrayInterfaceWrapper:
    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


class DLPackWrapper:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("protocol", [CudaArrayInterfaceWrapper, DLPackWrapper])
def test_array_exchange_protocols(x, expected, protocol):
    result = gf.gaussian_filter(protocol(gf.to_device(x)), 2)
    np.testing.assert_array_equal(result.get(), expected)


def test_cupy(gpu_library, x, expected):
    cupy = gpu_library("cupy")
    on_gpu = cupy.asarray(x)
    for view in (on_gpu, cupy.asfortranarray(on_gpu), on_gpu[::-1].copy()[::-1], on_gpu.repeat(2, 1)[:, ::2]):
        result = gf.gaussian_filter(view, 2)
        assert isinstance(result, cupy.ndarray)
        np.testing.assert_array_equal(result.get(), expected)
        for protocol in (CudaArrayInterfaceWrapper, DLPackWrapper):
            np.testing.assert_array_equal(gf.gaussian_filter(protocol(view), 2).get(), expected)
    gf.gaussian_filter(on_gpu, 2, output=on_gpu[::-1, ::-1])
    np.testing.assert_array_equal(on_gpu.get()[::-1, ::-1], expected)


def test_views_with_too_many_strides_for_kernel(gpu_library, rng):
    cupy = gpu_library("cupy")
    x = generate_noise(rng, (9, 20, 30, 40))
    crop = np.s_[1:, 2:, 3:, 4:]
    output = cupy.zeros(x.shape, x.dtype)
    gf.gaussian_laplace(cupy.asarray(x)[crop], 1, axes=(0, 1), output=output[crop])
    np.testing.assert_array_equal(output[crop].get(), gf.gaussian_laplace(x[crop], 1, axes=(0, 1), device="cuda"))
    assert not output[0].any()


def test_torch(gpu_library, x, expected):
    torch = gpu_library("torch")
    on_gpu = torch.from_numpy(x).cuda()
    for view in (on_gpu, on_gpu.T.contiguous().T):
        result = gf.gaussian_filter(view, 2, device=view.device)
        assert result.device == on_gpu.device
        np.testing.assert_array_equal(result.cpu().numpy(), expected)


def test_jax(gpu_library, x, expected):
    jax = gpu_library("jax")
    on_gpu = jax.device_put(x, jax.devices("gpu")[0])
    result = gf.gaussian_filter(on_gpu, 2)
    assert isinstance(result, jax.Array)
    assert result.device == on_gpu.device
    np.testing.assert_array_equal(result, expected)


def test_exported_memory_outlives_the_device_array(gpu_library, x, expected):
    cupy, torch = gpu_library("cupy"), gpu_library("torch")
    shared = [
        import_array(gf.gaussian_filter(gf.to_device(x), 2))
        for import_array in (cupy.asarray, cupy.from_dlpack, torch.from_dlpack)
    ]
    gc.collect()
    later_allocations = [gf.to_device(np.zeros_like(x)) for _ in range(8)]
    for array in shared:
        np.testing.assert_array_equal(array.tolist(), expected)
    assert not later_allocations[-1].get().any()


def test_dlpack_copies(gpu_library, x):
    cupy, torch = gpu_library("cupy"), gpu_library("torch")
    on_gpu = gf.to_device(x)
    for options in ({}, {"copy": True}):
        np.testing.assert_array_equal(np.from_dlpack(on_gpu, device="cpu", **options), x, strict=True)
    for library in (cupy, torch):
        duplicate = library.from_dlpack(on_gpu, copy=True)
        np.testing.assert_array_equal(duplicate.tolist(), x)
        duplicate[...] = 0
    np.testing.assert_array_equal(on_gpu, x)
    with pytest.raises(BufferError, match="copy=False"):
        np.from_dlpack(on_gpu, device="cpu", copy=False)


def test_null_address_is_rejected(x, expected):
    null = CudaArrayInterfaceWrapper(gf.to_device(x))
    null.__cuda_array_interface__["data"] = (0, False)
    with pytest.raises(TypeError, match=r"input .* null data pointer"):
        gf.sobel(null)
    np.testing.assert_array_equal(gf.gaussian_filter(gf.to_device(x), 2), expected)


def test_work_is_ordered_on_current_torch_stream(gpu_library, x, expected):
    torch = gpu_library("torch")
    source = torch.from_numpy(x).cuda()
    gf.gaussian_filter(source, 2)
    delayed = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        delayed.copy_(source)
        np.testing.assert_array_equal(gf.gaussian_filter(delayed, 2).cpu().numpy(), expected)


def test_concurrent_streams_match_serial_results(gpu_library, rng):
    cupy = gpu_library("cupy")
    frames = [cupy.asarray(generate_noise(rng, (40, 300, 300))) for _ in range(2)]

    def apply_filters(frame):
        for _ in range(5):
            frame = gf.uniform_filter(gf.gaussian_filter(frame, (2, 20, 2)), 70)
        return frame

    serial = [apply_filters(frame).get() for frame in frames]
    streams, results = [cupy.cuda.Stream(non_blocking=True) for _ in frames], []
    for stream, frame in zip(streams, frames, strict=True):
        with stream:
            results.append(apply_filters(frame))
    cupy.cuda.runtime.deviceSynchronize()
    for result, reference in zip(results, serial, strict=True):
        np.testing.assert_array_equal(result.get(), reference)
