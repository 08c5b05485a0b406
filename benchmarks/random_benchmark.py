"""Searches for slow cases: draws calls at random, checks each, and times it beside the installed baselines.

It ends with the lowest speed-ups over the fastest baseline. The same --seed with --case repeats a call.
"""

import argparse
import importlib
import re
import secrets
import statistics
import time
from functools import partial

import numpy as np

import gofilters as gf
import harness
import random_edges
import random_filters
import random_holography
from random_sampler import Library, Sampler
from tables import HEADER, format_result

TRIALS = random_filters.TRIALS | random_edges.TRIALS | random_holography.TRIALS
SECONDS_PER_TIMING = 0.03


def load_library(device):
    if device != "cuda":
        return Library("SciPy", "NumPy", np, *(importlib.import_module(f"scipy.{name}") for name in Library.MODULES))
    modules = (importlib.import_module(f"cupyx.scipy.{name}") for name in Library.MODULES)
    return Library("CuPy", "CuPy", importlib.import_module("cupy"), *modules)


def build_row(trial, options):
    """Bind `trial` to the array library and the device that `options` selects."""
    convert = importlib.import_module("torch").from_dlpack if options.torch else lambda x: x
    call = partial(trial.function, *map(convert, trial.arrays))
    if options.device == "auto":
        return harness.Row(call, {device: partial(call, device=device) for device in gf.devices()[:2]}, trial.check)
    return harness.Row(partial(call, device=options.device), trial.baselines, trial.check)


def compute_speedup(result):
    return min(result.baselines.values()) / result.seconds


def measure_trials(options):
    library = load_library(options.device)
    synchronize = library.xp.cuda.runtime.deviceSynchronize if options.device == "cuda" else lambda: None
    names, deadline = list(TRIALS), time.monotonic() + options.seconds
    for case in options.case or range(1 << 30):
        if time.monotonic() > deadline:
            return
        name = names[case % len(names)]
        if re.search(options.only, name):
            rng = np.random.default_rng([options.seed, case])
            sampler = Sampler(rng, options.samples, library, allows_negative_strides=not options.torch)
            trial = TRIALS[name](sampler)
            title = f"{case}: `{name}` {', '.join(sampler.descriptions)}"
            try:
                yield harness.measure_row(title, build_row(trial, options), synchronize, SECONDS_PER_TIMING)
            except Exception as error:
                error.add_note(f"in case {title}")
                raise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    device_help = "auto times host arrays with device=None beside each device"
    parser.add_argument("--device", choices=["cpu", "cuda", "auto"], default="cpu", help=device_help)
    parser.add_argument("--torch", action="store_true", help="pass the arrays as PyTorch tensors")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(1_000_000))
    parser.add_argument("--case", type=int, nargs="+")
    parser.add_argument("--only", default="", help="a regular expression that selects functions")
    parser.add_argument("--samples", type=float, nargs=2, default=(32**2, 8192**2), metavar=("MIN", "MAX"))
    parser.add_argument("--seconds", type=float, default=300, help="the time after which no new call is drawn")
    parser.add_argument("--worst", type=int, default=10, help="the number of rows in the final table")
    options = parser.parse_args()
    print(f"seed {options.seed}", HEADER, sep="\n", flush=True)
    results = []
    for result in measure_trials(options):
        print(format_result(result), flush=True)
        results += [result] if result.baselines else []
    results.sort(key=compute_speedup)
    speedups = [compute_speedup(result) for result in results]
    counts = [f"{sum(speedup < threshold for speedup in speedups)} below {threshold}x" for threshold in (2, 1)]
    median = f"the median is {statistics.median(speedups):.1f}x the fastest baseline"
    print(f"\nSeed {options.seed}, {len(results)} calls: {median}, with {' and '.join(counts)}.\n")
    print(HEADER, *map(format_result, results[: options.worst]), sep="\n")


if __name__ == "__main__":
    main()
