"""Telling from a task's protocols whether it is one of conditioning, and which input is the cue.

It is, if the same cue should sometimes be answered and sometimes not, and another input often comes soon after it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stentor.support.arrays import Floats
from stentor.tasks.series import Doses, Series, columns_of, probed_plainly
from stentor.tasks.task import Purpose, Task


class Pulse(NamedTuple):
    """A bolus, or a level that is raised for `width`."""

    time: float
    species: str
    dose: float
    width: float | None = None


class Answer(NamedTuple):
    """A reading, with the pulse that came last before it."""

    pulse: Pulse
    time: float
    is_high: bool


def pulses_of(series: Series) -> list[Pulse]:
    series = probed_plainly(series)
    pulses = []
    for name, doses in series.boluses.items():
        pulses += [Pulse(time, name, dose) for time, dose in zip(*columns_of(doses), strict=True) if dose]
    for name, doses in series.levels.items():
        steps = [(0.0, 0.0), *sorted(zip(*columns_of(doses), strict=True))]
        for (_, before), (time, level), (end, after) in zip(steps, steps[1:], steps[2:], strict=False):
            if before < level > after:
                pulses.append(Pulse(time, name, level, end - time))
    return sorted(pulses)


def given(series: Series, pulses: Sequence[Pulse]) -> Series:
    """The series with these pulses in place of its own doses and probe."""
    boluses: dict[str, list[tuple[float, float]]] = {}
    levels: dict[str, list[tuple[float, float]]] = {}
    for time, name, dose, width in pulses:
        if width is None:
            boluses.setdefault(name, []).append((time, dose))
        else:
            levels.setdefault(name, []).extend([(time, dose), (time + width, 0.0)])

    def as_doses(listed: Mapping[str, list[tuple[float, float]]]) -> dict[str, Doses]:
        return {name: Doses(*np.transpose(pairs)) for name, pairs in listed.items()}

    return replace(series, boluses=as_doses(boluses), levels=as_doses(levels), probe=None)


def _answers(series: Series, output: str, half: float) -> list[Answer]:
    pulses, answers = pulses_of(series), []
    onsets = np.array([pulse.time for pulse in pulses])
    if output in series.targets and series.targets[output].shown:
        targets = series.targets[output]
        for time, value in zip(*columns_of(Doses(targets.times, targets.values)), strict=True):  # type: ignore[arg-type]
            if before := int(np.searchsorted(onsets, time * (1 - 1e-9))):
                answers.append(Answer(pulses[before - 1], time, value > half))
    if (probe := series.probe) and probe.wanted is not None:
        is_high = np.min(probe.wanted) > half
        answers += [
            Answer(each, probe.time + probe.window, is_high) for each in pulses if each.time == probe.time
        ]
    return sorted(answers, key=lambda answer: answer.time)


@dataclass(frozen=True, eq=False)
class Roles:
    """The `cue` is answered within `window`, and the `reinforcer` follows it after `gap`, about once a `period`.

    `lives` are some of the task's series, each with the readings that answer its last cue that has any.
    """

    cue: Pulse
    reinforcer: Pulse
    other_cues: tuple[str, ...]
    output: str
    level: float
    window: float
    gap: float
    period: float
    lives: list[tuple[Series, list[Answer]]]


def _typical(values: Sequence[float] | Floats) -> float:
    """Rounded, so that a sum of steps gives the number that was meant."""
    return float(f"{np.median(values):.6g}")


def _usual_pulse(pulses: Sequence[Pulse], species: str) -> Pulse:
    own = [each for each in pulses if each.species == species]
    widths = [each.width for each in own if each.width]
    return Pulse(0.0, species, _typical([each.dose for each in own]), _typical(widths) if widths else None)


def _followers(lives: Sequence[list[Pulse]], cue: str, within: float) -> dict[str, list[float]]:
    """How long after the cue each other input comes, where that is soon."""
    lags: dict[str, list[float]] = {}
    for pulses in lives:
        onsets = np.array([each.time for each in pulses if each.species == cue])
        for each in pulses:
            before = int(np.searchsorted(onsets, each.time, side="right"))
            if each.species != cue and before and each.time - onsets[before - 1] < within:
                lags.setdefault(each.species, []).append(each.time - onsets[before - 1])
    return lags


def _roles_with_cue(
    cue: str, cues: Sequence[str], output: str, level: float, series: Sequence[Series]
) -> Roles | None:
    answers = [
        [each for each in _answers(one, output, level / 2) if each.pulse.species == cue] for one in series
    ]
    window = _typical([max(each.time - each.pulse.time for own in answers for each in own if each.is_high)])
    answers = [[each for each in own if each.time - each.pulse.time <= 1.001 * window] for own in answers]
    lives = [
        (one, [each for each in own if each.pulse == own[-1].pulse])
        for one, own in zip(series, answers, strict=True)
        if own
    ]
    pulses = list(map(pulses_of, series))
    intervals = np.concatenate(
        [np.diff([each.time for each in own if each.species == cue]) for own in pulses]
    )
    if len({any(each.is_high for each in last) for _, last in lives}) < 2 or not len(intervals):
        return None
    followers = _followers(pulses, cue, _typical(intervals) / 2)
    reinforcer = max(
        (name for name in followers if name not in cues), key=lambda name: len(followers[name]), default=None
    )
    if reinforcer is None:
        return None
    everything = [each for own in pulses for each in own]
    others = tuple(name for name in cues if name != cue)
    gap = _typical([np.quantile(followers[reinforcer], 0.25, method="lower")])
    return Roles(
        _usual_pulse(everything, cue),
        _usual_pulse(everything, reinforcer),
        others,
        output,
        level,
        window,
        gap,
        _typical(intervals),
        lives,
    )


@lru_cache(maxsize=8)
def roles_of(task: Task) -> Roles | None:
    if len(task.inputs) < 2 or task.objective or task.is_measured:
        return None
    batch = task.batch(8 if len(task.example.written) >= 16 else 32, Purpose.ANALYSIS)
    for output in task.outputs:
        level = float(batch.samples.target[batch.samples.port == batch.ports.index(output)].max(initial=0))
        high = [
            each for series in batch.written for each in _answers(series, output, level / 2) if each.is_high
        ]
        counts = Counter(each.pulse.species for each in high)
        cues = [name for name, count in counts.most_common() if count >= 0.3 * max(counts.values())]
        for cue in cues:
            if roles := _roles_with_cue(cue, cues, output, level, batch.written):
                return roles
    return None
