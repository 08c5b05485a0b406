"""Calls from the Go library into Python."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def register_callback(function: Callable[[Any], object]) -> Iterator[int]:
    """Yield the handle through which pybind/callback.go sends messages to `function`.

    An exception from `function` ends the native call, and propagates to its caller.
    """

    def receive_message(message: bytes) -> object:
        return function(json.loads(message))

    yield id(receive_message)  # this frame keeps the function alive
