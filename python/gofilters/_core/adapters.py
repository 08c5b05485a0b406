"""Adapters that read, allocate and synchronize the arrays of each supported library."""

import sys
from typing import Any

import numpy as np

from . import dlpack, native
from .annotations import Array, NumPyArray, Shape
from .conversion import convert_to_numpy
from .device_array import DeviceArray, download
from .dtypes import DTYPE_CODES, DTYPES, build_dtype_error, get_dtype_code
from .host_memory import allocate_host_array
from .stores import check_mapped_file, is_read_only, is_store
from .views import DEVICE, HOST, View, compute_dense_strides, get_host_view


class ArrayAdapter:
    """Adapts NumPy arrays and the objects that NumPy can convert. Subclasses adapt the other libraries.

    The parameter `name` is the argument's name, for error messages.
    """

    must_synchronize = False
    """Whether a call must finish before it returns, because the array's library does not track the call's stream."""

    may_be_store = True
    """Whether `get_store_view` can return a view."""

    def read(self, array: Array, name: str) -> tuple[View, object]:
        """Return the view of `array`, and an owner that keeps the view valid."""
        if type(array) is not np.ndarray:
            array = convert_to_numpy(array, name)
            check_mapped_file(array, name)
        dtype_code = DTYPE_CODES.get(array.dtype)
        if dtype_code is None:
            dtype_code = get_dtype_code(array.dtype, name)
            check_mapped_file(array, name)
            array = np.asarray(array, DTYPES[dtype_code])  # to native byte order
        return get_host_view(array, dtype_code), array

    def open_output(self, array: Array, name: str) -> tuple[View, object]:
        """Like `read`, for an array that a call writes to. Call `write_back` afterwards."""
        if not isinstance(array, np.ndarray):
            raise TypeError(f"{name} must be a dtype or a writable array, got a {type(array).__name__}")
        self.check_writable(array, name)
        return self.read(array, name)

    def check_writable(self, array: Array, name: str) -> None:
        """Raise ValueError if `array`, a NumPy array or a store, is read-only."""
        if is_read_only(array) if is_store(array) else not array.flags.writeable:
            raise ValueError(f"{name} is read-only")

    def write_back(self, array: Array, owner: Any) -> None:
        """Complete a write to `array`, by copying from `owner` if the call wrote to a temporary array."""
        if owner is not array:
            array[...] = owner

    def allocate(self, prototype: Array, shape: Shape, dtype_code: int, device: int) -> tuple[View, Array]:
        """Return the view of a new result array on `device`, and the array. `prototype` is an array of this library."""
        array = allocate_host_array(shape, dtype_code)
        return get_host_view(array, dtype_code), array

    def wrap_result(self, prototype: Array, array: Array) -> Array:
        """Convert a completed array from `allocate` to the type of `prototype`."""
        return array

    def get_stream(self, array: Array, device: int) -> int:
        """Return the CUDA stream on which operations on `array` are ordered."""
        return 0


class StoreAdapter(ArrayAdapter):
    """Zarr arrays and HDF5 datasets. Operations that cannot run blockwise use in-memory copies."""

    def open_output(self, array: Array, name: str) -> tuple[View, object]:
        self.check_writable(array, name)
        return NUMPY_ADAPTER.allocate(array, array.shape, get_dtype_code(array.dtype, name), HOST)


class DeviceArrayAdapter(ArrayAdapter):
    """DeviceArray."""

    may_be_store = False

    def read(self, array: Array, name: str) -> tuple[View, object]:
        return array._view, array

    def open_output(self, array: Array, name: str) -> tuple[View, object]:
        return self.read(array, name)

    def write_back(self, array: Array, owner: Any) -> None:
        pass

    def allocate(self, prototype: Array, shape: Shape, dtype_code: int, device: int) -> tuple[View, Array]:
        array = DeviceArray(shape, dtype_code, device)
        return array._view, array


class CuPyAdapter(DeviceArrayAdapter):
    """CuPy arrays."""

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def read(self, array: Array, name: str) -> tuple[View, object]:
        dtype_code = DTYPE_CODES.get(array.dtype)
        if dtype_code is None:
            raise build_dtype_error(name, array.dtype)
        data = array.data
        return (data.ptr, dtype_code, array.shape, array.strides, max(data.device_id, 0) + 1), array

    def allocate(self, prototype: Array, shape: Shape, dtype_code: int, device: int) -> tuple[View, Array]:
        if self.cupy.cuda.runtime.getDevice() != device - 1:
            with self.cupy.cuda.Device(device - 1):
                return self.allocate(prototype, shape, dtype_code, device)
        array = self.cupy.ndarray(shape, DTYPES[dtype_code])
        return (array.data.ptr, dtype_code, shape, array.strides, device), array

    def get_stream(self, array: Array, device: int) -> int:
        return self.cupy.cuda.get_current_stream(device - 1).ptr  # type: ignore[no-any-return]


class TorchAdapter(ArrayAdapter):
    """PyTorch tensors, on the CPU or a GPU."""

    may_be_store = False

    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.dtypes = [getattr(self.torch, dtype.name) for dtype in DTYPES]
        self.codes = {dtype: dtype_code for dtype_code, dtype in enumerate(self.dtypes)}

    def read(self, array: Array, name: str) -> tuple[View, object]:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError(f"{name} requires gradients, which gofilters does not compute: pass {name}.detach()")
        dtype_code = self.codes.get(array.dtype)
        if dtype_code is None:
            raise build_dtype_error(name, array.dtype)
        if array.layout is not self.torch.strided or array.is_nested or type(array).__name__ == "MaskedTensor":
            raise TypeError(f"{name} must be a dense tensor, not a sparse, nested or masked one")
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"{name} must be on the CPU or a CUDA GPU, got {array.device}")
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        try:
            # The data_ptr() of a wrapper subclass is only its offset from address 0.
            if type(array) is self.torch.Tensor or array.untyped_storage().data_ptr() or not array.numel():
                shape, strides = tuple(array.shape), self._get_strides(array, dtype_code)
                return (array.data_ptr(), dtype_code, shape, strides, array.get_device() + 1), array
        except RuntimeError:
            pass
        raise TypeError(
            f"{name} is a {type(array).__name__} that wraps other tensors, and has a null data pointer: "
            "pass a plain tensor, such as a DTensor's to_local() or full_tensor(), outside torch.func transforms"
        )

    def _get_strides(self, array: Array, dtype_code: int) -> Shape:
        itemsize = DTYPES[dtype_code].itemsize
        return tuple([itemsize * stride for stride in array.stride()])

    def open_output(self, array: Array, name: str) -> tuple[View, object]:
        return self.read(array, name)

    def write_back(self, array: Array, owner: Any) -> None:
        if owner is array:
            self.torch.autograd.graph.increment_version(array)  # autograd may have saved the old values
        else:
            array.copy_(owner)

    def allocate(self, prototype: Array, shape: Shape, dtype_code: int, device: int) -> tuple[View, Array]:
        try:
            array = self.torch.empty(shape, dtype=self.dtypes[dtype_code], device=prototype.device)
        except RuntimeError as error:
            raise MemoryError(str(error)) from error
        return (array.data_ptr(), dtype_code, shape, self._get_strides(array, dtype_code), device), array

    def get_stream(self, array: Array, device: int) -> int:
        # torch.cuda.current_stream builds an object, which takes longer than the rest of the call.
        return self.torch._C._cuda_getCurrentRawStream(device - 1)  # type: ignore[no-any-return]


class DLPackAdapter(DeviceArrayAdapter):
    """Other libraries. GPU arrays are read through DLPack or the CUDA array interface; results are DeviceArrays."""

    must_synchronize = True

    def read(self, array: Array, name: str) -> tuple[View, object]:
        if hasattr(array, "__dlpack_device__"):
            if array.__dlpack_device__()[0] not in dlpack.GPU_DEVICE_TYPES:
                return NUMPY_ADAPTER.read(array if hasattr(array, "__array__") else np.from_dlpack(array), name)
            capsule = array.__dlpack__(stream=dlpack.DEFAULT_STREAM)
            return dlpack.read_capsule(capsule, name), capsule
        interface = array.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise TypeError(f"{name} is a masked array, and its mask would be lost")
        dtype, shape, address = np.dtype(interface["typestr"]), tuple(interface["shape"]), interface["data"][0]
        if dtype not in DTYPE_CODES:
            raise build_dtype_error(name, dtype)
        device = native.send_command("get_pointer_device", address)
        if interface.get("stream") is not None:
            native.synchronize_stream(device, interface["stream"])
        strides = tuple(interface.get("strides") or compute_dense_strides(shape, dtype.itemsize))
        return (address, DTYPE_CODES[dtype], shape, strides, device), array

    def open_output(self, array: Array, name: str) -> tuple[View, object]:
        _, read_only = getattr(array, "__cuda_array_interface__", {}).get("data", (0, True))
        if read_only:
            raise ValueError(f"{name} is a {type(array).__name__}, which is read-only or not known to be writable")
        return self.read(array, name)

    def allocate(self, prototype: Array, shape: Shape, dtype_code: int, device: int) -> tuple[View, Array]:
        adapter = NUMPY_ADAPTER if device == HOST else _DEVICE_ARRAY_ADAPTER
        return adapter.allocate(prototype, shape, dtype_code, device)


class JaxAdapter(DLPackAdapter):
    """JAX arrays, which are immutable."""

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]

    def read(self, array: Array, name: str) -> tuple[View, object]:
        if isinstance(array, self.jax.core.Tracer):
            raise TypeError(
                f"{name} is being traced by jax.jit, jax.grad or jax.vmap, which gofilters does not support"
            )
        get_dtype_code(array.dtype, name)
        if (device_count := len(array.devices())) > 1:
            raise ValueError(
                f"{name} is sharded or replicated across {device_count} devices: "
                f"pass jax.device_put({name}, device) to gather it on one"
            )
        return super().read(array, name)

    def allocate(self, prototype: Array, shape: Shape, dtype_code: int, device: int) -> tuple[View, Array]:
        if self.jax.dtypes.canonicalize_dtype(DTYPES[dtype_code]) != DTYPES[dtype_code]:
            raise TypeError(
                f"the result is {DTYPES[dtype_code]}, which JAX would narrow: "
                "enable jax_enable_x64, or pass a narrower dtype as output"
            )
        return super().allocate(prototype, shape, dtype_code, device)

    def wrap_result(self, prototype: Array, array: Array) -> Array:
        if isinstance(array, DeviceArray):
            return self.jax.dlpack.from_dlpack(array)
        return self.jax.device_put(array, prototype.device)


NUMPY_ADAPTER, _DEVICE_ARRAY_ADAPTER = ArrayAdapter(), DeviceArrayAdapter()

_LIBRARY_ADAPTERS = (("cupy", "ndarray", CuPyAdapter), ("torch", "Tensor", TorchAdapter), ("jax", "Array", JaxAdapter))
# A cache of get_adapter, for the types that determine their adapter.
ADAPTERS_BY_TYPE: dict[type, ArrayAdapter] = {
    np.ndarray: NUMPY_ADAPTER,
    np.memmap: NUMPY_ADAPTER,
    DeviceArray: _DEVICE_ARRAY_ADAPTER,
}


def get_adapter(array: Array) -> ArrayAdapter:
    """Return the adapter for `array`, without importing any library."""
    adapter = ADAPTERS_BY_TYPE.get(type(array))
    if adapter is not None:
        return adapter
    for module_name, class_name, adapter_type in _LIBRARY_ADAPTERS:
        if isinstance(array, getattr(sys.modules.get(module_name), class_name, ())):
            return ADAPTERS_BY_TYPE.setdefault(type(array), adapter_type())
    if isinstance(array, np.ndarray):
        return NUMPY_ADAPTER
    if is_store(array):
        return ADAPTERS_BY_TYPE.setdefault(type(array), StoreAdapter())
    if hasattr(array, "__dlpack_device__") or hasattr(array, "__cuda_array_interface__"):
        return DLPackAdapter()
    return NUMPY_ADAPTER


def is_on_host(array: Array, name: str) -> bool:
    """Return whether the samples of `array` are in host memory."""
    view, _owner = get_adapter(array).read(array, name)
    return view[DEVICE] == HOST


def to_numpy(array: Array, name: str) -> NumPyArray:
    """Return an array of any supported library as a NumPy array, which is a copy if `array` is on a GPU."""
    adapter = get_adapter(array)
    view, owner = adapter.read(array, name)
    if view[DEVICE] != HOST:
        return download(view, adapter.get_stream(array, view[DEVICE]))
    return np.asarray(owner if isinstance(owner, np.ndarray) else array.detach())
