"""The default search: `python benchmarks/search.py PART`, where PART is a function below.

Run `skill`, then `rivals`, which reads its table. The search was tuned on seeds 0 to 3.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from common import describe_machine, show, target

import stentor
from stentor.chemistry.catalog import chemistry_for
from stentor.chemistry.moves import founder
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine.accurate import Accurate
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import Effort
from stentor.engine.scoring import reporting_batch, score
from stentor.evolution.plan import plan_run
from stentor.evolution.result import Result
from stentor.evolution.run import evolution
from stentor.search.loss import Loss
from stentor.support.plots import Plot, legend_below, lines, log_axis, panels
from stentor.support.workers import threads
from stentor.tasks.task import Purpose, Task

SEEDS = range(101, 111)
TARGETS = {"clocked": 0.99, "noisy-clocked": 0.97, "non-clocked": 0.95, "ab-ba": 0.95, "two-bit": 0.98}
HARDEST = ("non-clocked", "ab-ba", "two-bit")
SECONDS = {name: 30 if name in HARDEST else 10 for name in TARGETS}
"""The clocked tasks get a third of the time that their targets allow."""
CORE_SECONDS = [1, 2, 3, 4, 6, 8, 11, 15, 20, 30, 45, 60, 90, 120, 180]
PAPER_SECONDS = 30
"""Where the paper's method never reaches 0.9, the ratio is only a lower bound. At 180 it can show tenfold."""
OUT = Path("runs", "benchmarks")


def curve(task, leaders, end):
    """The true skill, at each of CORE_SECONDS, of the leader then. `leaders` are (core seconds, genome)."""
    batch, known, rows = reporting_batch(task, 200), {}, []
    for moment in (each for each in CORE_SECONDS if each <= end):
        genome = next((genome for when, genome in reversed(leaders) if when <= moment), None)
        if genome and genome not in known:
            known[genome] = score(Accurate(genome.trimmed().network(), 1e-4), task, batch).skill
        rows.append({"core_seconds": moment, "skill": known.get(genome, -1.0)})
    return rows


def watched(name, workers, prepare=lambda run: None, **settings):
    task, plan = plan_run(name, settings)
    run, leaders = evolution(task, plan, Evaluator()), []
    prepare(run)

    def watch(*_):
        if (winner := run.search.winner(run.state)) and (not leaders or leaders[-1][1] is not winner.genome):
            leaders.append((run.seconds * workers, winner.genome))

    with threads(workers) as pool:
        run.run(pool, watch)
    return Result(run, workers), leaders


def skill():
    """Goes on from its own tables. Delete them to measure afresh."""
    rows, curves = (
        pd.read_csv(path).to_dict("records") if path.exists() else []
        for path in (OUT / "skill.csv", OUT / "default-curves.csv")
    )
    for name, seed in list(product(TARGETS, SEEDS))[len(rows) :]:
        result, leaders = watched(name, 2, seed=seed, seconds=SECONDS[name])
        sizes = {"size": len(result.best.conversions), "core_size": len(result.core.conversions)}
        rows.append(
            {
                "task": name,
                "seed": seed,
                "skill": result.skill,
                "core_skill": result.core_score.skill,
                **sizes,
            }
        )
        if name in HARDEST:
            curves += [
                {"task": name, "seed": seed, "method": "default", **row}
                for row in curve(result.run.task, leaders, 60)
            ]
        pd.DataFrame(rows).to_csv(OUT / "skill.csv", index=False)
        pd.DataFrame(curves).to_csv(OUT / "default-curves.csv", index=False)
    table = pd.DataFrame(rows).drop(columns="seed")
    by_task = table.groupby("task", sort=False)
    show("Medians", by_task.median().assign(worst=by_task.skill.min()).reset_index())
    for name, wanted in TARGETS.items():
        target(f"median skill on {name}", by_task.skill.median()[name], at_least=wanted)
    target("worst seed", table.skill.min(), at_least=0.85)
    target("median core size", table.core_size.median(), at_most=6)
    target("median core skill", table.core_skill.median(), at_least=0.9)


def _paper_trial(job):
    name, seed, sigma, population = job
    return stentor.evolve(
        name, method="paper", seed=seed, sigma=sigma, population=population, seconds=6, workers=1
    ).skill


def _paper(job):
    name, seed, seconds, settings = job
    result, leaders = watched(name, 1, method="paper", seed=seed, seconds=seconds, **settings)
    return [
        {"task": name, "seed": seed, "method": "paper", **row}
        for row in curve(result.run.task, leaders, seconds)
    ]


def _cma(job):
    """Restarts on one random structure after another, with the default search's loss and its lanes."""
    import cma

    name, seed, seconds = job
    task, rng, leaders, best = stentor.get_task(name), Random(seed), [], np.inf
    chemistry, loss = (
        chemistry_for(task, ChemistrySettings()),
        Loss(task, task.thin(task.batch(12, Purpose.TRAINING, seed), 3.0), Evaluator(), Effort(0.05)),
    )
    loss(founder(chemistry, rng))
    began = time.perf_counter()
    while time.perf_counter() - began < seconds:
        genome = founder(chemistry, rng)
        knobs = genome.knobs
        options = {
            "popsize": 32,
            "seed": rng.randrange(1, 2**31),
            "verbose": -9,
            "tolfun": 5e-3,
            "maxiter": 100,
        }
        strategy = cma.CMAEvolutionStrategy(knobs.encode(genome.values[knobs.places]), 1.0, options)
        while not strategy.stop() and time.perf_counter() - began < seconds:
            points = strategy.ask()
            values = np.repeat(genome.values[:, None], len(points), axis=1)
            values[knobs.places] = knobs.decode(np.transpose(points))
            if (residuals := loss.residuals(genome, values)) is None:
                break
            losses = np.square(residuals).sum(axis=0)
            strategy.tell(points, losses.tolist())
            if losses.min() < best:
                best = losses.min()
                leaders.append((time.perf_counter() - began, genome.with_values(values[:, losses.argmin()])))
    return [{"task": name, "seed": seed, "method": "CMA-ES", **row} for row in curve(task, leaders, seconds)]


def _time_to_good(curves):
    """A run that never reaches 0.9 counts as infinite."""
    reached = curves.assign(core_seconds=curves.core_seconds.where(curves.skill >= 0.9, np.inf))
    runs = reached.groupby(["task", "method", "seed"]).core_seconds.min().groupby(["task", "method"])
    table = runs.agg(
        median=lambda times: np.quantile(times, 0.5, method="higher"),
        never=lambda times: np.isinf(times).sum(),
        runs="size",
    )
    return table.assign(ran_for=curves.groupby(["task", "method"]).core_seconds.max())


def rivals():
    """Times are in core seconds, and each rival has a core to itself, so none loses by scaling badly."""
    curves = pd.read_csv(OUT / "default-curves.csv")
    ours = _time_to_good(curves)["median"].xs("default", level="method")
    grid = list(product(HARDEST, (0,), (0.01, 0.02, 0.05), (20, 100)))
    with ProcessPoolExecutor(2) as pool:
        tuning = pd.DataFrame(grid, columns=["task", "seed", "sigma", "population"]).assign(
            skill=list(pool.map(_paper_trial, grid))
        )
        means = tuning.groupby(["sigma", "population"]).skill.mean()
        show("Tuning the paper's method", means.reset_index())
        sigma, population = means.idxmax()
        jobs = [
            (name, seed, PAPER_SECONDS, {"sigma": float(sigma), "population": int(population)})
            for name in HARDEST
            for seed in SEEDS[:4]
        ]
        found = [*pool.map(_paper, jobs), *pool.map(_cma, product(HARDEST, SEEDS[:2], [20]))]
    curves = pd.concat([curves, *map(pd.DataFrame, found)])
    curves.to_csv(OUT / "curves.csv", index=False)
    times = _time_to_good(curves)
    show("Core seconds to skill 0.9", times.reset_index())
    for name in HARDEST:
        paper = times.loc[name, "paper"]
        target(
            f"{name}: times sooner than the paper's method, at least",
            min(paper["median"], paper.ran_for) / ours[name],
            at_least=10,
        )
    plot()


def plot():
    skills = pd.read_csv(OUT / "curves.csv").groupby(["task", "method", "core_seconds"], sort=False).skill
    bands = pd.DataFrame(
        {"skill": skills.median(), "low": skills.quantile(0.25), "high": skills.quantile(0.75)}
    ).reset_index()

    def draw(figure):
        for axes, name in zip(panels(figure, 1, 3, sharey=True), HARDEST, strict=True):
            lines(axes, bands[bands.task == name], "core_seconds", "skill", "method")
            log_axis(axes, ticks=(1, 3, 10, 30, 100))
            axes.axhline(0.9, color="grey", linewidth=0.5)
            axes.set(title=name, ylim=(0, 1))
            axes.label_outer()
        legend_below(figure)

    Plot("skill-against-time", "", bands, draw).save(OUT / "skill-against-time.svg")


def all_five():
    result = stentor.evolve("all", seed=SEEDS[0], seconds=300, workers=2)
    print(result)
    target(
        "the worst of the five skills", min(part.skill for part in result.score.parts.values()), at_least=0.8
    )


def scaling():
    for name in HARDEST:
        one, two = (
            stentor.evolve(name, seed=SEEDS[0], evaluations=200_000, workers=workers).run.seconds
            for workers in (1, 2)
        )
        target(f"{name}: two cores over one", one / two, at_least=1.8)


class _RawTargets(Task):
    def batch(self, count, purpose, seed=0, turn=0):
        batch = super().batch(count, purpose, seed, turn)
        raw = replace(batch, samples=batch.samples._replace(ideal=batch.samples.target))
        return batch if purpose == Purpose.REPORTING else raw


def _ablated(job):
    name, seed, without = job
    task = stentor.get_task(name)
    changed = {"posterior": _RawTargets(**vars(task)), "thinning": replace(task, smooth=False)}.get(
        without, task
    )
    return watched(changed, 1, lambda run: run.search.moves.pop(without, None), seed=seed, seconds=10)[
        0
    ].skill


def ablation():
    jobs = list(
        product(HARDEST, SEEDS[:3], ("nothing", "extend", "shrink", "polish", "posterior", "thinning"))
    )
    with ProcessPoolExecutor(2) as pool:
        table = pd.DataFrame(jobs, columns=["task", "seed", "without"]).assign(
            skill=list(pool.map(_ablated, jobs))
        )
    show(
        "Mean skill after 10 core seconds",
        table.pivot_table("skill", "without", "task", margins=True, sort=False).reset_index(),
    )


if __name__ == "__main__":
    describe_machine()
    OUT.mkdir(parents=True, exist_ok=True)
    parts = {part.__name__: part for part in (skill, rivals, plot, all_five, scaling, ablation)}
    for name in sys.argv[1:]:
        parts[name]()
