"""Under resource limits a call succeeds or raises an exception, and never aborts the process."""

import pytest

from support import run_python


def test_loading_preserves_descriptor_limit():
    program = """
        import resource, gofilters as gf
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024))
        gf.laplace([0, 1, 4], device="cpu")
        print(resource.getrlimit(resource.RLIMIT_NOFILE))
    """
    assert run_python(program) == "(256, 1024)\n"


ADDRESS_SPACE_LIMIT_PROGRAM = """
    import resource, numpy as np, gofilters as gf
    x = np.ones((1500, 1500), np.float32)
    calls = [
        lambda: gf.gaussian_filter(x, 2, output=x),
        lambda: gf.recursive_gaussian(x, 20, output=x),
        lambda: gf.holography.propagate(x[:700], 0.01, wavelength=5e-7, pitch=8e-6),
        lambda: gf.gaussian_filter(x[:9, :9], 2e5, 2),
    ]
    if {is_loaded}:
        gf.laplace([0, 1, 4])
    used = 1024 * int(open("/proc/self/status").read().split("{field}:")[1].split()[0])
    resource.setrlimit(resource.{limit}, (used + ({free_mib} << 20), -1))
    for call in calls:
        try:
            call()
            print("result")
        except MemoryError:
            print("MemoryError")
    resource.setrlimit(resource.{limit}, (-1, -1))
    print(gf.gaussian_filter(x, 2).mean().round(3), gf._core.devices.describe_devices()["Threads"])
"""


@pytest.mark.parametrize(
    ("limit", "is_loaded", "free_mib", "expected"),
    [
        ("RLIMIT_AS", True, 0, {"MemoryError"}),
        ("RLIMIT_AS", True, 40, {"MemoryError"}),
        ("RLIMIT_AS", True, 200, None),
        ("RLIMIT_AS", True, 1000, {"result"}),
        ("RLIMIT_AS", False, 512, {"MemoryError"}),
        ("RLIMIT_AS", False, 1300, {"MemoryError"}),
        ("RLIMIT_AS", False, 1800, None),
        ("RLIMIT_AS", False, 4000, {"result"}),
        ("RLIMIT_DATA", True, 10, {"MemoryError"}),
        ("RLIMIT_DATA", False, 60, {"MemoryError"}),
    ],
)
def test_address_space_limit(limit, is_loaded, free_mib, expected):
    field = "VmSize" if limit == "RLIMIT_AS" else "VmData"
    program = ADDRESS_SPACE_LIMIT_PROGRAM.format(limit=limit, field=field, is_loaded=is_loaded, free_mib=free_mib)
    *outcomes, final_line = run_python(program, GOMAXPROCS="8", GOFILTERS_DEVICE="cpu").splitlines()
    assert expected in (None, set(outcomes))
    assert final_line == "1.0 8"


@pytest.mark.parametrize(("is_loaded", "free_count"), [(False, 0), (False, 1), (False, 2), (False, 6), (True, 0)])
def test_descriptor_limit(is_loaded, free_count):
    program = f"""
        import contextlib, os, resource, time, numpy as np, gofilters as gf
        x, descriptors = np.ones((3000, 3000), np.float32), []
        if {is_loaded}:
            gf.laplace([0, 1, 4])
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        with contextlib.suppress(OSError):
            while True:
                descriptors.append(os.dup(1))
        for _ in range({free_count}):
            os.close(descriptors.pop())
        try:
            print(gf.gaussian_filter(x, 2, device="cpu").mean().round(3))  # freeing the result starts a timer
        except OSError as error:
            print("file descriptors" in str(error))
        os.closerange(descriptors[0], descriptors[-1])
        print(gf.laplace([0, 1, 4])[1])
    """
    assert run_python(program) == ("1.0\n2.0\n" if is_loaded or free_count == 6 else "True\n2.0\n")
