"""Identifies the objects of optional libraries without importing those libraries."""

import sys

from .annotations import Array


def get_library_name(value: object) -> str:
    """Return the name of the top-level package that defines the type of `value`."""
    return type(value).__module__.partition(".")[0]


def is_dask_array(array: Array) -> bool:
    """Return whether `array` is a Dask array."""
    return isinstance(array, getattr(sys.modules.get("dask.array"), "Array", ()))
