"""Converts arguments to the built-in types that the Go library can unmarshal."""

import copy
import numbers
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

SCALAR_TYPES = frozenset({int, float, complex, bool, str, type(None)})


def to_builtin(value: Any) -> Any:
    """Return `value` as built-in scalars and lists. Any other object becomes its repr, for Go's error message."""
    if type(value) in SCALAR_TYPES:
        return value
    if isinstance(value, (tuple, list)):
        if SCALAR_TYPES.issuperset(map(type, value)):
            return value if type(value) is list else list(value)
        return [item if type(item) in SCALAR_TYPES else to_builtin(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.char in "gG":
        value = value.astype(value.dtype.char.replace("g", "d").replace("G", "D"))  # long doubles have no Python type
    if hasattr(value, "tolist"):
        return to_builtin(value.tolist())
    if isinstance(value, numbers.Number):
        return int(value) if isinstance(value, int) else float(value)  # type: ignore[arg-type]
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "__array__"):
        return to_builtin(np.asanyarray(value))
    if isinstance(value, Iterable) and not isinstance(value, (bytes, Set, Mapping)):
        return to_builtin(list(value))
    return repr(value)


def copy_to_builtin(value: Any) -> Any:
    """Return `to_builtin(value)` as a deep copy, for lazy evaluation after the caller may have modified `value`."""
    return copy.deepcopy(to_builtin(value))
