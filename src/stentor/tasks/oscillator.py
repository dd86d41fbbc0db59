"""A task with an objective of its own: any sustained oscillation, or one of a given period."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pydantic import Field

from stentor.arrays import Floats
from stentor.settings import Settings
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.series import Series, Targets
from stentor.tasks.task import Task, Verdict

_EDGES = np.array([0, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0])
_WEIGHTS = np.sqrt(0.84 * np.array([0.04, 0.06, 0.1, 0.2, 0.3, 0.3]))[:, None]
_POINTS_PER_WINDOW = 40
_CYCLES = 2.0
"""The fewest that the last window should hold."""
_FAINTEST, _FULL = 0.01, 1.0
"""Swings relative to the level: the least that counts, and the least that satisfies."""


class Oscillation(Settings):
    period: float | None = Field(None, gt=0)

    @property
    def horizon(self) -> float:
        return 10 * self.period if self.period else 20.0


def _periods(times: Floats, levels: Floats) -> Floats:
    """For each column, the mean time between upward crossings of its midline; not a number with under two."""
    height = levels - (levels.max(axis=0) + levels.min(axis=0)) / 2
    crosses = (height[:-1] < 0) & (height[1:] >= 0)
    with np.errstate(all="ignore"):
        when = times[:-1, None] - height[:-1] / np.diff(height, axis=0) * np.diff(times)[:, None]
        span = np.where(crosses, when, -np.inf).max(axis=0) - np.where(crosses, when, np.inf).min(axis=0)
        return np.where(crosses.sum(axis=0) > 1, span / (crosses.sum(axis=0) - 1), np.nan)


def _shortfalls(given: Oscillation, batch: Batch, readings: Floats) -> Floats:
    """Movement that is later undone, on a log scale, so a damped swing is already a step toward a lasting one."""
    windows = readings.astype(float).reshape(len(_EDGES) - 1, _POINTS_PER_WINDOW, -1)
    undone = np.abs(np.diff(windows, axis=1)).sum(axis=1) - np.abs(windows[:, -1] - windows[:, 0])
    level = windows.mean(axis=1) + 0.1
    undone = np.maximum(0, undone - _FAINTEST * level)  # Less could be the solver's own jitter.
    swing = undone / level
    missing = np.maximum(0, np.log(_FULL / (swing + _FAINTEST))) / np.log(_FULL / _FAINTEST)
    late, spread = 1 - missing[-1], windows[-2:].std(axis=1) + _FAINTEST
    trends = np.tanh(np.log([spread[1] / spread[0], level[-1] / level[-2]]))
    # A sine undoes about 5.7 standard deviations in each cycle.
    too_slow = np.maximum(0, 1 - undone[-1] / spread[1] / (5.7 * _CYCLES))
    residuals = [*(missing * _WEIGHTS), *(0.4 * late * trends), 0.4 * too_slow]
    if given.period:
        last = slice(-2 * _POINTS_PER_WINDOW, None)
        residuals.append(
            0.5
            * np.nan_to_num(
                np.tanh(np.log(_periods(batch.samples.time[last], readings[last]) / given.period)), nan=1.0
            )
        )
    return np.array(residuals)


def _verify(given: Oscillation, read: Callable[[Batch], Floats], ids: Sequence[str]) -> Verdict:
    """Compares the end of the trained horizon with stretches up to 25 times further on, the nearer first."""
    output, horizon = list(ids).index("O"), given.horizon
    for ends in ((1, 2, 3, 4, 5), (1, 12, 25)):
        times = horizon * (np.array(ends)[:, None] + np.linspace(-0.5, 0, 1000))
        levels = read(
            flatten([Series("", times.max(), targets=dict.fromkeys(ids, Targets(times.ravel())))])
        ).reshape(len(ids), len(ends), -1)
        peaks, troughs, periods = levels.max(axis=2), levels.min(axis=2), _periods(times[0], levels[output].T)
        amplitude = (peaks - troughs)[output]
        drift = np.abs(amplitude / max(amplitude[0], 1e-300) - 1).max()
        faults = {
            "O does not oscillate": np.isnan(periods).any()
            or amplitude[0] < max(0.05, 0.1 * peaks[output, 0]),
            f"the amplitude changes by {drift:.0%}": drift > 0.1,
            "a species keeps growing": (peaks[:, -1] > 1.2 * peaks[:, -2] + 1e-6).any(),
            "a species comes back from a vanishing concentration": ((troughs < 1e-6) & (peaks > 1e-3)).any(),
            f"the period is {periods[-1]:.4g}": given.period
            and not abs(periods[-1] / given.period - 1) < 0.02,
        }
        if fault := next((words for words, holds in faults.items() if holds), None):
            return Verdict(False, f"{fault}, by time {times.max():g}")
    return Verdict(
        True,
        f"period {periods[-1]:.4g} and amplitude {amplitude[0]:.3g}, kept to "
        f"within {drift:.1%} until time {times.max():g}",
    )


def oscillator_task(given: Oscillation) -> Task:
    times = (
        given.horizon * np.linspace(_EDGES[:-1], _EDGES[1:], _POINTS_PER_WINDOW + 1, axis=1)[:, 1:].ravel()
    )
    pace = 20 / given.horizon
    return Task(
        "oscillator",
        (),
        ("O",),
        [Series("free running", given.horizon, targets={"O": Targets(times)})],
        f"A sustained oscillation of period {given.period:g}"
        if given.period
        else "Any sustained oscillation, or one of a given period",
        chemistry={
            "max_species": 4,
            "boundary_species": 2,
            "max_reactions": 12,
            "rates": (0.01 * pace, 100 * pace),
            "max_initial": 5,
        },
        objective=partial(_shortfalls, given),
        verify=partial(_verify, given),
        solved_below=0.08,
    )
