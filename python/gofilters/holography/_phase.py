"""Phase retrieval for a target on the grid of the discrete Fourier transform."""

import inspect
from typing import Any

from .._core.annotations import Array, Floats, Ints, Shape
from .._core.docstrings import expand_docstring
from .._core.dtypes import FIXED_DTYPE, FLOAT32, FLOAT64, SAME_DTYPE
from .._core.operation import Operation
from ._arguments import get_precision_code, parse_shape
from ._hologram import Hologram
from ._solver import Callback, Solver

_PHASE_HOLOGRAM = Operation("phase_hologram", ("target", "source", "phase"), output_count=2, is_iterative=True)

_PHASE_DTYPE = tuple(FLOAT64 if code == FLOAT64 else FLOAT32 for code in SAME_DTYPE)


@expand_docstring
def phase_hologram(
    target: Array,
    *,
    method: str | None = None,
    iterations: int = 30,
    shape: Ints | None = None,
    source: Array | None = None,
    phase: Array | None = None,
    seed: int | None = None,
    realisations: int = 1,
    tolerance: float | None = None,
    callback: Callback | None = None,
    beta: Floats = (0.95, 0.5),
    beta_switch: float | None = None,
    exponent: float = 0.8,
    freeze: int | None = 17,
    mixing: float = 0.5,
    dtype: Any = None,
    progress: bool | None = None,
    device: str | None = None,
) -> Hologram:
    """Compute a modulator phase whose far field has the intensity of a target.

    Parameters
    ----------
    target : 2-D array
        The target intensity, in any unit, with the zero order at ``(height // 2, width // 2)``. NaN marks free
        (unconstrained) pixels. The results have the array type of `target`.
    method : {"gs", "raar", "wgs", "mraf"}, optional
        Gerchberg-Saxton, relaxed averaged alternating reflections, weighted Gerchberg-Saxton, or mixed-region
        amplitude freedom. The default is "mraf" for a target with NaN, "wgs" for sparse spots, and otherwise "gs".
    iterations : int
        The maximum number of iterations. With 0, only the metrics of the initial phase are computed.
    shape : (int, int), optional
        The modulator's height and width in pixels. The default is the shape of `target`. For a larger target the
        modulator is padded with zeros, which samples the same field of view more finely.
    source : array, optional
        The beam's intensity on the modulator, in any unit. By default it is uniform.
    phase : array, optional
        The initial phase in radians. By default it is random.
    seed : int, optional
        The seed of the random initial phases, which are the same on every device. By default each call uses a new seed.
    realisations : int
        The number of random initial phases to try. The result with the lowest error is returned.
    tolerance : float, optional
        Stop at the first iteration whose `Hologram.error` is at most this value.
    callback : callable, optional
        Called with the `Hologram` of each iteration. If it returns a true value, that hologram is the result.
    beta : float or (float, float)
        For "raar": the relaxation parameter, or its initial and final values.
    beta_switch : float, optional
        For "raar", in iterations: in iteration k, counted from 0, the initial value of `beta` has the weight
        ``exp(-(k / beta_switch)**3)``. The default is 0.7 times `iterations`.
    exponent : float
        For "wgs": each weight is multiplied by the ratio of target to current amplitude, raised to an exponent that
        starts at this value. A pixel's exponent decreases after an overshoot, and otherwise increases up to twice this.
    freeze : int or None
        For "wgs": the iteration after which the far-field phase is fixed, so that the weights converge. With None it is
        never fixed.
    mixing : float
        For "mraf": the weight of the target relative to the free pixels, in (0, 1]. A larger value raises
        `Hologram.efficiency`, and a smaller one lowers `Hologram.error`.
    dtype : dtype, optional
        The precision of the computation and the results: float32 or float64. The default is float64 for a float64
        target, and otherwise float32.
    {progress}
    {device}

    Returns
    -------
    Hologram
        The phase, its far-field intensity, and the quality metrics.

    Raises
    ------
    ValueError
        If `target` or `source` is negative or infinite or has no positive value, `target` contains NaN and `method` is
        not "mraf", `target` is smaller than `shape`, or `realisations` exceeds 1 although `phase` is given.
    TypeError
        If an array is complex, or `callback` is not callable.

    See Also
    --------
    PhaseSolver : Start each hologram of a sequence from the previous phase.
    spot_hologram : Spots at arbitrary 3-D positions.
    to_slm : Quantise the phase to drive levels.

    References
    ----------
    R. W. Gerchberg and W. O. Saxton, "A practical algorithm for the determination of phase from image and diffraction
    plane pictures", Optik 35, 1972.

    D. R. Luke, "Relaxed averaged alternating reflections for diffraction imaging", Inverse Problems 21(1), 2005.

    M. Pasienski and B. DeMarco, "A high-accuracy algorithm for designing arbitrary holographic atom traps", Optics
    Express 16(3), 2008.

    Examples
    --------
    >>> target = np.zeros((128, 128), np.float32)
    >>> target[40, 50], target[90, 70] = 2, 1
    >>> hologram = gf.holography.phase_hologram(target, seed=0)
    >>> hologram.method, round(float(hologram.intensity[40, 50] / hologram.intensity[90, 70]), 2)
    ('wgs', 2.0)
    """
    solver = Solver(source, iterations, realisations, seed, exponent, freeze, tolerance, progress, callback)
    dtype_rule = _PHASE_DTYPE if dtype is None else FIXED_DTYPE[get_precision_code(dtype)]

    def get_shapes(shapes: list[Shape], _channel_axis: int | None) -> tuple[Shape, Shape]:
        return shapes[0] if shape is None else parse_shape(shape), shapes[0]

    arguments = method, beta, beta_switch, mixing
    return solver.run(_PHASE_HOLOGRAM, (target, source, phase), device, arguments, dtype_rule, get_shapes)


class PhaseSolver:
    """Computes the holograms of a changing target, starting each from the phase of the previous one.

    A few iterations per frame then suffice, and the intensity flickers less. Kernels, plans and scratch memory are
    reused between frames.

    Parameters
    ----------
    shape : (int, int)
        The modulator's height and width in pixels.
    **options
        Keyword arguments of `phase_hologram`. `seed` and `realisations` apply only when there is no initial phase.

    Attributes
    ----------
    phase : array or None
        The initial phase of the next hologram, in radians. Set it to None for a random initial phase.
    shape : (int, int)
        The modulator's height and width in pixels.
    options : dict
        The keyword arguments that `solve` passes to `phase_hologram`.

    Raises
    ------
    TypeError
        If an option is not a parameter of `phase_hologram`.

    See Also
    --------
    phase_hologram : Compute a single hologram.

    Examples
    --------
    >>> solver = gf.holography.PhaseSolver((64, 64), iterations=5, seed=0)
    >>> target = np.ones((64, 64), np.float32)
    >>> target[:, 32:] = 0.25
    >>> first, second = solver.solve(target), solver.solve(target)
    >>> second.error < first.error
    True
    """

    def __init__(self, shape: Ints, **options: Any) -> None:
        inspect.signature(phase_hologram).bind(None, **options)  # rejects unknown options before the first frame
        self.shape = parse_shape(shape)
        self.phase: Array | None = options.pop("phase", None)
        self.options = options

    def solve(self, target: Array, **options: Any) -> Hologram:
        """Compute the next hologram, and store its phase as the next initial phase.

        Parameters
        ----------
        target : 2-D array
            The target intensity, as in `phase_hologram`.
        **options
            Keyword arguments of `phase_hologram`, which override the solver's for this call.

        Returns
        -------
        Hologram
            The phase, its far-field intensity, and the quality metrics.
        """
        options = {"shape": self.shape, "phase": self.phase, **self.options, **options}
        if options["phase"] is not None:
            options["realisations"] = 1
        hologram = phase_hologram(target, **options)
        self.phase = hologram.phase
        return hologram
