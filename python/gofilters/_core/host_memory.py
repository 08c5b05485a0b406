"""Allocation of result arrays in host memory."""

import math
import os
import sys
from typing import Any

import numpy as np

from . import native
from .annotations import NumPyArray, Shape
from .dtypes import DTYPES
from .views import wrap_array_interface

_MAX_NUMPY_BYTES = 1 << 24  # up to this size, malloc reuses freed blocks

MAX_NUMPY_SAMPLE_COUNT = _MAX_NUMPY_BYTES // 16
"""Up to this number of samples of any dtype, `allocate_host_array` is np.empty."""


class _Mapping:
    """Memory from Go's hostmem.Map, which reuses freed mappings so that the kernel need not zero them again."""

    owner_pid: int | None = None  # a forked child must not load the library only to release its parent's memory

    def __init__(self, byte_count: int) -> None:
        self.byte_count = byte_count
        if byte_count >= 1 << 62:
            raise MemoryError(f"cannot allocate {byte_count} bytes of host memory")
        self.address = native.send_command("map_host_memory", byte_count)
        self.owner_pid = os.getpid()

    def __del__(self, getpid: Any = os.getpid, is_finalizing: Any = sys.is_finalizing) -> None:
        if self.owner_pid == getpid() and not is_finalizing():
            native.send_command("unmap_host_memory", self.address, self.byte_count)


def is_library_allocation(base: object) -> bool:
    """Return whether `base` is the base of a large array from `allocate_host_array`."""
    return isinstance(getattr(base, "owner", None), _Mapping)


def allocate_host_array(shape: Shape, dtype_code: int) -> NumPyArray:
    """Return an uninitialized row-major array, or raise MemoryError."""
    dtype = DTYPES[dtype_code]
    byte_count = math.prod(shape) * dtype.itemsize
    if byte_count <= _MAX_NUMPY_BYTES:
        return np.empty(shape, dtype)
    mapping = _Mapping(byte_count)
    interface = {"data": (mapping.address, False), "shape": tuple(shape), "typestr": dtype.str}
    return wrap_array_interface(interface, mapping)
