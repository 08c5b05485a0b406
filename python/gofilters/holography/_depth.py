"""Holograms of images with depth."""

from typing import Any

from .._core.annotations import Array, Floats, Ints, Output, Shape
from .._core.arguments import to_builtin
from .._core.dispatch import dispatch
from .._core.docstrings import expand_docstring
from .._core.operation import Operation
from .._core.progress import show_progress
from ._arguments import get_field_dtype_code, get_field_dtype_rule, get_stack_shape, parse_shape, resolve_seed

_DEPTH_HOLOGRAM = Operation("depth_hologram", ("image", "depth"), supports_color=True)


@expand_docstring
def depth_hologram(
    image: Array,
    depth: Array,
    *,
    wavelength: Floats,
    pitch: Floats,
    near: float | None = None,
    far: float | None = None,
    layers: int = 256,
    phase: str = "flat",
    seed: int | None = None,
    occlusion: bool = False,
    pad: bool = True,
    depth_max: float | None = None,
    only: Ints | None = None,
    srgb: bool = False,
    shape: Ints | None = None,
    progress: bool | None = None,
    dtype: Any = None,
    output: Output = None,
    device: str | None = None,
) -> Array:
    """Compute the field in the hologram plane of a scene whose pixels are at different depths.

    The depths are quantised to layers. The result is the sum, over the layer at each distance z, of
    ``propagate(sqrt(image) * mask * exp(1j * (theta - k * z)), z)``, where ``mask`` selects the layer's pixels and
    ``k = 2 * pi / wavelength``. So ``propagate(result, -z)`` focuses on that layer. Empty layers are skipped.

    Parameters
    ----------
    image : array
        Intensities, of shape (height, width) or (height, width, channels).
    depth : array
        Depths, of shape (height, width). Floating-point values are distances from the hologram in metres; a pixel whose
        depth is NaN or Inf is omitted. Integers are a depth map, in which 0 means `far` and `depth_max` means `near`.
    wavelength : float or sequence of float
        The wavelength in metres. A sequence has one value for each channel, and gives the result a first axis of
        channels.
    pitch : float or (float, float)
        The distance between the hologram's pixels in metres, or the distances along y and x.
    near, far : float, optional
        The distances of the first and last layers in metres. The defaults are the minimum and maximum of `depth`; a
        depth map requires both. Each pixel is assigned to the nearest layer, even if it lies outside this range.
    layers : int
        The number of evenly spaced layers. A single layer lies at `near`.
    phase : {"flat", "layer", "random"}
        The phase ``theta`` of the emitted light: zero, a random value for each layer, or a random value for each pixel.
        "random" makes surfaces diffuse, which gives natural defocus blur, and speckle.
    seed : int, optional
        The seed of the random phases, which are the same on every device. By default each call uses a new seed.
    occlusion : bool
        Whether a layer's pixels, including black ones, block the light from the layers behind it. This about doubles
        the run time.
    pad : bool
        Whether the field is zero outside the array, instead of periodic, as in `propagate`.
    depth_max : float, optional
        The value of a depth map that means `near`. The default for uint8 is 255, and other integers require it. If it
        is given, floating-point depths are a depth map too.
    only : int or sequence of int, optional
        The indices of the layers to render, where 0 is the nearest. The pixels of other layers are omitted.
    srgb : bool
        Whether `image` is sRGB-encoded, as photographs are: uint8, uint16, or floating-point from 0 to 1. White then
        has intensity 1. Otherwise the values are linear intensities.
    shape : (int, int), optional
        The hologram's height and width in pixels, to which the scene is resampled: intensities by interpolation, and
        depths by nearest neighbour.
    {progress}
    dtype : dtype, optional
        complex64 or complex128. The default is complex128 for a float64 image, and otherwise complex64.
    output : array, optional
        The complex array to write to.
    {device}

    Returns
    -------
    array
        The complex field, with the array type of `image`. Its shape is (height, width), or (channels, height, width)
        for a sequence of wavelengths.

    Raises
    ------
    ValueError
        If `image` is negative or not finite, the shapes do not match, or `near` exceeds `far`. Also if floating-point
        depths appear to be a depth map: their maximum is at least 10 times `far`, and their minimum is below half of
        `near` or above `far`.
    TypeError
        If `image` or `depth` is complex, or `output` is not complex or does not match `dtype`.

    See Also
    --------
    propagate : Refocus the field.
    encode : Convert the field to a pattern for a modulator.

    Examples
    --------
    Each of two points is in focus at its own depth.

    >>> image, depth = np.zeros((64, 64)), np.full((64, 64), np.nan)
    >>> image[20, 20], depth[20, 20] = 1, 2e-3
    >>> image[40, 40], depth[40, 40] = 1, 4e-3
    >>> field = gf.holography.depth_hologram(image, depth, wavelength=532e-9, pitch=8e-6)
    >>> intensities = abs(gf.holography.propagate(field, [-2e-3, -4e-3], wavelength=532e-9, pitch=8e-6)) ** 2
    >>> intensities[:, [20, 40], [20, 40]].round().astype(int)
    array([[1, 0],
           [0, 1]])
    """
    wavelength, dtype_code = to_builtin(wavelength), get_field_dtype_code(dtype)
    plane_shape = None if shape is None else parse_shape(shape)

    def get_shapes(shapes: list[Shape], _channel_axis: int | None) -> tuple[Shape]:
        return (get_stack_shape(wavelength) + (shapes[0][:2] if plane_shape is None else plane_shape),)

    with show_progress(_DEPTH_HOLOGRAM.name, progress) as progress_handle:
        scene = near, far, depth_max, layers, phase, resolve_seed(seed), occlusion, srgb
        arguments = dtype_code, wavelength, pitch, pad, *scene, progress_handle, only, plane_shape
        dtype_rule = get_field_dtype_rule(dtype_code)
        return dispatch(_DEPTH_HOLOGRAM, (image, depth), output, device, arguments, dtype_rule, get_shapes)
