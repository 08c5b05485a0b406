"""An output that shares storage with an input at a different address receives the same result as a disjoint one."""

from multiprocessing import shared_memory

import numpy as np
import pytest

import gofilters as gf
from support import assert_accurate, generate_noise, run_python

SHAPE = (700, 900)
FUNCTIONS = {
    "gaussian": lambda x, **options: gf.gaussian_filter(x, 3, **options),
    "wrapped mean": lambda x, **options: gf.uniform_filter(x, 9, mode="wrap", **options),
    "recursive": lambda x, **options: gf.recursive_gaussian(x, 2, **options),
    "integral image": lambda x, output=np.float32: gf.integral_image(x, output=output),
    "suppression of angle": lambda x, **options: gf.suppress_non_maximum(
        np.ones(x.shape, "f4") + np.asarray(x), x, **options
    ),
    "suppression of magnitude": lambda x, **options: gf.suppress_non_maximum(x, np.full(x.shape, 1.5, "f4"), **options),
    "encoding": lambda x, **options: gf.holography.encode(x, "double_phase", **options),
}


@pytest.fixture(params=["file", "file through asarray", "shifted file", "shared memory", "tensors"])
def aliased_arrays(request, tmp_path):
    """Yield two float32 arrays at different addresses that share their storage."""
    if request.param == "shared memory":
        blocks = [shared_memory.SharedMemory(create=True, size=4 * SHAPE[0] * SHAPE[1])]
        blocks.append(shared_memory.SharedMemory(blocks[0].name))
        yield [np.ndarray(SHAPE, np.float32, block.buf) for block in blocks]
        blocks[0].unlink()
        return
    path, offset = tmp_path / "samples", 7 * 4 * SHAPE[1] * (request.param == "shifted file")
    target = np.memmap(path, np.float32, "w+", offset, SHAPE)
    source = np.memmap(path, np.float32, "r+", 0, SHAPE)
    if request.param == "tensors":
        yield [pytest.importorskip("torch").from_numpy(array) for array in (source, target)]
    else:
        yield (source if request.param == "file" else np.asarray(source)), target


@pytest.mark.parametrize("limit", [None, "30MB"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_memory_mapped_twice(device, rng, aliased_arrays, name, limit):
    (source, target), x = aliased_arrays, generate_noise(rng, SHAPE)
    np.asarray(source)[...], expected = x, FUNCTIONS[name](x)
    with gf.config(memory_limit=limit):
        assert FUNCTIONS[name](source, output=target) is target
    assert_accurate(np.asarray(target), expected, expected)


def test_overlapping_views_with_swapped_byte_order(device, rng):
    memory = generate_noise(rng, (907, 300)).astype(">f4")
    for target in (memory[:-7], memory[7:], memory[:6:-1], memory[:-7].view("<f4")):
        memory[...] = generate_noise(rng, memory.shape)
        expected = gf.gaussian_filter(memory[:-7].copy(), 2)
        with gf.config(memory_limit="1.5MB"):
            assert_accurate(gf.gaussian_filter(memory[:-7], 2, output=target).astype("f4"), expected, expected)


def assert_in_place_result(x, source, target):
    with gf.config(memory_limit="1.5MB"):
        gf.gaussian_filter(source, 2, output=target, mode="wrap")
    assert_accurate(np.asarray(target), gf.gaussian_filter(x, 2, mode="wrap"), x)


@pytest.mark.parametrize("access_path", ["fsspec", "wrapper", "symbolic link", "dictionary"])
def test_same_zarr_array_through_two_stores(device, rng, tmp_path, access_path):
    zarr, x, path = pytest.importorskip("zarr"), generate_noise(rng, (600, 300)), tmp_path / "array"
    (tmp_path / "link").symlink_to(path)
    chunks = {}
    source = zarr.create_array(chunks if access_path == "dictionary" else path, data=x, chunks=(50, 100))
    store = {
        "fsspec": lambda: zarr.storage.FsspecStore.from_url(f"file://{path}"),
        "wrapper": lambda: zarr.storage.WrapperStore(source.store),
        "symbolic link": lambda: tmp_path / "link",
        "dictionary": lambda: chunks,
    }[access_path]()
    assert_in_place_result(x, source, zarr.open_array(store, mode="r+"))


@pytest.mark.parametrize("access_path", ["virtual dataset", "memory map"])
def test_same_hdf5_dataset_through_two_access_paths(device, rng, tmp_path, access_path):
    h5py, x = pytest.importorskip("h5py"), generate_noise(rng, (600, 300))
    with h5py.File(tmp_path / "data.h5", "w") as file:
        target = file.create_dataset("x", data=x)
        file.flush()
        if access_path == "memory map":
            source = np.memmap(file.filename, x.dtype, "r", target.id.get_offset(), x.shape)
        else:
            layout = h5py.VirtualLayout(x.shape, x.dtype)
            layout[...] = h5py.VirtualSource(target)
            source = file.create_virtual_dataset("view", layout)
        assert_in_place_result(x, source, target)


@pytest.mark.parametrize("library", ["zarr", "h5py"])
def test_disjoint_stores_need_no_temporary_file(tmp_path, library):
    pytest.importorskip(library)
    program = f"""
        import os, numpy as np, gofilters as gf, {library}
        os.chdir({str(tmp_path)!r})
        groups = [{"zarr.create_group(name)" if library == "zarr" else "h5py.File(name, 'w')"} for name in "ab"]
        create = lambda group, name: group.{"create_array" if library == "zarr" else "create_dataset"}(
            name, data=np.full((600, 300), 3, "f4"), chunks=(50, 100))
        source = create(groups[0], "source")
        mapped = np.memmap("c", "f4", "w+", 0, source.shape)
        for target in (create(groups[0], "target"), create(groups[1], "source"), mapped):
            with gf.config(memory_limit="1.5MB"):
                print(gf.uniform_filter(source, 4, output=target, mode="wrap")[...].min())
    """
    assert run_python(program, TMPDIR="/nowhere") == "3.0\n" * 3
