"""Runs an operation eagerly: converts the arrays to views, makes one native call, and wraps the results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import native, settings
from .adapters import ADAPTERS_BY_TYPE, NUMPY_ADAPTER, ArrayAdapter, get_adapter
from .aliasing import DISJOINT, find_aliasing, has_unique_address
from .annotations import Array, Output, Shape
from .arguments import SCALAR_TYPES, to_builtin
from .callbacks import register_callback
from .conversion import get_image_metadata, reject_masked
from .dtypes import DTypeRule, get_output_dtype_code
from .operation import IterationCallback, Operation, ShapeRule
from .progress import show_progress
from .stores import get_store_view, register_stores
from .views import DEVICE, DTYPE_CODE, HOST, SHAPE, View


def execute(
    operation: Operation,
    inputs: Sequence[Array],
    output: Output,
    device: Any,
    arguments: tuple[Any, ...],
    dtype_rule: DTypeRule,
    shape_rule: ShapeRule | None = None,
    callback: IterationCallback | None = None,
) -> list[Any]:
    """Run `operation`, and return its results, followed by the report of an iterative one. See `dispatch`."""
    call = _Call(operation, inputs)
    dtype_code = dtype_rule[call.dtype_code]
    if shape_rule is None:
        shapes = (call.input_shapes[0],) * operation.output_count
    else:
        shapes = shape_rule(call.input_shapes, call.channel_axis)
    if type(output) is tuple and len(shapes) > 1:
        for array, shape in zip(output, shapes, strict=True):
            call.add_output(array, dtype_code, shape)
    else:
        for shape in shapes:
            call.add_output(output, dtype_code, shape)
    if not operation.is_iterative:
        call.run(device, arguments)
        return call.get_results()
    if callback is None:
        report = call.run(device, (*arguments, None))
    else:
        report = call.run_with_callback(device, arguments, callback)
    return [*call.get_results(), report]


def send_operation(name: str, device: Any, stream: int, views: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
    """Run the operation `name` with the current settings. `views` must hold only types that marshal accepts."""
    default_device, threads, memory_limit = settings.current
    if type(device) is not str:
        device = default_device if device is None else to_builtin(settings.normalize_device(device))
    if not SCALAR_TYPES.issuperset(map(type, arguments)):
        arguments = tuple([item if type(item) in SCALAR_TYPES else to_builtin(item) for item in arguments])
    # Concatenation is faster than unpacking.
    return native.send_request((name, device, threads, memory_limit, stream) + views + arguments)  # noqa: RUF005


class _Call:
    """The arrays of one native call. The constructor reads the inputs, and `add_output` adds each output."""

    __slots__ = (
        "_adapter",
        "_aliasing",
        "_device",
        "_first_input",
        "_has_file_arrays",
        "_image",
        "_inputs",
        "_must_synchronize",
        "_operation",
        "_outputs",
        "_stream",
        "_views",
        "channel_axis",
        "dtype_code",
        "input_shapes",
    )

    def __init__(self, operation: Operation, inputs: Sequence[Array]) -> None:
        first_input, name = inputs[0], operation.input_names[0]
        adapter = ADAPTERS_BY_TYPE.get(type(first_input)) or get_adapter(first_input)
        self._operation, self._first_input, self._adapter = operation, first_input, adapter
        self._has_file_arrays, self._aliasing = False, DISJOINT
        if adapter.may_be_store and operation.supports_stores and (view := self._get_store_view(first_input, name)):
            owner = first_input
        else:
            view, owner = adapter.read(first_input, name)
        _, self.dtype_code, shape, _, device = view
        is_converted = adapter is NUMPY_ADAPTER and owner is not first_input
        self._image = get_image_metadata(first_input, shape) if is_converted else None
        self.channel_axis = self._image.channel_axis if self._image else None
        if self.channel_axis and not operation.supports_color:
            raise ValueError(
                f"{name} is a colour image, and this function has no channel axis: "
                f"pass one channel, or an array with the channels first, not last as in {shape}"
            )
        self._device = device if device > HOST else HOST
        self._stream = adapter.get_stream(first_input, device) if device > HOST else 0
        self._must_synchronize = adapter.must_synchronize
        self._views: tuple[Any, ...] = (view,)
        self.input_shapes = [shape]
        self._inputs = [(view, owner)]
        # For the caller's array: its adapter, the array and the owner of the written memory. For a new array: None,
        # the array and None.
        self._outputs: list[tuple[ArrayAdapter | None, Array, object]] = []
        for array in inputs[1:]:
            if array is None:
                self._views += (None,)
                self.input_shapes.append(())
            else:
                self._add_input(array, operation.input_names[len(self._views)])

    def _get_store_view(self, array: Array, name: str) -> View | None:
        """Return the view of `array` if Go must access it through Python, and record whether it is in a file."""
        if type(array) is np.ndarray and array.dtype.isnative:
            return None
        if view := get_store_view(array, name):
            reject_masked(array, name)
        if view or isinstance(array, np.memmap):
            self._has_file_arrays = True
        return view

    def _add_input(self, array: Array, name: str) -> None:
        adapter = get_adapter(array)
        view, owner = adapter.read(array, name)
        self._inputs.append((view, owner))
        self._order_with_stream_of(adapter, array, view)
        self.input_shapes.append(view[SHAPE])
        self._views += (view,)

    def add_output(self, output: Output, default_code: int, shape: Shape) -> None:
        """Add the array `output`, or allocate one of `shape`, whose dtype is `output` or else `default_code`."""
        dtype_code = default_code if output is None else get_output_dtype_code(output, default_code)
        if dtype_code is not None:
            view, array = self._adapter.allocate(self._first_input, shape, dtype_code, self._device)
            self._outputs.append((None, array, None))
            self._views += (view,)
            return
        adapter, supports_stores = get_adapter(output), self._operation.supports_stores
        if supports_stores and adapter.may_be_store and (store_view := self._get_store_view(output, "output")):
            NUMPY_ADAPTER.check_writable(output, "output")
            view, owner = store_view, output
        else:
            view, owner = adapter.open_output(output, "output")
            self._order_with_stream_of(adapter, output, view)
        if view[DEVICE] <= HOST and (self._has_file_arrays or not has_unique_address(owner)):
            for input_view, input_owner in self._inputs:
                if input_view[DEVICE] <= HOST:
                    self._aliasing = max(self._aliasing, find_aliasing(input_owner, owner))
            if self._aliasing != DISJOINT and not supports_stores:  # get_results copies it to `output`
                view, owner = adapter.allocate(output, view[SHAPE], view[DTYPE_CODE], HOST)
        self._outputs.append((adapter, output, owner))
        self._views += (view,)

    def _order_with_stream_of(self, adapter: ArrayAdapter, array: Array, view: View) -> None:
        """If `array` belongs to another library's stream, synchronize with it now, and again after the call."""
        if adapter is not self._adapter and view[DEVICE] > HOST:
            stream = adapter.get_stream(array, view[DEVICE])
            if stream != self._stream:
                native.synchronize_stream(view[DEVICE], stream)
            self._must_synchronize |= adapter.must_synchronize or stream != self._stream

    def run(self, device: Any, arguments: tuple[Any, ...]) -> Any:
        """Make the native call, and return its report."""
        name = label = self._operation.name
        views = self._views
        if self._image:
            name, views = "with_image_metadata", (*self._image, name, *views)
        try:
            if self._has_file_arrays or (self._aliasing != DISJOINT and self._operation.supports_stores):
                arrays = [self._first_input, *(array for _, array, _ in self._outputs)]
                with register_stores(arrays) as stores, show_progress(label, None) as progress:
                    views = stores, progress, self._aliasing, name, *views
                    return send_operation("with_external_arrays", device, self._stream, views, arguments)
            report = send_operation(name, device, self._stream, views, arguments)
        except BaseException as error:
            if any(array is owner for _, array, owner in self._outputs) and not native.is_output_intact(error):
                error.add_note(f"{label} did not finish, so its output may be partly written")
            raise
        if self._must_synchronize and self._device > HOST:
            native.synchronize_stream(self._device, self._stream)
        return report

    def run_with_callback(self, device: Any, arguments: tuple[Any, ...], callback: IterationCallback) -> Any:
        """Like `run`, with the handle of `callback` as the last argument."""
        with register_callback(lambda report: callback(report, self.get_results())) as handle:
            return self.run(device, (*arguments, handle))

    def get_results(self) -> list[Array]:
        """Return the outputs after `run`, in the form that the caller receives them."""
        results = []
        for adapter, array, owner in self._outputs:
            if adapter is None:
                array = self._adapter.wrap_result(self._first_input, array)
            else:
                adapter.write_back(array, owner)
            results.append(array)
        return results
