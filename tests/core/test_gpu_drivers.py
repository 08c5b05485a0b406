"""GPUs that lack a feature, simulated by a stub that overrides part of the driver."""

import re
import subprocess
from pathlib import Path

import pytest

from support import run_python

ROOT = Path(__file__).parents[2]


def compile_library(path, *arguments):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, *arguments], check=True)
    return path


def build_stub_driver(directory, driver, macro):
    """Return the environment in which libcuda.so.1 is the stub, which overrides the library at the path `driver`."""
    # The driver's own soname would resolve to the stub, so link against an empty library that is named by its path.
    placeholder = compile_library(directory / "placeholder.so", "-xc", "/dev/null", f"-Wl,-soname,{driver}")
    source = ROOT / "tests/core/stub_driver.c"
    compile_library(directory / "libcuda.so.1", f"-D{macro}", source, "-Wl,--no-as-needed", placeholder)
    return {"LD_LIBRARY_PATH": str(directory)}


@pytest.fixture
def real_driver(gpu):
    return re.search(r"/\S*/libcuda\.so\S*", Path("/proc/self/maps").read_text())[0]


@pytest.fixture
def noop_driver(tmp_path):
    """Return the path of a driver library whose functions do nothing and return success."""
    bindings = "".join(path.read_text() for path in ROOT.glob("cuda/internal/driver/*.go"))
    source = tmp_path / "noop.c"
    source.write_text("".join(f"int {name}(void) {{ return 0; }}\n" for name in re.findall(r'"(cu\w+)"', bindings)))
    return compile_library(tmp_path / "noop.so", source)


def test_gpu_without_memory_pools(real_driver, tmp_path):
    program = """
        import numpy as np, gofilters as gf
        x = np.random.default_rng(0).random((40, 300, 400), np.float32)
        calls = [lambda x: gf.gaussian_filter(x, (2, 300, 2)), gf.integral_image, lambda x: gf.recursive_gaussian(x, 9)]
        for limit in (None, "20MB"):
            with gf.config(device="cuda", memory_limit=limit):
                results = [(call(x), call(gf.to_device(x)).get()) for call in calls]
            print(all(np.allclose(result, call(x), atol=1e-5) for call, result in zip(calls, results)))
        gf.free_memory()
        print(gf.devices())
    """
    environment = build_stub_driver(tmp_path, real_driver, "NO_MEMORY_POOLS")
    assert run_python(program, GOFILTERS_DEVICE="cpu", **environment) == "True\nTrue\n['cpu', 'cuda:0']\n"


def test_rejected_cooperative_launch_falls_back_to_cufft(real_driver, tmp_path):
    program = """
        import ctypes, numpy as np, gofilters as gf
        target, seen = np.random.default_rng(0).random((256, 256)), []
        options = {"method": "gs", "iterations": 5, "seed": 1, "dtype": "f8"}
        result = gf.holography.phase_hologram(target, device="cuda", callback=seen.append, **options)
        expected = gf.holography.phase_hologram(target, device="cpu", **options)
        print(ctypes.c_int.in_dll(ctypes.CDLL("libcuda.so.1"), "rejected_launch_count").value, len(seen))
        print(np.allclose(result.intensity, expected.intensity, rtol=0, atol=1e-10))
    """
    assert run_python(program, **build_stub_driver(tmp_path, real_driver, "NO_COOPERATIVE_LAUNCH")) == "1 5\nTrue\n"


LIST_DEVICES_PROGRAM = "import gofilters as gf; print(gf.devices(), gf._core.devices.describe_devices()['Problems'])"


def test_gpu_that_rejects_kernels_is_not_listed(real_driver, tmp_path):
    stdout = run_python(LIST_DEVICES_PROGRAM, **build_stub_driver(tmp_path, real_driver, "NO_MODULES"))
    assert stdout.startswith("['cpu'] ")
    assert "rejected a kernel" in stdout


@pytest.mark.parametrize(("capability", "release"), [(60, 12), (70, 12), (75, 13)])
def test_nvrtc_version_matches_compute_capability(noop_driver, tmp_path, capability, release):
    pytest.importorskip("nvidia.cuda_nvrtc", reason="the wheel of NVRTC 12 is not installed")
    environment = build_stub_driver(tmp_path, noop_driver, f"CAPABILITY={capability}")
    stdout = run_python(LIST_DEVICES_PROGRAM, GOFILTERS_CACHE_DIR=str(tmp_path / "cache"), **environment)
    assert stdout.startswith("['cpu'] ")
    assert "a test kernel wrote" in stdout
    (cubin,) = (tmp_path / "cache").iterdir()
    assert (b"release 13." in cubin.read_bytes()) == (release == 13)  # only NVRTC 13 embeds its version


@pytest.mark.parametrize(("capability", "reason"), [(35, "does not support compute capability 3.5"), (52, "6.0")])
def test_unsupported_compute_capability_is_not_listed(noop_driver, tmp_path, capability, reason):
    pytest.importorskip("nvidia.cuda_nvrtc", reason="the wheel of NVRTC 12 is not installed")
    stdout = run_python(LIST_DEVICES_PROGRAM, **build_stub_driver(tmp_path, noop_driver, f"CAPABILITY={capability}"))
    assert stdout.startswith("['cpu'] ")
    assert reason in stdout
