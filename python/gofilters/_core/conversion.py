"""Converts lists, image objects and other array-likes to NumPy, and rejects those that would lose information."""

import sys
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from .annotations import Array, NumPyArray, Shape
from .libraries import get_library_name, is_dask_array

_SEQUENCE_TYPES = (list, tuple, deque)
_SCALAR_TYPES = (int, float, complex, str, bytes, np.generic, type(None))

# For each library whose objects hold an image and a header, the attribute that returns the samples.
_SAMPLE_EXPRESSIONS = {"nibabel": "get_fdata()", "pydicom": "pixel_array"}


def convert_to_numpy(array: Array, name: str) -> NumPyArray:
    """Call np.asanyarray, but raise TypeError for masks and palettes at any depth, which it would silently drop."""
    if isinstance(array, _SEQUENCE_TYPES):
        array = _convert_items(array, name)
    elif is_dask_array(array):
        array = array.compute()
    elif hasattr(array, "getpalette") and array.mode in ("P", "PA"):
        raise TypeError(f"{name} is a palette image, whose values are indices: pass {name}.convert('RGB')")
    elif get_library_name(array) == "SimpleITK":
        array = sys.modules["SimpleITK"].GetArrayFromImage(array)
    try:
        converted = np.asanyarray(array)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    reject_masked(converted, name)
    if converted.dtype == object and converted.ndim == 0 and converted is not array:
        if expression := _SAMPLE_EXPRESSIONS.get(library := get_library_name(array)):
            raise TypeError(f"{name} is a {library} {type(array).__name__}, not an array: pass {name}.{expression}")
        raise TypeError(f"{name} must be an array, got a {type(array).__name__}, which NumPy converts to dtype object")
    return converted


def _convert_items(items: Any, name: str) -> Any:
    """Return a nested sequence whose items are scalars, sequences or NumPy arrays."""
    if all(issubclass(item_type, _SCALAR_TYPES) for item_type in set(map(type, items))):
        return items
    return [
        _convert_items(item, name) if isinstance(item, _SEQUENCE_TYPES) else convert_to_numpy(item, name)
        for item in items
    ]


def reject_masked(array: Array, name: str) -> Array:
    """Return `array`, or raise TypeError if it is a masked array of NumPy or Astropy."""
    if isinstance(array, np.ndarray) and hasattr(array, "mask"):
        raise TypeError(
            f"{name} is a masked array, and its mask would be lost: "
            f'pass {name}.astype(float).filled(np.nan), with nan_policy="omit" to average over the rest'
        )
    return array


class ImageMetadata(NamedTuple):
    """The leading arguments of "with_image_metadata" in pybind/image.go."""

    channel_axis: int | None
    spacing: list[float] | None


def get_image_metadata(array: Array, shape: Shape) -> ImageMetadata | None:
    """Return the metadata of a Pillow or SimpleITK image, or a nested list of them, that converts to `shape`.

    Returns None for any other object, and for a Pillow image without channels.
    """
    batch_rank = 0
    while isinstance(array, _SEQUENCE_TYPES) and array:
        array, batch_rank = array[0], batch_rank + 1
    if hasattr(array, "getpalette"):
        return ImageMetadata(batch_rank + 2, None) if len(shape) > batch_rank + 2 else None
    if get_library_name(array) != "SimpleITK":
        return None
    spacing = [1.0] * batch_rank + list(array.GetSpacing()[::-1])
    if len(shape) > len(spacing):
        return ImageMetadata(len(spacing), [*spacing, 1.0])
    return ImageMetadata(None, spacing)
