"""Helpers that several test files share."""

import os
import subprocess
import sys
import textwrap

import numpy as np

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
REAL_DTYPES = [np.dtype(name) for name in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]]


def generate_noise(rng, shape, dtype=np.float32):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = rng.uniform(-1, 1, shape)
    return np.asarray(values + 1j * rng.uniform(-1, 1, shape) if dtype.kind == "c" else values, dtype)


def to_double(array):
    return np.asarray(array, np.result_type(array, np.float64))


def assert_accurate(result, reference, source, gain=1.0):
    """Assert the documented accuracy: relative to the largest finite magnitude in `source` times the filter's `gain`.

    `reference` is in double precision.
    """
    assert result.shape == reference.shape
    dtype, finite_magnitudes = result.dtype, np.abs(to_double(source)[np.isfinite(source)])
    is_single_precision = dtype.itemsize <= 2 or dtype in (np.float32, np.complex64)
    tolerance = (1e-5 if is_single_precision else 1e-12) * gain * finite_magnitudes.max(initial=0)
    if dtype.kind in "iu":
        reference, tolerance = np.clip(reference, np.iinfo(dtype).min, np.iinfo(dtype).max), tolerance + 0.5
    relative_tolerance = 2.0**-11 if dtype == np.float16 else 0
    np.testing.assert_allclose(to_double(result), reference, rtol=relative_tolerance, atol=tolerance)


def run_python(program, **environment):
    """Run `program` in a new interpreter with additional environment variables, and return its standard output."""
    process = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(program)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout
