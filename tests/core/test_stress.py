"""Long-running processes: many threads, many calls, signals, worker processes and interpreter exit."""

import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gofilters as gf
from support import generate_noise, run_python

CALLS = [
    lambda x: gf.gaussian_filter(x, 2),
    lambda x: gf.uniform_filter(x, 70),
    lambda x: gf.recursive_gaussian(x, 9),
    lambda x: gf.integral_image(x),
    lambda x: gf.canny(x, 1, 3),
    lambda x: gf.holography.propagate(x, 0.01, wavelength=5e-7, pitch=8e-6),
    lambda x: gf.holography.phase_hologram(abs(x), iterations=2, seed=1).phase,
]


def test_concurrent_threads_match_serial_results(device, rng):
    jobs = [(CALLS[i % len(CALLS)], generate_noise(rng, (128, 160))) for i in range(64)]
    serial = [call(x) for call, x in jobs]
    with ThreadPoolExecutor(16) as pool:
        for result, expected in zip(pool.map(lambda job: job[0](job[1]), jobs), serial, strict=True):
            np.testing.assert_array_equal(result, expected)


def test_threads_with_separate_streams_match_serial_results(gpu_library, rng):
    cupy = gpu_library("cupy")
    jobs = [(CALLS[i % len(CALLS)], cupy.asarray(generate_noise(rng, (512, 640)))) for i in range(64)]
    serial = [call(x).get() for call, x in jobs]

    def run_on_new_stream(job):
        with cupy.cuda.Stream(non_blocking=True):
            return job[0](job[1]).get()

    with ThreadPoolExecutor(16) as pool:
        for result, expected in zip(pool.map(run_on_new_stream, jobs), serial, strict=True):
            np.testing.assert_array_equal(result, expected)


MANY_CALLS_PROGRAM = """
    import numpy as np, gofilters as gf
    x = np.ones((12, 20, 30), np.float32)
    x = gf.to_device(x) if {on_gpu} else x
    def run_calls(call_count):
        for i in range(call_count // 4):
            gf.gaussian_filter(x, 1 + i * 1e-6)
            gf.sobel(x, output=np.int16)
            gf.integral_image(x)
            try:
                gf.sobel(x, 9)
            except ValueError:
                pass
        return 1024 * int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0])
    with gf.config(device="cuda" if {on_gpu} else "cpu"):
        before = run_calls(20_000)
        reserved = gf._core.devices.get_reserved_bytes()
        print(run_calls(100_000) - before, gf._core.devices.get_reserved_bytes() - reserved)
"""


def test_repeated_calls_do_not_leak_memory(device):
    host_growth_bytes, gpu_growth_bytes = map(
        int, run_python(MANY_CALLS_PROGRAM.format(on_gpu=device == "cuda")).split()
    )
    assert host_growth_bytes < 8 << 20
    assert gpu_growth_bytes <= 0


def test_free_memory_releases_gpu_pool(gpu):
    program = """
        import numpy as np, gofilters as gf
        x = np.ones((64, 256, 256), np.float32)
        gf.gaussian_filter(x, 1, device="cuda")
        bytes_before = gf._core.devices.get_reserved_bytes()
        gf.free_memory()
        bytes_after = gf._core.devices.get_reserved_bytes()
        print(bytes_before >= 2 * x.nbytes, bytes_after, gf.gaussian_filter(x, 1, device="cuda").mean().round(3))
    """
    assert run_python(program) == "True 0 1.0\n"


def test_large_result_stays_mapped_until_last_view_is_deleted():
    x = np.ones((3000, 3000), np.float32)
    first = gf.uniform_filter(x, device="cpu")
    address, row = first.ctypes.data, first[7]
    del first
    second = gf.uniform_filter(2 * x, device="cpu")
    assert second.ctypes.data != address
    np.testing.assert_allclose(row, 1, rtol=1e-6)
    del row
    gf.free_memory()
    with open("/proc/self/smaps") as mappings:
        address_ranges = [[int(end, 16) for end in line.split()[0].split("-")] for line in mappings if " rw-p " in line]
    assert not any(start <= address and address + x.nbytes <= stop for start, stop in address_ranges)


def test_host_allocation_failure_raises_memory_error():
    program = """
        import resource, numpy as np, gofilters as gf
        x = np.ones((8192, 8192), np.float32)
        gf.gaussian_filter(x, 1, output=x, device="cpu")
        gf.free_memory()
        size = 4096 * int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (size + x.nbytes // 2, -1))
        try:
            gf.gaussian_filter(x, 1, output=x, device="cpu")
        except MemoryError as error:
            print(error)
        print(gf.gaussian_filter(x[:100], 1, device="cpu").mean().round(3))
    """
    error_message, mean = run_python(program).splitlines()
    assert error_message.startswith("cannot allocate")
    assert mean == "1.0"


LONG_CALLS = {
    "cpu": "gf.correlate1d(np.ones((64, 200_000)), np.arange(400_000.0))",
    "cuda": "gf.holography.phase_hologram(np.ones((64, 64)), iterations=1_000_000)",
}


def test_sigint_cancels_call_and_gil_is_released(device):
    # The timer's thread can send the signal only because the call has released the GIL.
    program = f"""
        import os, signal, threading, numpy as np, gofilters as gf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        gf.config(device="{device}")
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {LONG_CALLS[device]}
        except KeyboardInterrupt as error:
            print(error.__traceback__ is not None, gf.laplace([0, 1, 4, 9])[1])
    """
    assert run_python(program) == "True 2.0\n"


def test_call_continues_after_signal_handler_returns():
    program = """
        import signal, numpy as np, gofilters as gf
        x, seen = np.ones((64, 20_000)), []
        output = np.zeros_like(x)
        signal.signal(signal.SIGALRM, lambda *_: seen.append(output[0, 0] > output[-1, -1]))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        while not any(seen):  # until the handler has seen a result that is partly written
            output[:] = 0
            gf.correlate1d(x, np.arange(9000.0), output=output, device="cpu")
        signal.setitimer(signal.ITIMER_REAL, 0)
        print((output == output[0, 0]).all())
    """
    assert run_python(program) == "True\n"


@pytest.mark.parametrize("faulthandler", ["", "1"])
@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_worker_processes_after_library_is_loaded(method, faulthandler):
    program = f"""
        import functools, multiprocessing, numpy as np, gofilters as gf
        x, smooth = np.random.default_rng(0).random((600, 600)), functools.partial(gf.gaussian_filter, sigma=2)
        expected = smooth(x)
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(all((result == expected).all() for result in pool.map(smooth, [x] * 4)))
    """
    assert run_python(program, PYTHONFAULTHANDLER=faulthandler) == "True\n"


def test_pytorch_data_loader():
    pytest.importorskip("torch")
    program = """
        import torch, gofilters as gf
        images = torch.rand(8, 64, 64)
        expected = gf.gaussian_filter(images, (0, 2, 2))
        smooth = lambda batch: gf.gaussian_filter(torch.stack(batch), (0, 2, 2))
        workers = {"num_workers": 2, "multiprocessing_context": "fork"}
        loader = torch.utils.data.DataLoader(images, 2, collate_fn=smooth, **workers)
        print(torch.equal(torch.cat(list(loader)), expected))
    """
    assert run_python(program) == "True\n"


def test_clean_exit_with_running_calls(device):
    program = textwrap.dedent(f"""
        import threading, numpy as np, gofilters as gf
        gf.config(device="{device}")
        x, started = np.ones((300, 300), np.float32), threading.Event()
        def filter_forever():
            while True:
                gf.gaussian_filter(x, 20)
                started.set()
        threading.Thread(target=filter_forever, daemon=True).start()
        started.wait()
        pending = gf.gaussian_filter(gf.to_device(x), 20) if "{device}" == "cuda" else None
        print("exiting")
    """)
    assert run_python(program) == "exiting\n"
