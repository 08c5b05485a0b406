"""Quantisation of phases to a modulator's drive levels."""

from .._core.annotations import Array, Ints
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.operation import Operation
from ._arguments import get_level_dtype_rule

_TO_SLM = Operation("to_slm", ("phase", "correction"))


@expand_docstring
def to_slm(
    phase: Array, *, bits: int = 8, lut: Ints | None = None, correction: Array | None = None, device: str | None = None
) -> Array:
    """Wrap a phase, and quantise it to a modulator's drive levels.

    Parameters
    ----------
    phase : array
        The phase in radians, which need not be wrapped. Axes before the last two are a batch. A corrected phase that is
        NaN or Inf is treated as 0.
    bits : int
        The modulator's bit depth, from 1 to 16.
    lut : sequence of int, optional
        The calibration table: entry i of n is the level that produces the phase ``2 * pi * i / n``. By default level i
        of ``2**bits`` produces that phase. For an 8-bit modulator whose phase decreases with the level, pass
        ``np.arange(256)[::-1]``.
    correction : array, optional
        A phase in radians that is added to each frame, such as the modulator's wavefront correction.
    {device}

    Returns
    -------
    array
        The levels, with the array type and shape of `phase`: uint8 for up to 8 bits, and otherwise uint16.

    Raises
    ------
    ValueError
        If `bits` or an entry of `lut` is out of range, `lut` has fewer than 2 entries, or `correction` does not have
        the shape of a frame.
    TypeError
        If `phase` is complex, or `lut` does not hold integers.

    See Also
    --------
    phase_hologram, spot_hologram : Compute the phase.
    encode : Convert a complex field to a phase or amplitude pattern.

    Examples
    --------
    >>> gf.holography.to_slm([0, np.pi, -np.pi / 2, 2 * np.pi])
    array([  0, 128, 192,   0], dtype=uint8)
    """
    return dispatch(_TO_SLM, (phase, correction), None, device, (bits, lut), get_level_dtype_rule(bits))
