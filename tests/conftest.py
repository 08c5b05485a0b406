import importlib
import os

import numpy as np
import pytest

import gofilters as gf

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def skip_or_fail_without_gpu(reason):
    if os.environ.get("GOFILTERS_REQUIRE_GPU") == "1":
        pytest.fail(f"GOFILTERS_REQUIRE_GPU is set, but {reason}")
    pytest.skip(f"GPU test: {reason}")


@pytest.fixture
def gpu():
    if len(gf.devices()) == 1:
        skip_or_fail_without_gpu("no usable GPU")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """Run the test on each device, by making it the default."""
    name = request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"
    with gf.config(device=name):
        yield name


@pytest.fixture
def gpu_library(gpu):
    """Return a function that imports a GPU array library by name, and skips the test if it is missing."""

    def import_library(name):
        try:
            return importlib.import_module(name)
        except ImportError:
            return skip_or_fail_without_gpu(f"{name} is not installed")

    return import_library


@pytest.fixture
def rng():
    return np.random.default_rng(20270102)


def forbid_skip(report):
    """Under GOFILTERS_FORBID_SKIPS=1, fail a test or a module that is skipped for anything but a GPU or its size."""
    if report.skipped and os.environ.get("GOFILTERS_FORBID_SKIPS") == "1":
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(("GPU test: ", "large test: ")):
            report.outcome, report.longrepr = "failed", f"GOFILTERS_FORBID_SKIPS is set, but this is skipped: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip((yield))


def pytest_runtest_setup(item):
    if item.get_closest_marker("large") and os.environ.get("GOFILTERS_LARGE") != "1":
        pytest.skip("large test: set GOFILTERS_LARGE=1")
