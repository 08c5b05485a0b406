"""Reads and creates DLPack capsules that describe GPU memory."""

import ctypes
from typing import Any

import numpy as np

from .annotations import NumPyArray
from .dtypes import DTYPE_CODES, DTYPES, build_dtype_error
from .views import View, compute_dense_strides, wrap_array_interface

CPU, CUDA = 1, 2
GPU_DEVICE_TYPES = (CUDA, 13)  # the second is managed memory
DEFAULT_STREAM = 1  # the protocols' number for CUDA's legacy default stream

_NUMPY_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_CODES_BY_KIND_AND_BITS: dict[tuple[str, int], int] = {
    (dtype.kind, 8 * dtype.itemsize): dtype_code for dtype, dtype_code in DTYPE_CODES.items()
}
_VERSIONED_HEADER_BYTES = 32  # the offset of the tensor in a DLManagedTensorVersioned
_FLAGS_OFFSET, _IS_COPIED = 24, 2  # in that header
_HAS_VERSIONED_CAPSULES = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("kind", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_get_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_get_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _get_tensor(capsule: object) -> _Tensor:
    name = _get_capsule_name(capsule)
    return _Tensor.from_address(
        _get_capsule_pointer(capsule, name) + _VERSIONED_HEADER_BYTES * name.endswith(b"versioned")
    )


def read_capsule(capsule: object, name: str) -> View:
    """Return the view of the array in `capsule`, which is valid while `capsule` is alive."""
    tensor = _get_tensor(capsule)
    dtype_code = _CODES_BY_KIND_AND_BITS.get((_NUMPY_KINDS.get(tensor.kind, ""), tensor.bits * tensor.lanes))
    if dtype_code is None:
        raise build_dtype_error(name, f"{tensor.kind} of DLPack, with {tensor.bits} bits")
    itemsize = DTYPES[dtype_code].itemsize
    shape = tuple(tensor.shape[: tensor.ndim])
    strides = compute_dense_strides(shape, itemsize)
    if tensor.strides:
        # CuPy divides a negative stride as if it were unsigned, which multiplying modulo 2**64 undoes.
        strides = tuple(ctypes.c_int64(itemsize * stride).value for stride in tensor.strides[: tensor.ndim])
    return tensor.data + tensor.byte_offset, dtype_code, shape, strides, tensor.device_id + 1


def export_gpu_array(
    interface: dict[str, Any], owner: object, ordinal: int, max_version: tuple[int, int] | None
) -> object:
    """Return a capsule for a CUDA array interface.

    NumPy creates the capsule, without reading the memory, because the deleter that releases `owner` must be C code.
    """
    capsule = export_numpy(wrap_array_interface(interface, owner), max_version)
    tensor = _get_tensor(capsule)
    tensor.device_type, tensor.device_id = CUDA, ordinal
    return capsule


def export_numpy(array: NumPyArray, max_version: tuple[int, int] | None) -> object:
    """Return a capsule for a NumPy array. NumPy 2.0 creates only unversioned ones, which every consumer accepts."""
    return array.__dlpack__(max_version=max_version) if _HAS_VERSIONED_CAPSULES else array.__dlpack__()


def mark_copied(capsule: object) -> object:
    """Return `capsule`, with DLPack's IS_COPIED flag set if it is a versioned capsule."""
    name = _get_capsule_name(capsule)
    if name.endswith(b"versioned"):
        ctypes.c_uint64.from_address(_get_capsule_pointer(capsule, name) + _FLAGS_OFFSET).value |= _IS_COPIED
    return capsule
