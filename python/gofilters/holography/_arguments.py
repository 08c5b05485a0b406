"""Argument conversions and dtype rules that the holography functions share."""

import operator
import os
from typing import Any

from .._core.annotations import Shape
from .._core.arguments import to_builtin
from .._core.dtypes import (
    COMPLEX_DTYPE,
    DTYPES,
    FIXED_DTYPE,
    FLOAT32,
    FLOAT64,
    UINT8,
    UINT16,
    DTypeRule,
    to_numpy_dtype,
)

REAL_DTYPE: DTypeRule = tuple(FLOAT64 if dtype.char in "dD" else FLOAT32 for dtype in DTYPES)
"""The rule that gives float64 for float64 and complex128 input, and otherwise float32."""

_FIELD_DTYPE: DTypeRule = tuple(COMPLEX_DTYPE[code] for code in REAL_DTYPE)
_UINT8_BIT_COUNTS = range(9)
_PRECISION_CODES = {"float32": FLOAT32, "complex64": FLOAT32, "float64": FLOAT64, "complex128": FLOAT64}


def get_precision_code(dtype: Any) -> int:
    """Return the code of the real dtype that has the precision of the argument `dtype`."""
    try:
        return _PRECISION_CODES[to_numpy_dtype(dtype).name]
    except (KeyError, TypeError):
        raise TypeError(f"dtype must be one of {', '.join(_PRECISION_CODES)}, got {dtype!r}") from None


def get_field_dtype_code(dtype: Any) -> int | None:
    """Return the code of the complex dtype that has the precision of the argument `dtype`, or None for None."""
    return None if dtype is None else COMPLEX_DTYPE[get_precision_code(dtype)]


def get_field_dtype_rule(dtype_code: int | None) -> DTypeRule:
    """Return the rule for a complex field, given the result of `get_field_dtype_code`."""
    return _FIELD_DTYPE if dtype_code is None else FIXED_DTYPE[dtype_code]


def get_level_dtype_rule(bits: Any) -> DTypeRule:
    """Return the rule for drive levels of `bits` bits. The Go library validates `bits`."""
    return FIXED_DTYPE[UINT8 if to_builtin(bits) in _UINT8_BIT_COUNTS else UINT16]


def get_stack_shape(values: Any) -> Shape:
    """Return the leading shape that a result of `to_builtin` adds to a field: (n,) for a list, and () for a scalar."""
    return (len(values),) if isinstance(values, list) else ()


def parse_shape(shape: Any) -> Shape:
    """Return the argument `shape` as non-negative integers, for allocation. The Go library validates the rest."""
    try:
        extents = tuple(map(operator.index, shape))
    except TypeError:
        raise TypeError(f"shape must be two positive integers, got {shape!r}") from None
    if min(extents, default=0) < 0:
        raise ValueError(f"shape must be two positive integers, got {shape!r}")
    return extents


def resolve_seed(seed: Any) -> Any:
    """Return `seed`, or a random 63-bit seed for None."""
    return int.from_bytes(os.urandom(8)) >> 1 if seed is None else to_builtin(seed)
