"""Times the first call of a fresh process in which CUDA has started, with an empty and a populated kernel cache."""

import os
import subprocess
import sys
import tempfile

from harness import SECONDS, Result

PROGRAM = """
import time, cupy, cupyx.scipy.ndimage, gofilters
x = cupy.asarray(__import__("numpy").random.default_rng(0).random((4096, 4096), "float32"))
cupy.cuda.runtime.deviceSynchronize()
for module in (gofilters, cupyx.scipy.ndimage):
    start = time.perf_counter()
    module.gaussian_filter(x, 2)
    cupy.cuda.runtime.deviceSynchronize()
    print(time.perf_counter() - start)
"""


def _time_first_calls(gofilters_cache, cupy_cache):
    caches = {"GOFILTERS_CACHE_DIR": gofilters_cache, "CUPY_CACHE_DIR": cupy_cache, "CUDA_CACHE_DISABLE": "1"}
    stdout = subprocess.check_output([sys.executable, "-c", PROGRAM], env=os.environ | caches)
    return [float(seconds) for seconds in stdout.split()]


def measure_self_timed():
    """Yield the two rows. gofilters runs first, so its time includes loading NVRTC."""
    with tempfile.TemporaryDirectory() as gofilters_cache, tempfile.TemporaryDirectory() as cupy_cache:
        for state, max_seconds in (("empty", 1.5), ("populated", 0.1)):
            seconds, cupy_seconds = _time_first_calls(gofilters_cache, cupy_cache)
            yield Result(f"first call, {state} kernel cache", seconds, {"CuPy": cupy_seconds}, (SECONDS, max_seconds))
