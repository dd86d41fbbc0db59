"""Which periods are worth trying with each stimulus, from how the model answers one pulse of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stentor.assays.delivery import BOLUS, MOVE, for_a_while
from stentor.assays.experiments import Life, Reading, experiments
from stentor.assays.setups import blank_setups, changed
from stentor.assays.subject import CAREFUL, Subject
from stentor.support.arrays import Floats, Ints

_HORIZONS = (1e12, 1e8, 1e5, 1e2, 1e-1, 1e-4)
"""No unit of time is assumed. A shorter one is tried where the solver cannot get so far."""
_MOMENTS = np.concatenate(([0.0], np.geomspace(1e-21, 1 - 1e-9, 169)))
_LEFT = np.exp(-1)
_TIMES_TO_CLEAR = 4
"""After so many, under 2% of a bolus is left."""


class TimeScales(NamedTuple):
    """How soon a bolus clears, and how soon the first and the last thing that it moves have had their say.

    Each is not a number where there is no such thing.
    """

    clearing: float = np.nan
    first: float = np.nan
    last: float = np.nan


def _crossings(times: Floats, excess: Floats, after: Ints) -> Floats:
    """When each column passes zero, just before its place in `after`. The nearest moment would turn on the unit."""
    after = np.minimum(after, len(times) - 1)
    before, columns = np.maximum(after - 1, 0), np.arange(excess.shape[1])
    early, late = excess[before, columns], excess[after, columns]
    with np.errstate(all="ignore"):
        between = times[before] * (times[after] / times[before]) ** (early / (early - late))
    return np.where(np.isfinite(between), between, times[after])


def _scales_in(times: Floats, departures: Floats, own: int, is_held: bool, least: Floats) -> TimeScales:
    """`departures` is times × variables."""
    size = np.abs(departures)
    peak = size.max(axis=0)
    risen, unsettled = size - (1 - _LEFT) * peak, np.abs(departures - departures[-1]) - _LEFT * peak
    rise = (risen >= 0).argmax(axis=0)
    settling = np.where((unsettled > 0).any(axis=0), len(times) - (unsettled > 0)[::-1].argmax(axis=0), 0)
    latest = np.maximum(rise, settling)
    # What follows at once has no time of its own, and what is still changing at the end has none either.
    tells = (peak > least) & (latest > 0) & (latest < len(times) - 8)
    tells[own] = False
    clearing, left = np.nan, size[:, [own]] - _LEFT * size[0, own]
    if not is_held and (left < 0).any():
        clearing = float(_crossings(times, left, (left < 0).argmax(axis=0))[0])
    if not tells.any():
        return TimeScales(clearing)
    rise_times = _crossings(times, risen, rise)
    last_times = np.maximum(rise_times, _crossings(times, unsettled, settling))
    first_times = np.where(rise > 0, rise_times, last_times)
    return TimeScales(clearing, float(first_times[tells].min()), float(last_times[tells].max()))


def _measure(subject: Subject, stimuli: Sequence[int], horizons: Sequence[float]) -> dict[int, TimeScales]:
    """A stimulus that is held stays on throughout."""
    scales: dict[int, TimeScales] = {}
    reading = Reading(range(len(subject.names)), _MOMENTS, CAREFUL)
    lives = [Life({"S": np.zeros(1)}, [0.0]), Life({}, [0.0])]
    for horizon in horizons:
        if not (left := [each for each in stimuli if each not in scales]):
            break
        doses = subject.design.dose or subject.scales[left]
        setups = changed(blank_setups(len(left)), S=left, S_dose=doses, period=horizon, width=1.0)
        (departures,) = experiments(
            subject, setups, lambda _: lives, reading, lambda read, _: [read[:, 0, 0, 0] - read[:, 0, 1, 0]]
        )
        times = horizon * _MOMENTS
        is_after = subject.start.lead + times > subject.start.lead * (1 + 1e-9)
        least = np.maximum(subject.least_response, 1e-3 * np.abs(subject.levels))
        for place, own in zip(left, departures[:, :-1][:, is_after], strict=True):
            if len(own) and np.isfinite(own[:, place]).all():
                is_held = subject.deliveries[subject.names[place]].kind not in (BOLUS, MOVE)
                scales[place] = _scales_in(times[is_after], np.nan_to_num(own), place, is_held, least)
    return scales


def _lasting(subject: Subject, scales: dict[int, TimeScales], slowest: float) -> list[int]:
    """The boluses that would pile up. A delivery that the user chose stands."""
    return [
        place
        for place, each in scales.items()
        if not subject.design.delivery and not each.clearing < slowest
        if subject.deliveries[subject.names[place]].kind == BOLUS
    ]


def _holding(subject: Subject, places: Sequence[int]) -> Subject:
    held = {subject.names[place]: for_a_while(subject.start.is_steady) for place in places}
    return replace(subject, deliveries=subject.deliveries | held) if held else subject


def with_time_scales(
    subject: Subject, stimuli: Sequence[int], period: float | None
) -> tuple[Subject, dict[int, TimeScales]]:
    """A bolus that does not clear in time is given for a while instead. Stimuli that fail are left out.

    Where the shortest `period` is already settled, there are no time scales to find.
    """
    if period:
        lasting = _lasting(subject, _measure(subject, stimuli, [period]), period / _TIMES_TO_CLEAR)
        return _holding(subject, lasting), dict.fromkeys(stimuli, TimeScales())
    horizons = np.unique(np.minimum(_HORIZONS, 100 * subject.start.longest_period))[::-1].tolist()
    scales = _measure(subject, stimuli, horizons)
    lasting = _lasting(subject, scales, subject.start.longest_period / 10)
    subject = _holding(subject, lasting)
    return subject, scales | _measure(subject, lasting, horizons)
