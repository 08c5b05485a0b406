"""Type aliases for the public signatures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

type Array = Any
"""A NumPy, CuPy, PyTorch or JAX array, a DeviceArray, or any object that np.asarray accepts."""

type Output = Any
"""An array to write to, the dtype of a new array, or None."""

type NumPyArray = np.ndarray[Any, Any]
type Floats = float | Sequence[float] | NumPyArray
type Ints = int | Sequence[int] | NumPyArray
type Modes = str | Sequence[str]
type Shape = tuple[int, ...]
