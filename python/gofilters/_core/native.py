"""Calls the Go library. It is loaded at the first call, and again in a forked child."""

import builtins
import ctypes
import json
import marshal
import os
import threading
from typing import Any

from .loader import load_library

_MARSHAL_VERSION = 2  # binary floats, and no back references

_restore_exception = ctypes.PYFUNCTYPE(None, *[ctypes.c_void_p] * 3)(("PyErr_Restore", ctypes.pythonapi))

_library: ctypes.CDLL | None = None
_load_lock = threading.RLock()  # a signal handler may call the library during the load
_has_begun_loading = False
_fork_count = 0  # the number of ancestors of this process that had begun to load the library


def send_request(request: tuple[Any, ...]) -> Any:
    """Run `request` with the GIL released, and return its result. pybind/main.go describes the format."""
    library = _library or _get_or_load_library()
    data = marshal.dumps(request, _MARSHAL_VERSION)
    address = library.gofilters_call(data, len(data))
    if address is None:
        return None
    reply = json.loads(ctypes.string_at(address))
    library.gofilters_release(address)
    if reply["raised"]:
        _restore_exception(*reply["raised"])
    if reply["exception"]:
        raise _build_exception(reply)
    return reply["result"]


def _build_exception(reply: dict[str, Any]) -> BaseException:
    error = getattr(builtins, reply["exception"])(reply["message"])
    error._is_output_intact = reply["is_output_intact"]
    return error  # type: ignore[no-any-return]


def is_output_intact(error: BaseException) -> bool:
    """Return whether the library raised `error` before its first write to an output."""
    return getattr(error, "_is_output_intact", False)


def send_command(name: str, *arguments: int) -> Any:
    """Run a memory or device management command, which uses no settings."""
    return send_request((name, None, None, None, 0, *arguments))


def synchronize_stream(device: int, stream: int) -> None:
    """Wait for the work on `stream` of the GPU whose device code is `device`."""
    send_request(("synchronize_stream", None, None, None, stream, device))


def _get_or_load_library() -> ctypes.CDLL:
    global _library, _has_begun_loading
    with _load_lock:
        if _library is None:
            _has_begun_loading = True
            library = load_library(_fork_count)
            _library = _library or library  # a signal handler may have finished first
        return _library


def _reset_after_fork() -> None:
    """Discard the parent's Go runtime, whose threads do not exist in a forked child."""
    global _library, _load_lock, _has_begun_loading, _fork_count
    _fork_count += _has_begun_loading
    _library, _load_lock, _has_begun_loading = None, threading.RLock(), False


os.register_at_fork(after_in_child=_reset_after_fork)
