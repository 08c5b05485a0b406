"""The separable filters, compared with SciPy as adapted by filter_reference."""

import inspect

import numpy as np
import pytest
from scipy import ndimage

import filter_reference
import gofilters as gf
from support import MODES, REAL_DTYPES, assert_accurate, generate_noise, to_double

pytestmark = pytest.mark.usefixtures("device")

WEIGHTS = [0.5, -1.0, 2.0, 0.25]
# function: arguments, and a bound on the gain in three dimensions
CALLS = {
    "gaussian_filter": ((1.5,), 1),
    "gaussian_filter1d": ((2.0,), 1),
    "uniform_filter": ((4,), 1),
    "uniform_filter1d": ((20,), 1),
    "correlate1d": ((WEIGHTS,), 3.75),
    "convolve1d": ((WEIGHTS,), 3.75),
    "sobel": ((), 32),
    "prewitt": ((), 18),
    "laplace": ((), 12),
    "gaussian_laplace": ((1.5,), 1.5),
    "gaussian_gradient_magnitude": ((1.5,), 1),
}
AVERAGING_FILTERS = ["gaussian_filter", "gaussian_filter1d", "uniform_filter", "uniform_filter1d"]


def assert_matches_reference(function, x, *arguments, gain=1.0, **keywords):
    result = getattr(gf, function)(x, *arguments, **keywords)
    reference = getattr(filter_reference, function)(to_double(x), *arguments, **keywords)
    assert_accurate(result, reference, np.append(to_double(x), keywords.get("cval", 0)), gain)
    return result


@pytest.mark.parametrize("function", CALLS)
def test_signature_extends_scipy_signature(function):
    parameters, scipy_parameters = (inspect.signature(getattr(m, function)).parameters for m in (gf, ndimage))
    shared = [p for p in scipy_parameters.values() if p.kind is not p.VAR_KEYWORD]
    assert [(p.name, p.kind, p.default) for p in list(parameters.values())[: len(shared)]] == [
        (p.name, p.kind, p.default) for p in shared
    ]


@pytest.mark.parametrize("shape", [(301,), (45, 70), (14, 21, 33)], ids=str)
@pytest.mark.parametrize("function", CALLS)
def test_every_mode(rng, function, shape):
    arguments, gain = CALLS[function]
    for mode in [*MODES, "grid-wrap", "grid-mirror", "grid-constant"]:
        assert_matches_reference(function, generate_noise(rng, shape), *arguments, mode=mode, cval=0.75, gain=gain)


@pytest.mark.parametrize("dtype", [*REAL_DTYPES, np.dtype("c8"), np.dtype("c16")], ids=str)
@pytest.mark.parametrize("function", ["gaussian_filter", "uniform_filter1d", "sobel", "laplace"])
def test_every_dtype(rng, function, dtype):
    arguments, gain = CALLS[function]
    result = assert_matches_reference(function, generate_noise(rng, (40, 52), dtype), *arguments, gain=gain)
    preserves_dtype = dtype.kind in "fc" or (function in AVERAGING_FILTERS and dtype.kind != "b")
    assert result.dtype == (dtype if preserves_dtype else np.float32 if dtype.itemsize <= 2 else np.float64)


@pytest.mark.parametrize("seed", range(40))
def test_random_gaussians_and_means(seed):
    rng = np.random.default_rng(seed)
    rank = rng.integers(1, 5)
    shape = rng.integers(1, [3000, 150, 40, 14][rank - 1], rank)
    x = generate_noise(rng, shape, rng.choice(["u1", "i2", "f4", "f8"])).transpose(rng.permutation(rank))
    x = x[tuple(slice(None, None, rng.choice([1, 1, -1, 2])) for _ in shape)]
    axes = tuple(rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist())
    common = {"axes": axes, "mode": rng.choice(MODES, len(axes)).tolist(), "cval": float(rng.choice([0, 3]))}
    sigma, order = rng.choice([0, 1, 2, 12], len(axes)), rng.choice([0, 0, 1, 2], len(axes))
    assert_matches_reference("gaussian_filter", x, sigma, order.tolist(), **common)
    size = rng.choice([1, 2, 5, 18, 77], len(axes))
    assert_matches_reference(
        "uniform_filter", x, size, origin=rng.integers(-(size // 2), (size - 1) // 2 + 1), **common
    )


@pytest.mark.parametrize("order", range(6))
def test_gaussian_derivatives(rng, order):
    assert_matches_reference("gaussian_filter1d", generate_noise(rng, (30, 200), "f8"), 2.5, order=order)


@pytest.mark.parametrize("width", [3072, 3067])
def test_image_larger_than_cpu_caches(rng, width):
    x = generate_noise(rng, (3001, 3072))
    output = gf.uniform_filter(x)[:, :width]  # with aligned rows, as large results have
    assert_accurate(
        gf.gaussian_filter(x[:, :width], 1, output=output), ndimage.gaussian_filter(to_double(x[:, :width]), 1), x
    )


def test_truncate_and_radius(rng):
    x = generate_noise(rng, (50, 60), "f8")
    assert_matches_reference("gaussian_filter", x, 3, truncate=1.2)
    assert_matches_reference("gaussian_filter", x, 3, truncate=0)
    assert_matches_reference("gaussian_filter", x, 3, radius=[2, None])
    assert_matches_reference("gaussian_laplace", x, 2, truncate=2.0)
    assert_matches_reference("gaussian_gradient_magnitude", x, 2, radius=4)


@pytest.mark.parametrize("function", ["sobel", "prewitt", "laplace", "gaussian_laplace", "gaussian_gradient_magnitude"])
def test_per_axis_modes(rng, function):
    arguments, gain = CALLS[function]
    assert_matches_reference(
        function, generate_noise(rng, (14, 21, 33)), *arguments, mode=["wrap", "constant", "mirror"], cval=2, gain=gain
    )


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_sobel_pads_with_cval(rng, axis):
    x = generate_noise(rng, (30, 26, 33))
    expected = ndimage.sobel(np.pad(to_double(x), 1, constant_values=2), axis)[1:-1, 1:-1, 1:-1]
    assert_accurate(gf.sobel(x, axis, mode="constant", cval=2), expected, np.array([2.0]), 32)


@pytest.mark.parametrize("function", ["sobel", "laplace", "gaussian_laplace", "gaussian_gradient_magnitude"])
def test_unlisted_axes_are_not_filtered(rng, function):
    arguments, gain = CALLS[function]
    x = generate_noise(rng, (3, 30, 40))
    reference = np.stack([getattr(filter_reference, function)(to_double(image), *arguments) for image in x])
    assert_accurate(getattr(gf, function)(x, *arguments, axes=(1, 2)), reference, x, gain)


@pytest.mark.parametrize("function", ["gaussian_laplace", "gaussian_gradient_magnitude"])
def test_derivatives_with_axes_out_of_order(rng, function):
    x, call = generate_noise(rng, (30, 40)), getattr(gf, function)
    assert_matches_reference(function, x, 0.7, mode="constant", cval=1.5, axes=(1, 0), gain=8)
    assert_accurate(call(x, (1, 3), axes=(1, 0)), getattr(filter_reference, function)(to_double(x), (3, 1)), x)


@pytest.mark.parametrize("function", ["gaussian_laplace", "gaussian_gradient_magnitude"])
def test_zero_sigma_adds_no_term(rng, function):
    x = generate_noise(rng, (30, 40, 3))
    np.testing.assert_array_equal(getattr(gf, function)(x, (2, 2, 0)), getattr(gf, function)(x, 2, axes=(0, 1)))


@pytest.mark.parametrize("function", ["correlate1d", "convolve1d"])
@pytest.mark.parametrize("length", [1, 2, 5, 6])
def test_every_origin(rng, function, length):
    weights = rng.uniform(-1, 1, length)
    for origin in range(-(length // 2), (length - 1) // 2 + 1):
        assert_matches_reference(function, generate_noise(rng, (9, 11), "f8"), weights, 0, origin=origin, gain=length)


@pytest.mark.parametrize("function", ["correlate1d", "convolve1d"])
@pytest.mark.parametrize(("data", "kernel"), [("c16", "f8"), ("f8", "c16"), ("c16", "c16"), ("c8", "c16")])
def test_complex(rng, function, data, kernel):
    cval = 0.5 - 0.25j if data[0] == "c" else 0.5
    x = generate_noise(rng, (20, 31), data)
    result = assert_matches_reference(function, x, generate_noise(rng, 4, kernel), mode="constant", cval=cval, gain=8)
    assert result.dtype == np.result_type(x, np.complex64)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("n", [1, 2, 3, 7, 50])
def test_kernels_longer_than_the_axis(rng, n, mode):
    x = generate_noise(rng, (n, 5), "f8")
    padding = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge"}.get(mode, mode)
    for length in (2 * n + 1, 2 * n + 2, 5 * n + 3, 403):
        weights = rng.uniform(0, 1, length)
        padded = np.pad(x, [(length // 2, (length - 1) // 2), (0, 0)], padding)
        windows = np.lib.stride_tricks.sliding_window_view(padded, length, axis=0)
        assert_accurate(gf.correlate1d(x, weights, 0, mode=mode), windows @ weights, x, length)
        assert_accurate(gf.uniform_filter1d(x, length, 0, mode=mode), windows.mean(-1), x)


@pytest.mark.parametrize("size", [17, 64, 65, 66, 257, 1000, 5000, 40001])
def test_wide_means_are_accurate_on_constant_data(size):
    for shape, axis in (((70001,), 0), ((1500, 40), 0), ((20, 3000), 1)):
        x = np.full(shape, 0.7, np.float32)
        assert_accurate(gf.uniform_filter1d(x, size, axis), to_double(x), x)


def test_spacing_gives_physical_units(rng):
    x, spacing = generate_noise(rng, (20, 40, 40), "f8"), np.array([2.0, 0.5, 0.25])
    assert_accurate(gf.gaussian_filter(x, 1.5, spacing=spacing), ndimage.gaussian_filter(x, 1.5 / spacing), x)
    derivatives = [
        filter_reference.gaussian_filter(x, 1.5 / spacing, order) / spacing[i]
        for i, order in enumerate(np.eye(3, dtype=int))
    ]
    assert_accurate(gf.gaussian_filter(x, 1.5, (0, 1, 0), spacing=spacing), derivatives[1], x)
    assert_accurate(gf.gaussian_gradient_magnitude(x, 1.5, spacing=spacing), np.linalg.norm(derivatives, axis=0), x)
    in_plane = gf.gaussian_filter(x, 1.5, axes=(2, 1), spacing=spacing)
    np.testing.assert_array_equal(in_plane, gf.gaussian_filter(x, 1.5, axes=(2, 1), spacing=[0.25, 0.5]))
    assert_accurate(in_plane, ndimage.gaussian_filter(x, [0, 3, 6]), x)


def test_laplacian_of_a_paraboloid_in_physical_units():
    y, x = np.meshgrid(np.arange(-40, 41) * 0.5, np.arange(-80, 81) * 0.25, indexing="ij")
    assert gf.gaussian_laplace(x**2 + 2 * y**2, 2, spacing=(0.5, 0.25), truncate=8)[40, 80] == pytest.approx(6)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("function", "width"), [("gaussian_filter", 1.0), ("uniform_filter", 3), ("uniform_filter", 21)]
)
def test_omit_averages_the_finite_samples(rng, function, width, mode):
    x = generate_noise(rng, (60, 70))
    x[rng.random(x.shape) < 0.2], x[5, 5], x[20:50, 20:50] = np.nan, np.inf, np.nan
    finite = np.isfinite(x)

    def apply_scipy_filter(values, cval):
        if function == "uniform_filter":  # SciPy's running sums leave no exact zeros
            return ndimage.correlate(values, np.ones((width, width)), mode=mode, cval=cval)
        return ndimage.gaussian_filter(values, width, mode=mode, cval=cval)

    total, count = apply_scipy_filter(np.where(finite, to_double(x), 0), 0.5), apply_scipy_filter(finite * 1.0, 1)
    with np.errstate(invalid="ignore"):
        assert_accurate(getattr(gf, function)(x, width, mode=mode, cval=0.5, nan_policy="omit"), total / count, x)


def test_omit_ignores_a_nan_border():
    result = gf.uniform_filter(np.array([3, 6, 9], np.uint8), 3, float, "constant", np.nan, nan_policy="omit")
    np.testing.assert_allclose(result, [4.5, 6, 7.5])


def test_integers_round_to_nearest_and_saturate():
    x = np.array([-1e30, -200, -0.6, 0.4, 0.5, 1.5, 2.5, 126.6, 300, 2**32, 2**52, 2.0**63, 1e30, np.nan] * 7)
    for dtype in REAL_DTYPES[1:9]:
        info = np.iinfo(dtype)
        expected = [0 if np.isnan(v) else min(max(round(v), info.min), info.max) for v in x.tolist()]
        for source in (x, x.astype(np.float32)):
            assert gf.correlate1d(source, [1], output=dtype).tolist() == expected


def test_identity_filter_copies_exactly():
    x = np.array([2**63 - 1, -(2**62) - 1, 3])
    np.testing.assert_array_equal(gf.gaussian_filter(x, 0), x)
    np.testing.assert_array_equal(gf.uniform_filter(x, 1), x)


def test_weights_beyond_float32_on_float32_data():
    np.testing.assert_allclose(gf.correlate1d(np.full(9, 1e-30, np.float32), [1e50, 1e50]), 2e20, rtol=1e-6)
