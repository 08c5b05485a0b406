"""Holograms for spatial light modulators.

Lengths are in metres, phases are in radians, and pairs are in array order (y, x).
Images and targets are intensities.
"""

from ._depth import depth_hologram
from ._encode import encode
from ._hologram import Hologram
from ._phase import PhaseSolver, phase_hologram
from ._propagate import propagate
from ._slm import to_slm
from ._spots import spot_hologram

__all__ = [
    "Hologram",
    "PhaseSolver",
    "depth_hologram",
    "encode",
    "phase_hologram",
    "propagate",
    "spot_hologram",
    "to_slm",
]
