"""A network's time course in each of a task's conditions, for showing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stentor.analysis.manipulations import pushed
from stentor.analysis.roles import roles_of
from stentor.engine.accurate import Accurate, Simulator
from stentor.engine.trajectory import time_course
from stentor.model.network import Network
from stentor.tasks.series import Series
from stentor.tasks.task import Purpose, Task

_MOST_CONDITIONS = 6


@dataclass(frozen=True, eq=False)
class Course:
    """`levels` is indexed by time, with a column for each species. A preview of a task has none."""

    title: str
    series: Series
    levels: pd.DataFrame


def shown_series(task: Task) -> list[tuple[str, Series]]:
    """One protocol that no search sees. Of many conditions, an even spread."""
    if task.parts:
        return [
            (f"{part.name}: {title}", series)
            for part in task.parts
            for title, series in shown_series(part)[:2]
        ]
    series = task.batch(1, Purpose.DISPLAY).written
    stride = 1 if len(series) <= _MOST_CONDITIONS else -(-len(series) // 4)
    return [(each.condition, each) for each in series[::stride]]


def courses(
    simulator: Simulator | None, shown: list[tuple[str, Series]], inputs: Sequence[str] | None = None
) -> list[Course]:
    def levels(series: Series) -> pd.DataFrame:
        times, found = time_course(simulator, series, inputs=inputs) if simulator else (np.empty(0), {})
        return pd.DataFrame(found, index=pd.Index(times, name="time"))

    return [Course(title, series, levels(series)) for title, series in shown]


def pushed_courses(network: Network, task: Task, species: Sequence[str]) -> list[Course]:
    """More decay where a response is wanted, and more inflow where it is not."""
    shown, roles = shown_series(task)[:2], roles_of(task)
    if roles and not task.stimulation:
        by_wanted = {
            any(each.is_high for each in answers): series for series, answers in reversed(roles.lives)
        }
        shown = [(by_wanted[wanted].condition, by_wanted[wanted]) for wanted in (True, False)]
    return [
        course
        for name in species
        for (how, changed), (title, series) in zip(pushed(network, task, name).items(), shown, strict=True)
        for course in courses(Accurate(changed), [(f"{how} of {name}, {title}", series)])
    ]
