"""Loads the Go library, after checking the resources without which its runtime would abort the process."""

import ctypes
import glob
import mmap
import os
import resource
import sys
from contextlib import ExitStack
from pathlib import Path

_LIBRARY_PATH = Path(__file__).parents[1] / "libgofilters.so"

_PYTHON_FUNCTIONS = (  # as in pybind/python.go
    "PyGILState_Ensure",
    "PyGILState_Release",
    "PyErr_CheckSignals",
    "PyErr_Fetch",
    "PyObject_CallFunction",
    "PyObject_IsTrue",
    "Py_DecRef",
)

# The runtime reserves address space for its page tables, its first heap arena and its first threads. A part is
# writable, and so counts against RLIMIT_DATA too.
_RESERVED_BYTES, _WRITABLE_BYTES = 1728 << 20, 224 << 20
_DESCRIPTOR_COUNT = 6  # for the runtime's poller and cgroup files, and for a forked child's copy of the library


def load_library(fork_count: int) -> ctypes.CDLL:
    """Load the library, which starts a Go runtime. Raises MemoryError or OSError if a resource limit is too low.

    `fork_count` is the number of ancestors of this process that had begun to load it.
    """
    _check_resources()
    descriptor_limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    library = ctypes.CDLL(_copy_library(fork_count) if fork_count else str(_LIBRARY_PATH))
    try:
        library.gofilters_initialize()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, descriptor_limits)  # Go's start-up raises the soft limit
    library.gofilters_call.restype = ctypes.c_void_p
    library.gofilters_release.argtypes = [ctypes.c_void_p]
    functions = [ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p) for name in _PYTHON_FUNCTIONS]
    library.gofilters_set_python((ctypes.c_void_p * len(functions))(*functions))
    for directory in _find_cuda_directories():
        library.gofilters_add_library_directory(os.fsencode(directory))
    return library


def _check_resources() -> None:
    for byte_count, protection in ((_RESERVED_BYTES, 0), (_WRITABLE_BYTES, mmap.PROT_WRITE)):
        try:
            mmap.mmap(-1, byte_count, mmap.MAP_PRIVATE, protection).close()
        except OSError:
            raise MemoryError(
                f"gofilters needs {byte_count >> 20} MiB of free address space to start: "
                "raise RLIMIT_AS (ulimit -v) or RLIMIT_DATA (ulimit -d)"
            ) from None
    try:
        with ExitStack() as stack:
            for _ in range(_DESCRIPTOR_COUNT):
                stack.callback(os.close, os.open("/", os.O_PATH))
    except OSError as error:
        message = f"gofilters needs {_DESCRIPTOR_COUNT} free file descriptors to start: {error.strerror}"
        raise OSError(error.errno, message) from None


def _find_cuda_directories() -> list[str]:
    """Return the library directories of NVIDIA's wheels, for every CUDA version, and of a conda environment."""
    wheel_directories = [
        glob.glob(os.path.join(glob.escape(os.path.abspath(root)), "nvidia/*/lib")) for root in sys.path
    ]
    return [
        *(directory for directories in wheel_directories for directory in directories),
        os.path.join(sys.prefix, "lib"),
    ]


def _copy_library(fork_count: int) -> str:
    """Return the path of a copy of the library. Loading a copy starts a new Go runtime."""
    close_on_exec = 1
    # Some builds of Python lack os.memfd_create.
    descriptor = ctypes.CDLL(None, use_errno=True).memfd_create(b"gofilters", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "cannot reload gofilters after a fork")
    with open(descriptor, "wb", closefd=False) as copy:
        copy.write(_LIBRARY_PATH.read_bytes())
    # The dynamic loader identifies a library by its path, so each process's path must differ from its ancestors'.
    return f"/proc/self/fd/{'./' * fork_count}{descriptor}"
