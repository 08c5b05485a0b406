"""Checks and times gofilters beside the installed baselines, and updates results.json and the reports from it.

A family of functions has the modules FAMILY_cpu.py and FAMILY_cuda.py here, with any of these generators:
`generate_headline_rows` and `generate_coverage_rows` yield pairs of a name and a function that builds a `harness.Row`,
and `measure_self_timed` yields a `harness.Result` for each row that needs its own timing loop.
"""

import argparse
import importlib
import re
from pathlib import Path

import gofilters as gf
import harness
import report
import tables
from gofilters._core.devices import describe_devices

LIBRARIES = {"SciPy": "scipy", "OpenCV": "cv2", "scikit-image": "skimage", "SimpleITK": "SimpleITK", "CuPy": "cupy"}


def describe_setup(device):
    """Return the hardware and the baselines' versions, as text."""
    setup = describe_devices()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    hardware = f"{processor[1] if processor else 'CPU'}, {setup['Threads']} threads, {setup['InstructionSet']}"
    if device == "cuda":
        gpu = setup["GPUs"][0]
        hardware = f"{gpu['Name']}, CUDA {gpu['Driver'] // 1000}.{gpu['Driver'] % 1000 // 10}, with {hardware}"
    modules = {name: harness.import_optional(module) for name, module in LIBRARIES.items()}
    libraries = ", ".join(f"{name} {module.__version__}" for name, module in modules.items() if module)
    return {"hardware": hardware, "libraries": libraries}


def measure_family(family, device, pattern):
    """Yield the results of the rows whose group and name match the regular expression `pattern`."""
    module = importlib.import_module(f"{family}_{device}")
    synchronize = importlib.import_module("cupy").cuda.runtime.deviceSynchronize if device == "cuda" else lambda: None
    for group in ("headline", "coverage"):
        for name, build_row in getattr(module, f"generate_{group}_rows", tuple)():
            if re.search(pattern, f"{group} {name}"):
                yield harness.measure_row(name, build_row(), synchronize)
    if re.search(pattern, "self-timed"):
        yield from getattr(module, "measure_self_timed", tuple)()


def main():
    families = list(report.FAMILY_TITLES)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], nargs="+", help="default: both, given a GPU and CuPy")
    parser.add_argument("--family", choices=families, nargs="+", default=families)
    parser.add_argument("--only", default="", help="a regular expression that selects rows; nothing is then saved")
    parser.add_argument("--results", type=Path, help="another JSON file to update; the reports are then not rewritten")
    options = parser.parse_args()
    has_gpu = len(gf.devices()) > 1 and harness.import_optional("cupy")
    for device in options.device or (["cpu", "cuda"] if has_gpu else ["cpu"]):
        setup = describe_setup(device)
        for family in options.family:
            print(f"\n{family} on {device}: {'; '.join(setup.values())}", tables.HEADER, sep="\n", flush=True)
            results = []
            for result in measure_family(family, device, options.only):
                results.append(result)
                print(tables.format_result(result), tables.format_target(result), flush=True)
            if not options.only:
                report.save_table(options.results or report.RESULTS_PATH, device, family, setup, results)
    if not (options.only or options.results):
        report.write_reports()


if __name__ == "__main__":
    main()
