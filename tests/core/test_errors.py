"""Invalid input raises an error that names the argument, and leaves the output unmodified."""

import numpy as np
import PIL.Image
import pytest

import gofilters as gf
from support import run_python

X = np.ones((6, 7), np.float32)

INVALID_ARGUMENTS = [
    (gf.gaussian_filter, {"sigma": -1}, ValueError, "sigma .* -1"),
    (gf.gaussian_filter, {"sigma": np.nan}, ValueError, "sigma .* NaN"),
    (gf.gaussian_filter, {"sigma": (1, np.inf)}, ValueError, "sigma .*Inf"),
    (gf.gaussian_filter, {"sigma": (1, 2, 3)}, ValueError, "sigma .* got 3"),
    (gf.gaussian_filter, {"sigma": [1]}, ValueError, "sigma .* got 1"),
    (gf.gaussian_filter, {"sigma": "wide"}, TypeError, "sigma .*wide"),
    (gf.gaussian_filter, {"sigma": None}, TypeError, "sigma .* None"),
    (gf.gaussian_filter, {"sigma": 1j}, TypeError, "sigma .*1j"),
    (gf.gaussian_filter, {"sigma": object()}, TypeError, "sigma .*object"),
    (gf.gaussian_filter, {"sigma": 1e9}, ValueError, "sigma 1e.09 .* limit of 4194305"),
    (gf.gaussian_filter, {"sigma": 10**400}, ValueError, "sigma .*Inf"),
    (gf.gaussian_filter, {"sigma": 1, "order": -1}, ValueError, "order .* -1"),
    (gf.gaussian_filter, {"sigma": 1, "order": 0.5}, TypeError, "order .* 0.5"),
    (gf.gaussian_filter, {"sigma": 1, "truncate": -2}, ValueError, "truncate .* -2"),
    (gf.gaussian_filter, {"sigma": 1, "radius": -2}, ValueError, "radius .* -2"),
    (gf.gaussian_filter, {"sigma": 1, "radius": 10**9}, ValueError, "radius .* limit"),
    (gf.gaussian_filter, {"sigma": 1, "spacing": 0}, ValueError, "spacing .* 0"),
    (gf.gaussian_filter, {"sigma": 1, "mode": "edge"}, ValueError, "mode .*edge"),
    (gf.gaussian_filter, {"sigma": 1, "axes": (0, 2)}, ValueError, "axis 2"),
    (gf.gaussian_filter, {"sigma": 1, "axes": (0, -2)}, ValueError, "axes must not repeat"),
    (gf.gaussian_filter, {"sigma": 1, "cval": 1j}, ValueError, "cval must be real"),
    (gf.gaussian_filter, {"sigma": 1, "nan_policy": "raise"}, ValueError, "nan_policy .*raise"),
    (gf.gaussian_filter, {"sigma": 1, "order": 1, "nan_policy": "omit"}, ValueError, "order must be 0"),
    (gf.gaussian_filter, {"sigma": 1, "device": "gpu"}, ValueError, "device .*gpu"),
    (gf.gaussian_filter, {"sigma": 1, "device": 0}, TypeError, "device .* 0"),
    (gf.gaussian_filter1d, {"sigma": 1, "axis": -3}, ValueError, "axis -3"),
    (gf.gaussian_filter1d, {"sigma": 1, "axis": (0, 1)}, TypeError, "axis must be an integer"),
    (gf.gaussian_laplace, {"sigma": 0}, ValueError, "sigma must be positive"),
    (gf.discrete_gaussian, {"variance": -4}, ValueError, "variance .* -4"),
    (gf.discrete_gaussian, {"variance": 1e18}, ValueError, "variance .* limit"),
    (gf.discrete_gaussian, {"variance": 1, "max_error": 1}, ValueError, "max_error .* 1"),
    (gf.discrete_gaussian, {"variance": 1, "max_radius": 0}, ValueError, "max_radius .* 0"),
    (gf.uniform_filter, {"size": -3}, ValueError, "size .* -3"),
    (gf.uniform_filter, {"size": 2.5}, TypeError, "size .* 2.5"),
    (gf.uniform_filter, {"size": 2**40}, ValueError, "size .* limit"),
    (gf.uniform_filter, {"size": 3, "origin": 2}, ValueError, "origin .* 2"),
    (gf.uniform_filter1d, {"size": 0}, ValueError, "size .* 0"),
    (gf.correlate1d, {"weights": []}, ValueError, "weights .* 0"),
    (gf.correlate1d, {"weights": [[1, 2]]}, TypeError, "weights .* one-dimensional"),
    (gf.correlate1d, {"weights": [1, np.nan]}, ValueError, "weights must be finite"),
    (gf.convolve1d, {"weights": [1j, 1]}, TypeError, "output must be complex"),
    (gf.sobel, {"axis": 2}, ValueError, "axis 2"),
    (gf.sobel, {"axis": 0, "axes": [1]}, ValueError, "axis 0 must be among"),
    (gf.laplace, {"axes": ()}, ValueError, "at least one axis"),
]


@pytest.mark.parametrize(("function", "arguments", "error", "message"), INVALID_ARGUMENTS)
def test_invalid_argument(device, function, arguments, error, message):
    output = np.full_like(X, 5)
    with pytest.raises(error, match=message):
        function(X, output=output, **arguments)
    assert (output == 5).all()


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (X.astype(object), TypeError, "dtype object"),
        (X.astype(str), TypeError, "dtype <U"),
        (X.astype(np.longdouble), TypeError, "dtype float128"),
        (X.astype("M8[s]"), TypeError, "dtype datetime64"),
        (None, TypeError, "dtype object"),
        ([[1, 2], [3]], ValueError, "input is not a rectangular array"),
        (np.ma.masked_equal(X, 1), TypeError, "input is a masked array"),
        (list(np.ma.masked_equal(X, 1)), TypeError, "input is a masked array"),
        (PIL.Image.new("P", (4, 4)), TypeError, "input is a palette image"),
    ],
)
def test_invalid_input(x, error, message):
    with pytest.raises(error, match=message):
        gf.gaussian_filter(x, 1)


@pytest.mark.parametrize(
    ("output", "error", "message"),
    [
        (np.zeros((7, 6)), ValueError, r"output has shape \(7, 6\), but the result has shape \(6, 7\)"),
        (np.broadcast_to(0.0, X.shape), ValueError, "output is read-only"),
        (np.lib.stride_tricks.as_strided(np.zeros(7), X.shape, (0, 8)), ValueError, "output is broadcast"),
        (np.zeros(X.shape, object), TypeError, "output .* dtype object"),
        (np.zeros(X.shape, complex), TypeError, "output must be real"),
        (np.ma.zeros(X.shape), TypeError, "output is a masked array"),
        (X.tolist(), TypeError, "output must be a dtype or a writable array"),
        ("large", TypeError, "output .*large"),
    ],
)
def test_invalid_output(device, output, error, message):
    with pytest.raises(error, match=message):
        gf.gaussian_filter(X, 1, output=output)


def test_none_for_a_required_second_array():
    with pytest.raises(TypeError, match="angle is not an array"):
        gf.suppress_non_maximum(X, None)
    with pytest.raises(TypeError, match="start is not an array"):
        gf.box_sum(X, None, [[1, 1]])


def test_real_only_functions_reject_complex_input():
    with pytest.raises(TypeError, match="must be real"):
        gf.gaussian_gradient_magnitude(X * 1j, 1)
    with pytest.raises(TypeError, match="must be real"):
        gf.uniform_filter(X * 1j, nan_policy="omit")


def test_cuda_without_gpu_reports_missing_driver():
    program = """
        import numpy as np, gofilters as gf
        x = np.ones((1500, 1500), np.float32)
        output = np.zeros_like(x)
        try:
            gf.gaussian_filter(x, 1, output=output, device="cuda")
        except RuntimeError as error:
            print(error)
        print(output.any(), gf.devices(), gf.gaussian_filter(x, 100).mean().round(3))
    """
    stdout = run_python(program, CUDA_VISIBLE_DEVICES="")
    assert "needs an NVIDIA card and its driver" in stdout
    assert "False ['cpu'] 1.0" in stdout


def test_nonexistent_gpu(gpu):
    with pytest.raises(RuntimeError, match="there is no cuda:99"):
        gf.sobel(X, device="cuda:99")


def test_call_succeeds_after_memory_error(device):
    huge = np.broadcast_to(np.float32(1), (1 << 24, 1 << 24))
    with pytest.raises(MemoryError):
        gf.gaussian_filter(huge, 1)
    x = np.ones((1000, 1000), np.float32)
    with gf.config(memory_limit=1000), pytest.raises(MemoryError, match="memory_limit=1000"):
        gf.gaussian_filter(x, 30)
    np.testing.assert_allclose(gf.gaussian_filter(x, 1), 1, rtol=1e-5)
