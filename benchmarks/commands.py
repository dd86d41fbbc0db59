"""Every command from a cold process with warm caches, and the same as a library call in a warm one."""

import os
import subprocess
import sys
import tempfile
import time

from common import describe_machine, show, target
from imported import imported

import stentor


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


if __name__ == "__main__":
    describe_machine()
    os.chdir(tempfile.mkdtemp())
    stentor.save(stentor.evolve("ab-ba", seed=7, evaluations=120_000).best, "small.xml")
    imported(14, 15, 1).rename("fifteen.xml")
    imported(300, 1000, 1).rename("large.xml")
    named = {"stimulus": "S", "control": "C", "output": "O"}
    cases = {
        "--help": None,
        "tasks": stentor.list_tasks,
        "score small.xml ab-ba": lambda: stentor.score("small.xml", "ab-ba"),
        "score large.xml clocked": lambda: stentor.score("large.xml", "clocked"),
        "simulate small.xml": lambda: stentor.simulate("small.xml"),
        "simulate large.xml": lambda: stentor.simulate("large.xml"),
        "refine small.xml ab-ba": lambda: stentor.refine("small.xml", "ab-ba"),
        "explain small.xml --task ab-ba": lambda: stentor.explain("small.xml", "ab-ba"),
        "explain fifteen.xml --task non-clocked": lambda: stentor.explain("fifteen.xml", "non-clocked"),
        "assay fifteen.xml --stimulus S --control C --output O": lambda: stentor.assay(
            "fifteen.xml", **named
        ),
        "evolve non-clocked --seconds 10": lambda: stentor.evolve("non-clocked", seconds=10).score,
        "baldwin": stentor.run_baldwin,
        "baldwin --runs 1000": lambda: stentor.run_baldwin(runs=1000),
        "sweep baldwin --vary trials=100,1000": lambda: stentor.sweep("baldwin", {"trials": [100, 1000]}),
    }
    rows = []
    for command, call in cases.items():
        library = timed(call) if call else None
        arguments = [sys.executable, "-m", "stentor", *command.split()]
        rows.append(
            {
                "command": command,
                "command_s": timed(lambda: subprocess.run(arguments, check=True, capture_output=True)),
                "library_s": library,
            }
        )
    show("Seconds. The library calls write no files.", rows)
    seconds = {row["command"]: row["command_s"] for row in rows}
    target("evolve --seconds 10, in all", seconds["evolve non-clocked --seconds 10"], at_most=14)
    target("explain on 15 reactions", seconds["explain fifteen.xml --task non-clocked"], at_most=4)
