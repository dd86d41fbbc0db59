"""Imported models: accurate solving beside libroadrunner, and stochastic runs beside rebop."""

import tempfile
import time
from pathlib import Path

import numpy as np
import rebop
import rivals
import roadrunner
from common import best_time, describe_machine, show, target

import stentor
from stentor import Network, Reaction, Species, side
from stentor.engine.accurate import Accurate
from stentor.tasks.task import Purpose


def imported(species, reactions, seed):
    """A random network that conserves molecules, with rates over three decades, by way of an SBML file."""
    rng, names = (
        np.random.default_rng(seed),
        ["S", "C", "O", *(f"X{number}" for number in range(species - 3))],
    )
    listed = []
    for number in range(reactions):
        members, order = rng.choice(names, 4, replace=False).tolist(), rng.integers(1, 3)
        listed.append(
            Reaction(
                f"R{number}",
                side(*members[:order]),
                side(*members[2 : 2 + order]),
                *(10 ** rng.uniform(-1.5, 1.5, 2)).tolist(),
            )
        )
    listed += [Reaction(f"out_{name}", side(name), (), rng.uniform(0.1, 3)) for name in names] + [
        Reaction("in", (), side(names[3]), 1.0)
    ]
    path = Path(tempfile.mkdtemp(), "model.xml")
    stentor.save(Network(tuple(Species(name, rng.uniform(0, 2)) for name in names), tuple(listed)), path)
    return path


def deterministic():
    rows = []
    for seed, name in enumerate(("clocked", "non-clocked", "ab-ba")):
        path, batch = imported(15, 30, seed), stentor.get_task(name).batch(200, Purpose.REPORTING)
        network, runner = stentor.load(path), roadrunner.RoadRunner(str(path))
        truth, began = Accurate(network, 1e-11).readings(batch), time.perf_counter()
        their_error = np.abs(rivals.roadrunner_readings(runner, batch, 1e-6) - truth).max()
        theirs = time.perf_counter() - began
        solvers = (Accurate(network, 10.0**-digits) for digits in range(3, 11))
        ours = next(each for each in solvers if np.abs(each.readings(batch) - truth).max() <= their_error)
        rows.append(
            {
                "task": name,
                "error": their_error,
                "roadrunner_s": theirs,
                "ratio": theirs / best_time(lambda: ours.readings(batch), 2),
            }
        )
    show("200 protocols, 30 reactions, one core, our tolerance chosen to be at least as accurate", rows)
    target("the least ratio", min(row["ratio"] for row in rows), at_least=10)


def stochastic():
    infection = (
        Reaction("catch", side("S", "I"), side("I", "I"), 1e-4),
        Reaction("mend", side("I"), side("R"), 0.01),
    )
    epidemic = Network((Species("S", 999), Species("I", 1), Species("R")), infection)
    rows = []
    for name, network, until, volume, runs in (
        ("epidemic", epidemic, 250, 1, 1000),
        ("30 reactions", stentor.load(imported(15, 30, 0)), 5, 300, 20),
    ):
        rival = rebop.Gillespie()
        for step in network.steps:
            made = [each for each, change in step.changes for _ in range(max(0, int(change)))]
            kept = [each for each in step.factors if dict(step.changes).get(each, 0) >= 0]
            rival.add_reaction(step.rate * volume ** (1 - len(step.factors)), list(step.factors), made + kept)
        start = {each.id: round(each.initial * volume) for each in network.species}
        theirs = best_time(lambda: [rival.run(start, tmax=until, nb_steps=50) for _ in range(runs)], 2)
        ours = best_time(
            lambda: stentor.simulate(
                network, until, 51, stochastic=True, runs=runs, volume=volume, workers=1
            ),
            2,
        )
        rows.append({"model": name, "runs": runs, "ours_s": ours, "ratio": theirs / ours})
    show("Stochastic runs through each library's Python call, one core", rows)
    target("the least ratio", min(row["ratio"] for row in rows), at_least=1)


if __name__ == "__main__":
    describe_machine()
    deterministic()
    stochastic()
