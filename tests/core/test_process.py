"""Settings, start-up, threads and forked processes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gofilters as gf
from support import generate_noise, run_python


def test_import_is_lazy_and_small_call_does_not_load_cuda():
    program = """
        import sys, numpy as np, gofilters as gf
        is_loaded = lambda name: name in open("/proc/self/maps").read()
        print(is_loaded("libgofilters"), end=" ")
        gf.gaussian_filter(np.ones((512, 512)), 2)
        print(is_loaded("libgofilters"), is_loaded("libcuda"), {"torch", "cupy", "jax", "scipy"} & set(sys.modules))
    """
    assert run_python(program) == "False True False set()\n"


def test_expensive_call_selects_gpu(gpu):
    program = """
        import numpy as np, gofilters as gf
        x = np.random.default_rng(0).random((700, 700))
        result = gf.gaussian_filter(x, 150)
        print("libcuda" in open("/proc/self/maps").read(), (result == gf.gaussian_filter(x, 150, device="cuda")).all())
    """
    assert run_python(program, GOFILTERS_THREADS="1") == "True True\n"


def test_config_is_a_setter_and_a_context_manager():
    with gf.config(threads=3, memory_limit="1.5 MiB"):
        gf.config(device="cpu")
        with gf.config(threads=None, memory_limit="2GB") as inner:
            assert (inner.device, inner.threads, inner.memory_limit) == ("cpu", None, 2_000_000_000)
        assert repr(gf.config()) == "config(device='cpu', threads=3, memory_limit=1572864)"
    assert repr(gf.config()) == "config(device=None, threads=None, memory_limit=None)"


def test_overlapping_blocks_in_two_threads_restore_the_defaults():
    with ThreadPoolExecutor(1) as other_thread:
        with gf.config(threads=3):
            other_block = other_thread.submit(lambda: gf.config(memory_limit=1000).__enter__()).result()
        assert repr(gf.config()) == "config(device=None, threads=None, memory_limit=1000)"
        other_thread.submit(other_block.__exit__).result()
    assert repr(gf.config()) == "config(device=None, threads=None, memory_limit=None)"


def test_setting_from_another_thread_persists_after_block():
    with gf.config(), ThreadPoolExecutor(1) as other_thread:
        with gf.config(threads=3):
            other_thread.submit(lambda: gf.config(device="cpu").device).result()
        settings = repr(gf.config())
        other_thread.submit(lambda: gf.config(device=None).device).result()
    assert settings == "config(device='cpu', threads=None, memory_limit=None)"


def test_repeated_settings_do_not_accumulate():
    with gf.config():
        for thread_count in range(1, 1000):
            gf.config(threads=thread_count)
        assert len(gf._core.settings._changes) < 10


@pytest.mark.parametrize("setting", [{"threads": 0}, {"device": "tpu"}, {"memory_limit": -1}, {"memory_limit": "lots"}])
def test_invalid_setting_changes_nothing(setting):
    before = repr(gf.config())
    with pytest.raises(ValueError, match=next(iter(setting))):
        gf.config(**setting)
    assert repr(gf.config()) == before


def test_settings_from_the_environment():
    settings = {"GOFILTERS_DEVICE": "cpu", "GOFILTERS_THREADS": "5", "GOFILTERS_MEMORY_LIMIT": "1KiB"}
    stdout = run_python("import gofilters; print(gofilters.config())", **settings)
    assert stdout == "config(device='cpu', threads=5, memory_limit=1024)\n"


def test_variables_set_through_os_environ(tmp_path):
    program = f"""
        import os
        os.environ.update(TMPDIR="/nowhere", GOFILTERS_SIMD="portable", XDG_CACHE_HOME={str(tmp_path)!r})
        del os.environ["GOFILTERS_CACHE_DIR"]
        if os.environ["NEW_CACHE_DIR"]:
            os.environ["GOFILTERS_CACHE_DIR"] = os.environ["NEW_CACHE_DIR"]
        import numpy as np, gofilters as gf
        info, x = gf._core.devices.describe_devices(), np.ones((900, 300), "f4")
        print(info["InstructionSet"], info["CacheDir"])
        try:
            with gf.config(memory_limit="1.5MB", device="cpu"):
                gf.gaussian_filter(x, 2, output=x[::-1])
        except MemoryError as error:
            print("in /nowhere" in str(error))
    """
    for directory, expected in ((f"{tmp_path}/cache", f"{tmp_path}/cache"), ("", f"{tmp_path}/gofilters")):
        stdout = run_python(program, GOFILTERS_CACHE_DIR=f"{tmp_path}/old", NEW_CACHE_DIR=directory)
        assert stdout == f"portable {expected}\nTrue\n"


def test_signal_handler_can_call_library_during_load():
    program = """
        import faulthandler, signal, sys, gofilters as gf
        faulthandler.dump_traceback_later(30, exit=True)
        signal.signal(signal.SIGUSR1, lambda *_: print(gf.laplace([0, 1, 4])[1]))
        pending = [signal.SIGUSR1]
        def signal_at_load(event, arguments):
            if event == "ctypes.dlopen" and "gofilters" in str(arguments[0]) and pending:
                signal.raise_signal(pending.pop())
        sys.addaudithook(signal_at_load)
        print(gf.laplace([0, 2, 8])[1])
    """
    assert run_python(program) == "2.0\n4.0\n"


def test_default_thread_count_respects_affinity():
    program = """
        import os, gofilters as gf
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
        print(gf._core.devices.describe_devices()["Threads"])
    """
    assert run_python(program) == "1\n"


def test_main_module_checks_each_device():
    stdout = subprocess.check_output([sys.executable, "-m", "gofilters"], text=True)
    assert [line.split(": ")[0] for line in stdout.splitlines() if line.endswith(": ok")] == gf.devices()


def test_result_is_bitwise_identical_for_any_thread_count(device, rng):
    x = generate_noise(rng, (60, 200, 210))
    with gf.config(threads=1):
        serial = gf.gaussian_filter(x, 2)
    with gf.config(threads=7), ThreadPoolExecutor(4) as pool:
        for result in pool.map(gf.gaussian_filter, [x] * 4, [2] * 4):
            np.testing.assert_array_equal(result, serial)


def test_forked_children_and_grandchildren():
    program = """
        import multiprocessing, os, numpy as np, gofilters as gf
        x = np.random.default_rng(0).random((700, 700))
        def matches_expected():
            return np.array_equal(gf.gaussian_filter(x, 2), expected)
        def run_worker(_):
            before = matches_expected()
            if (pid := os.fork()) == 0:
                os._exit(not matches_expected())
            return before and os.waitpid(pid, 0)[1] == 0 and matches_expected()
        expected = gf.gaussian_filter(x, 2)
        with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
            print(all(pool.map(run_worker, range(12), 1)), matches_expected())
    """
    assert run_python(program) == "True True\n"


def test_fork_after_cuda_initialization(gpu):
    program = """
        import os, numpy as np, gofilters as gf
        x = np.ones((700, 700))
        gpu_result = gf.sobel(gf.to_device(x))
        if os.fork() == 0:
            del gpu_result
            print(gf.gaussian_filter(x, 150).mean().round(6), flush=True)
            try:
                gf.sobel(x, device="cuda")
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
        print(gpu_result.get().any())
    """
    on_cpu, error_message, parent = run_python(program, GOFILTERS_THREADS="1").splitlines()
    assert (on_cpu, parent) == ("1.0", "False")
    assert "does not survive a fork" in error_message


def test_kernel_cache_is_private_and_recovers_from_corruption(gpu, tmp_path):
    cache = tmp_path / "cache"
    program = "import gofilters as gf; print(gf.laplace([0, 1, 4, 9], device='cuda'))"
    stdout = run_python(program, GOFILTERS_CACHE_DIR=str(cache))
    (kernel,) = cache.iterdir()
    assert (cache.stat().st_mode | kernel.stat().st_mode) & 0o077 == 0
    size = kernel.stat().st_size
    kernel.write_bytes(kernel.read_bytes()[:-9])
    assert run_python(program, GOFILTERS_CACHE_DIR=str(cache)) == stdout
    assert kernel.stat().st_size == size
    assert run_python(program, GOFILTERS_CACHE_DIR=str(kernel / "not a directory")) == stdout
