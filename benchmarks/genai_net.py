"""GenAI-Net's design problems, under its rules, loss and budget: `python benchmarks/genai_net.py PART`.

The problems are those of Maurice-Filo/GenAI-Net. Each winner's loss is measured by libroadrunner.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import roadrunner
from common import describe_machine, show, target

import stentor
from stentor import Doses, Plant, Series, Targets, Task
from stentor.formats import from_antimony, sbml_writer

SEEDS = range(701, 711)
BUDGET = 102_400
TIMES = np.linspace(0, 100, 1000)
LATE_COUNTS_MOST = np.repeat([0.25, 1, 2], [200, 600, 200]) / 1000
EVEN = np.full(1000, 1 / 1000)
LAST_ONLY = np.eye(1000)[-1]
_READ_IN_TRAINING = np.unique(
    np.r_[0, np.geomspace(1, 199, 24), np.linspace(240, 999, 20)].round().astype(int)
)
_SMOOTH_BELOW = 1e-3


class Problem(NamedTuple):
    """Each of the `cases` gives values to the inputs or, if there are none, starts to the species."""

    species: list[str]
    given: list[str]
    may_add: int
    cases: list[dict[str, float]]
    wanted: Callable[..., dict[str, float]]
    most_loss: float | None
    weights: np.ndarray = LATE_COUNTS_MOST
    rates: tuple[float, float] = (0.001, 100)
    start: float = 0.01


def _dose_response(curve, most_loss):
    cases = [{"u": u} for u in np.linspace(0, 1, 10).tolist()]
    return Problem(["X1", "X2", "X3"], ["=> X1; u"], 6, cases, lambda u: {"X3": curve(u)}, most_loss)


_STARTS = [(a / 10 + 0.3, a / 10) for a in range(10)] + list(product((0.9, 1, 1.1), (0.001, 0.1)))
PROBLEMS = {
    "tracking": Problem(
        ["X", "Z", "Y"],
        ["=> Z; u1", "X => ; u2*X"],
        5,
        [{"u1": u1, "u2": u2} for u1, u2 in product((0.5, 1.0, 1.5), repeat=2)],
        lambda u1, u2: {"X": u1},
        0.0029 / 2,
        rates=(0.1, 50),
    ),
    "ultrasensitive": _dose_response(lambda u: 2 * u**8 / (0.5**8 + u**8), 0.021 / 2),
    "biphasic": _dose_response(lambda u: 8 * u / (1 + u) / (1 + (u / 0.55) ** 4), None),
    "logic": Problem(
        ["X1", "X2", "X3", "X4", "Y"],
        [f"=> X{number}; u{number}" for number in range(1, 5)],
        5,
        [dict(zip(("u1", "u2", "u3", "u4"), bits, strict=True)) for bits in product((0.0, 1.0), repeat=4)],
        lambda u1, u2, u3, u4: {"Y": max(u1 * u2, u2 * u3, u3 * u4)},
        0.018,
        LAST_ONLY,
        start=0.0,
    ),
    "classifier": Problem(
        ["A", "B"],
        [],
        6,
        [{"A": a, "B": b} for pair in _STARTS for a, b in (pair, pair[::-1])],
        lambda A, B: {"A": float(A > B), "B": float(A < B)},
        0.0077,
        EVEN,
    ),
}


def _absolute_error(batch, readings):
    """Residuals whose squares sum to the mean absolute error, but for a rounded tip."""
    samples = batch.samples
    misses = readings - samples.target[:, None]
    return np.sqrt(samples.weight)[:, None] * misses / (misses**2 + _SMOOTH_BELOW**2) ** 0.25


def task_of(name, problem):
    """Training reads some of the 1,000 times, each with the weight of those nearest to it."""
    nearest = np.abs(np.arange(1000)[:, None] - _READ_IN_TRAINING).argmin(axis=1)
    weights = np.bincount(nearest, problem.weights)
    times, weights = TIMES[_READ_IN_TRAINING][weights > 0], weights[weights > 0]
    inputs = list(problem.cases[0]) if problem.given else []
    series = []
    for number, case in enumerate(problem.cases):
        # A reading at time 0 would come before the start is set.
        targets = {
            output: Targets(np.maximum(times, 1e-6), value, weights)
            for output, value in problem.wanted(**case).items()
        }
        levels = {each: Doses(0, case[each]) for each in inputs}
        series.append(
            Series(f"case {number}", 100, levels=levels, targets=targets, start={} if inputs else case)
        )
    plant = None
    if problem.given:
        values = [f"{each} = 1" for each in inputs] + [
            f"species {each} = {problem.start}" for each in problem.species
        ]
        model = from_antimony("\n".join([*problem.given, *values]))
        plant = Plant(model, model.ids, model.ids, inputs)
    chemistry = {
        "max_species": len(problem.species) + len(inputs),
        "max_reactions": len(problem.given) + problem.may_add,
        "rates": problem.rates,
        "initial": {"B1": 1},  # The boundary species stands for their ∅.
    }
    return Task(
        name,
        inputs,
        list(series[0].targets),
        series,
        chemistry=chemistry,
        objective=_absolute_error,
        general_checks=(),
        plant=plant,
    )


def loss_in_libroadrunner(problem, network):
    runner = roadrunner.RoadRunner(sbml_writer.write(network))
    runner.integrator.relative_tolerance, runner.integrator.absolute_tolerance = 1e-9, 1e-13
    runner.integrator.maximum_num_steps = 1_000_000
    losses = []
    for case in problem.cases:
        runner.resetAll()
        for name, value in case.items():
            runner[f"[{name}]"] = value
        wanted = problem.wanted(**case)
        levels = np.array(runner.simulate(0, 100, 1000, [f"[{name}]" for name in wanted]))
        losses.append(problem.weights @ np.abs(levels - list(wanted.values())).mean(axis=1))
    return float(np.mean(losses))


def designed(name, seed):
    problem = PROBLEMS[name]
    result = stentor.evolve(task_of(name, problem), seed=seed, evaluations=BUDGET, workers=1)
    return {"seed": seed, "seconds": result.run.seconds, "loss": loss_in_libroadrunner(problem, result.best)}


if __name__ == "__main__":
    describe_machine()
    for name in sys.argv[1:] or PROBLEMS:
        with ProcessPoolExecutor(2) as pool:
            table = pd.DataFrame(pool.map(designed, [name] * len(SEEDS), SEEDS))
        show(name, table)
        target(f"{name}: median loss", table.loss.median(), at_most=PROBLEMS[name].most_loss or np.inf)
