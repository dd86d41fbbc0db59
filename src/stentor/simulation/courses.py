"""A network's time course in each of a task's conditions, for showing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stentor.engine.simulator import Simulator
from stentor.engine.trajectory import time_course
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
    simulator: Simulator | None,
    shown: list[tuple[str, Series]],
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] = (),
) -> list[Course]:
    def levels(series: Series) -> pd.DataFrame:
        times, by_species = (
            time_course(simulator, series, inputs=inputs, outputs=outputs) if simulator else (np.empty(0), {})
        )
        return pd.DataFrame(by_species, index=pd.Index(times, name="time"))

    return [Course(title, series, levels(series)) for title, series in shown]
