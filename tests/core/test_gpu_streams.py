"""Per-thread default streams, and capture in CUDA graphs."""

import gc

import numpy as np
import pytest
from scipy import signal

import gofilters as gf
from support import assert_accurate, generate_noise, run_python

OPTICS = {"wavelength": 5e-7, "pitch": 8e-6}


@pytest.mark.parametrize("settings", [{}, {"memory_limit": "3MB"}, {"device": "cpu"}], ids=str)
def test_per_thread_default_stream(gpu_library, rng, settings):
    cupy, x = gpu_library("cupy"), generate_noise(rng, (3000, 3000))
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin() { for (long start = clock64(); clock64() - start < 50000000;); }', "spin"
    )
    expected, source = gf.gaussian_filter(x, 2, device="cpu"), cupy.asarray(x)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream.ptds, gf.config(**settings):
        for _ in range(5):
            delayed, output = cupy.zeros_like(source), cupy.zeros_like(source)
            spin((1,), (1,), ())
            delayed += source
            assert_accurate(gf.gaussian_filter(delayed, 2, output=output).get(), expected, x)


def capture_graph(torch, graph):
    """Return a capture that neither JAX's background threads nor the collection of an earlier graph can invalidate."""
    gc.collect()
    return torch.cuda.graph(graph, capture_error_mode="thread_local")


CAPTURABLE = {
    "long kernel": lambda x, k: gf.gaussian_filter1d(x, 300 + k, mode="nearest"),
    "gaussian": lambda x, k: gf.gaussian_laplace(x, 2 + k / 100),
    "high order": lambda x, k: gf.recursive_filter(x, signal.butter(24, 0.5 + k / 100, output="sos")),
    "integral image": lambda x, k: gf.integral_image(x, pad=True),
    "canny": lambda x, k: gf.canny(x, 0.1, 0.3, method="skimage", cval=k / 10),
    "lookup table": lambda x, k: gf.holography.to_slm(x, lut=np.roll(np.arange(256), k)),
    "fused transforms": lambda x, k: gf.holography.propagate(x, 0.01 + k, **OPTICS),
    "stack": lambda x, k: gf.holography.propagate(x[:256, :256], np.linspace(0.01, 0.02 + k, 200), **OPTICS),
    "cuFFT": lambda x, k: gf.holography.propagate(x[:7, : 11 + k], 0.01, pad=False, **OPTICS),
}


@pytest.mark.parametrize("limit", [None, "1GB"])
@pytest.mark.parametrize("name", CAPTURABLE)
def test_graph_replays_after_other_calls(gpu_library, rng, name, limit):
    torch, call = gpu_library("torch"), CAPTURABLE[name]
    x, graph = torch.from_numpy(generate_noise(rng, (300, 2600))).cuda(), torch.cuda.CUDAGraph()
    with gf.config(memory_limit=limit), capture_graph(torch, graph):
        result = call(x, 0)
    for variation in range(1, 20):
        call(x, variation)
        gc.collect(0)
    gf.free_memory()
    for _ in range(2):
        x.copy_(torch.from_numpy(generate_noise(rng, x.shape)))
        graph.replay()
        assert torch.equal(result, call(x, 0))


def test_first_call_can_be_captured(gpu_library, tmp_path):
    gpu_library("cupy")
    program = """
        import cupy, gofilters as gf
        x = cupy.random.rand(400, 64, 64, dtype="f4")
        def run_calls():
            small = gf.holography.propagate(x[0, :7, :11], 0.01, wavelength=5e-7, pitch=8e-6, pad=False)
            with gf.config(memory_limit="4MB"):
                return small, gf.gaussian_filter(x, 1)
        cupy.cuda.runtime.deviceSynchronize()
        with cupy.cuda.Stream(non_blocking=True) as stream:
            cupy.empty(1 << 25)  # CuPy cannot grow its pool during the capture
            stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
            results = run_calls()
            stream.end_capture().launch()
            print([bool((result == expected).all()) for result, expected in zip(results, run_calls())])
    """
    assert run_python(program, GOFILTERS_CACHE_DIR=str(tmp_path)) == "[True, True]\n"


@pytest.mark.parametrize(
    "call",
    [
        lambda x: gf.gaussian_filter(x, 2, device="cpu"),
        lambda x: gf.local_threshold(x, 5),
        lambda x: gf.box_sum(x, [[0, 0]], [[2, 2]]),
        lambda x: gf.holography.phase_hologram(x, iterations=2),
        gf.to_device,
    ],
    ids=["on the CPU", "default r", "box_sum", "hologram", "to_device"],
)
def test_synchronizing_call_raises_and_keeps_capture_valid(gpu_library, call):
    torch = gpu_library("torch")
    x, graph = torch.rand(64, 64, device="cuda"), torch.cuda.CUDAGraph()
    with capture_graph(torch, graph):
        with pytest.raises(RuntimeError, match="cannot be captured in a CUDA graph"):
            call(x)
        result = gf.sobel(x)
    graph.replay()
    assert torch.equal(result, gf.sobel(x))


def test_device_array_can_be_freed_during_capture(gpu_library):
    torch = gpu_library("torch")
    x, unused, graph = torch.rand(64, 64, device="cuda"), gf.to_device(np.ones(9)), torch.cuda.CUDAGraph()
    with capture_graph(torch, graph):
        del unused
        result = gf.sobel(x)
    graph.replay()
    assert torch.equal(result, gf.sobel(x))
