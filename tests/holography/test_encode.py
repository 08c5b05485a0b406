"""Each encoding reproduces the field when it is decoded by a simulation of its optical system."""

import numpy as np
import pytest

import gofilters as gf
from gofilters.holography import encode
from propagation_reference import compute_relative_error, generate_smooth_field
from support import generate_noise

pytestmark = pytest.mark.usefixtures("device")
METHODS = [
    *("phase", "double_phase", "amplitude", "real", "imaginary", "burckhardt", "interference"),
    *("single_sideband", "off_axis_sideband", "binary", "error_diffusion"),
]
SHAPE, BAND = (120, 240), 0.04
Y, X = np.indices(SHAPE)
FY, FX = np.fft.fftfreq(SHAPE[0])[:, None], np.fft.fftfreq(SHAPE[1])


@pytest.fixture
def field(rng):
    return (7 * generate_smooth_field(rng, SHAPE, BAND)).astype(np.complex64)


def filter_through_aperture(modulated, center=(0, 0), band=BAND):
    """Return the image of a 4f system whose aperture has radius `band` around `center`, in cycles per pixel."""
    demodulated = modulated * np.exp(-2j * np.pi * (center[0] * Y + center[1] * X))
    return np.fft.ifft2(np.fft.fft2(demodulated) * (np.hypot(FY, FX) < band))


def compute_rms_mismatch(decoded, field):
    """Return the root-mean-square error after the best positive gain, relative to the field."""
    gain = np.vdot(decoded, field).real / np.vdot(decoded, decoded).real
    return np.linalg.norm(abs(gain) * decoded - field) / np.linalg.norm(field)


def test_polar_and_cartesian_parts_reconstruct_field(field):
    amplitude, phase, real, imaginary = (encode(field, m) for m in ("amplitude", "phase", "real", "imaginary"))
    assert compute_relative_error(7 * amplitude * np.exp(1j * phase), field) < 1e-6
    assert compute_relative_error(7 * (2 * real - 1 + 1j * (2 * imaginary - 1)), field) < 1e-6


def test_double_phase(field):
    phase = encode(field, "double_phase")
    assert compute_rms_mismatch(filter_through_aperture(np.exp(1j * phase)), field) < 0.015
    offset = (1 - 2 * ((X + Y) % 2)) * np.arccos(np.minimum(abs(field) / 7, 1))
    assert compute_relative_error(np.exp(1j * phase), np.exp(1j * (np.angle(field) + offset))) < 1e-3


def test_burckhardt(field):
    assert compute_rms_mismatch(filter_through_aperture(encode(field, "burckhardt"), (0, -1 / 3)), field) < 0.03
    cells = encode(np.repeat(field, 3, 1), "burckhardt").reshape(*SHAPE, 3)
    assert compute_relative_error(cells @ np.exp(2j * np.pi * np.arange(3) / 3) * 7 * 2 / np.sqrt(3), field) < 2e-6
    assert (cells.min(-1) < 1e-6).all()


@pytest.mark.parametrize(
    ("method", "carrier", "tolerance"),
    [
        ("real", (0.1, 0.2), 1e-5),
        ("interference", (0.1, 0.2), 1e-5),
        ("error_diffusion", (0.05, 0.075), 0.17),
        ("binary", (0.1, 0.2125), 0.4),
        ("phase", (0.1, 0.2), 0.4),
    ],
)
def test_carrier_separates_field_from_other_orders(field, method, carrier, tolerance):
    pattern = encode(field, method, carrier=carrier)
    modulated = np.exp(1j * pattern) if method == "phase" else pattern
    assert compute_rms_mismatch(filter_through_aperture(modulated, carrier), field) < tolerance


@pytest.mark.parametrize(("sideband", "frequency"), {"+y": FY, "-y": -FY, "+x": FX, "-x": -FX}.items())
def test_sidebands(rng, sideband, frequency):
    field = generate_noise(rng, SHAPE, np.complex64)
    half = (frequency > 0) & (frequency < 0.5)
    spectrum = np.fft.fft2(encode(field, "single_sideband", sideband=sideband)) * half
    assert compute_rms_mismatch(spectrum, np.fft.fft2(field) * half) < 1e-5
    carrier = np.exp(2j * np.pi * (Y if "y" in sideband else X) / (4 if "+" in sideband else -4))
    spectrum = np.fft.fft2(encode(field, "off_axis_sideband", sideband=sideband)) * half
    assert (
        compute_rms_mismatch(
            np.fft.fft2(np.fft.ifft2(spectrum) / carrier), np.fft.fft2(field) * (abs(frequency) < 0.25)
        )
        < 1e-5
    )


def test_binary_and_its_threshold(field):
    np.testing.assert_array_equal(encode(field, "binary"), field.real > 0)
    np.testing.assert_array_equal(encode(field, "binary", threshold=0.25, peak=8), field.real > 2)


def test_error_diffusion_keeps_the_mean_of_a_tall_image():
    pattern = encode(np.full((1100, 64), -0.4, np.float32), "error_diffusion", peak=1)
    assert set(np.unique(pattern)) == {0, 1}
    np.testing.assert_allclose(pattern.reshape(11, -1).mean(1), 0.3, atol=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_range_levels_scale_and_layout(field, method):
    pattern, is_phase = encode(field, method), method.endswith("phase")
    assert pattern.dtype == np.float32
    assert pattern.min() >= 0
    assert float(pattern.max()) < 2 * np.pi if is_phase else pattern.max() <= 1
    for bits, dtype in ((8, np.uint8), (10, np.uint16)):
        levels = encode(field, method, bits=bits)
        expected = gf.holography.to_slm(pattern, bits=bits) if is_phase else np.rint(pattern * (2**bits - 1))
        assert levels.dtype == dtype
        distance = np.abs(levels.astype(int) - expected)
        assert np.mean(distance != 0) < 1e-3
        assert (np.minimum(distance, 2**bits - distance) if is_phase else distance).max() <= 1
    for scale in (2.0**-80, 2.0**80):
        np.testing.assert_allclose(encode(field * np.float32(scale), method), pattern, atol=1e-3)
    column_major = np.asfortranarray(np.stack([field, field]))
    np.testing.assert_allclose(encode(column_major, method, output=column_major.real), [pattern, pattern], atol=1e-5)
    assert np.ptp(encode(np.zeros((4, 4)), method)) == 0 or method in ("double_phase", "error_diffusion")
    assert encode(np.zeros((0, 4)), method).shape == (0, 4)


def test_channels_share_one_peak(field):
    bright, dim = encode(np.stack([field, field / 4]), "amplitude")
    assert compute_relative_error(4 * dim, bright) < 1e-6


def test_phase_just_below_zero_wraps_to_zero():
    field = np.array([[1 - 1e-9j, 0, -1]], np.complex64)
    np.testing.assert_array_equal(encode(field, "phase"), np.float32([[0, 0, np.pi]]))
    np.testing.assert_array_equal(encode(field, "phase", bits=16), [[0, 0, 32768]])


@pytest.mark.parametrize("method", [method for method in METHODS if "sideband" not in method])
def test_non_finite_sample_does_not_propagate(field, method):
    field[3, 4], field[50, 60] = np.nan, complex(0, np.inf)
    pattern = encode(field, method)
    np.testing.assert_array_equal(np.isnan(pattern), ~np.isfinite(field))
    assert np.nanstd(pattern) > 0.05


@pytest.mark.parametrize(
    ("overrides", "error", "message"),
    [
        ({"method": "lohmann"}, ValueError, 'method must be one of "phase".*lohmann'),
        ({"field": np.ones(3)}, ValueError, r"field .* \(3,\)"),
        ({"carrier": 0.6}, ValueError, "carrier .* 0.6"),
        ({"carrier": (0.1, np.nan)}, ValueError, "carrier .*NaN"),
        ({"carrier": [0.1] * 3}, ValueError, "carrier"),
        ({"sideband": "top"}, ValueError, "sideband .*top"),
        ({"peak": 0}, ValueError, "peak .* got 0"),
        ({"threshold": 2}, ValueError, "threshold .* got 2"),
        ({"bits": 17}, ValueError, "bits .* got 17"),
        ({"output": np.uint8}, TypeError, "output .*bits.* got uint8"),
        ({"output": np.uint8, "bits": 9}, TypeError, "output .* 9 bits, got uint8"),
    ],
)
def test_invalid_arguments(overrides, error, message):
    with pytest.raises(error, match=message):
        encode(**{"field": np.ones((4, 5)), "method": "real"} | overrides)


@pytest.mark.large
def test_more_than_two_to_the_31_samples():
    field = np.zeros((2049, 1024, 1024), np.int8)
    field[-1, -1, -3:] = 100, 40, -20
    levels = encode(field, "amplitude", bits=8)
    assert levels[-1, -1, -4:].tolist() == [0, 255, 102, 51]
    assert np.count_nonzero(levels) == 3


@pytest.mark.parametrize(("dtype", "exponents"), [("c8", [-120, -60, 70, 120]), ("c16", [-1000, -450, 520, 1000])])
def test_peak_is_found_at_any_scale(device, dtype, exponents):
    field = np.array([[3 + 4j, 1, np.inf, -2j]], dtype)
    for exponent in exponents:
        scaled = np.ldexp(field.view(field.real.dtype), exponent).view(dtype)
        np.testing.assert_allclose(encode(scaled, "amplitude", device=device), [[1, 0.2, np.nan, 0.4]], rtol=1e-6)
