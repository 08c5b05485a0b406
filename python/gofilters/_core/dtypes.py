"""The supported dtypes, their codes in the Go library, and the rules for the dtype of a result."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from .annotations import Output

# A dtype's code is its index here, as in Go's array.DType.
DTYPES: tuple[np.dtype[Any], ...] = tuple(
    np.dtype(name) for name in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
)
DTYPE_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}
BOOL, UINT8, UINT16, FLOAT32, FLOAT64 = (DTYPE_CODES[np.dtype(name)] for name in ["?", "u1", "u2", "f4", "f8"])

type DTypeRule = tuple[int, ...]
"""The dtype code of the default result, indexed by the dtype code of the input."""


def build_promotion_rule(minimum_dtype: Any) -> DTypeRule:
    """Return the rule that promotes the input's dtype with `minimum_dtype`, as np.result_type does."""
    return tuple(DTYPE_CODES[np.result_type(dtype, minimum_dtype)] for dtype in DTYPES)


SAME_DTYPE: DTypeRule = tuple(range(len(DTYPES)))

AVERAGE_DTYPE: DTypeRule = tuple(FLOAT32 if code == BOOL else code for code in SAME_DTYPE)
"""The rule for a filter whose result stays within the input's range."""

FLOATING_DTYPE: DTypeRule = tuple(
    DTYPE_CODES[dtype if dtype.kind in "fc" else np.result_type(dtype, np.float32)] for dtype in DTYPES
)
"""The rule for a filter whose result can exceed the input's range."""

COMPLEX_DTYPE = build_promotion_rule(np.complex64)

FIXED_DTYPE: tuple[DTypeRule, ...] = tuple((code,) * len(DTYPES) for code in SAME_DTYPE)
"""FIXED_DTYPE[code] is the rule that maps every input to `code`."""

_PACKAGE_PREFIX = str(Path(__file__).parents[1]) + os.sep


def get_derivative_dtype_rule(order: Any) -> DTypeRule:
    """Return the rule for a smoothing filter with derivative `order`, which is a result of `to_builtin`."""
    return FLOATING_DTYPE if (any(order) if type(order) is list else order) else AVERAGE_DTYPE


def get_dtype_code(dtype: np.dtype[Any], name: str) -> int:
    """Return the code of `dtype` in either byte order, or raise a TypeError about the argument `name`."""
    code = DTYPE_CODES.get(dtype if dtype.isnative else dtype.newbyteorder())
    if code is None:
        raise build_dtype_error(name, dtype)
    return code


def build_dtype_error(name: str, dtype: object) -> TypeError:
    """Return the error for an argument `name` whose `dtype` is not supported."""
    return TypeError(
        f"{name} must hold bool, integers, float16, float32, float64, complex64 or complex128, got dtype {dtype}"
    )


def to_numpy_dtype(dtype: Any) -> np.dtype[Any]:
    """Return np.dtype(dtype), also for a PyTorch dtype."""
    return np.dtype(str(dtype).removeprefix("torch.") if type(dtype).__module__ == "torch" else dtype)


def get_output_dtype_code(output: Output, default_code: int) -> int | None:
    """Return the dtype code of a new result, or None if `output` is an array.

    If `default_code` is complex and `output` is a real dtype, the dtype is promoted, with a warning.
    """
    if output is None:
        return default_code
    if not (isinstance(output, (type, str, np.dtype)) or type(output).__name__ == "dtype"):
        return None
    try:
        dtype = to_numpy_dtype(output)
    except TypeError:
        raise TypeError(f"output must be a supported dtype or an array, got {output!r}") from None
    code = get_dtype_code(dtype, "output")
    if DTYPES[default_code].kind == "c" and dtype.kind != "c":
        message = "promoting specified output dtype to complex"
        warnings.warn(message, stacklevel=2, skip_file_prefixes=(_PACKAGE_PREFIX,))
        return COMPLEX_DTYPE[code]
    return code
