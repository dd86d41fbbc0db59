"""What the benchmarks share: a clock, a table, and a check against a target."""

import platform
import time
from pathlib import Path

import pandas as pd
from llvmlite import binding


def best_time(work, repeats=5, at_least=0.05):
    """Seconds for one call: the best of several spells, after one call that warms up."""
    work()
    best = float("inf")
    for _ in range(repeats):
        calls, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < at_least or not calls:
            work()
            calls += 1
        best = min(best, elapsed / calls)
    return best


def peak_megabytes():
    """Of this process. Linux only."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def show(title, rows):
    print(
        f"\n{title}\n{pd.DataFrame(rows).to_string(index=False, float_format=lambda value: f'{value:.4g}')}",
        flush=True,
    )


def target(what, value, at_least=None, at_most=None):
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    bound = f"at least {at_least}" if at_most is None else f"at most {at_most}"
    print(f"{'met   ' if met else 'MISSED'}  {what}: {value:.4g} ({bound})", flush=True)


def describe_machine():
    wide = binding.get_host_cpu_features().get("avx512f", False)
    print(
        f"{platform.machine()} {binding.get_host_cpu_name()}, {'with' if wide else 'no'} "
        f"AVX-512, Python {platform.python_version()}"
    )
