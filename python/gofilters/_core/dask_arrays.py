"""Lazy results for Dask arrays. The Go library reports how an operation can be split, so no operation is named here.

Each block runs on the device that its worker's settings select.
"""

import dataclasses
import sys
from typing import Any, NamedTuple

import numpy as np

from .adapters import CuPyAdapter, StoreAdapter, get_adapter
from .annotations import Array, Output, Shape
from .arguments import copy_to_builtin
from .call import execute, send_operation
from .conversion import convert_to_numpy, reject_masked
from .dask_integral import build_lazy_integral
from .dtypes import DTYPES, FIXED_DTYPE, DTypeRule, get_dtype_code, get_output_dtype_code
from .libraries import is_dask_array
from .operation import Operation, ShapeRule
from .views import STORE, View

_STACK_AXIS = -1  # the label, for dask.blockwise, of the axis along which a block's results are stacked


class _Halo(NamedTuple):
    """The input samples on which an output sample depends: the fields of `haloQuery` in pybind/blockwise.go."""

    radius: list[int] | None  # in samples, for each axis of the first input
    is_periodic: list[bool]  # for each entry of radius, whether the halo wraps around
    array_axes: list[list[int]] | None  # the axes of the first input that each output, then each input, has
    summed_axes: list[int] | None  # the axes along which it depends on all preceding samples


def build_lazy_results(
    operation: Operation,
    inputs: tuple[Array, ...],
    output: Output,
    device: Any,
    arguments: tuple[Any, ...],
    dtype_rule: DTypeRule,
    shape_rule: ShapeRule | None,
) -> list[Array]:
    """Validate the arguments, and return the results as Dask arrays. See `dispatch` for the parameters.

    The first input is a Dask array. The others are broadcast to the shape of the results.
    """
    name = operation.input_names[0]
    if np.isnan(inputs[0].shape).any():
        raise ValueError(f"{name} is a Dask array of unknown shape: call its compute_chunk_sizes() first")
    dtype_code = get_output_dtype_code(output, dtype_rule[get_dtype_code(inputs[0].dtype, name)])
    if dtype_code is None:
        raise TypeError("output must be a dtype for a Dask array: write the result with its store() or to_zarr()")
    arrays = list(map(_capture_input, inputs, operation.input_names))
    arguments = tuple(copy_to_builtin(arguments))
    shape = arrays[0].shape
    if shape_rule is not None:
        shape = shape_rule([() if array is None else array.shape for array in arrays], None)[0]
    halo = _query_halo(operation, arrays, dtype_code, shape, device, arguments)
    if 0 in arrays[0].shape and shape != arrays[0].shape:  # no blocks to map: the results are empty, or only padding
        zeros = sys.modules["dask.array"].zeros_like(arrays[0], DTYPES[dtype_code], chunks=-1, shape=shape)
        return [zeros] * operation.output_count
    if halo.summed_axes:
        return [build_lazy_integral(operation, arrays[0], halo.summed_axes, dtype_code, shape, device)]
    return _map_overlapping_blocks(operation, arrays, halo, dtype_code, device, arguments)


def _capture_input(array: Array, name: str) -> Array:
    """Return an input for later evaluation. Raises TypeError for a masked array, at the latest when it is computed."""
    if is_dask_array(array):
        reject_masked(array._meta, name)
        return array.map_blocks(reject_masked, name, meta=array._meta)  # merging chunks can drop their masks
    if array is None or isinstance(get_adapter(array), (CuPyAdapter, StoreAdapter)):  # Dask accepts these directly
        return array
    return convert_to_numpy(array, name).copy()


def _query_halo(
    operation: Operation, arrays: list[Array], dtype_code: int, shape: Shape, device: Any, arguments: tuple[Any, ...]
) -> _Halo:
    """Validate the arguments for results of `dtype_code` and `shape`, without reading any sample."""

    def build_placeholder(dtype_code: int, shape: Shape) -> View:
        return 0, dtype_code, shape, (1,) * len(shape), STORE

    views = [
        None if array is None else build_placeholder(get_dtype_code(array.dtype, name), shape if index else array.shape)
        for index, (array, name) in enumerate(zip(arrays, operation.input_names, strict=True))
    ]
    views += [build_placeholder(dtype_code, shape)] * operation.output_count
    return _Halo(**send_operation("query_halo", device, 0, (operation.name, *views), arguments))


def _map_overlapping_blocks(
    operation: Operation,
    arrays: list[Array],
    halo: _Halo,
    dtype_code: int,
    device: Any,
    arguments: tuple[Any, ...],
) -> list[Array]:
    """Return the results of running `operation` on each chunk of `arrays`, extended by its halo."""
    dask, first_input = sys.modules["dask.array"], arrays[0]
    input_axes = tuple(range(first_input.ndim))
    result_axes = tuple(halo.array_axes[0]) if halo.array_axes else input_axes

    # A chunk must be at least as long as the halo. An axis that is left with one chunk needs no halo.
    chunks, depths, boundaries = list(first_input.chunks), [0] * len(input_axes), ["none"] * len(input_axes)
    for axis, radius in enumerate(halo.radius or ()):
        min_length = min(radius, first_input.shape[axis])
        chunks[axis] = tuple(dask.overlap.ensure_minimum_chunksize(min_length, chunks[axis]))
        if radius and len(chunks[axis]) > 1:
            depths[axis], boundaries[axis] = radius, "periodic" if halo.is_periodic[axis] else "none"

    def select(values: Any, axes: tuple[int, ...]) -> tuple[Any, ...]:
        return tuple(values[axis] for axis in axes)

    def apply_halo(function: Any, array: Array, axes: tuple[int, ...]) -> Array:
        if not any(depths):
            return array
        return function(array, dict(enumerate(select(depths, axes))), dict(enumerate(select(boundaries, axes))))

    operands: list[Any] = []  # each array, followed by its axis labels
    for index, array in enumerate(arrays):
        if array is None:
            operands += [None, None]
            continue
        axes = result_axes if index else input_axes
        array = dask.broadcast_to(array, select(first_input.shape, axes)).rechunk(select(chunks, axes))
        operands += [apply_halo(dask.overlap.overlap, array, axes), axes]

    block_operation = dataclasses.replace(operation, supports_stores=False)  # a chunk fits in memory

    def run_block(*blocks: Array) -> Array:
        """Return the results for one block, stacked along a new first axis."""
        shapes = (select(blocks[0].shape, result_axes),) * block_operation.output_count
        results = execute(block_operation, blocks, None, device, arguments, FIXED_DTYPE[dtype_code], lambda *_: shapes)
        return results[0][None] if len(results) == 1 else np.stack(results)

    stacked = dask.blockwise(
        run_block,
        (_STACK_AXIS, *result_axes),
        *operands,
        new_axes={_STACK_AXIS: operation.output_count},
        token=operation.name,
        align_arrays=False,
        concatenate=True,
        meta=dask.utils.meta_from_array(first_input, 1 + len(result_axes), DTYPES[dtype_code]),
    )
    results = [apply_halo(dask.overlap.trim_internal, result, result_axes) for result in stacked]
    return [result.rechunk(select(first_input.chunks, result_axes)) for result in results]
