"""Published models on four simulators, at equal accuracy and on one core. `python benchmarks/simulators.py FOLDER`

Each gets the loosest tolerance at which it comes within `GOAL` of a reference. A single trajectory includes
loading the model. The protocols, each a bolus at a random time, are timed warm.
Short times are the best of three.
"""

import gc
import logging
import sys
import time
import warnings
from pathlib import Path

import basico
import bngsim
import numpy as np
import pandas as pd
import roadrunner
from biomodels import TIMES, distance, reference, runner_for, theirs
from common import describe_machine, show, target

import stentor
from stentor import Doses, Series, Targets
from stentor.engine.accurate import Accurate
from stentor.engine.trajectory import trajectories
from stentor.tasks.batch import flatten

GOAL = 1e-5
PROTOCOLS, FEW = 200, 8
BANDS = (range(5, 15), range(15, 40), range(40, 100), range(100, 301))
MODELS_A_BAND = 8
LONG_ENOUGH = 0.5
"""Seconds. What takes longer is timed once."""


class Stentor:
    def __init__(self, path, tolerance, floor):
        self.network = stentor.load(path)
        self.simulator = Accurate(self.network, tolerance)

    def course(self, names):
        return trajectories(self.simulator.recorded, names, [Series("", TIMES[-1])], TIMES)[0]

    def protocols(self, dosed, read, boluses):
        targets = {read: Targets(TIMES)}
        series = [Series("", TIMES[-1], {dosed: Doses(*each)}, targets=targets) for each in boluses]
        return self.simulator.readings(flatten(series)).reshape(len(boluses), -1)


class Libroadrunner:
    def __init__(self, path, tolerance, floor):
        # It would otherwise reuse the machine code of its last load.
        roadrunner.Config.setValue(roadrunner.Config.LOADSBMLOPTIONS_RECOMPILE, True)
        self.runner = runner_for(path, tolerance, tolerance * floor)

    def course(self, names):
        return theirs(self.runner, names)

    def protocols(self, dosed, read, boluses):
        runner, rows = self.runner, []
        for when, amount in boluses:
            runner.reset()
            before = runner.simulate(times=[*TIMES[when > TIMES], when], selections=[f"[{read}]"])
            runner[f"[{dosed}]"] += amount
            after = runner.simulate(times=[when, *TIMES[when < TIMES]], selections=[f"[{read}]"])
            rows.append(np.r_[before[:-1, 0], after[1:, 0]])
        return np.array(rows)


class Bngsim:
    def __init__(self, path, tolerance, floor):
        self.model = bngsim.Model.from_sbml(str(path))
        self.simulator = bngsim.Simulator(self.model)
        self.accuracy = {"rtol": tolerance, "atol": tolerance * floor, "max_steps": 200_000}

    def _run(self, names, times):
        result = self.simulator.run(sample_times=list(times), **self.accuracy)
        return np.asarray(result.species)[:, [result.species_names.index(name) for name in names]].T

    def course(self, names):
        return self._run(names, TIMES)

    def protocols(self, dosed, read, boluses):
        rows = []
        for when, amount in boluses:
            self.model.reset()
            before = self._run([read], [*TIMES[when > TIMES], when])
            self.model.set_concentration(dosed, self.model.get_concentration(dosed) + amount)
            after = self._run([read], [when, *TIMES[when < TIMES]])
            rows.append(np.r_[before[0, :-1], after[0, 1:]])
        return np.array(rows)


class Copasi:
    def __init__(self, path, tolerance, floor):
        basico.remove_loaded_models()
        model = basico.load_model(str(path)).getModel()
        self.names = {each.getSBMLId(): f"[{each.getObjectDisplayName()}]" for each in model.getMetabolites()}
        self.accuracy = {"r_tol": tolerance, "a_tol": tolerance * floor, "max_steps": 200_000}
        self.has_bolus = False

    def course(self, names):
        columns = [self.names[name] for name in names]
        table = basico.run_time_course_with_output(columns, TIMES[-1], len(TIMES) - 1, **self.accuracy)
        return table.to_numpy(float).T

    def protocols(self, dosed, read, boluses):
        if not self.has_bolus:
            when, amount = (basico.add_parameter(name) for name in ("bolus_time", "bolus_size"))
            species = self.names[dosed]
            basico.add_event(
                "bolus", "Time > Values[bolus_time]", [(species, f"{species} + Values[bolus_size]")]
            )
            self.has_bolus, self.handles = True, (when, amount)
        rows = []
        for bolus in boluses:
            for handle, value in zip(self.handles, bolus, strict=True):
                handle.setInitialValue(value)
                handle.getModel().updateInitialValues(handle.getInitialValueReference())
            rows.append(self.course([read])[0])
        return np.array(rows)


RIVALS = (Libroadrunner, Copasi, Bngsim)


def timed(work):
    gc.collect()
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def protocols_timed(loaded, names, boluses):
    """A rival runs one protocol after another, so a slow one is timed on the first few and scaled up."""

    def run(count):
        return timed(lambda: loaded.protocols(names[0], names[-1], boluses[:count]))

    run(1)
    if not isinstance(loaded, Stentor) and (few := run(FEW))[0] * PROTOCOLS / FEW > 4 * LONG_ENOUGH:
        return few[0] * PROTOCOLS / FEW, few[1]
    seconds, readings = run(PROTOCOLS)
    return min([seconds, *(run(PROTOCOLS)[0] for _ in range(2) if seconds < LONG_ENOUGH)]), readings


def measured(simulator, path, network, wanted, boluses):
    """Seconds for one trajectory and for the protocols, and the protocols' readings."""
    names = sorted(network.reacting, key=lambda name: (-network[name].initial, name))
    floor = 1e-3 * min(
        (each.initial * min(1, each.volume) for each in network.species if each.initial), default=1
    )
    for tolerance in 10.0 ** -np.arange(4, 11):
        single, course = timed(lambda: simulator(path, tolerance, floor).course(names))
        if course.shape == wanted.shape and distance(course, wanted) <= GOAL:
            again = min(timed(lambda: simulator(path, tolerance, floor).course(names))[0] for _ in range(2))
            return min(single, again), *protocols_timed(simulator(path, tolerance, floor), names, boluses)
    return np.nan, np.nan, None


def race(path, network):
    """None where there is no reference, or libroadrunner cannot meet the goal. Our own failures count as endless."""
    names = sorted(network.reacting, key=lambda name: (-network[name].initial, name))
    if (wanted := reference(path, names)) is None:
        return None
    rng, size = np.random.default_rng(0), network[names[0]].initial or 1.0
    boluses = [(rng.uniform(10, 60), size * rng.uniform(0.1, 1)) for _ in range(PROTOCOLS)]
    results = {}
    for simulator in (*RIVALS, Stentor):
        try:
            results[simulator] = measured(simulator, path, network, wanted, boluses)
        except Exception:  # Each library has errors of its own.
            results[simulator] = np.nan, np.nan, None
        if results[Libroadrunner][2] is None:
            return None
    one, many = np.nan_to_num(results[Stentor][:2], nan=np.inf)
    row = {"model": path.stem[-4:], "species": len(network.species), "one (s)": one, "200 (s)": many}
    for rival in RIVALS:
        their_one, their_many, readings = results[rival]
        agrees = (
            readings is not None
            and many < np.inf
            and distance(readings, results[Stentor][2][: len(readings)]) < 0.01
        )
        row[f"{rival.__name__} one"] = their_one / one
        row[f"{rival.__name__} 200"] = their_many / many if agrees else np.nan
    return row


def main(paths):
    """The first models, in a shuffled order, that fall in each band of size."""
    counts, rows = dict.fromkeys(BANDS, 0), []
    for path in np.random.default_rng(1).permutation(paths):
        try:
            network = stentor.load(path)
        except stentor.StentorError:
            continue
        band = next((each for each in BANDS if len(network.species) in each), None)
        if band and counts[band] < MODELS_A_BAND and network.reacting and (row := race(path, network)):
            counts[band] += 1
            rows.append(row)
            print(row, file=sys.stderr, flush=True)
        if len(rows) == MODELS_A_BAND * len(BANDS):
            break
    table = pd.DataFrame(rows).sort_values("species")
    show("Our seconds, and how many times longer each rival takes", table)
    show("Over those models", table.iloc[:, 4:].agg(["count", "min", "median", "max"]).reset_index())
    target(
        "the slowest single trajectory, over libroadrunner's", 1 / table["Libroadrunner one"].min(), at_most=2
    )
    target("the median lead on 200 protocols", table["Libroadrunner 200"].median(), at_least=10)


if __name__ == "__main__":
    describe_machine()
    gc.freeze()  # Or the collector would spend our time on the objects of four libraries.
    logging.disable()
    warnings.simplefilter("ignore")
    main(sorted(Path(sys.argv[1]).rglob("*.xml")))
