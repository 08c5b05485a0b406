"""`depth_hologram`, compared with a sum over layers in NumPy, and checked by refocusing."""

import numpy as np
import pytest
from PIL import Image

import gofilters as gf
from gofilters.holography import depth_hologram, propagate
from propagation_reference import OPTICS, PITCH, WAVELENGTH, compute_relative_error, propagate_angular_spectrum

pytestmark = pytest.mark.usefixtures("device")
DEPTH_RANGE = {"near": 1e-3, "far": 8e-3}


def sum_reference_layers(image, index, planes, propagate_layer=propagate_angular_spectrum, wavelength=WAVELENGTH):
    amplitude = np.sqrt(image.astype(float))
    return sum(
        propagate_layer(amplitude * (index == i), z) * np.exp(-2j * np.pi * z / wavelength)
        for i, z in enumerate(planes)
    )


@pytest.fixture
def image(rng):
    return rng.random((45, 70), np.float32)


@pytest.fixture
def depth(rng):
    return rng.uniform(1e-3, 8e-3, (45, 70))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.complex64, 1e-5), (np.complex128, 1e-8)])
@pytest.mark.parametrize(("pad", "near", "far"), [(False, 0.2, 0.7), (True, 1e-3, 8e-3), (True, -3e-3, 3e-3)])
def test_equals_the_numpy_sum_of_256_layers(rng, pad, near, far, dtype, tolerance):
    image, depth = rng.integers(0, 256, (2, 45, 70), np.uint8)
    field = depth_hologram(image, depth, near=near, far=far, pad=pad, dtype=dtype, **OPTICS)
    grid = (90, 140) if pad else None
    planes = np.linspace(near, far, 256)
    assert field.dtype == dtype
    assert (
        compute_relative_error(
            field,
            sum_reference_layers(image, 255 - depth, planes, lambda u, z: propagate_angular_spectrum(u, z, grid=grid)),
        )
        < tolerance
    )


def test_equals_the_sum_of_propagate_over_all_its_methods(image, rng):
    index, planes = rng.integers(0, 12, image.shape), np.linspace(2e-3, 0.03, 12)
    expected = sum_reference_layers(image, index, planes, lambda u, z: propagate(u, z, **OPTICS))
    assert compute_relative_error(depth_hologram(image, planes[index], layers=12, **OPTICS), expected) < 1e-5


def test_large_scene_of_slanted_layers_agrees_with_numpy(rng):
    image, planes = rng.random((270, 480), np.float32), np.linspace(1e-3, 8e-3, 11)
    index = np.minimum(np.indices(image.shape).sum(0) // 60, 10)
    expected = sum_reference_layers(
        image, index, planes, lambda u, z: propagate_angular_spectrum(u, z, grid=(540, 960))
    )
    assert compute_relative_error(depth_hologram(image, planes[index], layers=11, **OPTICS), expected) < 1e-5


def test_periodic_scene_with_large_prime_factors_agrees_with_numpy(rng):
    image, planes = rng.random((251, 228), np.float32), np.linspace(1e-3, 8e-3, 9)
    index = rng.integers(0, 9, image.shape)
    field = depth_hologram(image, planes[index], layers=9, pad=False, **OPTICS)
    assert compute_relative_error(field, sum_reference_layers(image, index, planes)) < 1e-5


@pytest.mark.parametrize("phase", ["flat", "random"])
def test_each_object_refocuses_at_its_depth_and_position(rng, phase):
    image, depth, planes = np.zeros((121, 200), np.float32), np.full((121, 200), np.nan), np.linspace(1e-3, 7e-3, 7)
    objects = {0: np.s_[40:56, 30:46], 3: np.s_[70:86, 90:106], 6: np.s_[45:61, 150:166]}
    for plane, region in objects.items():
        image[region], depth[region] = rng.random((16, 16)) < 0.5, planes[plane]
    field = depth_hologram(image, depth, layers=7, phase=phase, seed=1, **OPTICS)
    intensities = abs(propagate(field, -planes, **OPTICS)) ** 2
    for plane, region in objects.items():
        errors = [abs(intensity[region] - image[region]).mean() for intensity in intensities]
        assert np.argmin(errors) == plane
        assert errors[plane] < 0.01


def test_depths_quantize_to_nearest_layer_and_non_finite_depths_are_skipped(image, rng):
    depth, planes = rng.uniform(0, 0.01, image.shape), np.linspace(1e-3, 8e-3, 5)
    index = abs(depth[..., None] - planes).argmin(-1)
    for row, hole in enumerate([np.nan, np.inf, -np.inf]):
        depth[row::7], index[row::7] = hole, -1
    field = depth_hologram(image, depth, layers=5, pad=False, **DEPTH_RANGE, **OPTICS)
    assert compute_relative_error(field, sum_reference_layers(image, index, planes)) < 1e-5


def test_one_layer_one_depth_and_no_depth(image, depth):
    expected = sum_reference_layers(image, 0, [depth.min()])
    assert compute_relative_error(depth_hologram(image, depth, layers=1, pad=False, **OPTICS), expected) < 1e-5
    assert (
        compute_relative_error(depth_hologram(image, np.full_like(depth, depth.min()), pad=False, **OPTICS), expected)
        < 1e-5
    )
    for occlusion in (False, True):
        assert not depth_hologram(image, np.full_like(depth, np.nan), occlusion=occlusion, **OPTICS).any()
    assert depth_hologram(image[:0], depth[:0], **OPTICS).shape == (0, 70)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32, ">u2"])
def test_depth_map_runs_from_far_to_near(image, rng, dtype):
    levels = rng.integers(0, 1001, image.shape)
    field = depth_hologram(image, levels.astype(dtype), depth_max=1000, layers=9, **DEPTH_RANGE, **OPTICS)
    assert (
        compute_relative_error(field, depth_hologram(image, 8e-3 - 7e-6 * levels, layers=9, **DEPTH_RANGE, **OPTICS))
        < 1e-5
    )


@pytest.mark.parametrize("phase", ["flat", "layer", "random"])
def test_selected_layers_sum_to_full_hologram(image, depth, phase):
    options = OPTICS | {"layers": 6, "phase": phase, "seed": 3}
    parts = [depth_hologram(image, depth, only=only, **options) for only in (0, range(1, 4), [5, 4, 5], [])]
    assert compute_relative_error(sum(parts), depth_hologram(image, depth, **options)) < 1e-5
    nearest = np.where(depth < depth.min() + np.ptp(depth) / 10, depth, np.nan)
    assert compute_relative_error(parts[0], depth_hologram(image, nearest, far=depth.max(), **options)) < 1e-5


def test_random_phases(rng):
    ones, index = np.ones((64, 64), np.float32), rng.integers(0, 200, (64, 64), np.uint8)

    def compute_emitted_field(phase, seed, **options):
        """Return the emitted field, which equals the hologram when every layer is at distance 0."""
        return depth_hologram(ones, index, near=0, far=0, phase=phase, seed=seed, pad=False, **OPTICS | options)

    pixels, layers = compute_emitted_field("random", 1), compute_emitted_field("layer", 1)
    np.testing.assert_allclose(abs(np.stack([pixels, layers])), 1, atol=1e-5)
    assert abs(pixels.mean()) < 0.05
    assert abs(np.vdot(pixels[1:], pixels[:-1])) < 0.05 * pixels.size
    by_layer = np.array([layers[index == i][0] for i in range(200)])
    assert compute_relative_error(layers, by_layer[index]) < 1e-5
    assert abs(by_layer.mean()) < 0.2
    np.testing.assert_array_equal(pixels, compute_emitted_field("random", 1))
    assert compute_relative_error(pixels, compute_emitted_field("random", 1, device="cpu")) < 1e-5
    assert compute_relative_error(pixels, compute_emitted_field("random", 2)) > 1
    assert compute_relative_error(compute_emitted_field("random", None), compute_emitted_field("random", None)) > 1
    assert compute_relative_error(*compute_emitted_field("random", 1, wavelength=[WAVELENGTH] * 2)) > 1


def test_color_hologram_equals_per_channel_holograms(rng, depth):
    image, wavelengths = rng.random((45, 70, 3), np.float32), [638e-9, 520e-9, 450e-9]
    fields = depth_hologram(image, depth, wavelength=wavelengths, pitch=PITCH, layers=7)
    assert fields.shape == (3, 45, 70)
    for channel, wavelength in enumerate(wavelengths):
        single_channel = depth_hologram(image[..., channel], depth, wavelength=wavelength, pitch=PITCH, layers=7)
        assert compute_relative_error(fields[channel], single_channel) < 1e-5


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_srgb_is_decoded(image, dtype, white):
    encoded = (image * white).astype(dtype)
    normalized = encoded / white
    linear = np.where(normalized <= 0.04045, normalized / 12.92, ((normalized + 0.055) / 1.055) ** 2.4)
    assert (
        compute_relative_error(depth_hologram(encoded, np.zeros_like(image), srgb=True, **OPTICS), np.sqrt(linear))
        < 1e-5
    )


@pytest.mark.parametrize("shape", [(96, 128), (16, 30), (45, 32), (1, 1)])
def test_resizing_interpolates_intensities_but_not_depths(image, depth, shape):
    resized = np.asarray(Image.fromarray(image).resize(shape[::-1], Image.Resampling.BILINEAR))
    rows, columns = (
        (2 * np.arange(new_length) + 1) * n // (2 * new_length)
        for n, new_length in zip(depth.shape, shape, strict=True)
    )
    options = OPTICS | DEPTH_RANGE | {"layers": 4}
    expected = depth_hologram(resized, depth[rows][:, columns], **options)
    assert compute_relative_error(depth_hologram(image, depth, shape=shape, **options), expected) < 1e-5


@pytest.mark.parametrize("pad", [False, True])
def test_occlusion_masks_the_light_at_each_layer(image, rng, pad):
    index, planes = rng.choice([-1, 0, 1, 4], image.shape), np.linspace(1e-3, 8e-3, 5)
    field = np.zeros(image.shape, complex)
    for layer, next_distance in ((4, planes[1]), (1, planes[0]), (0, 0)):
        amplitude = np.sqrt(image) * np.exp(-2j * np.pi * planes[layer] / WAVELENGTH)
        masked = np.where(index == layer, amplitude, field)
        field = propagate_angular_spectrum(masked, planes[layer] - next_distance, grid=(90, 140) if pad else None)
    depth = np.where(index < 0, np.nan, planes[index])
    assert (
        compute_relative_error(depth_hologram(image, depth, layers=5, occlusion=True, pad=pad, **OPTICS), field) < 1e-5
    )


def test_black_occluder_casts_shadow_only_with_occlusion():
    image, depth, occluder = np.ones((128, 128), np.float32), np.full((128, 128), 6e-3), np.s_[54:74, 54:74]
    image[occluder], depth[occluder] = 0, 1e-3
    for occlusion, low, high in ((False, 0.3, 1), (True, 0, 1e-9)):
        field = depth_hologram(image, depth, phase="random", seed=1, occlusion=occlusion, pad=False, **OPTICS)
        assert low <= np.mean(abs(propagate(field, -1e-3, pad=False, **OPTICS)[occluder]) ** 2) < high


def test_memory_does_not_grow_with_the_layers(image, depth):
    with gf.config(memory_limit=16 * 90 * 140 * 8, threads=1):
        limited = depth_hologram(image, depth, layers=400, **OPTICS)
    assert compute_relative_error(limited, depth_hologram(image, depth, layers=400, **OPTICS)) == 0


def test_progress_counts_only_non_empty_layers(image, monkeypatch, capsys):
    monkeypatch.setattr("gofilters._core.progress.INITIAL_DELAY_SECONDS", 0)
    depth = np.where(image < 0.5, 1e-3, 2e-3)
    depth_hologram(image, depth, layers=100_000, progress=True, **OPTICS)
    assert "2/2" in capsys.readouterr().err
    depth_hologram(image, depth, **OPTICS)
    assert not capsys.readouterr().err


def test_layouts_threads_and_overlap(rng):
    image, depth = rng.random((2, 300, 260), np.float32)
    options = OPTICS | {"layers": 5, "phase": "random", "seed": 5}
    with gf.config(threads=1):
        expected = depth_hologram(image, depth / 100, **options)
    output = np.empty((260, 300), np.complex64).T
    output.real, output.imag = image, depth / 100
    with gf.config(threads=5):
        assert depth_hologram(output.real, output.imag, output=output, **options) is output
    np.testing.assert_array_equal(output, expected)


def test_gpu_arrays_stay_on_the_gpu(gpu_library, image, depth):
    cupy = gpu_library("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        field = depth_hologram(cupy.asarray(image), cupy.asarray(depth), layers=9, **OPTICS).get()
    assert compute_relative_error(field, depth_hologram(image, depth, layers=9, device="cpu", **OPTICS)) < 1e-5


UINT8_ONES = np.ones((4, 5), np.uint8)


@pytest.mark.parametrize(
    ("overrides", "error", "message"),
    [
        ({"wavelength": 532}, ValueError, "wavelength .*metres"),
        ({"pitch": -8e-6}, ValueError, "pitch"),
        ({"depth": np.ones((5, 4))}, ValueError, r"depth must have shape \(4, 5\).* got \(5, 4\)"),
        ({"depth": UINT8_ONES}, ValueError, "near and far must be given"),
        ({"depth": UINT8_ONES, "near": 0.1}, ValueError, "near and far must be given"),
        ({"depth": UINT8_ONES.astype(int)} | DEPTH_RANGE, ValueError, "depth_max.* int64"),
        (
            {"depth": 9 * UINT8_ONES, "depth_max": 8} | DEPTH_RANGE,
            ValueError,
            "depth must be from 0 to depth_max=8.* 9",
        ),
        ({"depth": UINT8_ONES, "depth_max": 0} | DEPTH_RANGE, ValueError, "depth_max .* got 0"),
        ({"depth": UINT8_ONES * 1e300}, ValueError, "depth must be a finite number of metres"),
        ({"depth": 255 * np.eye(4, 5)} | DEPTH_RANGE, ValueError, "depth ranges from 0 to 255.* depth_max"),
        ({"depth": 900.0 * UINT8_ONES} | DEPTH_RANGE, ValueError, "depth ranges from 900 to 900.* metres"),
        ({"depth": UINT8_ONES * 1j}, TypeError, "depth must be real"),
        ({"near": 0.2, "far": 0.1}, ValueError, "near must not exceed far, got near=0.2 and far=0.1"),
        ({"far": np.nan}, ValueError, "far .* got NaN"),
        ({"image": -np.ones((4, 5))}, ValueError, "image .*negative, got -1"),
        ({"image": UINT8_ONES * np.nan}, ValueError, "image must be finite"),
        ({"image": UINT8_ONES * 1j}, TypeError, "image must hold real"),
        ({"image": np.ones(4)}, ValueError, r"image must have shape .* got \(4,\)"),
        ({"image": np.ones((4, 5, 3))}, ValueError, "wavelength must list one value for each channel"),
        ({"image": UINT8_ONES * 255.0, "srgb": True}, ValueError, "srgb.* got 255"),
        ({"image": UINT8_ONES.astype(int), "srgb": True}, TypeError, "srgb.* int64"),
        ({"layers": 0}, ValueError, "layers .* got 0"),
        ({"layers": 2.5}, TypeError, "layers .* 2.5"),
        ({"only": [256]}, ValueError, "only .* 0 to 255, got 256"),
        ({"phase": "rough"}, ValueError, "phase .*rough"),
        ({"seed": -1}, ValueError, "seed .* -1"),
        ({"shape": (0, 4)}, ValueError, r"shape .* \(0, 4\)"),
        ({"shape": (4,)}, ValueError, r"shape .* \(4,\)"),
    ],
)
def test_invalid_arguments(overrides, error, message):
    output = np.zeros((4, 5), np.complex64)
    with pytest.raises(error, match=message):
        depth_hologram(**{"image": UINT8_ONES, "depth": UINT8_ONES * 0.01, "output": output} | OPTICS | overrides)
    assert not output.any()
