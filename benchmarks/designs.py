"""The tasks of other network evolvers: `python benchmarks/designs.py PART`, where PART is a function below."""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from common import describe_machine, show, target

import stentor
from stentor import Network, Reaction, Series, Species, Targets, Task, side
from stentor.tasks.batch import flatten
from stentor.tasks.verdict import Verdict

SEEDS = range(101, 151)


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
    parts = {part.__name__: part for part in (alternating, noisy_fit)}
    for name in sys.argv[1:]:
        parts[name]()
