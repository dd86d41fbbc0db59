"""The time courses of the hard cases that decide a verdict, for showing."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from stentor.engine.evaluator import Evaluator
from stentor.engine.exam import final_exam, name_of
from stentor.engine.trajectory import time_course
from stentor.errors import SolverError
from stentor.model.network import Network
from stentor.tasks.series import Series
from stentor.tasks.task import Task
from stentor.tasks.verdict import Verdict

_MOST_CHECKS, _MOST_SERIES = 2, 6


@dataclass(frozen=True, eq=False)
class ShownCase:
    """`levels` has a table for each series, indexed by time, with a column for each curve."""

    check: str
    series: list[Series]
    levels: list[pd.DataFrame]
    watches_every_species: bool


def _levels(
    networks: Mapping[str, Network], series: Series, task: Task, every_species: bool, evaluator: Evaluator
) -> pd.DataFrame:
    curves = {}
    for label, network in networks.items():
        try:
            times, levels = time_course(evaluator.simulator(network), series, 1500, task.inputs, task.outputs)
        except SolverError:
            continue  # The verdict's table says so.
        free = [name for name in network.acting_on(task.outputs) if not network[name].boundary]
        for name in free if every_species else task.outputs:
            curves[f"{name} in the {label}"] = pd.Series(levels[name], times)
    return pd.DataFrame(curves).rename_axis("time")


def deciding_cases(
    task: Task, networks: Mapping[str, Network], verdicts: Mapping[str, Verdict], evaluator: Evaluator
) -> list[ShownCase]:
    """The task's first hard check, which shows the behaviour, and then any that fail. Each is at its worst case."""
    shown: list[ShownCase] = []
    for owner, check in sorted(task.test.checks, key=lambda pair: pair[1].every_species):
        name = name_of(task, owner, check)
        findings = [
            (each, label)
            for label, verdict in verdicts.items()
            for each in verdict.findings
            if each.check == name
        ]
        worst, culprit = max(findings, key=lambda pair: pair[0].excess)
        shows_behaviour = not shown and not check.every_species
        if check.cases is None or len(shown) == _MOST_CHECKS or (worst.passed and not shows_behaviour):
            continue
        series = final_exam(task).case(owner, check, worst.case or 0)[:_MOST_SERIES]
        chosen = {culprit: networks[culprit]} if check.every_species else networks
        levels = [_levels(chosen, each, task, check.every_species, evaluator) for each in series]
        shown.append(ShownCase(name, series, levels, check.every_species))
    return shown
