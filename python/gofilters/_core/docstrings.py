"""Docstring fragments that many public functions share."""

import textwrap
from collections.abc import Callable
from typing import Any

_FRAGMENTS = {
    "input": """input : array
    A NumPy, CuPy, PyTorch, JAX or Dask array, a `DeviceArray`, or any object that ``np.asarray`` accepts. It is not
    modified.""",
    "output": """output : array or dtype, optional
    The array to write to, which may overlap `input`, or the dtype of a new array. Integers are rounded to nearest and
    saturated. A real dtype is promoted for a complex result, with a warning.""",
    "mode": """mode : {"reflect", "constant", "nearest", "mirror", "wrap"}
    The border extension, as in `scipy.ndimage`.""",
    "modes": """mode : {"reflect", "constant", "nearest", "mirror", "wrap"} or sequence of str
    The border extension, as in `scipy.ndimage`, for all filtered axes or for each.""",
    "cval": """cval : scalar
    The value outside the array in mode "constant".""",
    "axis": """axis : int
    The axis to filter along. For a Pillow or SimpleITK image, a negative axis counts from the last spatial axis.""",
    "axes": """axes : int or sequence of int, optional
    The axes to filter along. The default is all axes, except the channel axis of a Pillow or SimpleITK image. For
    other arrays, omit channel and batch axes.""",
    "spacing": """spacing : float or sequence of float, optional
    The distance between samples, in any unit of length, for each axis of the array or each of `axes`. Widths and
    derivatives are then in that unit. The default is 1, or the spacing of a SimpleITK image.""",
    "sigma": """sigma : float or sequence of float
    The standard deviation, for all filtered axes or for each: in samples, or in the unit of `spacing`. An axis with
    sigma 0 is not smoothed.""",
    "truncate": """truncate : float
    The kernel's radius, in standard deviations.""",
    "radius": """radius : int or sequence of int, optional
    The kernel's radius in samples, which overrides `truncate`. The radius of a derivative is at least half its order,
    rounded up.""",
    "nan_policy": """nan_policy : {"propagate", "omit"}
    With "omit", average the finite samples of each window; a window without any gives NaN. It requires real input,
    and is not supported for derivatives.""",
    "device": """device : {"cpu", "cuda", "cuda:N"}, optional
    The device to compute on. By default a GPU array is processed on its GPU, and a host array on a GPU only if that is
    estimated to be faster, transfers included.""",
    "progress": """progress : bool, optional
    Whether a call that lasts more than a second shows a progress bar. By default it does in a terminal or a
    notebook.""",
    "average_result": """array
    The result, with the array type, shape and dtype of `input` (float32 for bool), unless `output` is given.""",
    "floating_result": """array
    The result, with the array type and shape of the input. Unless `output` is given, floating-point input keeps its
    dtype, integers of up to 16 bits give float32, and wider integers give float64.""",
    "type_error": """TypeError
    If an argument has the wrong type, or an array has an unsupported dtype or is masked.""",
}


def expand_docstring[F: Callable[..., Any]](function: F) -> F:
    """Replace each docstring line of the form ``{name}`` by the fragment of that name."""
    lines = []
    for line in (function.__doc__ or "").splitlines():
        text = line.strip()
        if text.startswith("{") and text.endswith("}"):
            lines.append(textwrap.indent(_FRAGMENTS[text[1:-1]], line.removesuffix(text)))
        else:
            lines.append(line)
    function.__doc__ = "\n".join(lines)
    return function
