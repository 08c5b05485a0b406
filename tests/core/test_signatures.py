"""Each parameter of a public function reaches the reader in pybind/ under its own name.

Arguments are sent by position. The operation "trace_arguments" reports the name under which Go reads each one.
"""

import ast
import inspect

import numpy as np
import pytest

import gofilters as gf
from gofilters._core import native
from gofilters._core.dtypes import DTYPE_CODES
from gofilters._core.views import HEADER_OFFSET

# These have no reader of their own: they manage devices.
UTILITIES = {"devices", "free_memory", "to_device"}
FUNCTIONS = {
    name: function
    for module in (gf, gf.holography)
    for name in module.__all__
    if inspect.isfunction(function := getattr(module, name)) and name not in UTILITIES
}

ARRAY_PARAMETERS = {
    *("input", "image", "mask", "magnitude", "angle", "table", "start", "stop"),
    *("field", "depth", "target", "source", "phase", "correction"),
}

# The trace checks only types, so any other parameter gets a distinct integer.
VALUES = {
    "mode": "wrap",
    "nan_policy": "omit",
    "weights": [0.25, 0.5, 0.75],
    "sos": [[1.5, 0, 0, 1, 0, 0]],
    "direction": "backward",
    "norm": "l2",
    "sideband": "-x",
    "lut": [3, 2, 1],
    "shape": [5, 6],
    "dtype": np.complex128,
    "spots": np.zeros((3, 2)),
    "power": np.ones(3),
    "callback": print,
    "device": "cpu",
}
VALUES_BY_FUNCTION = {
    "canny": {"method": "skimage"},
    "local_threshold": {"method": "niblack"},
    "integral_image": {"axes": [1]},
    "encode": {"method": "binary"},
    "depth_hologram": {"phase": "random"},
    "phase_hologram": {"method": "raar"},
}
BOOLEAN_PARAMETERS = {"pad", "padded", "quantiles", "occlusion", "srgb", "progress"}

# Arguments that Python derives from the parameters.
DERIVED_ARGUMENTS = {"is_complex", "is_transfer_function", "prototype"}


class TraceCompleteError(Exception):
    """Ends a call after its request has been traced."""


def build_arguments(name):
    """Return a distinct value for each parameter, or False for a boolean one."""
    arguments, values = {}, VALUES | VALUES_BY_FUNCTION.get(name, {})
    for index, parameter in enumerate(inspect.signature(FUNCTIONS[name]).parameters):
        if parameter in values:
            arguments[parameter] = values[parameter]
        elif parameter == "output":
            outputs = np.zeros((4, 5), np.complex128), np.zeros((4, 5), np.complex128)
            arguments[parameter] = outputs if name == "image_gradient" else outputs[0]
        elif (name, parameter) == ("spot_hologram", "start"):
            optics = {"wavelength": 1e-6, "pitch": 1e-5, "focal_length": 0.2}
            arguments[parameter] = gf.holography.spot_hologram([[0, 0]], (4, 4), device="cpu", **optics)
        elif parameter in ARRAY_PARAMETERS:
            arguments[parameter] = np.zeros((4, 5), np.float32)
        else:
            arguments[parameter] = False if parameter in BOOLEAN_PARAMETERS else 100 + index
    return arguments


def trace_call(name, arguments):
    """Return the request's device, and a dict from each name that Go reads to the list of its values."""
    send_request = native.send_request

    def send_traced_request(request):
        if request[0] != name:
            return send_request(request)
        raise TraceCompleteError(request[1], send_request(("trace_arguments", *request[1:5], name, *request[5:])))

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(native, "send_request", send_traced_request)
        with pytest.raises(TraceCompleteError) as caught:
            FUNCTIONS[name](**arguments)
    device, (operation, *entries) = caught.value.args
    assert operation == {"name": "operation", "value": f'"{name}"'}
    trace = {"device": [device]}
    for entry in entries:
        trace.setdefault(entry["name"], []).append(ast.literal_eval(entry["value"]))
    return trace


def assert_received(name, parameter, value, trace):
    """Assert that `trace` has the form in which Python sends `value` under the name `parameter`."""
    if name in ("phase_hologram", "spot_hologram") and parameter in ("shape", "dtype"):
        _, dtype_code, shape, *_ = trace["output"][0]  # these only describe the new phase array
        assert shape == value if parameter == "shape" else dtype_code == DTYPE_CODES[np.dtype(np.float64)]
        return
    received = trace[parameter]
    if parameter in ("callback", "progress"):  # a handle, or None
        assert [isinstance(handle, int) for handle in received] == [bool(value)]
    elif parameter == "dtype":
        assert received == [DTYPE_CODES[np.dtype(value)]]
    elif name == "spot_hologram" and parameter in ("spots", "power", "start"):  # float64 copies
        assert [view[2] for view in received] == [[2] if parameter == "start" else list(value.shape)]
    elif isinstance(value, (np.ndarray, tuple)):
        arrays = value if isinstance(value, tuple) else [value]
        assert [view[0] for view in received] == [id(array) + HEADER_OFFSET for array in arrays], parameter
    else:
        assert received == [value], parameter


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_parameter_arrives_under_its_own_name(name):
    arguments = build_arguments(name)
    # Booleans cannot be distinct, so each is also sent as the only True one.
    for overrides in [{}, *({parameter: True} for parameter in BOOLEAN_PARAMETERS & arguments.keys())]:
        trace = trace_call(name, arguments | overrides)
        assert trace.keys() <= {*arguments, "output", *DERIVED_ARGUMENTS}
        for parameter, value in (arguments | overrides).items():
            assert_received(name, parameter, value, trace)


def test_unread_argument_is_rejected_before_the_output_is_written():
    x, output = np.ones(4), np.zeros(4)
    views = [(id(array) + HEADER_OFFSET, DTYPE_CODES[array.dtype]) for array in (x, output)]
    with pytest.raises(TypeError, match=r'unread arguments: \["surplus"\]'):
        native.send_request(("copy", "cpu", None, None, 0, *views, "surplus"))
    assert not output.any()
