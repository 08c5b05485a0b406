"""The single entry point through which every public function runs its operation."""

from typing import Any

import numpy as np

from .adapters import ADAPTERS_BY_TYPE
from .annotations import Array, Output, Shape
from .call import execute, send_operation
from .dask_arrays import build_lazy_results
from .dtypes import DTYPE_CODES, DTYPES, DTypeRule
from .host_memory import MAX_NUMPY_SAMPLE_COUNT, allocate_host_array
from .libraries import is_dask_array
from .operation import IterationCallback, Operation, ShapeRule
from .views import HEADER_OFFSET


def dispatch(
    operation: Operation,
    inputs: tuple[Array, ...],
    output: Output,
    device: str | None,
    arguments: tuple[Any, ...],
    dtype_rule: DTypeRule,
    shape_rule: ShapeRule | None = None,
    callback: IterationCallback | None = None,
) -> Any:
    """Run `operation` on arrays of any supported library.

    The operation's reader in pybind/ receives the inputs, then the outputs, then `arguments`.

    Parameters
    ----------
    operation : Operation
        The operation to run.
    inputs : tuple of array
        One array for each of ``operation.input_names``, or None for an omitted one. The first array determines the
        library and the device of new results, and the CUDA stream.
    output : array, dtype or None
        The caller's `output` argument. For several results it may be a tuple with one entry for each.
    device : str or None
        The caller's `device` argument.
    arguments : tuple
        The remaining arguments, in the order of the reader.
    dtype_rule : DTypeRule
        The default dtype of the results.
    shape_rule : ShapeRule, optional
        The shapes of the results. By default each has the shape of the first input.
    callback : IterationCallback, optional
        Called after each iteration of an iterative operation.

    Returns
    -------
    array or tuple
        The only result, or a tuple of the results. For an iterative operation the final report follows them.
    """
    array = inputs[0]
    # NumPy inputs with new results skip `execute`, which costs as much as filtering a thousand samples.
    if output is None and type(array) is np.ndarray and (input_code := DTYPE_CODES.get(array.dtype)) is not None:
        name, result_code = operation.name, dtype_rule[input_code]
        input_view = id(array) + HEADER_OFFSET, input_code
        if operation.is_unary and shape_rule is None and array.size <= MAX_NUMPY_SAMPLE_COUNT:
            result = np.empty(array.shape, DTYPES[result_code])
            send_operation(name, device, 0, (input_view, (id(result) + HEADER_OFFSET, result_code)), arguments)
            return result
        views, shapes = [input_view], [array.shape]
        if not operation.is_iterative and _append_numpy_inputs(inputs[1:], views, shapes):
            results = []
            for shape in shapes[:1] * operation.output_count if shape_rule is None else shape_rule(shapes, None):
                results.append(result := allocate_host_array(shape, result_code))
                views.append((id(result) + HEADER_OFFSET, result_code))
            send_operation(name, device, 0, tuple(views), arguments)
            return results[0] if len(results) == 1 else tuple(results)
    if operation.supports_dask and type(array) not in ADAPTERS_BY_TYPE and is_dask_array(array):
        results = build_lazy_results(operation, inputs, output, device, arguments, dtype_rule, shape_rule)
    else:
        results = execute(operation, inputs, output, device, arguments, dtype_rule, shape_rule, callback)
    return results[0] if len(results) == 1 else tuple(results)


def _append_numpy_inputs(arrays: tuple[Array, ...], views: list[Any], shapes: list[Shape]) -> bool:
    """Append the view and the shape of each array. Return False if one is neither None nor a native NumPy array."""
    for array in arrays:
        if array is None:
            views.append(None)
            shapes.append(())
        elif type(array) is np.ndarray and (dtype_code := DTYPE_CODES.get(array.dtype)) is not None:
            views.append((id(array) + HEADER_OFFSET, dtype_code))
            shapes.append(array.shape)
        else:
            return False
    return True
