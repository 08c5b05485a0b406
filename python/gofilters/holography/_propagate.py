"""Propagation of a field through free space."""

from typing import Any

from .._core.annotations import Array, Floats, Output
from .._core.arguments import to_builtin
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.operation import Operation
from ._arguments import get_field_dtype_code, get_field_dtype_rule, get_stack_shape

_PROPAGATE = Operation("propagate", ("field",))


@expand_docstring
def propagate(
    field: Array,
    distance: Floats,
    *,
    wavelength: Floats,
    pitch: Floats,
    pad: bool = True,
    dtype: Any = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Propagate a field along the optical axis, by the angular spectrum method.

    Each plane wave is multiplied by ``exp(1j * kz * distance)``, with the exact (non-paraxial) ``kz``. Evanescent waves
    decay in both directions.

    Parameters
    ----------
    field : array
        Complex or real amplitudes along the last two axes. Leading axes are a batch.
    distance : float or sequence of float
        The distance in metres; a negative distance propagates backwards. A sequence gives a focal stack along a new
        first axis.
    wavelength : float or sequence of float
        The wavelength in the medium, in metres. A sequence has one value for each index of the field's first axis.
    pitch : float or (float, float)
        The distance between samples in metres, or the distances along y and x.
    pad : bool
        With True the field is zero outside the array, and light that leaves the array is discarded: the result is the
        Rayleigh-Sommerfeld integral at any distance. With False the field is periodic, which is about four times
        faster.
    dtype : dtype, optional
        complex64 or complex128. The default is complex128 for a float64 or complex128 field, and otherwise complex64.
    output : array, optional
        The complex array to write to, which may overlap `field`.
    {device}

    Returns
    -------
    array
        The complex field, with the array type and shape of `field`, preceded by an axis for a sequence of distances.
        The intensity is ``abs(result) ** 2``.

    Raises
    ------
    ValueError
        If `field` has fewer than two axes, `distance` is not finite, or `wavelength` or `pitch` is not a plausible
        length in metres.
    TypeError
        If `output` is not complex, or does not match `dtype`.

    See Also
    --------
    depth_hologram : The field of a 3-D scene.
    encode : Convert a field to a pattern for a modulator.

    References
    ----------
    J. W. Goodman, "Introduction to Fourier Optics", 3rd edition, section 3.10, 2005.

    Examples
    --------
    The peak intensity of a Gaussian beam with a 40 µm waist halves over its Rayleigh range.

    >>> y, x = np.mgrid[-64:64, -64:64] * 8e-6
    >>> beam = np.exp(-(x**2 + y**2) / 40e-6**2)
    >>> stack = gf.holography.propagate(beam, [0, np.pi * 40e-6**2 / 532e-9], wavelength=532e-9, pitch=8e-6)
    >>> (abs(stack[:, 64, 64]) ** 2).round(3)
    array([1. , 0.5])
    """
    distance, dtype_code = to_builtin(distance), get_field_dtype_code(dtype)
    stack_shape = get_stack_shape(distance)
    return dispatch(
        _PROPAGATE,
        (field,),
        output,
        device,
        (dtype_code, distance, wavelength, pitch, pad),
        get_field_dtype_rule(dtype_code),
        (lambda shapes, _: (stack_shape + shapes[0],)) if stack_shape else None,
    )
