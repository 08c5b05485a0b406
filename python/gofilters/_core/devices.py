"""Device discovery, and transfers to a GPU."""

from typing import Any

from . import native, settings
from .adapters import get_adapter
from .annotations import Array
from .arguments import to_builtin
from .device_array import DeviceArray, download, transfer, upload
from .views import HOST


def describe_devices() -> dict[str, Any]:
    """Return the fields of `deviceReport` in pybind/devices.go."""
    return dict(native.send_request(("describe_devices", *settings.current, 0)))


def devices() -> list[str]:
    """List the usable devices. ``python -m gofilters`` reports why a GPU is missing.

    This loads the CUDA driver, after which a forked child process cannot use the GPU.

    Returns
    -------
    list of str
        ``"cpu"``, followed by ``"cuda:N"`` for each GPU on which a test kernel runs.

    See Also
    --------
    config : Set the default device.

    Examples
    --------
    >>> gf.devices()[0]
    'cpu'
    """
    return ["cpu", *(gpu["Label"] for gpu in describe_devices()["GPUs"])]


def free_memory() -> None:
    """Release the scratch memory that is cached for later calls, on the host and on each GPU that has been used.

    Otherwise up to an eighth of a GPU's memory may stay reserved after a large call.

    See Also
    --------
    config : Limit the scratch memory of a call.

    Examples
    --------
    >>> gf.free_memory()
    """
    native.send_command("free_memory")


def get_reserved_bytes() -> int:
    """Return the bytes that the library has allocated on all GPUs, whether in use or cached."""
    return int(native.send_command("get_reserved_bytes"))


def to_device(array: Array, device: str | None = None) -> DeviceArray:
    """Copy an array to a GPU, so that a chain of filters needs only one upload and one download.

    Parameters
    ----------
    array : array
        Any array that the filters accept.
    device : {"cuda", "cuda:N"}, optional
        The target GPU. The default is the GPU in `config`, else the GPU that holds `array`, else the first GPU.

    Returns
    -------
    DeviceArray
        A new array. `DeviceArray.get` copies it to the host.

    Raises
    ------
    ValueError
        If `device` does not name a GPU.
    RuntimeError
        If the GPU is not usable.
    MemoryError
        If the array does not fit in the GPU's memory.

    See Also
    --------
    devices : List the usable devices.
    """
    if device is None:
        device = settings.current.device if settings.current.device not in (None, "cpu") else "cuda"
    adapter = get_adapter(array)
    view, _owner = adapter.read(array, "array")
    _, dtype_code, shape, _, source_device = view
    device_name = to_builtin(settings.normalize_device(device))
    target_device = native.send_request(("resolve_gpu", device_name, None, None, 0, source_device))
    stream = 0 if source_device == HOST else adapter.get_stream(array, source_device)
    if source_device not in (HOST, target_device):
        return upload(download(view, stream), target_device)
    if stream:
        native.synchronize_stream(source_device, stream)
    result = DeviceArray(shape, dtype_code, target_device)
    transfer(view, result._view, 0)
    if source_device != HOST:
        result.synchronize()  # the source may be freed or modified on another stream
    return result
