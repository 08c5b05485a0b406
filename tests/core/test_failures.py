"""A call that fails or is interrupted neither crashes the process nor corrupts data."""

import signal

import numpy as np
import pytest

import gofilters as gf
from support import assert_accurate, generate_noise, run_python


def test_blocks_referenced_by_failed_store_stay_valid(device, tmp_path):
    pytest.importorskip("zarr")
    program = f"""
        import asyncio, time, traceback, numpy as np, zarr, gofilters as gf
        class FailingStore(zarr.storage.MemoryStore):
            async def set(self, key, value, *arguments):
                if key == "c/0/0":
                    raise OSError("disk full")
                await asyncio.sleep(0.02 * key.startswith("c/"))
                await super().set(key, value)
        gf.config(device="{device}")
        target = zarr.create_array(FailingStore(), shape=(3000, 3000), chunks=(300, 300), dtype="f4", fill_value=-1)
        try:
            gf.uniform_filter(np.ones(target.shape, "f4"), 4, output=target)
        except OSError as error:
            gf.uniform_filter(np.full(target.shape, 7, "f4"), 4)
            gf.free_memory()
            time.sleep(1.5)
            "".join(traceback.TracebackException.from_exception(error, capture_locals=True).format())
            print(error, error.__notes__, set(np.unique(target[...]).tolist()) <= {{-1, 1}})
    """
    notes = "['uniform_filter did not finish, so its output may be partly written']"
    assert run_python(program) == f"disk full {notes} True\n"


def test_hdf5_output_while_h5py_holds_its_lock(device, tmp_path):
    pytest.importorskip("h5py")
    program = f"""
        import faulthandler, h5py, numpy as np, gofilters as gf
        faulthandler.dump_traceback_later(30, exit=True)
        gf.config(device="{device}", memory_limit="1.5MB")
        with h5py.File({str(tmp_path / "data.h5")!r}, "w") as file:
            file["x"] = np.ones((900, 300), "f4")
            for name, dataset in file.items():
                gf.correlate1d(dataset, [2], output=dataset)
            file.visititems(lambda name, dataset: gf.correlate1d(dataset, [3], output=dataset) and None)
            print(np.unique(file["x"]))
    """
    assert run_python(program) == "[6.]\n"


@pytest.mark.parametrize("function", [gf.gaussian_filter, gf.recursive_gaussian, gf.gaussian_laplace])
def test_memory_error_preserves_input_of_in_place_call(device, rng, function):
    x = generate_noise(rng, (83, 45, 10), np.float64)
    expected, outcomes = function(x, 1.5, axes=(1, 2, 0)), set()
    for limit in (100, 384320, *np.geomspace(20_000, 4_000_000, 120).astype(int)):
        target = x.copy()
        try:
            with gf.config(memory_limit=limit):
                function(target, 1.5, axes=(1, 2, 0), output=target)
        except MemoryError as error:
            outcomes.add(hasattr(error, "__notes__") or "error")
            np.testing.assert_array_equal(target, x)
        else:
            outcomes.add("result")
            assert_accurate(target, expected, x)
    assert outcomes == {"error", "result"}


@pytest.mark.parametrize("shape", [(200_000,), (300, 400), (4, 50_000)], ids=str)
def test_overflow_in_last_block_is_raised_before_any_write(device, shape):
    x = np.ones(shape, np.int64)
    x.flat[-2:] = 2**62
    for target in (x.copy(), np.zeros_like(x)):
        original = target.copy()
        with gf.config(memory_limit="400kB"), pytest.raises(ValueError, match="overflow"):
            gf.integral_image(target if target.any() else x, output=target)
        np.testing.assert_array_equal(target, original)


def test_integral_image_accepts_large_values_that_cancel(device):
    x = np.ones((300, 400), np.int64)
    x[0, :2] = 2**61, -(2**61)
    expected = x.cumsum(0).cumsum(1)
    with gf.config(memory_limit="400kB"):
        np.testing.assert_array_equal(gf.integral_image(x, output=x), expected)


class InterruptError(Exception):
    pass


@pytest.mark.parametrize(
    ("function", "limit"),
    [
        (lambda x, **options: gf.recursive_gaussian(x, 20, **options), None),
        (lambda x, **options: gf.recursive_gaussian(x, 3, **options), "64MB"),
        (lambda x, **options: gf.gaussian_filter(x, 9, **options), None),
        (lambda x, output=np.float32: gf.integral_image(x, output=output), None),
    ],
    ids=["recursive", "recursive in blocks", "gaussian", "integral image"],
)
def test_interrupt_leaves_each_sample_original_or_final(device, rng, tmp_path, function, limit):
    x = generate_noise(rng, (200, 400, 400))
    mapped = np.memmap(tmp_path / "samples", x.dtype, "w+", shape=x.shape)
    probe = np.s_[::13, ::41, ::41]

    def interrupt_once_written(*_):
        if (mapped[probe] != x[probe]).any() and signal.signal(signal.SIGALRM, signal.SIG_IGN):
            raise InterruptError

    with gf.config(memory_limit=limit, threads=1):
        mapped[...] = x
        final = function(mapped, output=mapped).copy()
        for _ in range(50):  # retry until the signal arrives during the call
            mapped[...] = x
            previous_handler = signal.signal(signal.SIGALRM, interrupt_once_written)
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
                function(mapped, output=mapped)
            except InterruptError as error:
                notes = getattr(error, "__notes__", [])
            else:
                notes = []
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, previous_handler)
            assert ((mapped == x) | (mapped == final)).all()
            if (mapped != final).any() or notes:
                break
    assert "output may be partly written" in notes[0]


def test_interrupt_between_callbacks_is_raised():
    program = """
        import signal, numpy as np, gofilters as gf
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        gf.config(memory_limit="8MB", device="cpu")
        swapped = np.broadcast_to(np.ones(1000, ">f4"), (2_000_000, 1000))
        output = np.lib.stride_tricks.as_strided(np.empty(2_001_000, "f4"), swapped.shape, (4, 4))
        for delay in (0.01, 0.02, 0.03, 0.04, 0.05):
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                gf.gaussian_filter1d(swapped, 100, output=output)
            except KeyboardInterrupt:
                print("interrupted")
    """
    assert run_python(program) == "interrupted\n" * 5


@pytest.mark.parametrize("call", ["gaussian_filter(x, widths, 64)", "discrete_gaussian(x, widths**2 / 9, order=64)"])
def test_interrupt_cancels_kernel_design(call):
    # If the handler ran only after the kernel design, it would find the output already written.
    program = f"""
        import signal, numpy as np, gofilters as gf
        x, widths = np.ones((2,) * 8), np.linspace(4e5, 5e5, 8)
        gf.sobel(x)
        def interrupt(*_):
            raise KeyboardInterrupt(int(output.any()))
        signal.signal(signal.SIGALRM, interrupt)
        output = np.zeros_like(x)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            gf.{call[:-1]}, output=output, cval=np.nan, mode="constant")
        except KeyboardInterrupt as error:
            print(error, output.any())
    """
    assert run_python(program) == "0 False\n"


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_truncated_memory_map_error_names_argument(device, tmp_path, dtype):
    program = f"""
        import os, numpy as np, gofilters as gf
        gf.config(device="{device}")
        path, intact = {str(tmp_path / "samples")!r}, np.ones((300, 400), "f4")
        mapped = np.memmap(path, "{dtype}", "w+", shape=intact.shape)
        os.truncate(path, mapped.nbytes // 2)
        for view in (mapped, np.asarray(mapped)):
            for call in (lambda: gf.sobel(view), lambda: gf.canny(view), lambda: gf.sobel(intact, output=view)):
                try:
                    call()
                except OSError as error:
                    print(str(error).split()[0], "truncated" in str(error))
        print(gf.sobel(mapped[:100]).shape)
    """
    assert run_python(program) == "input True\nimage True\noutput True\n" * 2 + "(100, 400)\n"
