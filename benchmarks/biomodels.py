"""Published models on our engine and on libroadrunner. `python benchmarks/biomodels.py FOLDER`

FOLDER holds SBML files, such as the curated BioModels.
"""

import os
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import roadrunner
from common import describe_machine, show, target

import stentor
from stentor import Series
from stentor.engine.accurate import Accurate
from stentor.engine.trajectory import trajectories
from stentor.errors import TimeLimitError

roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
TIMES = np.linspace(0, 100, 101)
AGREES = 1e-3


def runner_for(path, tolerance, absolute):
    runner = roadrunner.RoadRunner(str(path))
    runner.integrator.relative_tolerance, runner.integrator.absolute_tolerance = tolerance, absolute
    runner.integrator.maximum_num_steps = 200_000
    return runner


def selections(runner, names):
    species = {*runner.model.getFloatingSpeciesIds(), *runner.model.getBoundarySpeciesIds()}
    return [f"[{name}]" if name in species else name for name in names]


def theirs(runner, names):
    return np.array(runner.simulate(0, TIMES[-1], len(TIMES), selections(runner, names))).T


def ours(network, names, tolerance):
    simulator = Accurate(network, tolerance, deadline=time.monotonic() + 20)
    return trajectories(simulator.recorded, names, [Series("", TIMES[-1])], TIMES)[0]


def compared(network):
    return list(dict.fromkeys((*network.ids, *network.rate_rules)))


def distance(found, wanted):
    """The largest difference in any row, over that row's peak or a billionth of the highest peak."""
    sizes = np.abs(np.nan_to_num(wanted, posinf=0, neginf=0))
    peaks = sizes.max(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        gaps = np.abs(found - wanted) / np.maximum(peaks, 1e-9 * peaks.max() + 1e-300)
    return float(np.nan_to_num(np.where(np.isfinite(wanted), gaps, 0), nan=np.inf).max(initial=0))


def reference(path, names=None):
    """At the tightest tolerances at which libroadrunner finishes, or None."""
    for tolerance, absolute in ((1e-11, 1e-20), (1e-10, 1e-15), (1e-8, 1e-12)):
        try:
            runner = runner_for(path, tolerance, absolute)
            values = theirs(runner, names or ["time", *runner.model.getFloatingSpeciesIds()])
        except RuntimeError:
            continue
        return values if np.isfinite(values[:, 1:]).all() else None
    return None


def outcome(path):
    row = {"model": path.stem, "outcome": "agrees", "detail": ""}
    if re.search(r"<(\w+:)?event[ >]|symbols/delay", path.read_text(errors="replace")):
        return row | {"outcome": "events or delays"}
    try:
        network = stentor.load(path)
        found = ours(network, compared(network), 1e-9)
    except stentor.StentorError as error:
        kind = "too slow" if isinstance(error, TimeLimitError) else "refused"
        detail = str(error).removeprefix(f"{path}: ")[:90]
        return row | {"outcome": "libroadrunner fails" if reference(path) is None else kind, "detail": detail}
    if (wanted := reference(path, compared(network))) is None:
        return row | {"outcome": "libroadrunner fails"}
    if (gap := distance(found, wanted)) <= AGREES:
        return row
    own_gap = distance(theirs(runner_for(path, 1e-9, 1e-14), compared(network)), wanted)
    kind = "differs" if own_gap <= AGREES else "too sensitive to compare"
    return row | {"outcome": kind, "detail": f"by {gap:.2g}; libroadrunner from itself by {own_gap:.2g}"}


def agreement(paths):
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        table = pd.DataFrame(pool.map(outcome, paths))
    print(table.outcome.value_counts().to_string())
    counted = table[~table.outcome.isin(["events or delays", "libroadrunner fails"])]
    show("The rest", counted[counted.outcome != "agrees"][["model", "outcome", "detail"]])
    target("the share that loads and agrees", (counted.outcome == "agrees").mean(), at_least=0.95)
    target("models that differ in silence", (counted.outcome == "differs").sum(), at_most=0)


if __name__ == "__main__":
    describe_machine()
    agreement(sorted(Path(sys.argv[1]).rglob("*.xml")))
