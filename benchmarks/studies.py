"""Crashes, clusters and long sweeps: `python benchmarks/studies.py PART`, where PART is a function below."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from common import describe_machine, peak_megabytes, target
from distributed import Client, LocalCluster

import stentor

STENTOR = [sys.executable, "-m", "stentor"]


def kills():
    folder, rng, killed = Path(tempfile.mkdtemp()), Random(0), 0
    begin = [*STENTOR, "evolve", "two-bit", "--evaluations", "900000", "--no-report", "--out"]
    subprocess.run([*begin, folder / "whole"], check=True, capture_output=True)
    while True:
        command = [*STENTOR, "resume"] if (folder / "broken").exists() else begin
        try:
            subprocess.run(
                [*command, folder / "broken"],
                check=True,
                capture_output=True,
                timeout=rng.uniform(0.5, 6) if killed < 20 else None,
            )
            break
        except subprocess.TimeoutExpired:
            killed += 1
    same = (folder / "whole" / "best.xml").read_bytes() == (folder / "broken" / "best.xml").read_bytes()
    target("kills survived with an identical best.xml", killed * same, at_least=20)


def overhead():
    """Wall time beyond the 5 s of search in each run, so scoring the winner counts as overhead too."""
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        for name, scheduler in (("Dask", client), ("local", None)):
            stentor.sweep("two-bit", replicates=4, seconds=0.3, workers=2, scheduler=scheduler)
            began = time.perf_counter()
            stentor.sweep("two-bit", replicates=8, seconds=5, workers=2, scheduler=scheduler)
            target(
                f"{name}: overhead in percent, on warm workers",
                100 * ((time.perf_counter() - began) / 20 - 1),
                at_most=5,
            )


def memory():
    peaks, began = {}, time.perf_counter()
    tiny = {"population": 20, "generations": 3, "out": Path(tempfile.mkdtemp(), "out")}
    stentor.sweep(
        "baldwin",
        replicates=10_000,
        **tiny,
        progress=lambda _, done: done and peaks.update({round(done, 1): peak_megabytes()}),
    )
    target(
        f"growth in MB after the first 1,000 of 10,000 runs ({peaks[1.0]:.0f} MB, {time.perf_counter() - began:.0f} s)",
        peaks[1.0] - peaks[0.1],
        at_most=30,
    )


if __name__ == "__main__":
    describe_machine()
    parts = {part.__name__: part for part in (kills, overhead, memory)}
    for name in sys.argv[1:]:
        parts[name]()
