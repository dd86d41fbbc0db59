"""Published models on our engine and on libroadrunner. `python benchmarks/biomodels.py FOLDER PART…`

FOLDER holds SBML files, such as the curated BioModels. The parts are `agreement` and `speed`.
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
from stentor import Doses, Series, Targets
from stentor.engine.accurate import Accurate
from stentor.engine.trajectory import trajectories
from stentor.errors import TimeLimitError
from stentor.tasks.batch import flatten

roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
TIMES = np.linspace(0, 100, 101)
AGREES = 1e-3
PROTOCOLS = 200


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


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def at_equal_accuracy(run, wanted, goal=1e-5):
    """The seconds at the loosest tolerance that comes within the goal."""
    for tolerance in 10.0 ** -np.arange(4, 11):
        seconds, found = timed(lambda tolerance=tolerance: run(tolerance))
        if distance(found, wanted) <= goal:
            return seconds, tolerance
    return np.nan, np.nan


def race(path, network):
    names, rng = compared(network), np.random.default_rng(0)
    wanted = reference(path, names)
    floor = 1e-3 * min((each.initial * each.volume for each in network.species if each.initial), default=1.0)

    def their_single(tolerance):
        # libroadrunner would otherwise reuse the machine code of its last load.
        roadrunner.Config.setValue(roadrunner.Config.LOADSBMLOPTIONS_RECOMPILE, True)
        return theirs(runner_for(path, tolerance, tolerance * floor), names)

    our_seconds, our_tolerance = at_equal_accuracy(lambda each: ours(stentor.load(path), names, each), wanted)
    their_seconds, their_tolerance = at_equal_accuracy(their_single, wanted)
    if np.isnan(our_tolerance + their_tolerance):
        return None
    free = sorted(network.reacting, key=lambda name: (-network[name].initial, name))
    dosed, size = free[0], network[free[0]].initial or 1.0
    protocols = [(rng.uniform(10, 60), size * rng.uniform(0.1, 1)) for _ in range(PROTOCOLS)]
    runner = runner_for(path, their_tolerance, their_tolerance * floor)

    def their_many():
        for when, amount in protocols:
            runner.reset()
            runner.simulate(times=[*TIMES[when > TIMES], when], selections=[f"[{free[-1]}]"])
            runner[f"[{dosed}]"] += amount
            runner.simulate(times=[when, *TIMES[when < TIMES]], selections=[f"[{free[-1]}]"])

    def our_many():
        series = [
            Series("", 100, {dosed: Doses(*each)}, targets={free[-1]: Targets(TIMES)}) for each in protocols
        ]
        Accurate(network, our_tolerance).readings(flatten(series))

    many = [min(timed(work)[0] for _ in range(2)) for work in (our_many, their_many)]
    return {
        "model": path.stem,
        "species": len(network.species),
        "one: seconds": our_seconds,
        "one: × their time": our_seconds / their_seconds,
        "200: seconds": many[0],
        "200: × faster": many[1] / many[0],
    }


def speed(paths, per_band=9):
    """The first models, in a shuffled order, that fall in each band of size."""
    for count in (1, 20):
        warm = stentor.Network((stentor.Species("A", 1),), (), rules=(stentor.Rule("A", "A", True),))
        trajectories(Accurate(warm).readings, ["A"], [Series("", 1)] * count, TIMES[:2])
    bands, rows = dict.fromkeys((range(5, 15), range(15, 40), range(40, 100), range(100, 301)), 0), []
    for path in np.random.default_rng(0).permutation(paths):
        try:
            network = stentor.load(path)
            band = next(
                (band for band in bands if len(network.species) in band and bands[band] < per_band), None
            )
            row = race(path, network) if band and network.reacting else None
        except (stentor.StentorError, RuntimeError, TypeError):
            continue
        if row:
            bands[band] += 1
            rows.append(row)
        if len(rows) == per_band * len(bands):
            break
    table = pd.DataFrame(rows).sort_values("species")
    show("Against libroadrunner, on one core", table)
    target(
        "the slowest single trajectory, over libroadrunner's time",
        table["one: × their time"].max(),
        at_most=2,
    )
    target("the median lead on 200 protocols", table["200: × faster"].median(), at_least=10)


if __name__ == "__main__":
    describe_machine()
    for part in sys.argv[2:] or ("agreement", "speed"):
        globals()[part](sorted(Path(sys.argv[1]).rglob("*.xml")))
