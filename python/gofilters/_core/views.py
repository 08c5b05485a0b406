"""Array descriptors, in the form that pybind/view.go reads."""

from types import SimpleNamespace
from typing import Any, Final

import numpy as np

from .annotations import NumPyArray, Shape

type View = tuple[int, int, Shape, Shape | None, int]
"""An array's address, dtype code, shape, strides in bytes, and device code.

It is a built-in tuple, because marshal rejects a NamedTuple. The constants below index its fields."""

ADDRESS: Final = 0
DTYPE_CODE: Final = 1
SHAPE: Final = 2
DEVICE: Final = 4

HOST = 0
"""The device code of host memory. The code of cuda:N is N + 1."""

STORE = -1
"""The device code of a store. Its view has a key instead of an address, and the chunk shape instead of strides."""

HEADER_OFFSET = object.__basicsize__
"""The offset in bytes from the id of a NumPy array to its header, from which Go reads the layout."""


def get_host_view(array: NumPyArray, dtype_code: int) -> View:
    """Return the view of a NumPy array. It is valid while `array` is alive."""
    return id(array) + HEADER_OFFSET, dtype_code, array.shape, None, HOST


def wrap_array_interface(interface: dict[str, Any], owner: object) -> NumPyArray:
    """Return a NumPy array over the memory that `interface` describes. The array keeps `owner` alive."""
    return np.asarray(SimpleNamespace(__array_interface__=interface | {"version": 3}, owner=owner))


def compute_dense_strides(shape: Shape, itemsize: int) -> Shape:
    """Return the strides in bytes of a contiguous row-major array."""
    strides, stride = [], itemsize
    for extent in reversed(shape):
        strides.append(stride)
        stride *= extent
    return tuple(reversed(strides))
