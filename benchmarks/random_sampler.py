"""Draws the random benchmark's shapes, dtypes, layouts and parameters, and records a description of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import ClassVar

import numpy as np

FLOATS = ["f4", "f4", "f4", "f8", "f8", "f2"]
INTEGERS = ["u1", "u1", "u1", "u2", "u2", "i2", "i1", "i4", "u4", "i8", "u8", "?"]
REAL, COMPLEX = FLOATS + INTEGERS, ["c8", "c16"]
MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]


@dataclass
class Library:
    """NumPy with SciPy, or CuPy with cupyx.scipy."""

    MODULES: ClassVar = ("ndimage", "signal", "fft")

    name: str
    array_library_name: str  # of xp
    xp: ModuleType
    ndimage: ModuleType
    signal: ModuleType
    fft: ModuleType


@dataclass
class Trial:
    """A gofilters call without its leading arrays and its device, the baselines' calls, and a check of the result."""

    function: Callable[..., object]
    arrays: list[object]
    baselines: dict[str, Callable[[], object] | None]
    check: Callable[[object], None]


@dataclass
class Sampler:
    rng: np.random.Generator
    samples: tuple[float, float]
    baseline: Library
    allows_negative_strides: bool
    descriptions: list[str] = field(default_factory=list)

    def choose(self, choices, name=None):
        return self.record(choices[self.rng.integers(len(choices))], name)

    def draw_log_uniform(self, low, high, name=None):
        """Return a log-uniform number from `low` to `high`, rounded to three digits."""
        return self.record(float(f"{math.exp(self.rng.uniform(math.log(low), math.log(max(low, high)))):.3g}"), name)

    def record(self, value, name):
        self.descriptions += [f"{name} {value}"] if name else []
        return value

    def draw_count(self, low, high, name=None):
        return self.record(int(self.draw_log_uniform(low, high)), name)

    def draw_extents(self, samples, rank):
        """Return extents whose product is about `samples`. A quarter of the draws are powers of two."""
        skew = self.rng.uniform(-0.4, 0.4, rank)
        sides = samples ** (1 / rank) * np.exp(skew - skew.mean())
        return [max(int(n), 1) for n in (2 ** np.log2(sides).round() if self.rng.random() < 0.25 else sides)]

    def draw_shape(self, kinds=("signal", "volume", "4-D"), max_samples=math.inf):
        """Return a shape, and the axes that are neither a batch nor colour. `kinds` adds to the image shapes."""
        samples = self.draw_log_uniform(min(self.samples[0], max_samples), min(self.samples[1], max_samples))
        kind = self.choose(["image", "image", "image", "batch", "thin", *kinds])
        if kind == "batch":
            sides = self.draw_extents(self.draw_log_uniform(64, min(samples / 4, 128**2)), 2)
            return (max(int(samples // math.prod(sides)), 1), *sides), (1, 2)
        if kind == "colour":
            channels = self.choose([2, 3, 3, 3, 4])
            return (*self.draw_extents(samples / channels, 2), channels), (0, 1)
        if kind == "thin":
            short_extent = self.draw_count(1, 24)
            return (short_extent, int(samples // short_extent))[:: self.choose([1, -1])], (0, 1)
        rank = ["signal", "image", "volume", "4-D"].index(kind) + 1
        return tuple(self.draw_extents(samples, rank)), tuple(range(rank))

    def draw_noise(self, shape, dtypes):
        """Return integers up to 100, floats in [0, 1), or random bools."""
        dtype = np.dtype(self.choose(dtypes))
        if dtype.kind in "biu":
            return self.rng.integers(0, 2 if dtype.kind == "b" else 101, shape, np.uint8).astype(dtype)
        if dtype.kind == "f":
            return self.rng.random(shape, np.float32).astype(dtype)
        return self.rng.random((*shape, 2), np.float32).view(np.complex64)[..., 0].astype(dtype)

    def apply_layout(self, values):
        """Return the values as an array of `self.baseline`, in one of the layouts that users have."""
        layouts = ["row-major"] * 5 + ["column-major", "cropped", "every other", "last axis first"]
        layouts += ["first axes swapped"] * (values.ndim > 2)
        layout, xp = self.choose(layouts + ["reversed"] * self.allows_negative_strides), self.baseline.xp
        self.descriptions.insert(0, f"{' x '.join(map(str, values.shape))} {values.dtype} {layout}")
        *outer, last = values.shape
        view = {
            "row-major": lambda: xp.empty(values.shape, values.dtype),
            "column-major": lambda: xp.empty(values.shape, values.dtype, order="F"),
            "cropped": lambda: xp.empty((*outer, last + 3), values.dtype)[..., 1:-2],
            "every other": lambda: xp.empty((*outer, 2 * last), values.dtype)[..., ::2],
            "last axis first": lambda: xp.moveaxis(xp.empty((last, *outer), values.dtype), 0, -1),
            "first axes swapped": lambda: xp.empty(values.swapaxes(0, 1).shape, values.dtype).swapaxes(0, 1),
            "reversed": lambda: xp.empty(values.shape, values.dtype)[..., ::-1],
        }[layout]()
        view[...] = xp.asarray(values)
        return view

    def draw_array_with_all_axes(self, dtypes):
        """Return noise and all its axes, for the functions in which SciPy smooths along every one."""
        shape, _ = self.draw_shape()
        return self.apply_layout(self.draw_noise(shape, dtypes)), tuple(range(len(shape)))

    def draw_array(self, dtypes=REAL, one_axis=False):
        """Return noise of one to four dimensions, and the axes to filter along."""
        shape, axes = self.draw_shape(("signal", "colour", "colour", "volume", "volume", "4-D"))
        if one_axis or self.rng.random() < 0.15:
            axes = (self.choose(range(len(shape))),)
        return self.apply_layout(self.draw_noise(shape, dtypes)), self.record(axes, "axes")
