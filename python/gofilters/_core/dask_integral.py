"""Lazy summed-area tables, whose chunks are linked by carries instead of halos."""

import sys
from typing import Any

import numpy as np

from .annotations import Array, Shape
from .call import execute
from .dtypes import DTYPES, SAME_DTYPE
from .operation import Operation


def build_lazy_integral(
    operation: Operation, array: Array, summed_axes: list[int], dtype_code: int, shape: Shape, device: Any
) -> Array:
    """Return the summed-area table of the Dask array `array`, padded with leading zeros to `shape`.

    `operation` has the arguments (axes, pad). Each chunk depends only on the chunks before it along `summed_axes`.
    """
    dask, dtype = sys.modules["dask.array"], DTYPES[dtype_code]
    carry_dtype = dtype if dtype == np.uint64 else np.result_type(dtype, np.int64 if dtype.kind in "iu" else np.float64)

    def compute_cumulative_sum(block: Array, axis: int | tuple[()], dtype: Any = carry_dtype) -> Array:
        return execute(operation, (block,), dtype, device, (axis, False), SAME_DTYPE)[0]

    def add_carry(carry: Array, block: Array) -> Array:
        """Return `carry + block`, computed by the library, which raises ValueError on overflow."""
        return compute_cumulative_sum(np.stack(np.broadcast_arrays(carry, block)), 0, carry_dtype)[1]

    padding = [(padded_extent - extent, 0) for padded_extent, extent in zip(shape, array.shape, strict=True)]
    # An empty chunk has no last plane to carry.
    array = array.rechunk(tuple(tuple(filter(None, chunks)) or (0,) for chunks in array.chunks))
    for axis in summed_axes:
        array = dask.reductions.cumreduction(compute_cumulative_sum, add_carry, 0, array, axis=axis, dtype=carry_dtype)
    if dtype.kind in "iu" and array.dtype != dtype:  # astype would wrap around; a sum along no axes checks the range
        meta = dask.utils.meta_from_array(array, dtype=dtype)
        array = array.map_blocks(compute_cumulative_sum, (), dtype, meta=meta)
    array = array.astype(dtype)
    return dask.pad(array, padding) if shape != array.shape else array
