"""Stores: Zarr arrays, HDF5 datasets and large byte-swapped arrays, which Go accesses through a Python callback.

The Go library decides which regions to read and write, and in which order.
"""

import mmap
import os
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from . import native, settings
from .annotations import Array, NumPyArray, Shape
from .callbacks import register_callback
from .dtypes import DTYPES, get_dtype_code
from .libraries import get_library_name
from .views import HOST, STORE, View, get_host_view

_MAX_SWAPPED_BYTES = 1 << 30  # a larger array in non-native byte order is converted blockwise


def is_store(array: Array) -> bool:
    """Return whether the array is a Zarr array or an HDF5 dataset."""
    return get_library_name(array) in ("zarr", "h5py") and hasattr(type(array), "chunks")


def is_read_only(store: Array) -> bool:
    """Return whether the store's file was opened only for reading."""
    return bool(store.file.mode == "r" if hasattr(store, "file") else store.read_only)


def check_mapped_file(array: NumPyArray, name: str) -> None:
    """Raise OSError if `array` views an np.memmap whose file ends before the array does."""
    root = array
    while isinstance(root.base, np.ndarray):
        root = root.base
    if isinstance(root, np.memmap) and isinstance(root.base, mmap.mmap) and array.size:
        required_bytes, file_bytes = root.offset + byte_bounds(array)[1] - root.ctypes.data, root.base.size()
        if file_bytes < required_bytes and (file_bytes or os.path.isfile(root.filename or "")):  # a device has size 0
            raise OSError(
                f"{name} is a memory map of a truncated file: it needs {required_bytes} bytes, but has {file_bytes}"
            )


def get_store_view(array: Array, name: str) -> View | None:
    """Return the view of `array` if Go must access it through `register_stores`, and otherwise None."""
    if isinstance(array, np.ndarray):
        if array.dtype.isnative:
            return None
        if not (isinstance(array, np.memmap) or settings.current.memory_limit or array.nbytes > _MAX_SWAPPED_BYTES):
            return None
        check_mapped_file(array, name)
    elif not is_store(array):
        return None
    if not array.shape:
        return None
    return id(array), get_dtype_code(array.dtype, name), tuple(array.shape), _get_chunk_shape(array), STORE


def _get_chunk_shape(array: Array) -> Shape:
    row_shape = (1,) * (len(array.shape) - 1) + (max(array.shape[-1], 1),)
    try:
        return tuple(getattr(array, "shards", None) or getattr(array, "chunks", None) or row_shape)
    except NotImplementedError:  # Zarr's rectilinear chunks have no single shape
        return tuple(max(sizes, default=1) for sizes in array.write_chunk_sizes)


def register_stores(arrays: list[Array]) -> AbstractContextManager[int]:
    """Register the callback through which pybind/blockwise.go reads and writes regions of `arrays`."""
    stores = {id(array): array for array in arrays}

    # A store or a traceback may keep a block after the call has freed Go's buffer, so blocks are NumPy's own copies.
    def transfer_region(message: list[Any]) -> None:
        key, is_write, start, address, shape, strides = message
        store, dtype_code = stores[key], get_dtype_code(stores[key].dtype, "array")
        region = tuple(slice(index, index + extent) for index, extent in zip(start, shape, strict=True))
        buffer = address, dtype_code, shape, strides, HOST
        if is_write:
            block = np.empty(shape, DTYPES[dtype_code])
            _copy_on_host(buffer, get_host_view(block, dtype_code))
            store[region] = block
        else:
            block = np.asarray(store[region], DTYPES[dtype_code])
            _copy_on_host(get_host_view(block, dtype_code), buffer)

    return register_callback(transfer_region)


def _copy_on_host(source: View, target: View) -> None:
    native.send_request(("copy", "cpu", settings.current.threads, None, 0, source, target))
