"""An array in GPU memory, for users who have no other GPU array library."""

import math
import os
import sys
from typing import Any

import numpy as np

from . import dlpack, native, settings
from .annotations import NumPyArray, Shape
from .dtypes import DTYPE_CODES, DTYPES
from .host_memory import allocate_host_array
from .views import ADDRESS, DEVICE, DTYPE_CODE, SHAPE, View, compute_dense_strides, get_host_view


class DeviceArray:
    """A row-major array on a GPU. Create one with `to_device`.

    Filters accept and return it without host transfers. CuPy, PyTorch and JAX can share its memory through DLPack or
    ``__cuda_array_interface__``. Operations on it run on CUDA's default stream. It supports neither arithmetic nor
    indexing.

    Attributes
    ----------
    shape : tuple of int
        The length of each axis.
    dtype : numpy.dtype
        The type of the samples.

    See Also
    --------
    to_device : Copy an array to a GPU.
    """

    _owner_pid: int | None = None  # a forked child must not free its parent's memory
    _is_exported = False

    def __init__(self, shape: Shape, dtype_code: int, device: int) -> None:
        self.shape = shape
        self.dtype = DTYPES[dtype_code]
        if self.nbytes >= 1 << 63:
            raise MemoryError(f"cannot allocate {self.nbytes} bytes on a GPU")
        address = native.send_command("allocate_gpu_memory", device, self.nbytes)
        self._view: View = (address, dtype_code, shape, compute_dense_strides(shape, self.dtype.itemsize), device)
        self._owner_pid = os.getpid()

    def __del__(self, getpid: Any = os.getpid, is_finalizing: Any = sys.is_finalizing) -> None:
        if self._owner_pid != getpid() or is_finalizing():
            return
        address, *_, device = self._view
        if self._is_exported:  # another library's stream may still be using it
            native.send_command("synchronize_device", device)
        native.send_command("free_gpu_memory", device, address)

    @property
    def device(self) -> str:
        """The GPU, such as ``"cuda:0"``."""
        return f"cuda:{self.__dlpack_device__()[1]}"

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of samples."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The size of the samples in bytes."""
        return self.size * self.dtype.itemsize

    def get(self) -> NumPyArray:
        """Wait for the pending operations on the array, and return a NumPy copy."""
        return download(self._view, 0)

    def synchronize(self) -> None:
        """Wait for the pending operations on the array."""
        native.synchronize_stream(self._view[DEVICE], 0)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NumPyArray:
        if copy is False:
            raise ValueError("a DeviceArray cannot become a NumPy array without a copy")
        return np.asarray(self.get(), dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        self._is_exported = True
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._view[ADDRESS], False),
            "strides": None,
            "stream": dlpack.DEFAULT_STREAM,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CUDA, self._view[DEVICE] - 1

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        device_type, ordinal = dl_device or self.__dlpack_device__()
        is_same_device = (device_type, ordinal) == self.__dlpack_device__()
        if is_same_device and not copy:
            if stream not in (None, -1, dlpack.DEFAULT_STREAM):
                self.synchronize()
            return dlpack.export_gpu_array(self.__cuda_array_interface__, self, ordinal, max_version)
        if copy is False or device_type not in (dlpack.CPU, dlpack.CUDA):
            raise BufferError(f"a DeviceArray on {self.device} cannot be exported with {dl_device=} and {copy=}")
        if device_type == dlpack.CPU:
            return dlpack.mark_copied(dlpack.export_numpy(self.get(), max_version))
        duplicate = self._copy() if is_same_device else upload(self.get(), ordinal + 1)
        return dlpack.mark_copied(duplicate.__dlpack__(stream=stream, max_version=max_version))

    def _copy(self) -> "DeviceArray":
        duplicate = DeviceArray(self.shape, self._view[DTYPE_CODE], self._view[DEVICE])
        transfer(self._view, duplicate._view, 0)
        return duplicate

    def __reduce__(self) -> tuple[Any, ...]:
        return upload, (self.get(), self._view[DEVICE])

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"


def transfer(source: View, target: View, stream: int) -> None:
    """Copy `source` to `target` on `stream`, within a GPU or between a GPU and the host."""
    native.send_request(("transfer", None, settings.current.threads, None, stream, source, target))


def download(view: View, stream: int) -> NumPyArray:
    """Return a host copy of an array on a GPU."""
    result = allocate_host_array(view[SHAPE], view[DTYPE_CODE])
    transfer(view, get_host_view(result, view[DTYPE_CODE]), stream)
    return result


def upload(array: NumPyArray, device: int) -> DeviceArray:
    """Return a copy on `device` of a host array, which must have a supported dtype in native byte order."""
    dtype_code = DTYPE_CODES[array.dtype]
    result = DeviceArray(array.shape, dtype_code, device)
    transfer(get_host_view(array, dtype_code), result._view, 0)
    return result
