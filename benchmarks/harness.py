"""Checks and times one row of the benchmark."""

import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SECONDS_PER_TIMING = 0.25
MIN_RUN_COUNT, MAX_RUN_COUNT = 3, 400
TOLERANCES = {"d": 1e-12, "D": 1e-12, "e": 1e-3}  # by dtype.char; 1e-5 for the other dtypes
COPY, SECONDS = "copy", "seconds"

type Target = tuple[str, float]
"""(a baseline, the minimum speed-up), (COPY, the maximum time relative to a copy) or (SECONDS, the maximum time)."""


@dataclass
class Row:
    """One workload. `check` receives the result of `run_gofilters`, and raises if it is wrong."""

    run_gofilters: Callable[[], object]
    baselines: dict[str, Callable[[], object] | None]  # None for a baseline that is not installed
    check: Callable[[object], None]
    target: Target | None = None


@dataclass
class Result:
    """The times in seconds of gofilters and of each baseline."""

    name: str
    seconds: float
    baselines: dict[str, float]
    target: Target | None = None


def import_optional(module):
    """Import `module`, or return None if it is not installed."""
    return importlib.import_module(module) if importlib.util.find_spec(module.partition(".")[0]) else None


def make_noise(shape, dtype, seed=0):
    """Return uniform noise: over the whole range of an integer `dtype`, and otherwise in [0, 1)."""
    rng = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.integer):
        return rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return rng.random(shape, np.float32).astype(dtype)


def load_filter_reference():
    """Return the tests' reference for separable filters, which is SciPy with exact derivatives and borders."""
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    return importlib.import_module("filter_reference")


def to_numpy(array):
    if hasattr(array, "get"):
        return array.get()
    return array.cpu().numpy() if hasattr(array, "cpu") else np.asarray(array)


def make_tolerance_check(reference, scale=1.0):
    """Return a check against the float64 result of `reference`. `scale` is the input's magnitude times the gain."""

    def check(result):
        result = to_numpy(result)
        tolerance = scale * TOLERANCES.get(result.dtype.char, 1e-5) + 0.5 * (result.dtype.kind in "iu")
        error = np.abs(result - to_numpy(reference())).max()
        if not error <= tolerance:
            raise AssertionError(f"the error is {error}, above the tolerance of {tolerance}")

    return check


def wait_until_idle(interval=0.005, max_attempts=60):
    """Wait until the process is idle for `interval` seconds. After a call, BLAS threads spin for about 0.1 s."""
    for _ in range(max_attempts):
        start = time.process_time()
        time.sleep(interval)
        if time.process_time() - start < interval / 4:
            return


def measure_median_time(function, synchronize, seconds=SECONDS_PER_TIMING):
    """Return the median wall time of warm calls of `function`, each followed by `synchronize`, over about `seconds`."""
    wait_until_idle()
    function()
    synchronize()
    times = []
    while len(times) < MIN_RUN_COUNT or (sum(times) < seconds and len(times) < MAX_RUN_COUNT):
        start = time.perf_counter()
        function()
        synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure_row(name, row, synchronize, seconds=SECONDS_PER_TIMING):
    """Check the result of `row`, and time it and its installed baselines."""
    row.check(row.run_gofilters())
    own_time = measure_median_time(row.run_gofilters, synchronize, seconds)
    baselines = {key: measure_median_time(call, synchronize, seconds) for key, call in row.baselines.items() if call}
    return Result(name, own_time, baselines, row.target)
