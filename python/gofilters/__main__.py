"""Prints the configuration, and checks each device: ``python -m gofilters``."""

import platform
import sys

import numpy as np

from . import __version__, config, uniform_filter
from ._core.devices import describe_devices


def _check_device(device: str) -> str:
    """Return the status of `device`, by filtering a linear ramp, which a centred mean filter must preserve."""
    ramp = np.add.outer(np.arange(64.0), np.arange(80.0)).astype(np.float32)
    try:
        max_error = np.abs(uniform_filter(ramp, 5, device=device) - ramp)[2:-2, 2:-2].max()
    except (RuntimeError, MemoryError) as error:
        return f"FAILED: {error}"
    return "ok" if max_error < 1e-3 else f"FAILED: the maximum error is {max_error}"


def main() -> int:
    """Return 0 if every detected device passes its check, and otherwise 1."""
    report = describe_devices()
    print(f"gofilters {__version__}, Python {platform.python_version()}, NumPy {np.__version__}")
    print(config())
    print(f"kernel cache: {report['CacheDir'] or 'none'}")
    descriptions = {"cpu": f"{report['InstructionSet']}, {report['Threads']} threads"}
    for gpu in report["GPUs"]:
        descriptions[gpu["Label"]] = (
            f"{gpu['Name']}, {gpu['Memory'] / 2**30:.0f} GiB, compute capability {gpu['Capability'] / 10}, "
            f"driver for CUDA {gpu['Driver'] // 1000}.{gpu['Driver'] % 1000 // 10}"
        )
    statuses = {device: _check_device(device) for device in descriptions}
    for device, description in descriptions.items():
        print(f"{device}: {description}: {statuses[device]}")
    for problem in report["Problems"]:
        print(f"cuda: not available: {problem}")
    return int(set(statuses.values()) != {"ok"})


if __name__ == "__main__":
    sys.exit(main())
