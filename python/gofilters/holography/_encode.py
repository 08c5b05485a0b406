"""Encodings of complex fields as patterns for a modulator."""

from .._core.annotations import Array, Floats, Output
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.operation import Operation
from ._arguments import REAL_DTYPE, get_level_dtype_rule

_ENCODE = Operation("encode", ("field",))


@expand_docstring
def encode(
    field: Array,
    method: str,
    *,
    carrier: Floats | None = None,
    sideband: str = "+y",
    peak: float | None = None,
    threshold: float = 0.0,
    bits: int | None = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Encode a field as a pattern for a phase-only or amplitude-only modulator.

    In the table, w is the field divided by `peak` and multiplied by the carrier wave, and (y, x) is a pixel's index.

    =====================  ==========================================================================================
    method                 pattern
    =====================  ==========================================================================================
    ``phase``              ``angle(w)``
    ``double_phase``       ``angle(w) + (-1) ** (x + y) * arccos(abs(w))``; low-pass filtering gives w
    ``amplitude``          ``abs(w)``
    ``real``               ``(1 + w.real) / 2``
    ``imaginary``          ``(1 + w.imag) / 2``
    ``burckhardt``         w as non-negative components at 0, 120 and 240 degrees; column x has component ``x % 3``
    ``interference``       ``abs(1 + w) ** 2 / 4``
    ``single_sideband``    ``real`` of w restricted to one half of the spectrum, which excludes the twin image
    ``off_axis_sideband``  the same, with a default carrier that centres the spectrum in that half
    ``binary``             ``w.real > threshold``
    ``error_diffusion``    ``real``, dithered to 0 and 1 with the Floyd-Steinberg weights
    =====================  ==========================================================================================

    Parameters
    ----------
    field : array
        Complex amplitudes along the last two axes. A sample that is not finite gives NaN, or level 0.
    method : str
        A method from the table. The first two give phases, and the others give amplitudes.
    carrier : float or (float, float), optional
        The carrier frequency in cycles per pixel along y and x. It separates the field from the zero order.
    sideband : {"+y", "-y", "+x", "-x"}
        The half of the spectrum that the two sideband methods keep.
    peak : float, optional
        The magnitude that is normalised to 1, in the unit of `field`. The default is the maximum over the whole array,
        which preserves the colour balance. A constant value prevents flicker in a video. Results are clipped to their
        range.
    threshold : float
        The threshold of "binary", as a fraction of `peak`.
    bits : int, optional
        If given, the pattern is quantised to integer levels of this bit depth, up to 16. Phases are quantised as in
        `to_slm`.
    output : array or dtype, optional
        The array to write to, or the dtype of a new array: float32 or float64, or with `bits` uint8 or uint16.
    {device}

    Returns
    -------
    array
        The pattern, with the array type and shape of `field`. Without `bits` it holds phases in radians in [0, 2 pi),
        or amplitudes in [0, 1].

    Raises
    ------
    ValueError
        If `method` or `sideband` is unknown, `field` has fewer than two axes, `carrier` exceeds 0.5 in magnitude, or
        `peak`, `threshold` or `bits` is out of range.
    TypeError
        If the dtype of `output` does not match `bits`.

    See Also
    --------
    to_slm : Quantise a phase with a calibration table and a wavefront correction.

    Examples
    --------
    >>> field = np.array([[2, 1j, -2, 0]])
    >>> gf.holography.encode(field, "real")
    array([[1. , 0.5, 0. , 0.5]])
    >>> gf.holography.encode(field, "phase", bits=8)
    array([[  0,  64, 128,   0]], dtype=uint8)
    """
    dtype_rule = REAL_DTYPE if bits is None else get_level_dtype_rule(bits)
    return dispatch(_ENCODE, (field,), output, device, (method, sideband, peak, threshold, bits, carrier), dtype_rule)
