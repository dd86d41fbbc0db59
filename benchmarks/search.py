"""The default search: `python benchmarks/search.py PART`, with PART from `PARTS`.

Run `skill`, then `rivals`, which reads its table. No seed from 101 on was used in tuning.
"""

import multiprocessing
import os
import sys
import time
from contextlib import nullcontext
from dataclasses import fields, replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import describe_machine, show, target
from fresh_tasks import FRESH
from rival_searches import RIVALS, watched

import stentor
from stentor.engine.accurate import Accurate
from stentor.engine.scoring import reporting_batch, score
from stentor.evolution.result import Result
from stentor.support import intervals
from stentor.support.plots import Plot, legend_below, lines, log_axis, panels
from stentor.tasks.task import Purpose, Task

SEEDS = range(101, 111)
TARGETS = {
    "clocked": {2: 0.99},
    "noisy-clocked": {2: 0.99},
    "non-clocked": {10: 0.95, 30: 0.97},
    "ab-ba": {10: 0.95, 30: 0.97},
    "two-bit": {10: 0.99, 30: 0.995},
    "pavlov": {10: 0.92, 30: 0.96},
}
"""The median skill after so many seconds on two cores."""
HARDEST = ("non-clocked", "ab-ba", "two-bit")
CORE_SECONDS = [0.5, 0.7, 1, 1.4, 2, 3, 4, 6, 8, 11, 15, 20, 30, 45, 60]
OUT = Path("runs", "benchmarks")


def skill_at(task, leaders, seconds, protocols=500):
    """The true skill of the leader at that moment. With none, or one that cannot be solved, it is −1."""
    network = next((network for when, network in reversed(leaders) if when <= seconds), None)
    try:
        return (
            score(Accurate(network(), 1e-5), task, reporting_batch(task, protocols)).skill
            if network
            else -1.0
        )
    except stentor.StentorError:
        return -1.0


def curve(task, seed, method, leaders, seconds, cores=1):
    return [
        {"task": task.name, "seed": seed, "method": method, "core_seconds": moment}
        | {"skill": skill_at(task, leaders, moment / cores, 200)}
        for moment in CORE_SECONDS
        if moment <= seconds * cores
    ]


def on_a_core_each(work, jobs):
    """So that no library's own threads take the other core."""
    context = multiprocessing.get_context("spawn")
    cores = context.Queue()
    for core in (usable := sorted(os.sched_getaffinity(0))[:2]):
        cores.put(core)
    with context.Pool(len(usable), _pin, (cores,)) as pool:
        return pool.starmap(work, jobs, 1)


def _pin(cores):
    os.sched_setaffinity(0, {cores.get()})


def _if_it_passes(result):
    return result.skill if result.verdict is None or result.verdict.passed else 0.0


def sooner(task, seed, leaders, seconds):
    """A shorter run's winner is the leader at that moment, unless the run would end by testing its leaders."""
    if task.test:
        return _if_it_passes(stentor.evolve(task, seed=seed, seconds=seconds, workers=2))
    return skill_at(task, leaders, seconds)


def skill():
    """Goes on from its own tables; delete them to measure afresh."""
    paths = OUT / "skill.csv", OUT / "default-curves.csv"
    rows, curves = (pd.read_csv(path).to_dict("records") if path.exists() else [] for path in paths)
    for name, seed in list(product(TARGETS, SEEDS))[len(rows) :]:
        task = stentor.get_task(name)
        run, leaders = watched(task, 2, seed=seed, seconds=max(TARGETS[name]))
        result = Result(run, 2)
        row = {"task": name, "seed": seed, "passed": result.verdict is None or result.verdict.passed}
        row |= {f"in_{each}": sooner(task, seed, leaders, each) for each in sorted(TARGETS[name])[:-1]}
        row |= {f"in_{max(TARGETS[name])}": _if_it_passes(result), "core_skill": result.core_score.skill}
        rows.append(row | {"size": len(result.best.conversions), "core_size": len(result.core.conversions)})
        curves += curve(task, seed, "default", leaders, 30, cores=2) if name in HARDEST else []
        for path, table in zip(paths, (rows, curves or [{"task": None}]), strict=True):
            pd.DataFrame(table).dropna(subset="task").to_csv(path, index=False)
    by_task = pd.DataFrame(rows).drop(columns="seed").groupby("task", sort=False)
    show("Medians", by_task.median().assign(passed=by_task.passed.sum()).reset_index())
    for name, targets in TARGETS.items():
        for seconds, wanted in targets.items():
            skills = by_task.get_group(name)[f"in_{seconds}"]
            target(f"{name} in {seconds} s, median", skills.median(), at_least=wanted)
            target(f"{name} in {seconds} s, worst seed", skills.min(), at_least=round(wanted - 0.04, 3))
    target("reactions in a core of pavlov", by_task.core_size.median()["pavlov"], at_most=8)


def _trial(method, name, settings):
    task, seconds = stentor.get_task(name), 10
    return max(0.0, skill_at(task, RIVALS[method][0](task, 0, seconds, **settings), seconds, 100))


def _rival(method, name, seed, settings):
    task, seconds = stentor.get_task(name), CORE_SECONDS[-1]
    return curve(task, seed, method, RIVALS[method][0](task, seed, seconds, **settings), seconds)


def _tuned(method):
    choices = RIVALS[method][1]
    skills = on_a_core_each(_trial, [(method, name, each) for each in choices for name in HARDEST])
    means = np.reshape(skills, (len(choices), -1)).mean(axis=1)
    show(f"Tuning {method}", pd.DataFrame(choices).assign(skill=means))
    return choices[means.argmax()]


def curves_of(method):
    path = OUT / f"{method}-curves.csv"
    if path.exists():
        print(f"{method} is not measured again; delete {path} after any change of code or machine")
    else:
        settings = _tuned(method)
        jobs = [(method, name, seed, settings) for name, seed in product(HARDEST, SEEDS[:3])]
        pd.concat(map(pd.DataFrame, on_a_core_each(_rival, jobs))).to_csv(path, index=False)
    return pd.read_csv(path)


def rivals():
    """Times are in core seconds, and each rival has a core to itself, so none loses by scaling badly."""
    curves = pd.concat([pd.read_csv(OUT / "default-curves.csv"), *map(curves_of, RIVALS)])
    curves.to_csv(OUT / "curves.csv", index=False)
    reached = curves.assign(core_seconds=curves.core_seconds.where(curves.skill >= 0.9, np.inf))
    runs = reached.groupby(["task", "method", "seed"]).core_seconds.min()
    times = (
        runs.groupby(["task", "method"]).agg(lambda each: np.quantile(each, 0.5, method="higher")).unstack()
    )
    show("Median core seconds to skill 0.9, of 10 seeds of ours and 3 of each rival", times.reset_index())
    last = curves[curves.core_seconds == CORE_SECONDS[-1]]
    show("Median skill in the end", last.pivot_table("skill", "task", "method", "median").reset_index())
    for name, row in times.iterrows():
        # The last moment at which the best rival was still seen to be short of it.
        soonest = max(each for each in (0, *CORE_SECONDS) if each < row.drop("default").min())
        target(f"{name}: times sooner than the best rival, at least", soonest / row["default"], at_least=10)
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
    results = [stentor.evolve("all", seed=seed, seconds=120, workers=2) for seed in SEEDS[:5]]
    table = pd.DataFrame([{name: part.skill for name, part in each.score.parts.items()} for each in results])
    show("One network for all five tasks", table)
    target("seeds that reach 0.9 on each", (table.min(axis=1) >= 0.9).sum(), at_least=3)


def _seconds_alone(name):
    return watched(name, 1, seed=SEEDS[0], evaluations=250_000)[0].seconds


def scaling():
    """The thread that hands out jobs and takes them in is the serial part."""
    for name in HARDEST:
        alone = _seconds_alone(name)
        began = time.thread_time()
        two = watched(name, 2, seed=SEEDS[0], evaluations=250_000)[0]
        target(f"{name}: two cores over one", alone / two.seconds, at_least=1.9)
        target(f"{name}: the serial share", (time.thread_time() - began) / alone, at_most=0.03)
    apart = np.mean(on_a_core_each(_seconds_alone, [(name,)] * 2))
    print(f"The machine's own limit, from two such runs at once: {2 * alone / apart:.3g}")


class _RawTargets(Task):
    def batch(self, count, purpose, seed=0, turn=0):
        batch = super().batch(count, purpose, seed, turn)
        raw = replace(batch, samples=batch.samples._replace(ideal=batch.samples.target))
        return batch if purpose == Purpose.REPORTING else raw


def _step_cut_short(curvature, damping, gradient, least, most):
    free = np.where(gradient > 0, least < -1e-9, most > 1e-9)
    step = np.linalg.solve(curvature * np.outer(free, free) + np.diag(damping), -gradient * free)
    return np.clip(step, least, most)


_PATCHES = {
    "steps solved within bounds": ("stentor.search.least_squares.bounded_step", _step_cut_short),
    "shedding": ("stentor.search.breeding.without_idle_reactions", lambda fit, spared=0: fit.best),
    "thinning": ("stentor.tasks.task.Task.has_even_windows", False),
    "reused derivatives": ("stentor.search.least_squares._WORTH_REUSING", np.inf),
    "favouring autocatalysis": ("stentor.chemistry.open._DOUBLING", 0.0),
}


def _ablated(name, seed, without, budget):
    task = FRESH.get(name) or stentor.get_task(name)
    trained_on = task
    if without == "the posterior":
        trained_on = _RawTargets(
            **{each.name: getattr(task, each.name) for each in fields(task) if each.init}
        )
    with patch(*_PATCHES[without]) if without in _PATCHES else nullcontext():
        leaders = watched(
            trained_on, 1, lambda run: run.search.moves.pop(without, None), seed=seed, **budget
        )[1]
    skill = max(0.0, skill_at(task, leaders, np.inf))
    return {"task": name, "seed": seed, "without": without, "skill": skill} | {
        "reactions": len(leaders[-1][1]().conversions) if leaders else np.nan
    }


def ablation():
    parts = ("nothing", "extend", "shrink", "polish", "recruit", "the posterior", *_PATCHES)
    only_open = ("recruit", "favouring autocatalysis")
    jobs = [
        (name, seed, without)
        for name, seed, without in product((*HARDEST, *FRESH), SEEDS[:4], parts)
        if name in FRESH or without not in only_open
    ]
    jobs += product(FRESH, SEEDS[4:], ("nothing", *only_open))
    _compare("ablation", jobs, {"seconds": 6})


def late_ablation():
    """For the parts that should matter only once a network is nearly right."""
    jobs = product(HARDEST, SEEDS[:5], ("nothing", "polish", "the posterior"))
    _compare("late-ablation", jobs, {"evaluations": 150_000})


def autocatalysis():
    """On tasks with a test, where a run in which nothing passes has no skill."""
    names = ("switch", "logic", "adaptation", "habituation")
    jobs = product(names, SEEDS[:6], ("nothing", "favouring autocatalysis"))
    _compare("autocatalysis", jobs, {"evaluations": 40_000})


def _compare(title, jobs, budget):
    # In the other tasks, the posterior is the target.
    jobs = [job for job in jobs if job[2] != "the posterior" or job[0] in ("non-clocked", "ab-ba")]
    table = pd.DataFrame(on_a_core_each(_ablated, [(*job, budget) for job in jobs]))
    table.to_csv(OUT / f"{title}.csv", index=False)
    show(
        f"Mean skill within {budget}",
        table.pivot_table("skill", "without", "task", sort=False).reset_index(),
    )
    # The floor keeps a task that is all but solved from deciding the mean.
    table["shortfall"] = np.log(1.005 - table.skill.clip(upper=1))
    runs = table.set_index(["without", "task", "seed"])[["shortfall", "reactions"]]
    rows = []
    for without in table.without.unique()[1:]:
        change = (runs.loc[without] - runs.loc["nothing"]).dropna(subset="shortfall")
        ratio, low, high = np.exp(intervals.mean(change.shortfall))
        rows.append((without, len(change), ratio, low, high, change.reactions.mean()))
    show(
        "1 − skill over that of the whole search, with its 95% interval",
        pd.DataFrame(rows, columns=["without", "runs", "ratio", "low", "high", "more_reactions"]),
    )


PARTS = {
    part.__name__: part
    for part in (skill, rivals, plot, all_five, scaling, ablation, late_ablation, autocatalysis)
}

if __name__ == "__main__":
    describe_machine()
    OUT.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:]:
        PARTS[name]()
