"""NVIDIA's Performance Primitives, as a baseline. They are part of the CUDA toolkit."""

import ctypes
import functools

import cupy
from cuda.pathfinder import DynamicLibNotFoundError, load_nvidia_dynamic_lib

REPLICATE = 2


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class _StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        *((name, ctypes.c_int) for name in ("device", "multiprocessors", "resident_threads", "block_threads")),
        ("shared_memory", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")),
    )


@functools.cache
def _get_context():
    gpu = cupy.cuda.runtime.getDeviceProperties(0)
    names = "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock major minor"
    return _StreamContext(None, 0, *(gpu[name] for name in names.split()))


def bind_function(library, name, *arguments):
    """Return a call of a function on the default stream, or None without NPP. CuPy arrays become pointers."""
    try:
        function = getattr(ctypes.CDLL(load_nvidia_dynamic_lib(library).abs_path), name + "_Ctx")
    except DynamicLibNotFoundError:
        return None
    pointers = [ctypes.c_void_p(a.data.ptr) if isinstance(a, cupy.ndarray) else a for a in arguments]
    context = _get_context()

    def call(_retained=arguments):
        if status := function(*pointers, context):
            raise RuntimeError(f"{name} returned {status}")

    return call


def get_border_arguments(source, target):
    """Return the leading arguments of a function whose name has Border."""
    size = Pair(source.shape[1], source.shape[0])
    return source, source.strides[0], size, Pair(0, 0), target, target.strides[0], size
