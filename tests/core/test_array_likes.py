"""Image objects supply their channel axis and spacing. Unsupported objects raise errors that name the argument."""

import numpy as np
import PIL.Image
import pytest

import gofilters as gf
from support import generate_noise, run_python

COLOR = (200, 20, 20)


@pytest.fixture(params=["Pillow", "SimpleITK"])
def to_color_image(request):
    if request.param == "Pillow":
        return PIL.Image.fromarray
    return lambda x: pytest.importorskip("SimpleITK").GetImageFromArray(x, isVector=True)


def test_constant_color_is_preserved(device, to_color_image):
    x = np.full((30, 40, 3), COLOR, np.uint8)
    np.testing.assert_array_equal(gf.gaussian_filter(to_color_image(x), 2), x, strict=True)
    np.testing.assert_array_equal(gf.gaussian_filter([to_color_image(x)] * 2, 2), [x, x])


FUNCTIONS_WITH_AXES = {
    "gaussian": lambda x, **options: gf.gaussian_filter(x, (2, 1), **options),
    "discrete": lambda x, **options: gf.discrete_gaussian(x, 2, **options),
    "recursive": lambda x, **options: gf.recursive_gaussian(x, 2, (0, 1), **options),
    "filter": lambda x, **options: gf.recursive_filter(x, ([0.5], [1, -0.5]), **options),
    "magnitude": lambda x, **options: gf.gaussian_gradient_magnitude(x, 1, **options),
    "gaussian laplace": lambda x, **options: gf.gaussian_laplace(x, 1, **options),
    "laplace": gf.laplace,
    "sobel": lambda x, **options: gf.sobel(x, 0, **options),
    "mean": gf.uniform_filter,
    "spline": gf.spline_filter,
    "integral image": lambda x, **options: gf.integral_image(x, pad=True, **options),
    "variance": lambda x, **options: gf.local_stats(x, 5, **options)[1],
    "threshold": lambda x, **options: gf.local_threshold(x, 5, **options),
}


@pytest.mark.parametrize("name", FUNCTIONS_WITH_AXES)
def test_default_axes_exclude_channels(device, rng, to_color_image, name):
    x = generate_noise(rng, (30, 40, 3), np.uint8)
    np.testing.assert_array_equal(
        FUNCTIONS_WITH_AXES[name](to_color_image(x)), FUNCTIONS_WITH_AXES[name](x, axes=(0, 1))
    )


def test_default_axis_is_last_spatial_axis(device, rng, to_color_image):
    x = generate_noise(rng, (30, 40, 3), np.uint8)
    image = to_color_image(x)
    np.testing.assert_array_equal(gf.sobel(image), gf.sobel(x, 1, axes=(0, 1)))
    np.testing.assert_array_equal(gf.spline_filter1d(image), gf.spline_filter1d(x, axis=1))
    for function, argument in ((gf.gaussian_filter1d, 2), (gf.uniform_filter1d, 5), (gf.correlate1d, [1, 2])):
        for axis, expected_axis in ((-1, 1), (-2, 0), (2, 2)):
            np.testing.assert_array_equal(function(image, argument, axis), function(x, argument, expected_axis))


def test_per_axis_arguments_accept_channel_entry(device, rng, to_color_image):
    x = generate_noise(rng, (30, 40, 3), np.uint8)
    image, modes = to_color_image(x), ["wrap", "mirror", "reflect"]
    np.testing.assert_array_equal(
        gf.gaussian_filter(image, (2, 1, 0), (1, 0, 0), mode=modes),
        gf.gaussian_filter(x, (2, 1, 0), (1, 0, 0), mode=modes),
    )
    np.testing.assert_array_equal(gf.uniform_filter(image, (3, 5, 1)), gf.uniform_filter(x, (3, 5, 1)))
    np.testing.assert_array_equal(gf.gaussian_filter(image, 2, axes=(0, 1, 2)), gf.gaussian_filter(x, 2))
    with pytest.raises(ValueError, match="sigma is 2 along the channels of a colour image"):
        gf.gaussian_filter(image, (2, 2, 2))


def test_functions_without_axes_use_the_channel_axis_or_reject_it(device, rng, to_color_image):
    x = generate_noise(rng, (30, 40, 3), np.uint8)
    image = to_color_image(x)
    np.testing.assert_array_equal(gf.canny(image, 100, 300), gf.canny(x, 100, 300, channel_axis=-1))
    np.testing.assert_array_equal(gf.image_gradient(image), gf.image_gradient(x, channel_axis=-1))
    with pytest.raises(ValueError, match="field is a colour image"):
        gf.holography.propagate(image, 0.01, wavelength=5e-7, pitch=8e-6)


def test_simpleitk_image_supplies_default_spacing(device, rng):
    sitk = pytest.importorskip("SimpleITK")
    x = generate_noise(rng, (12, 30, 40), np.float64)
    image = sitk.GetImageFromArray(x)
    image.SetSpacing((0.7, 0.7, 2.5))
    expected = sitk.GetArrayFromImage(sitk.DiscreteGaussian(image, 4.0))
    np.testing.assert_allclose(gf.discrete_gaussian(image, 4), expected, atol=1e-6)
    np.testing.assert_allclose(
        gf.laplace(image, mode="nearest"), sitk.GetArrayFromImage(sitk.Laplacian(image)), atol=1e-12
    )
    for function in (gf.gaussian_filter, gf.gaussian_filter1d, gf.gaussian_laplace, gf.recursive_gaussian):
        np.testing.assert_array_equal(function(image, 2), function(x, 2, spacing=(2.5, 0.7, 0.7)))
        np.testing.assert_array_equal(function(image, 2, spacing=1), function(x, 2))
    vectors = sitk.Compose(image, image)
    np.testing.assert_allclose(gf.discrete_gaussian(vectors, 4), np.stack([expected] * 2, -1), atol=1e-6)


class MaskedVariable:
    """Converts to a masked array, like a netCDF4 variable."""

    def __array__(self, dtype=None, copy=None):
        return np.ma.masked_equal([[1.0, -999, 3]], -999)


MASKED = np.ma.masked_equal([1.0, -999, 3], -999)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (MaskedVariable(), "masked array"),
        ([MaskedVariable()], "masked array"),
        ([[MASKED, MASKED]], "masked array"),
        ([(1.0, np.ma.masked)], "masked array"),
        (MASKED.astype(">f8"), "masked array"),
        ([PIL.Image.new("P", (4, 4))], "palette image"),
        ([[PIL.Image.new("P", (4, 4))]], "palette image"),
    ],
)
def test_masks_and_palettes_are_rejected_at_any_depth(x, message):
    with gf.config(memory_limit="1GB"), pytest.raises(TypeError, match=f"input is a {message}"):
        gf.gaussian_filter(x, 1)


def test_nibabel_and_pydicom_objects_are_rejected():
    nibabel, pydicom = pytest.importorskip("nibabel"), pytest.importorskip("pydicom")
    with pytest.raises(TypeError, match=r"input is a nibabel Nifti1Image.*input\.get_fdata\(\)"):
        gf.sobel(nibabel.Nifti1Image(np.ones((4, 4, 4)), np.eye(4)))
    with pytest.raises(TypeError, match=r"image is a pydicom Dataset.*image\.pixel_array"):
        gf.canny(pydicom.Dataset())


def test_non_array_object_is_rejected():
    with pytest.raises(TypeError, match="input must be an array, got a dict"):
        gf.sobel({"image": np.ones(3)})


def test_xarray_values_as_arguments(rng):
    xarray, x = pytest.importorskip("xarray"), generate_noise(rng, (20, 30))
    result = gf.gaussian_filter(x, xarray.DataArray([1, 2]), spacing=xarray.DataArray(0.5))
    np.testing.assert_array_equal(result, gf.gaussian_filter(x, (1, 2), spacing=0.5))


def test_sharded_jax_array_is_rejected():
    pytest.importorskip("jax")
    program = """
        import jax, numpy as np, gofilters as gf
        sharding = jax.sharding.NamedSharding(jax.sharding.Mesh(jax.devices(), "y"), jax.sharding.PartitionSpec("y"))
        try:
            gf.sobel(jax.device_put(np.ones((8, 8), np.float32), sharding))
        except ValueError as error:
            print(error)
    """
    printed = run_python(program, JAX_PLATFORMS="cpu", XLA_FLAGS="--xla_force_host_platform_device_count=2")
    assert printed.startswith("input is sharded or replicated across 2 devices")


def test_tensor_with_null_data_pointer_is_rejected(device):
    pytest.importorskip("torch")
    program = f"""
        import torch, gofilters as gf
        from torch.testing._internal.two_tensor import TwoTensor
        x = torch.ones(40, 50, device="{device}")
        wrapper = TwoTensor(x, x.clone())
        for call in (
            lambda: gf.sobel(wrapper),
            lambda: gf.sobel(wrapper[1:]),
            lambda: gf.sobel(x, output=wrapper),
            lambda: gf.sobel(torch._efficientzerotensor((40, 50), device="{device}")),
            lambda: torch.vmap(gf.sobel)(x),
        ):
            try:
                call()
            except TypeError as error:
                print("null data pointer" in str(error), end=" ")
        print(gf.sobel(torch.nn.Parameter(x, requires_grad=False)).any().item())
    """
    assert run_python(program) == "True " * 5 + "False\n"
