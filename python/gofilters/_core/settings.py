"""Process-wide settings."""

import itertools
import os
import re
import threading
import weakref
from dataclasses import dataclass
from types import EllipsisType
from typing import Any, NamedTuple, Self

from . import native
from .arguments import to_builtin


class Settings(NamedTuple):
    """The settings in the order of a request to the Go library."""

    device: str | None
    threads: int | None
    memory_limit: int | None


def _parse_size(name: str, text: str) -> int:
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])(i?)B|B?)\s*", text, re.IGNORECASE)
    if not match:
        raise ValueError(f"{name} must be a number of bytes, or a size such as '512MiB' or '2GB', got {text!r}")
    number, prefix, binary_marker = match.groups()
    return int(float(number) * (1024 if binary_marker else 1000) ** " KMGT".index((prefix or " ").upper()))


def _read_environment() -> Settings:
    device, threads, limit = (os.environ.get(f"GOFILTERS_{name.upper()}", "") for name in Settings._fields)
    if threads and not threads.isdecimal():
        raise ValueError(f"GOFILTERS_THREADS must be a positive integer, got {threads!r}")
    return Settings(
        device or None,
        int(threads) if threads else None,
        _parse_size("GOFILTERS_MEMORY_LIMIT", limit) if limit else None,
    )


@dataclass(eq=False)
class _Change:
    """One call of `config`. Blocks in different threads can end in any order, so each removes only its own changes."""

    values: dict[str, Any]
    thread_id: int
    owner: weakref.ref["config"]  # once it is collected, no block can revert this change
    is_open_block: bool = False


current = _initial = _read_environment()
_changes: list[_Change] = []
_lock = threading.RLock()


def _apply_changes() -> None:
    """Set `current` from `_changes`, and merge the changes that can only be removed together, or never."""
    global current, _initial
    while _changes and _changes[0].owner() is None:
        _initial = _initial._replace(**_changes.pop(0).values)
    for earlier, later in itertools.pairwise(_changes.copy()):
        if earlier.owner() is later.owner() is None and earlier.thread_id == later.thread_id:
            later.values = earlier.values | later.values
            _changes.remove(earlier)
    current = _initial._replace(**{name: value for change in _changes for name, value in change.values.items()})


def _reset_lock_after_fork() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_reset_lock_after_fork)


class config:  # noqa: N801 (it is used as a function)
    """Change the settings of every thread of the process, permanently or for a ``with`` block.

    An omitted setting is unchanged, and None restores its default. The environment variables
    ``GOFILTERS_DEVICE``, ``GOFILTERS_THREADS`` and ``GOFILTERS_MEMORY_LIMIT`` give the initial values.
    The object's attributes are the settings after the change, so ``config()`` reads them. Leaving a block reverts
    its own changes and those that its thread made within it, even if blocks in other threads overlap it.

    Parameters
    ----------
    device : {"cpu", "cuda", "cuda:N"} or None
        The device of calls with ``device=None``. By default each call selects its own.
    threads : int or None
        The maximum number of CPU threads in one call. The default is the number of cores that the process may use.
    memory_limit : int, str or None
        The maximum scratch memory that one call may allocate, on the host or on a GPU: in bytes, or a size such as
        ``"512MiB"``. A filter that needs more runs blockwise, and a call that cannot raises MemoryError. The result
        does not count towards the limit.

    Raises
    ------
    ValueError
        If `device` or `memory_limit` cannot be parsed, or `threads` or `memory_limit` is less than 1.
    TypeError
        If a setting has the wrong type.

    See Also
    --------
    devices : List the usable devices.
    free_memory : Release cached scratch memory.

    Examples
    --------
    >>> with gf.config(device="cpu", threads=1):
    ...     print(gf.config())
    config(device='cpu', threads=1, memory_limit=None)
    """

    def __init__(
        self,
        *,
        device: str | EllipsisType | None = ...,
        threads: int | EllipsisType | None = ...,
        memory_limit: int | str | EllipsisType | None = ...,
    ) -> None:
        if isinstance(memory_limit, str):
            memory_limit = _parse_size("memory_limit", memory_limit)
        arguments: tuple[Any, ...] = (normalize_device(device), threads, memory_limit)
        values = {
            name: to_builtin(value) for name, value in zip(Settings._fields, arguments, strict=True) if value is not ...
        }
        native.send_request(("check_settings", *current._replace(**values), 0))
        self._change = _Change(values, threading.get_ident(), weakref.ref(self))
        with _lock:
            _changes.append(self._change)
            _apply_changes()
            self.device, self.threads, self.memory_limit = current

    def __enter__(self) -> Self:
        self._change.is_open_block = True
        return self

    def __exit__(self, *exception: object) -> None:
        with _lock:
            if self._change not in _changes:
                return
            index, thread_id = _changes.index(self._change), self._change.thread_id
            # Also revert the changes that this thread made within the block.
            _changes[index:] = [
                later for later in _changes[index + 1 :] if later.is_open_block or later.thread_id != thread_id
            ]
            _apply_changes()

    def __repr__(self) -> str:
        return f"config(device={self.device!r}, threads={self.threads!r}, memory_limit={self.memory_limit!r})"


def normalize_device(device: Any) -> Any:
    """Return the name of a torch.device, and any other `device` unchanged."""
    return str(device) if type(device).__module__ == "torch" else device
