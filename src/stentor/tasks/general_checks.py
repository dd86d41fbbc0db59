"""The checks that follow from any task's own protocols: a later onset, a longer run, and no species running away.

Each is left out, with its reason, where the targets show that it would contradict them or add nothing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch
from stentor.tasks.checks import Check, Measure, Outcome, SkillKept
from stentor.tasks.series import (
    Doses,
    Protocol,
    Series,
    Source,
    Targets,
    columns_of,
    draw_from,
    log_uniform,
    probed_plainly,
)

type Name = Literal["skill", "later onset", "longer run", "bounded"]
NAMES: tuple[Name, ...] = ("skill", "later onset", "longer run", "bounded")

_DURATIONS_TO_RUN_AWAY, _MOST_DURATIONS = 25, 1000
_LIFETIMES_TO_SETTLE = 8
_MOST_GROWTH = 0.1


class Subject(NamedTuple):
    """What the general checks need to know of a task."""

    protocols: Source
    example: Batch
    outputs: tuple[str, ...]
    has_targets: bool
    has_given_start: bool
    slowest_rate: float


def _wanted(series: Series) -> Iterator[tuple[Floats, Floats]]:
    """For each output, its times in order and its targets."""
    for targets in series.targets.values():
        times, values = columns_of(Doses(targets.times, 0.0 if targets.values is None else targets.values))
        order = np.argsort(times, kind="stable")
        yield times[order], values[order]


def _dose_times(series: Series) -> Floats:
    """When an input really changes."""
    series = probed_plainly(series)
    changes: list[Floats] = [np.empty(0)]
    for doses in series.boluses.values():
        times, amounts = columns_of(doses)
        changes.append(times[amounts > 0])
    for doses in series.levels.values():
        times, amounts = columns_of(doses)
        order = np.argsort(times, kind="stable")
        changes.append(times[order][np.diff(amounts[order], prepend=0.0) != 0])
    return np.concatenate(changes)


def _is_flat_until(series: Series, time: float) -> bool:
    return all(len(set(values[times <= time])) <= 1 for times, values in _wanted(series))


def _delayed(series: Series, delay: float) -> Series:
    """Levels at time 0 are the background to a later dose, unless the targets follow them or they are all there is."""
    doses = _dose_times(series)
    if (doses > 0).any() and _is_flat_until(series, float(doses[doses > 0].min())):
        return replace(series, idle=series.idle + delay)
    # No level stays at time 0 exactly, so none is held through the wait.
    instant = 1e-9 * series.duration
    levels = {name: Doses(np.add(each.times, instant), each.amounts) for name, each in series.levels.items()}
    return replace(series, idle=series.idle + delay, levels=levels)


def _later(subject: Subject, rng: np.random.Generator) -> Protocol:
    protocol = draw_from(subject.protocols, rng)
    delay = subject.example.duration * log_uniform(rng, 1, 10)
    return [_delayed(series, delay) for series in protocol]


def _later_onset(subject: Subject) -> Check | str:
    written = subject.example.written
    if not any(len(_dose_times(series)) for series in written):
        return "the task gives no dose"
    if subject.has_given_start or any(series.start for series in written):
        return "the task says what state to start from"
    if all(series.from_rest for series in written):
        return "the task starts from rest already"
    if not all(_is_flat_until(series, float(_dose_times(series).min(initial=np.inf))) for series in written):
        return "the targets change before any dose, and so follow the clock"
    draws = 128 if callable(subject.protocols) else 16
    return Check("a later onset", partial(_later, subject), [SkillKept()], draws)


def _plateau(series: Series, times: Floats, values: Floats) -> float | None:
    """When the last target begins, if it stands unchanged and undisturbed for the last fifth of the readings."""
    if not len(times) or series.probe:
        return None
    disturbed = max(times[values != values[-1]].max(initial=-1), _dose_times(series).max(initial=-1))
    begins = times[times > disturbed].min(initial=np.inf)
    return float(begins) if begins <= 0.8 * times[-1] and times[-1] > 0 else None


def _prolonged(series: Series, times_as_long: float) -> Series:
    """Each final plateau's readings spread out over the longer run, with the weights that they had."""
    targets = dict(series.targets)
    for (name, own), (times, values) in zip(series.targets.items(), _wanted(series), strict=True):
        if (begins := _plateau(series, times, values)) is not None:
            stretch = (times_as_long * times[-1] - begins) / (times[-1] - begins)
            at = np.asarray(own.times, float)
            targets[name] = replace(own, times=np.where(at > begins, begins + stretch * (at - begins), at))
    return replace(
        series, targets=targets, duration=times_as_long * series.duration, idle=series.wait, from_rest=False
    )


def _longer(subject: Subject, rng: np.random.Generator) -> Protocol:
    protocol = draw_from(subject.protocols, rng)
    times_as_long = rng.uniform(5, 10)
    return [_prolonged(series, times_as_long) for series in protocol]


def _longer_run(subject: Subject) -> Check | str:
    if all(
        _plateau(series, *wanted) is None for series in subject.example.written for wanted in _wanted(series)
    ):
        return "no target ends in a long plateau, so the task does not say what comes later"
    draws = 128 if callable(subject.protocols) else 16
    return Check("a longer run", partial(_longer, subject), [SkillKept()], draws)


def does_not_grow(outcome: Outcome) -> Sequence[Measure]:
    """For series that read every species in two windows. Both the peak and the mean must rise to count."""
    batch = outcome.batch
    networks = outcome.readings.shape[1]
    species = len(batch.series[0].targets)
    windows = outcome.readings.astype(float).reshape(len(batch.series), species, 2, -1, networks)
    sizes = np.stack((windows.max(axis=3), windows.mean(axis=3))) + 1e-3 * batch.typical_level
    by_species = (sizes[..., 1, :] / sizes[..., 0, :]).min(axis=0) - 1
    growth = by_species.max(axis=1)
    worst = list(batch.series[0].targets)[by_species.max(axis=(0, 2)).argmax()]
    what = f"the relative growth of {worst if growth.max() > _MOST_GROWTH else 'a species'} over the run's second half"
    return [Measure(what, growth, _MOST_GROWTH, True, 0.4 * _MOST_GROWTH, np.arange(len(batch.series)))]


def left_running(series: Series, output: str, until: float, points: int, level: float) -> Series:
    """Read in a window half way to `until`, and in one at the end. The target only carries the typical level."""
    times = until * (np.array([[0.5], [1.0]]) + np.linspace(-0.04, 0, points)).ravel()
    targets = {output: Targets(times, level)}
    return replace(probed_plainly(series), targets=targets, duration=until, idle=series.wait, from_rest=False)


def _left_running(
    protocols: Source, until: float, output: str, level: float, rng: np.random.Generator
) -> Protocol:
    return [left_running(each, output, until + each.idle, 24, level) for each in draw_from(protocols, rng)]


def stays_bounded(
    name: str, protocols: Source, example: Batch, output: str, slowest_rate: float, draws: int = 32
) -> Check:
    """That no species runs away when these protocols are left running.

    They run until the slowest reaction allowed would have settled, or slow filling would look like growth.
    """
    duration = max(example.duration, *(float(_dose_times(each).max(initial=0)) for each in example.written))
    to_settle = min(_LIFETIMES_TO_SETTLE / slowest_rate, _MOST_DURATIONS * duration) if slowest_rate else 0.0
    until = max(_DURATIONS_TO_RUN_AWAY * duration, to_settle)
    cases = partial(_left_running, protocols, until, output, example.typical_level)
    source = cases if callable(protocols) else cases(np.random.default_rng(0))
    return Check(name, source, [does_not_grow], draws, every_species=True)


def slowest_rate_in(chemistry: Mapping[str, Any]) -> float:
    """0 where a task does not say. Faulty ranges are refused when a search is planned."""
    rates = chemistry.get("rates")
    slowest = rates[0] if isinstance(rates, list | tuple) and rates else 0
    return float(slowest) if isinstance(slowest, int | float) and slowest > 0 else 0.0


def _keeps_rising(series: Series, times: Floats, values: Floats) -> bool:
    after = times > _dose_times(series).max(initial=-1)
    times, values = times[after], values[after]
    if len(set(times)) < 2:
        # One reading under a held input may be of a running total.
        held = (columns_of(doses) for doses in series.levels.values())
        return bool(values.any()) and any(levels[at.argmax()] for at, levels in held if len(at))
    # A rise that has all but levelled off is no sign of growth without end.
    late = values[-1] - np.interp(0.75 * times[-1] + 0.25 * times[0], times, values)
    return bool(late > 0.05 * np.ptp(values))


def _bounded(subject: Subject) -> Check | str:
    if any(
        _keeps_rising(series, *wanted) for series in subject.example.written for wanted in _wanted(series)
    ):
        return "the targets may still be rising at the end"
    return stays_bounded(
        "no species runs away", subject.protocols, subject.example, subject.outputs[0], subject.slowest_rate
    )


_BUILDERS: dict[Name, Callable[[Subject], Check | str]] = {
    "skill": lambda _: Check("the usual protocols"),
    "later onset": _later_onset,
    "longer run": _longer_run,
    "bounded": _bounded,
}


def general_check(name: Name, subject: Subject) -> Check | str:
    """The check, or the reason why it makes no sense for this task."""
    if name != "bounded" and not subject.has_targets:
        return "the task has an objective in place of targets"
    return _BUILDERS[name](subject)
