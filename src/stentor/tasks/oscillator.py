"""A task with an objective of its own: any limit cycle, or one of a given period."""

from functools import cache, partial

import numpy as np
from pydantic import Field

from stentor.support.arrays import Floats
from stentor.support.settings import Settings
from stentor.tasks.batch import Batch
from stentor.tasks.checks import Check, Measure, Outcome
from stentor.tasks.general_checks import does_not_grow, left_running
from stentor.tasks.series import Kicks, Protocol, Series, Targets
from stentor.tasks.task import Task

_EDGES = np.array([0, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0])
_WEIGHTS = np.sqrt(0.84 * np.array([0.04, 0.06, 0.1, 0.2, 0.3, 0.3]))[:, None]
_POINTS_PER_WINDOW = 40
_CYCLES = 2.0
"""The fewest that the last window should hold."""
_FAINTEST, _FULL = 0.01, 1.0
"""Swings relative to the level: the least that counts, and the least that satisfies."""
_TRAINING_KICKS = ([0.02, 0.11], [0.05, 0.16], [0.09, 0.2], [0.13, 0.23], [0.17, 0.27])
"""For each kicked twin, in horizons. With only one or two, a fit turns an orbit so that their kicks cancel."""
_TRAINING_SHARE = 0.7
"""Harder than the test's kicks, which hardly change a very wide orbit."""
_HORIZONS = 25
"""How long the oscillation must be seen to last."""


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


@cache
def _taper(points: int) -> Floats:
    return np.hanning(points) / np.hanning(points).sum()


def _amplitude(levels: Floats) -> Floats:
    """The standard deviation along the first axis under a Hann window, which a part of a cycle hardly changes."""
    taper = _taper(len(levels))
    columns = levels.reshape(len(levels), -1)
    return np.sqrt(taper @ (columns - taper @ columns) ** 2).reshape(levels.shape[1:])


def _shortfalls(given: Oscillation, batch: Batch, readings: Floats) -> Floats:
    """Movement that is later undone, on a log scale, so a damped swing is already a step toward a lasting one."""
    readings = readings.astype(float)
    free = len(_WEIGHTS) * _POINTS_PER_WINDOW
    last_two = slice(free - 2 * _POINTS_PER_WINDOW, free)
    # The last two windows of the free run, and then of each kicked twin.
    endings = readings[last_two.start :].reshape(1 + len(_TRAINING_KICKS), 2 * _POINTS_PER_WINDOW, -1)
    windows = readings[:free].reshape(len(_EDGES) - 1, _POINTS_PER_WINDOW, -1)
    undone = np.abs(np.diff(windows, axis=1)).sum(axis=1) - np.abs(windows[:, -1] - windows[:, 0])
    level = windows.mean(axis=1) + 0.1
    undone = np.maximum(0, undone - _FAINTEST * level)  # Less could be the solver's own jitter.
    swing = undone / level
    missing = np.maximum(0, np.log(_FULL / (swing + _FAINTEST))) / np.log(_FULL / _FAINTEST)
    late = 1 - missing[-1]
    spread = windows[-2:].std(axis=1) + _FAINTEST
    trends = np.tanh(np.log([spread[1] / spread[0], level[-1] / level[-2]]))
    # A sine undoes about 5.7 standard deviations in each cycle.
    too_slow = np.maximum(0, 1 - undone[-1] / spread[1] / (5.7 * _CYCLES))
    residuals = [*(missing * _WEIGHTS), *(0.4 * late * trends), 0.4 * too_slow]
    # An orbit whose size is set by its start, as in Lotka–Volterra, would do well on all of those.
    amplitudes = _amplitude(endings.swapaxes(0, 1)) + _FAINTEST
    residuals += [*(0.4 * late * np.tanh(2 * np.log(amplitudes[1:] / amplitudes[0])))]
    if given.period:
        periods = _periods(batch.samples.time[last_two], endings[0])
        residuals.append(0.5 * np.where(np.isnan(periods), 1.0, np.tanh(np.log(periods / given.period))))
    return np.array(residuals)


def _kicked(given: Oscillation, horizons: float, points: int, rng: np.random.Generator) -> Protocol:
    """Read for half a horizon before the kick, and for as long at the end."""
    times = given.horizon * (np.array([[1.0], [horizons]]) + np.linspace(-0.5, 0, points))
    kicks = Kicks(given.horizon * rng.uniform(1, 1.25), 0.3, int(rng.integers(2**31)))
    return [Series("kicked", times.max(), targets={"O": Targets(times.ravel())}, kicks=kicks)]


def _same_cycle(given: Oscillation, tolerance: float, outcome: Outcome) -> list[Measure]:
    count = len(outcome.batch.series)
    networks = outcome.readings.shape[1]
    windows = outcome.readings.astype(float).reshape(count, 2, -1, networks).transpose(2, 1, 0, 3)
    points = len(windows)
    series = np.arange(count)
    amplitude = _amplitude(windows)
    periods = _periods(outcome.batch.samples.time[:points], windows.reshape(points, -1)).reshape(
        amplitude.shape
    )
    swing = np.ptp(windows[:, 0], axis=0) / np.maximum(0.5, windows[:, 0].max(axis=0))

    def change(what: str, ratio: Floats, limit: float) -> Measure:
        return Measure(
            what, np.where(np.isnan(ratio), 1.0, np.abs(ratio - 1)), limit, True, 0.3 * limit, series
        )

    cycles = np.fmax(given.horizon / 2 / periods[0], 0.0)
    measures = [
        Measure(
            "cycles in half a horizon (set period for a slower oscillator)", cycles, 2.0, False, 0.1, series
        ),
        Measure("the swing of O, as a share of its peak", swing, 0.1, False, 0.02, series),
        change("the relative change in amplitude", amplitude[1] / amplitude[0], tolerance),
        change("the relative change in period (1 if there is none)", periods[1] / periods[0], 0.02),
    ]
    if given.period:
        measures.append(
            change(
                f"the relative distance from a period of {given.period:g}", periods[1] / given.period, 0.02
            )
        )
    return measures


def _does_not_vanish(outcome: Outcome) -> list[Measure]:
    """No real vessel would keep the last molecule of a species that comes back from next to nothing."""
    species = len(outcome.batch.series[0].targets)
    levels = outcome.readings.astype(float).reshape(species, -1, outcome.readings.shape[1])
    troughs = np.where(levels.max(axis=1) > 1e-3, levels.min(axis=1), 1.0).min(axis=0, keepdims=True)
    lowest = np.log10(np.maximum(troughs, 1e-15))
    return [
        Measure(
            "log10 of the lowest level that a species returns from",
            lowest,
            -6.0,
            False,
            0.5,
            np.zeros(1, int),
        )
    ]


def oscillator_task(given: Oscillation) -> Task:
    times = (
        given.horizon * np.linspace(_EDGES[:-1], _EDGES[1:], _POINTS_PER_WINDOW + 1, axis=1)[:, 1:].ravel()
    )
    pace = 20 / given.horizon
    free = Series("free running", given.horizon, targets={"O": Targets(times)})
    last = Targets(times[-2 * _POINTS_PER_WINDOW :])
    kicked = [
        Series(
            f"kicked {seed}",
            given.horizon,
            targets={"O": last},
            kicks=Kicks(given.horizon * np.array(at), _TRAINING_SHARE, seed),
        )
        for seed, at in enumerate(_TRAINING_KICKS, 1)
    ]
    lasting = left_running(free, "O", _HORIZONS * given.horizon, 600, 1.0)
    return Task(
        "oscillator",
        (),
        ("O",),
        [free, *kicked],
        f"A limit cycle of period {given.period:g}"
        if given.period
        else "Any limit cycle, or one of a given period",
        chemistry={
            "max_species": 4,
            "boundary_species": 2,
            "max_reactions": 12,
            "rates": (0.01 * pace, 100 * pace),
            "max_initial": 5,
        },
        objective=partial(_shortfalls, given),
        checks=[
            Check(
                "a kick of 30%", partial(_kicked, given, 3.5, 200), [partial(_same_cycle, given, 0.05)], 64
            ),
            Check(
                "no species runs away or out",
                [lasting],
                [does_not_grow, _does_not_vanish],
                every_species=True,
            ),
            Check(
                f"{_HORIZONS} horizons after a kick",
                partial(_kicked, given, _HORIZONS + 1.5, 800),
                [partial(_same_cycle, given, 0.05)],
                16,
            ),
        ],
        # A cycle that is slow to start loses up to 0.17 in the first three windows, and the test decides.
        solved_below=0.2,
    )
