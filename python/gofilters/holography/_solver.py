"""The options, callback and result that `phase_hologram` and `spot_hologram` share."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.adapters import is_on_host
from .._core.annotations import Array, NumPyArray
from .._core.dispatch import dispatch
from .._core.dtypes import SAME_DTYPE, DTypeRule
from .._core.operation import IterationCallback, Operation, ShapeRule
from .._core.progress import show_progress
from ._arguments import resolve_seed
from ._hologram import Hologram

type Callback = Callable[[Hologram], object]

_METRIC_NAMES = ("error", "twilight", "efficiency", "uniformity")  # the fields of Go's plan.Quality

_COPY = Operation("copy")


@dataclass
class Solver:
    """The options that `readSolverOptions` in pybind/retrieval.go reads, and the source of the results."""

    source: Array | None
    iterations: int
    realisations: int
    seed: Any
    exponent: float
    freeze: int | None
    tolerance: float | None
    progress: bool | None
    callback: Callback | None

    def __post_init__(self) -> None:
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"callback must be a function or None, got {self.callback!r}")
        self.seed = resolve_seed(self.seed)

    def run(
        self,
        operation: Operation,
        inputs: tuple[Array, ...],
        device: str | None,
        arguments: tuple[Any, ...],
        dtype_rule: DTypeRule,
        shape_rule: ShapeRule,
    ) -> Hologram:
        """Dispatch `operation`, whose results are the phase and the intensity. The options follow `arguments`."""
        with show_progress(operation.name, self.progress) as progress_handle:
            options = self.iterations, self.realisations, self.seed, self.exponent, self.freeze, self.tolerance
            arguments = *arguments, *options, progress_handle
            phase, intensity, report = dispatch(
                operation, inputs, None, device, arguments, dtype_rule, shape_rule, self._wrap_callback()
            )
        metrics = _decode_metrics(report)  # the first row is that of the initial phase
        return self._build_hologram(phase, intensity, report, metrics[-1], metrics[1:])

    def _wrap_callback(self) -> IterationCallback | None:
        callback = self.callback
        if callback is None:
            return None
        histories: dict[int, bytearray] = {}  # the metrics so far, for each realisation

        def handle_iteration(report: Any, results: list[Array]) -> bool:
            metrics, history_bytes = (
                _decode_metrics(report)[0],
                histories.setdefault(report["realisation"], bytearray()),
            )
            history_bytes += metrics.tobytes()
            history = np.frombuffer(bytes(history_bytes)).reshape(-1, len(_METRIC_NAMES))
            phase, intensity = map(_copy_on_same_device, results)
            return bool(callback(self._build_hologram(phase, intensity, report, metrics, history)))

        return handle_iteration

    def _build_hologram(
        self, phase: Array, intensity: Array, report: Any, metrics: NumPyArray, history: NumPyArray
    ) -> Hologram:
        gains = np.frombuffer(base64.b64decode(report["gains"]), np.complex128) if report["gains"] else None
        return Hologram(
            phase,
            intensity,
            **dict(zip(_METRIC_NAMES, metrics.tolist(), strict=True)),
            history=dict(zip(_METRIC_NAMES, history.T.copy(), strict=True)),
            method=report["method"],
            realisation=report["realisation"],
            seed=self.seed,
            source=self.source,
            gains=gains,
        )


def _decode_metrics(report: Any) -> NumPyArray:
    """Return the metrics in `report`, with a row for each iteration."""
    return np.frombuffer(base64.b64decode(report["history"])).reshape(-1, len(_METRIC_NAMES))


def _copy_on_same_device(array: Array) -> Array:
    return dispatch(_COPY, (array,), None, "cpu" if is_on_host(array, "input") else "cuda", (), SAME_DTYPE)
