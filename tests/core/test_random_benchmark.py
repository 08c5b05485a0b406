"""The random benchmark checks each call against its baselines, so a short run of it serves as a test."""

from pathlib import Path

import gofilters as gf
from support import run_python

BENCHMARKS = str(Path(__file__).parents[2] / "benchmarks")


def test_every_function_agrees_with_its_baselines():
    stdout = run_python(f"""
        import sys
        sys.path.insert(0, {BENCHMARKS!r})
        import random_benchmark
        random_benchmark.SECONDS_PER_TIMING = 0
        cases = map(str, range(4 * len(random_benchmark.TRIALS)))
        sys.argv[1:] = ["--seed", "0", "--samples", "1e3", "3e4", "--case", *cases]
        random_benchmark.main()
    """)
    utilities = {"DeviceArray", "config", "devices", "free_memory", "holography", "to_device"}
    for name in {*gf.__all__, *gf.holography.__all__} - utilities - {"Hologram", "PhaseSolver"}:
        assert f"`{name}`" in stdout
