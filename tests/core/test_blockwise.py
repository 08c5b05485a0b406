"""Blockwise execution, for arrays above memory_limit or in files, produces the result of whole-array execution."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal

import gofilters as gf
from support import MODES, generate_noise, run_python, to_double

LOW_PASS = signal.butter(3, 0.3, output="sos")

FILTERS = {
    "gaussian": lambda x, **k: gf.gaussian_filter(x, 1.5, **k),
    "shifted mean": lambda x, **k: gf.uniform_filter(x, 6, origin=-2, **k),
    "wide mean": lambda x, **k: gf.uniform_filter1d(x, 19, 0, **k),
    "sobel": lambda x, **k: gf.sobel(x, 0, **k),
    "gradient": lambda x, **k: gf.gaussian_gradient_magnitude(x, 1, **k),
    "recursive": lambda x, **k: gf.recursive_filter(x, LOW_PASS, **k),
    "long recursive": lambda x, **k: gf.recursive_gaussian(x, 20, **k),
    "long gaussian": lambda x, **k: gf.gaussian_filter(x, 15, **k),
}
MEMORY_LIMIT = "1.5MB"


def assert_matches(result, expected):
    result = np.asarray(result)
    assert (result.shape, result.dtype.newbyteorder("=")) == (expected.shape, expected.dtype)
    tolerance = 1 if expected.dtype.kind in "iu" else 2e-6 * np.abs(expected).max()
    assert np.abs(to_double(result) - expected).max() <= tolerance


@pytest.mark.parametrize("shape", [(200_001,), (1100, 150), (9, 140, 170), (80, 55, 45)], ids=str)
@pytest.mark.parametrize("name", FILTERS)
def test_blockwise_result_matches_whole_array(device, rng, name, shape):
    x = generate_noise(rng, shape) + 1
    for mode in MODES:
        expected = FILTERS[name](x, mode=mode, cval=0.5)
        with gf.config(memory_limit=MEMORY_LIMIT):
            assert_matches(FILTERS[name](x, mode=mode, cval=0.5), expected)
            target = x.copy()
            assert_matches(FILTERS[name](target, mode=mode, cval=0.5, output=target), expected)


def test_output_overlapping_input(device, rng):
    x = generate_noise(rng, (900, 300))
    expected = gf.gaussian_filter(x, 2)
    with gf.config(memory_limit=MEMORY_LIMIT):
        assert_matches(gf.gaussian_filter(x, 2, output=x[::-1]), expected)


def test_local_statistics_and_splines(device, rng):
    x = generate_noise(rng, (400, 300)) / 2 + 0.5
    expected_results = *gf.local_stats(x, 8), gf.spline_filter(x), gf.local_threshold(x, 9)
    with gf.config(memory_limit=MEMORY_LIMIT):
        results = *gf.local_stats(x, 8), gf.spline_filter(x), gf.local_threshold(x, 9)
    for result, expected in zip(results[:3], expected_results, strict=False):
        assert_matches(result, expected)
    np.testing.assert_array_equal(results[3], expected_results[3])


@pytest.mark.parametrize("pad", [False, True])
@pytest.mark.parametrize(
    ("shape", "axes"), [((99_001,), None), ((700, 90), None), ((3, 200, 210), None), ((40, 50, 60), (1, 2))], ids=str
)
def test_integral_image_carries_across_blocks(device, rng, shape, axes, pad):
    for dtype, output in (("i2", None), ("u1", "u4"), ("f4", "f4"), ("c16", None)):
        x = generate_noise(rng, shape, dtype)
        expected = gf.integral_image(x, pad=pad, axes=axes, output=output)
        with gf.config(memory_limit="400kB"):
            result = gf.integral_image(x, pad=pad, axes=axes, output=output)
        if expected.dtype.kind in "iu":
            np.testing.assert_array_equal(result, expected, strict=True)
        else:
            assert_matches(result, expected)


def test_integral_image_in_place_and_overflow(device):
    x = np.ones((300, 400), np.int64)
    with gf.config(memory_limit="400kB"):
        np.testing.assert_array_equal(gf.integral_image(x, output=x), np.outer(range(1, 301), range(1, 401)))
        with pytest.raises(ValueError, match="overflow"):
            gf.integral_image(np.full((300, 400), 2**47))


def test_canny_splits_batch(device, rng):
    x, mask = generate_noise(rng, (3, 5, 6, 100, 120), np.uint8), rng.random((5, 6, 100, 120)) < 0.99
    expected = gf.canny(x, sigma=1, mask=mask, channel_axis=0)
    with gf.config(memory_limit=MEMORY_LIMIT):
        np.testing.assert_array_equal(gf.canny(x, sigma=1, mask=mask, channel_axis=0), expected)


def test_gpu_array_above_memory_limit(gpu, rng):
    x = generate_noise(rng, (70, 50, 40))
    with gf.config(memory_limit="500kB"):
        result = gf.gaussian_filter(gf.to_device(x), 1)
    assert_matches(result, gf.gaussian_filter(x, 1))


@pytest.fixture(params=["zarr", "h5py", "memmap", "big-endian memmap"])
def create_file_array(request, tmp_path):
    """Return a function that writes an array to a file and returns a function that opens the file in a given mode."""

    def create_array(name, x):
        path = tmp_path / name
        if request.param == "zarr":
            zarr = pytest.importorskip("zarr")
            zarr.create_array(path, data=x, chunks=(16, 32, 32))
            return lambda mode: zarr.open_array(path, mode=mode)
        if request.param == "h5py":
            file = pytest.importorskip("h5py").File(path, "w")
            request.addfinalizer(file.close)
            file.create_dataset("x", data=x, chunks=(16, 32, 32), compression="lzf")
            return lambda mode: file["x"]
        np.save(path, x.astype(x.dtype.newbyteorder(">") if "endian" in request.param else x.dtype))
        return lambda mode: np.load(path.with_suffix(".npy"), mmap_mode=mode)

    return create_array


@pytest.mark.parametrize("limit", [None, "20MB", "3MB"])
def test_arrays_in_files(device, rng, create_file_array, limit):
    x = generate_noise(rng, (100, 70, 90), np.uint16)
    source, target = create_file_array("source", x), create_file_array("target", np.zeros_like(x))
    expected, table = gf.gaussian_filter(x, 1, mode="wrap"), gf.integral_image(x)
    with gf.config(memory_limit=limit):
        assert_matches(gf.gaussian_filter(source("r"), 1, mode="wrap"), expected)
        np.testing.assert_array_equal(gf.integral_image(source("r")), table)
        output = target("r+")
        assert gf.gaussian_filter(source("r"), 1, mode="wrap", output=output) is output
        assert_matches(target("r")[...], expected)
        gf.gaussian_filter(source("r"), 1, output=source("r+"))  # two handles on one file
    assert_matches(source("r")[...], gf.gaussian_filter(x, 1))


def test_whole_array_functions_accept_file_arrays(rng, create_file_array):
    x = generate_noise(rng, (20, 40, 50), np.uint8)
    output = create_file_array("edges", np.zeros(x.shape, bool))("r+")
    gf.canny(create_file_array("images", x)("r"), 100, 300, output=output)
    np.testing.assert_array_equal(output[...], gf.canny(x, 100, 300))


def test_maps_of_distinct_unlinked_files_need_no_temporary_file():
    program = """
        import tempfile, numpy as np, gofilters as gf
        first, second = (np.memmap(tempfile.TemporaryFile(dir="/tmp"), "f4", "w+", shape=(900, 900)) for _ in range(2))
        first[:] = 3
        with gf.config(memory_limit="1MB"):
            print(gf.uniform_filter(first, 4, output=second).min())
    """
    assert run_python(program, TMPDIR="/nowhere") == "3.0\n"


def test_each_chunk_is_read_once(rng, tmp_path):
    zarr = pytest.importorskip("zarr")
    read_keys = []

    class CountingStore(zarr.storage.MemoryStore):
        async def get(self, key, *arguments, **keywords):
            read_keys.append(key)
            return await super().get(key, *arguments, **keywords)

    x = zarr.create_array(CountingStore(), data=generate_noise(rng, (640, 60, 60)), chunks=(16, 30, 30))
    read_keys.clear()
    with gf.config(memory_limit="12MB"):
        gf.gaussian_filter(x, 1)
    assert len(read_keys) == len(set(read_keys)) == x.nchunks


def test_read_only_and_corrupt_stores(rng, tmp_path):
    zarr = pytest.importorskip("zarr")
    x = generate_noise(rng, (40, 40))
    zarr.create_array(tmp_path, data=x, chunks=(20, 20))
    with pytest.raises(ValueError, match="output is read-only"):
        gf.sobel(x, output=zarr.open_array(tmp_path, mode="r"))
    (tmp_path / "c/1/1").write_bytes(b"corrupt")
    with pytest.raises(RuntimeError, match="Zstd"):
        gf.sobel(zarr.open_array(tmp_path))


MEASURE_MEMORY_PROGRAM = """
    import threading, time, numpy as np, gofilters as gf
    def get_anonymous_bytes():
        return 1024 * int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0])
    x = np.lib.format.open_memmap("{path}", "w+", "u2", {shape})
    x[:] = np.arange(x.shape[-1], dtype="u2")
    gf.gaussian_filter(np.ones((9, 9)), 1)
    samples = [get_anonymous_bytes()]
    def sample_memory():
        while not time.sleep(0.002):
            samples.append(get_anonymous_bytes())
    threading.Thread(target=sample_memory, daemon=True).start()
    with gf.config(memory_limit={limit}, device="cpu"):
        gf.gaussian_filter(x, 2, output=x)
    print(max(samples) - samples[0], (x[-1, -1, 8:-8] == np.arange(8, x.shape[-1] - 8)).all())
"""


@pytest.mark.parametrize(
    ("shape", "limit"),
    [((800, 256, 512), 64 << 20), pytest.param((2048, 1024, 1024), 512 << 20, marks=pytest.mark.large)],
)
def test_in_place_memory_map_respects_memory_limit(tmp_path, shape, limit):
    growth_bytes, is_correct = run_python(
        MEASURE_MEMORY_PROGRAM.format(path=tmp_path / "x.npy", shape=shape, limit=limit)
    ).split()
    assert int(growth_bytes) <= limit
    assert is_correct == "True"


def test_long_call_on_file_shows_progress(rng, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("gofilters._core.progress.INITIAL_DELAY_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    x = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", "f4", (900, 300))
    with gf.config(memory_limit=MEMORY_LIMIT):
        gf.gaussian_filter(x, 2, output=x)
    assert "gaussian_filter [" in capsys.readouterr().err


@pytest.mark.parametrize("stream", [None, SimpleNamespace(write=len, flush=int)], ids=["none", "no isatty"])
def test_stderr_without_isatty(tmp_path, monkeypatch, stream):
    x = np.memmap(tmp_path / "x", "f4", "w+", shape=(9, 9))
    monkeypatch.setattr("sys.stderr", stream)
    assert not gf.sobel(x).any()


def test_byte_swapping_respects_memory_limit(device, rng):
    x = generate_noise(rng, (3000, 1000))
    swapped, output = x.astype(">f4"), np.empty(x.shape, ">f4")
    tracemalloc.start()
    with gf.config(memory_limit="4MB"):
        gf.gaussian_filter(swapped, 2, output=output)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 4e6
    assert_matches(output, gf.gaussian_filter(x, 2))


def test_rectilinear_zarr_chunks(device, rng):
    zarr, x = pytest.importorskip("zarr"), generate_noise(rng, (600, 300))
    with zarr.config.set({"array.rectilinear_chunks": True}), gf.config(memory_limit=MEMORY_LIMIT):
        stored = zarr.create_array({}, shape=x.shape, dtype=x.dtype, chunks=[[100, 30, 470], [200, 100]])
        stored[...] = x
        gf.gaussian_filter(stored, 2, output=stored)
    assert_matches(stored[...], gf.gaussian_filter(x, 2))
    np.testing.assert_array_equal(gf.canny(stored), gf.canny(stored[...]))
