"""The scenes, optics and references that the CPU and GPU benchmarks of propagation share."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gofilters.holography import depth_hologram, encode, propagate
from harness import Row, make_noise, to_numpy

FULL_HD = (1080, 1920)
GREEN, COLOURS, PITCH = 532e-9, (638e-9, 520e-9, 450e-9), 8e-6
NEAR, FAR = 1e-3, 20e-3
IMPULSE_FROM = 0.1
"""Beyond this distance the baselines transform the impulse response, to avoid aliasing."""


def make_rms_check(reference, tolerance=1e-4):
    """Return a check of the root-mean-square error, relative to the reference."""

    def check(result):
        expected = to_numpy(reference())
        error = np.linalg.norm(to_numpy(result) - expected) / np.linalg.norm(expected)
        if not error <= tolerance:
            raise AssertionError(f"the error is {error}, above the tolerance of {tolerance}")

    return check


def make_random_field(shape, dtype=np.complex64):
    return (make_noise((*shape, 2), np.float32) - 0.5).view(np.complex64)[..., 0].astype(dtype)


def get_grid_shape(shape, pad):
    return tuple(2 * n if pad else n for n in shape[-2:])


def compute_kz_offset(grid, wavelength, xp=np):
    """Return (kz - k) / (2 pi)."""
    fy, fx = (xp.asarray(np.fft.fftfreq(n, PITCH)) for n in grid)
    return xp.sqrt(wavelength**-2 - fy[:, None] ** 2 - fx**2) - 1 / wavelength


@dataclass
class Scene:
    """Noise at random depths, so that every layer covers every row. `index` is 0 for the nearest layer."""

    layers: int
    pad: bool
    wavelengths: tuple[float, ...] = (GREEN,)
    shape: tuple[int, int] = FULL_HD
    dtype: type = np.float32
    phase: str = "flat"
    near: float = NEAR
    far: float = FAR

    def __post_init__(self):
        self.image = make_noise((*self.shape, len(self.wavelengths)), self.dtype)
        self.index = np.random.default_rng(1).integers(0, self.layers, self.shape, np.uint8)
        self.layer_spacing, self.grid = (self.far - self.near) / (self.layers - 1), get_grid_shape(self.shape, self.pad)

    def make_call(self, convert, device, **options):
        options |= {"near": self.near, "far": self.far, "layers": self.layers, "depth_max": self.layers - 1}
        options |= {"wavelength": self.wavelengths, "pitch": PITCH, "pad": self.pad, "phase": self.phase, "seed": 1}
        return partial(
            depth_hologram, convert(self.image), convert(self.layers - 1 - self.index), device=device, **options
        )

    def compute_source_fields(self):
        """Return the complex fields that the scene emits, which equal its hologram at distance 0."""
        return replace(self, layers=2, near=0, far=0, pad=False).make_call(np.asarray, "cpu")()


def make_call(field, distance, pad, device, output=None):
    return partial(propagate, field, distance, wavelength=GREEN, pitch=PITCH, pad=pad, device=device, output=output)


PROPAGATIONS = {
    "1024², 10 mm": ((1024, 1024), 0.01, True),
    "1024², 10 mm, periodic": ((1024, 1024), 0.01, False),
    "1080 x 1920, 10 mm": (FULL_HD, 0.01, True),
    "1080 x 1920, 10 mm, periodic": (FULL_HD, 0.01, False),
    "1080 x 1920, 1 m": (FULL_HD, 1.0, True),
    "1024², a stack of 16": ((1024, 1024), list(np.linspace(NEAR, FAR, 16)), True),
}
ODD_PROPAGATIONS = {
    "256², 10 mm": ((256, 256), 0.01, True),
    "2160 x 3840, 10 mm": ((2160, 3840), 0.01, True),
    "1009 x 1013, periodic": ((1009, 1013), 0.01, False),
    "500 fields of 64²": ((500, 64, 64), 0.005, True),
    "1024², complex128": ((1024, 1024), 0.01, True, np.complex128),
}


def generate_encoding_rows(xp, baseline, convert, device):
    """Yield rows against the textbook formulas in an array library."""

    def double_phase(field, checkerboard):
        magnitude = xp.abs(field)
        return (xp.angle(field) + checkerboard * xp.arccos(xp.minimum(magnitude / magnitude.max(), 1))) % (2 * np.pi)

    def real(field, _):
        return (1 + field.real / xp.abs(field).max()) / 2

    def build_row(formula):
        field = convert(make_random_field(FULL_HD))
        run_baseline = partial(formula, field, convert((1 - 2 * (np.indices(FULL_HD).sum(0) % 2)).astype(np.float32)))
        check = make_rms_check(lambda: np.exp(1j * to_numpy(run_baseline())))
        return Row(
            partial(encode, field, formula.__name__, device=device),
            {baseline: run_baseline},
            lambda result: check(np.exp(1j * to_numpy(result))),
        )

    for formula in (double_phase, real):
        yield f"`encode` 1080 x 1920, {formula.__name__}", partial(build_row, formula)
