"""The tasks of other network evolvers: `python benchmarks/designs.py PART`, where PART is a function below.

The oscillator's objective was tuned on seeds 0 to 23.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import roadrunner
from common import describe_machine, show, target

import stentor
from stentor import Network, Reaction, Series, Species, Targets, Task, side
from stentor.formats import sbml_writer
from stentor.tasks.batch import flatten
from stentor.tasks.verdict import Verdict

SEEDS = range(101, 151)


def confirmed(network):
    runner = roadrunner.RoadRunner(sbml_writer.write(network))
    runner.integrator.relative_tolerance = 1e-9
    try:
        levels = runner.simulate(0, 500, 50_001)["[O]"]
    except RuntimeError:
        return False
    early, late = levels[1000:2000], levels[-1000:]
    return (
        np.ptp(late) > 0.05
        and abs(np.ptp(late) / np.ptp(early) - 1) < 0.1
        and (np.diff(late > late.mean()) != 0).sum() >= 3
    )


def oscillator():
    results = [stentor.evolve("oscillator", seed=seed, workers=2) for seed in SEEDS]
    target(
        "share that libroadrunner confirms",
        np.mean([confirmed(each.best) for each in results]),
        at_least=0.95,
    )
    seconds = [each.run.seconds for each in results]
    target(f"median seconds ({sum(seconds):.0f} in all)", np.median(seconds), at_most=2)


def _alternating(seed):
    """ReactionNetworkEvolution.jl's target. It accepts any of the three species; we ask it of the one that
    starts at 5.
    """
    wanted = Targets(np.linspace(0, 1.25, 11), np.resize([5.0, 30.0], 11))
    series = [Series("alternating", 1.25, targets={"O": wanted})]

    def close_enough(read, _):
        miss = np.abs(read(flatten(series)) - wanted.values).sum()
        return Verdict(miss < 20, f"summed absolute error {miss:.1f}")

    chemistry = {
        "max_species": 3,
        "boundary_species": 0,
        "initial": {"X1": 1, "O": 5, "X2": 9},
        "rates": (0.01, 100),
        "max_initial": 30,
    }
    task = Task("alternating", [], ["O"], series, chemistry=chemistry, verify=close_enough, solved_below=0.05)
    result = stentor.evolve(task, seed=seed, evaluations=80_000, workers=1)
    return result.verdict.passed, result.run.state.evaluations


def alternating():
    with ProcessPoolExecutor(2) as pool:
        passed, spent = zip(*pool.map(_alternating, SEEDS), strict=True)
    target(
        f"share solved within 80,000 evaluations (median {np.median(spent):,.0f})",
        np.mean(passed),
        at_least=0.9,
    )


def _behaviour(job):
    name, seed = job
    result = stentor.evolve(name, seed=seed, seconds=30, target_skill=0.98, workers=1)
    habituates = (
        stentor.assay(result.best, stimulus="S", output="O", workers=1).habituates
        if name == "habituation"
        else None
    )
    return {
        "task": name,
        "skill": result.skill,
        "good": result.skill >= 0.9,
        "verified": result.verdict.passed,
        "habituates": habituates,
        "seconds": result.run.seconds,
    }


def behaviours():
    """Each run has one core, and stops early at skill 0.98."""
    jobs = [
        (name, seed)
        for name in ("two-cues", "adaptation", "logic", "switch", "habituation")
        for seed in SEEDS[:4]
    ]
    with ProcessPoolExecutor(2) as pool:
        table = pd.DataFrame(pool.map(_behaviour, jobs))
    summary = table.groupby("task").agg(
        {"skill": "median", "good": "sum", "verified": "sum", "habituates": "sum", "seconds": "median"}
    )
    show("Of 4 seeds", summary.reset_index())


def noisy_fit():
    reactions = (
        (("I",), ("I", "X"), 1.0),
        (("X",), (), 0.4),
        (("I",), ("I", "O"), 2.0),
        (("X", "O"), ("X",), 0.8),
    )
    truth = Network(
        (Species("I", boundary=True), Species("X"), Species("O")),
        tuple(
            Reaction(f"R{number}", side(*left), side(*right), rate)
            for number, (left, right, rate) in enumerate(reactions)
        ),
    )
    noise, unseen, rows = 0.05, {"I": [(0, 1.5), (3, 0.3), (7, 2.5)]}, []
    for seed in SEEDS[:3]:
        rng, lines = np.random.default_rng(seed), ["condition,time,input I,O"]
        for name, steps in enumerate(([(0, 1), (6, 0)], [(0, 0.3), (4, 3)], [(0, 2), (2, 0.5), (8, 2)])):
            course = stentor.simulate(truth, 10, 41, levels={"I": steps}).O
            lines += [
                f"{name},{t},{dict(steps).get(t, '')},{level + rng.normal(0, noise)}"
                for t, level in zip(course.time.values, course.values, strict=True)
            ]
        path = Path(tempfile.mkdtemp(), "data.csv")
        path.write_text("\n".join(lines))
        result = stentor.evolve(path, seed=seed)
        miss = stentor.simulate(result.best, levels=unseen).O - stentor.simulate(truth, levels=unseen).O
        rows.append(
            {
                "reactions": len(result.best.conversions),
                "seconds": result.run.seconds,
                "miss_over_noise": float((miss**2).mean() ** 0.5) / noise,
            }
        )
    show("Fits to 123 noisy points, predicting an unseen input", rows)
    target(
        "median error of the prediction, over the noise",
        np.median([row["miss_over_noise"] for row in rows]),
        at_most=1,
    )


if __name__ == "__main__":
    describe_machine()
    parts = {part.__name__: part for part in (oscillator, alternating, behaviours, noisy_fit)}
    for name in sys.argv[1:]:
        parts[name]()
