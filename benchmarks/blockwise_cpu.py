"""Arrays in files, and Dask arrays."""

import itertools
import tempfile
from functools import partial

import numpy as np
from scipy import ndimage

import gofilters as gf
from harness import Row, import_optional, make_noise, make_tolerance_check, measure_row


def make_last_slice_check(x):
    check = make_tolerance_check(lambda: ndimage.gaussian_filter(x[-20:].astype(np.float64), 2)[-1], 65535)
    return lambda result: check(result[-1])


def build_memory_map_row(plane_count, destination):
    """Filter a memory map whose file is cached: into a new array, into another map, or in place."""
    x = np.tile(make_noise((64, 1024, 1024), np.uint16), (plane_count // 64, 1, 1))
    with tempfile.TemporaryFile() as first, tempfile.TemporaryFile() as second:
        source, other = (np.memmap(file, x.dtype, "w+", shape=x.shape) for file in (first, second))
    source[:] = x
    source.flush()
    output = {"memory": None, "another map": other, "the same map": source}[destination]

    def run_gofilters():
        with gf.config(memory_limit="512MiB"):
            return gf.gaussian_filter(source, 2, output=output, device="cpu")

    baselines = {"in memory": partial(gf.gaussian_filter, x, 2, device="cpu")}
    if output is not None:
        baselines["writing the file"] = partial(np.copyto, output, x)
    return Row(run_gofilters, baselines, make_last_slice_check(x), ("in memory", 0.5))


def generate_headline_rows():
    for plane_count, destination in (
        (2048, "memory"),
        (2048, "another map"),
        (512, "another map"),
        (512, "the same map"),
    ):
        yield (
            f"Gaussian, {plane_count // 512} GiB u16 memory map to {destination}, 512 MiB limit",
            partial(build_memory_map_row, plane_count, destination),
        )


def measure_self_timed():
    """Yield the row that needs a cluster."""
    if not (import_optional("distributed") and import_optional("dask_image")):
        return
    dask, distributed, dask_image = (
        import_optional("dask.array"),
        import_optional("distributed"),
        import_optional("dask_image.ndfilters"),
    )
    x = make_noise((384, 512, 512), np.uint16)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        blocks = np.empty((3, 2, 2), object)
        for z, y, w in np.ndindex(blocks.shape):
            part = x[128 * z : 128 * z + 128, 256 * y : 256 * y + 256, 256 * w : 256 * w + 256]
            blocks[z, y, w] = dask.from_delayed(client.scatter(part), part.shape, part.dtype)
        lazy = dask.block(blocks.tolist()).persist()

        perturbations = itertools.count()  # Dask would reuse the result of an identical call

        def run(smooth):
            result = smooth(lazy, 2 + 1e-12 * next(perturbations)).persist()
            distributed.wait(result)
            return result

        run_gofilters = partial(run, partial(gf.gaussian_filter, device="cpu"))
        row = Row(
            run_gofilters,
            {"dask-image": partial(run, dask_image.gaussian_filter)},
            make_last_slice_check(x),
            ("dask-image", 4),
        )
        yield measure_row("Gaussian 384 x 512 x 512 u16 in 12 chunks, 2 Dask workers", row, lambda: None)
